//! Ops that implement upstream's interfaces, and passes that ask for those.

use skewer_framework::analysis::{Lattice, backward, forward};
use skewer_framework::prelude::*;
use skewer_framework::{Converts, InferTypes, RegionBranch, RegionEdge, Symbols, VerifySymbols};
use skewer_upstream::arith::{self, IntOp};

use m::{Address, Choose, Concat, Times, Widen};

/// One op or more for each interface.
#[dialect]
#[allow(dead_code, reason = "only MLIR reads some fields")]
pub mod m {
    /// Runs `body`, which gets a counter and the carried values, `count` times.
    #[op(
        recursive_effects,
        loop_like,
        syntax = "$count `(` $initial `)` `:` functional_type($initial, $results) $body"
    )]
    pub struct Times<'ir> {
        pub count: Operand<'ir, Index>,
        pub initial: Operands<'ir>,
        pub results: Outputs<'ir>,
        pub body: Region<'ir>,
    }

    /// Runs one of two regions.
    #[op(recursive_effects, syntax = "$condition `:` type($out) $then `else` $otherwise")]
    pub struct Choose<'ir> {
        pub condition: Operand<'ir, Bool>,
        pub out: Output<'ir>,
        pub then: Region<'ir>,
        pub otherwise: Region<'ir>,
    }

    /// Ends a region.
    #[op(returns, syntax = "($values^ `:` type($values))?")]
    pub struct Yield<'ir> {
        pub values: Operands<'ir>,
    }

    /// Makes an integer wider.
    #[op(pure)]
    pub struct Widen<'ir> {
        pub input: Operand<'ir, Int>,
        pub out: Output<'ir, Int>,
    }

    /// Calls a function.
    #[op(call, syntax = "$callee `(` $arguments `)` `:` functional_type($arguments, $results)")]
    pub struct Call<'ir> {
        pub callee: Symbol<'ir>,
        pub arguments: Operands<'ir>,
        pub results: Outputs<'ir>,
    }

    /// The bits of both operands.
    #[op(pure)]
    pub struct Concat<'ir> {
        pub high: Operand<'ir, Int>,
        pub low: Operand<'ir, Int>,
        pub out: Output<'ir, Int>,
    }

    /// Copies a buffer into another.
    #[op]
    pub struct Transfer<'ir> {
        #[reads]
        pub from: Operand<'ir, MemRef>,
        #[writes]
        pub to: Operand<'ir, MemRef>,
    }

    /// Copies a buffer into a new one.
    #[op(same_type)]
    pub struct Duplicate<'ir> {
        #[reads]
        pub from: Operand<'ir, MemRef>,
        #[allocates]
        #[writes]
        pub to: Output<'ir>,
    }

    /// Holds symbols.
    #[op(symbol_table, isolated, no_terminator)]
    pub struct Library<'ir> {
        pub body: Region<'ir>,
    }

    /// The address of a `memref.global`.
    #[op(pure, syntax = "$global")]
    pub struct Address<'ir> {
        pub global: Symbol<'ir>,
        #[implied]
        pub out: Output<'ir, Index>,
    }

    /// Makes affine symbols of the values that its region defines.
    #[op(affine_scope, recursive_effects)]
    pub struct Scope<'ir> {
        pub body: Region<'ir>,
    }
}

impl<'ir> RegionBranch<'ir> for Times<'ir> {
    fn entries(&self, known: &Constants<'_, 'ir>) -> Vec<RegionEdge<'ir>> {
        match known.int(self.count).map(|count| count.signed()) {
            Some(..=0) => vec![RegionEdge::leave(self.initial.len())],
            Some(_) => vec![RegionEdge::enter(self.body, self.initial.len())],
            None => self.exits(self.body),
        }
    }

    fn exits(&self, _: Region<'ir>) -> Vec<RegionEdge<'ir>> {
        vec![RegionEdge::enter(self.body, self.initial.len()), RegionEdge::leave(self.initial.len())]
    }
}

impl<'ir> RegionBranch<'ir> for Choose<'ir> {
    fn entries(&self, known: &Constants<'_, 'ir>) -> Vec<RegionEdge<'ir>> {
        let holds = known.int(self.condition).map(|condition| condition.unsigned() != 0);
        assert!(holds.is_none() || self.op.attr("panics").is_none(), "on a constant");
        let ways = [(self.then, true), (self.otherwise, false)].into_iter();
        ways.filter(|&(_, when)| holds != Some(!when)).map(|(region, _)| RegionEdge::enter(region, 0)).collect()
    }

    fn exits(&self, _: Region<'ir>) -> Vec<RegionEdge<'ir>> {
        vec![RegionEdge::leave(1)]
    }
}

