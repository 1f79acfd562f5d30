//! The `scf` dialect.

use skewer_framework::{Builder, Type, Value, Values};

use crate::arith;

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

/// Builds a nest of loops that each count from 0 to one of `sizes`, outermost first, and gives what it carries out.
///
/// `body` gets the counters and the carried values, which start as `initial`, and gives their next values.
pub fn nest<'ir>(
    builder: &mut Builder<'ir>,
    sizes: &[Value<'ir>],
    initial: &[Value<'ir>],
    body: impl FnOnce(&mut Builder<'ir>, &[Value<'ir>], &[Value<'ir>]) -> Values<'ir>,
) -> Values<'ir> {
    fn level<'ir>(
        builder: &mut Builder<'ir>,
        sizes: &[Value<'ir>],
        mut counters: Values<'ir>,
        carried: &[Value<'ir>],
        body: impl FnOnce(&mut Builder<'ir>, &[Value<'ir>], &[Value<'ir>]) -> Values<'ir>,
    ) -> Values<'ir> {
        let Some(&size) = sizes.get(counters.len()) else { return body(builder, &counters, carried) };
        let (zero, one) = (arith::int(builder, size.ty(), 0), arith::int(builder, size.ty(), 1));
        let types: Vec<Type<'ir>> = carried.iter().map(|value| value.ty()).collect();
        let each = for_(builder, zero, size, one, carried, false, &types);
        builder.build_block(each.body, &[&[size.ty()], &types[..]].concat(), |builder, arguments| {
            counters.push(arguments[0]);
            let next = level(builder, sizes, counters, &arguments[1..], body);
            yield_(builder, &next);
        });
        each.results
    }
    level(builder, sizes, Values::new(), initial, body)
}
