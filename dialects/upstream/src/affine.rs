//! The `affine` dialect.

pub use ops::*;

#[skewer_framework::views(name = "affine")]
mod ops {
    /// Counts from the greatest lower bound while below the least upper bound.
    #[op]
    pub struct For<'ir> {
        pub lower_operands: Operands<'ir>,
        pub upper_operands: Operands<'ir>,
        pub initial: Operands<'ir>,
        #[name = "lowerBoundMap"]
        pub lower: AffineMap<'ir>,
        #[name = "upperBoundMap"]
        pub upper: AffineMap<'ir>,
        pub step: Attr<'ir>,
        pub results: Outputs<'ir>,
        pub body: Region<'ir>,
    }

    /// Runs `then` if the operands are in the set; `otherwise` may be empty.
    #[op]
    pub struct If<'ir> {
        pub operands: Operands<'ir>,
        pub condition: IntegerSet<'ir>,
        pub results: Outputs<'ir>,
        pub then: Region<'ir>,
        pub otherwise: Region<'ir>,
    }

    /// Ends a region with its results.
    #[op]
    pub struct Yield<'ir> {
        pub values: Operands<'ir>,
    }

    /// The ways to get one number from a map's results.
    #[keywords]
    pub enum EvaluateOp {
        Apply,
        Min,
        Max,
    }

    /// Evaluates a map.
    #[op]
    pub struct Evaluate<'ir> {
        #[mnemonic]
        pub kind: EvaluateOp,
        pub operands: Operands<'ir>,
        pub map: AffineMap<'ir>,
        #[implied]
        pub out: Output<'ir, Index>,
    }

    /// Reads the element that the map names.
    #[op]
    pub struct Load<'ir> {
        pub memref: Operand<'ir>,
        pub operands: Operands<'ir>,
        pub map: AffineMap<'ir>,
        #[like(memref, Type::element)]
        pub value: Output<'ir>,
    }

    /// Writes the element that the map names.
    #[op]
    pub struct Store<'ir> {
        pub value: Operand<'ir>,
        pub memref: Operand<'ir>,
        pub operands: Operands<'ir>,
        pub map: AffineMap<'ir>,
    }
}