impl Converts for Widen<'_> {
    fn converts<'ir>(from: Type<'ir>, to: Type<'ir>) -> bool {
        from.bits() < to.bits()
    }
}

impl InferTypes for Concat<'_> {
    fn infer_types<'ir>(operands: &[Type<'ir>], attributes: Attr<'ir>) -> Result<Vec<Type<'ir>>, String> {
        let bits = operands.iter().map(|ty| ty.bits()).sum::<Option<u32>>().ok_or("needs numbers")?;
        Ok(vec![attributes.context().int(bits)])
    }
}

impl<'ir> VerifySymbols<'ir> for Address<'ir> {
    fn verify_symbols(&self, symbols: &Symbols<'ir>) -> Result<(), String> {
        let global = symbols.get(self.global.0).filter(|global| global.name() == "memref.global");
        global.map(drop).ok_or_else(|| format!("names '@{}', which is no global", self.global.0))
    }
}

/// Remarks on what upstream's interfaces say of each op that is marked `ask`.
fn ask(root: Op<'_>) {
    for op in root.find_all::<Op>().into_iter().filter(|op| op.attr("ask").is_some()) {
        let effect =
            |it: skewer_framework::Effect<'_>| format!("{:?} {:?}", it.kind, it.value.map(|it| it.ty().to_string()));
        let effects =
            op.effects().map(|all| all.into_iter().map(effect).collect::<Vec<_>>().join(", ").replace('"', ""));
        let types = op.inferred_types().map(|all| all.iter().map(Type::to_string).collect::<String>());
        let (effects, types) = (effects.unwrap_or("any".into()), types.unwrap_or("none".into()));
        let roles = [(op.is_loop(), " loop"), (op.is_cast(), " cast"), (op.is_call(), " call")];
        let roles: String = roles.into_iter().filter(|role| role.0).map(|role| role.1).collect();
        op.location().remark(format!("effects [{effects}], types {types}, is [{}]", roles.trim()));
    }
}

/// An upper bound, which is widened to `u64::MAX`.
#[derive(Clone, PartialEq)]
struct AtMost(u64);

impl Lattice for AtMost {
    fn join(&self, other: &Self) -> Self {
        Self(self.0.max(other.0))
    }

    fn widen(&self, _: Self) -> Self {
        Self(u64::MAX)
    }
}

/// A bound that is never widened.
#[derive(Clone, PartialEq)]
struct Endless(u64);

impl Lattice for Endless {
    fn join(&self, other: &Self) -> Self {
        Self(self.0.max(other.0))
    }
}

/// Remarks on the bound of each marked result, and on whether anything needs it.
fn analyse(root: Op<'_>) {
    let bounds = forward(root, AtMost(u64::MAX), |result, operands| {
        let is_sum = result.producer().is_some_and(|it: arith::IntBinary| it.kind == IntOp::AddI);
        let constant = result.constant().and_then(Attr::as_unsigned);
        AtMost(if is_sum { operands[0].0.saturating_add(operands[1].0) } else { constant.unwrap_or(u64::MAX) })
    });
    let needed = backward(root, AtMost(0), |operand, results| {
        let is_plain = operand.op.is_removable() && operand.op.regions().len() == 0;
        AtMost(if is_plain { results.iter().map(|result| result.0).max().unwrap_or(0) } else { 1 })
    });
    for op in root.find_all::<Op>().into_iter().filter(|op| op.attr("ask").is_some()) {
        for result in op.results() {
            let bound = bounds.get(result).filter(|it| it.0 < u64::MAX).map_or("any".into(), |it| it.0.to_string());
            let fate = if needed.get(result) == Some(&AtMost(0)) { "dead" } else { "needed" };
            op.location().remark(format!("at most {bound}, {fate}"));
        }
    }
}

/// Each copy of the dialect has one cast, and one op that infers its types.
pub fn register_too_many(registry: &mut Registry) {
    for _ in 0..129 {
        registry.dialect(Box::leak(Box::new(skewer_framework::dialect::Dialect { ..*m::DIALECT })));
    }
}

pub fn register(registry: &mut Registry) {
    registry.dialect(m::DIALECT);
    registry.pass(Pass::new("test-endless", "Run an analysis whose facts never settle", |ir, _| {
        ir.read(|root| {
            drop(forward(root, Endless(1), |_, operands| Endless(operands.first().map_or(0, |it| it.0 + 1))))
        });
        Ok(())
    }));
    registry.pass(Pass::new("test-ask", "Ask upstream's interfaces", |ir, _| {
        ir.read(ask);
        Ok(())
    }));
    registry.pass(Pass::new("test-analyse", "Run an analysis each way", |ir, _| {
        ir.read(analyse);
        Ok(())
    }));
}
