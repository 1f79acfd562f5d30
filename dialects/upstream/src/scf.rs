//! The `scf` dialect.

pub use ops::*;

#[skewer_framework::views(name = "scf")]
mod ops {
    /// Counts from `lower` while below `upper`. The body's arguments are the counter and the carried values.
    #[op]
    pub struct For<'ir> {
        pub lower: Operand<'ir>,
        pub upper: Operand<'ir>,
        pub step: Operand<'ir>,
        pub initial: Operands<'ir>,
        #[name = "unsignedCmp"]
        pub unsigned: bool,
        pub results: Outputs<'ir>,
        pub body: Region<'ir>,
    }

    /// Runs one of two regions; `otherwise` may be empty.
    #[op]
    pub struct If<'ir> {
        pub condition: Operand<'ir>,
        pub results: Outputs<'ir>,
        pub then: Region<'ir>,
        pub otherwise: Region<'ir>,
    }

    /// Runs `before`, and while its condition holds, `after` and `before` again.
    #[op]
    pub struct While<'ir> {
        pub initial: Operands<'ir>,
        pub results: Outputs<'ir>,
        pub before: Region<'ir>,
        pub after: Region<'ir>,
    }

    /// Ends the `before` region of a `while`.
    #[op]
    pub struct Condition<'ir> {
        pub condition: Operand<'ir>,
        pub values: Operands<'ir>,
    }

    /// Ends a region with its results.
    #[op]
    pub struct Yield<'ir> {
        pub values: Operands<'ir>,
    }

    /// Runs its region once.
    #[op]
    pub struct ExecuteRegion<'ir> {
        pub results: Outputs<'ir>,
        pub body: Region<'ir>,
    }

    /// Runs the region of the case with the selector's value.
    #[op]
    pub struct IndexSwitch<'ir> {
        pub selector: Operand<'ir>,
        #[name = "cases"]
        pub values: Vec<i64>,
        pub results: Outputs<'ir>,
        pub default: Region<'ir>,
        pub regions: Vec<Region<'ir>>,
    }

    /// A nest whose iterations may run in any order.
    #[op]
    pub struct Parallel<'ir> {
        pub lower: Operands<'ir>,
        pub upper: Operands<'ir>,
        pub step: Operands<'ir>,
        pub initial: Operands<'ir>,
        pub results: Outputs<'ir>,
        pub body: Region<'ir>,
    }

    /// A parallel nest. In the static lists, `i64::MIN` stands for the next operand.
    #[op]
    pub struct Forall<'ir> {
        pub lower: Operands<'ir>,
        pub upper: Operands<'ir>,
        pub step: Operands<'ir>,
        pub tensors: Operands<'ir>,
        #[name = "staticLowerBound"]
        pub static_lower: Vec<i64>,
        #[name = "staticUpperBound"]
        pub static_upper: Vec<i64>,
        #[name = "staticStep"]
        pub static_step: Vec<i64>,
        pub results: Outputs<'ir>,
        pub body: Region<'ir>,
    }

    /// Ends a `forall`, with the ops that write its results.
    #[op(name = "forall.in_parallel")]
    pub struct InParallel<'ir> {
        pub body: Region<'ir>,
    }

    /// Ends a `parallel`, with one combining region for each value.
    #[op]
    pub struct Reduce<'ir> {
        pub values: Operands<'ir>,
        pub combiners: Vec<Region<'ir>>,
    }

    /// Ends a combining region.
    #[op(name = "reduce.return")]
    pub struct ReduceReturn<'ir> {
        pub value: Operand<'ir>,
    }
}
