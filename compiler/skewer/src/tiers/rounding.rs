//! Makes both tiers round alike, though flags leave the rounding to the plan and to the back end.
//!
//! | Left open | Closed by |
//! |---|---|
//! | Whether a product is fused into its sum, which may depend on the plan | [`fuse`] decides before there is a plan |
//! | How a sum is regrouped, which depends on the plan and on the width of vectors | Such a nest is planned once, for LLVM, and Cranelift splits its vectors |
//! | What a back end does with the flags that reach it | [`withhold_flags`] |
//!
//! Every other nest is *exact*: all of its plans give the same bits, so each tier has its own.

use skewer_framework::{AttrValue, Builder, FastMath, Op, TypeKind};
use skewer_loops::DEFERRED;
use skewer_poly::Nest;
use skewer_upstream::arith::{self, FloatBinary, FloatOp};
use skewer_upstream::math;

use super::outline::is_loop;

fn flags(op: Op<'_>) -> FastMath {
    op.attr("fastmath").and_then(FastMath::from_attr).unwrap_or_default()
}

fn contracting_sum(op: Op<'_>) -> Option<FloatBinary<'_>> {
    let sum = op.cast::<FloatBinary>().filter(|sum| matches!(sum.kind, FloatOp::AddF | FloatOp::SubF))?;
    (sum.fastmath == FastMath::CONTRACT).then_some(sum)
}

/// The side of `sum` that is a product which every user can absorb, so that fusing saves an op.
fn fusable_side<'ir>(sum: &FloatBinary<'ir>) -> Option<(usize, FloatBinary<'ir>)> {
    let is_fusable = |product: &FloatBinary<'ir>| {
        product.kind == FloatOp::MulF
            && product.fastmath.contains(FastMath::CONTRACT)
            && product.op.block() == sum.op.block()
            && matches!(product.out.ty().element().kind(), TypeKind::F32 | TypeKind::F64)
            && product.out.uses().iter().all(|used| contracting_sum(used.op).is_some())
    };
    let products = [1, 0].into_iter().filter_map(|side| Some((side, sum.op.operand(side).producer()?)));
    products.into_iter().find(|(_, product)| is_fusable(product))
}

/// Within loops, uses up each `contract` that stands alone: `c - a * b` becomes `fma(-a, b, c)`, or else loses the flag.
pub(super) fn fuse<'ir>(module: Op<'ir>, b: &mut Builder<'ir>) {
    let mut ops = Vec::new();
    module.walk(&mut |op| {
        if flags(op) == FastMath::CONTRACT && op.ancestors().any(is_loop) {
            ops.push(op);
        }
    });
    let sums = ops.iter().filter_map(|&op| contracting_sum(op));
    let fusions: Vec<_> = sums.filter_map(|sum| fusable_side(&sum).map(|(side, it)| (sum, side, it.op))).collect();
    ops.iter().for_each(|&op| b.set_attr(op, "fastmath", None));
    for (sum, side, product) in fusions {
        // An earlier fusion may have replaced an operand of either.
        let (mut factor, mut addend) = (product.operand(0), sum.op.operand(1 - side));
        b.before(sum.op);
        if sum.kind == FloatOp::SubF {
            let negated = if side == 1 { &mut factor } else { &mut addend };
            *negated = arith::negf(b, *negated, FastMath::empty());
        }
        let fused = math::fma(b, factor, product.operand(1), addend, FastMath::empty());
        b.replace(sum.op, &[fused]);
        if !product.result(0).is_used() {
            b.erase(product);
        }
    }
}

/// Whether a plan may decide how `op` rounds.
fn is_inexact(op: Op<'_>, may_regroup: bool) -> bool {
    if may_regroup && op.operand_count() > 0 && matches!(op.dialect(), "arith" | "math" | "complex" | "vector" | "llvm")
    {
        return op.results().any(|result| result.ty().element().element().is_float());
    }
    !flags(op).is_empty()
        || op.attr("fastmathFlags").and_then(|flags| flags.as_llvm_fast_math()).is_some_and(|flags| !flags.is_empty())
}

#[derive(Default)]
pub(super) struct Nests {
    pub are_any_exact: bool,
    pub are_any_inexact: bool,
}

/// Hides the exact nests from the passes that plan.
pub(super) fn defer_exact<'ir>(module: Op<'ir>, b: &mut Builder<'ir>, may_regroup: bool) -> Nests {
    let mut nests = Nests::default();
    for nest in module.find_all::<Nest>() {
        let mut is_exact = true;
        nest.op.walk(&mut |op| is_exact = is_exact && !is_inexact(op, may_regroup));
        if is_exact {
            b.set_attr(nest.op, DEFERRED, Some(module.context().unit_attr()));
        }
        nests.are_any_exact |= is_exact;
        nests.are_any_inexact |= !is_exact;
    }
    nests
}

/// Undoes [`defer_exact`].
pub(super) fn release<'ir>(module: Op<'ir>, b: &mut Builder<'ir>) {
    module.find_all::<Nest>().iter().for_each(|nest| b.set_attr(nest.op, DEFERRED, None));
}

/// Leaves the `ssa` ops of `function` only the flags that promise something of their operands.
pub(super) fn withhold_flags<'ir>(function: Op<'ir>, b: &mut Builder<'ir>) {
    for op in function.regions().flat_map(|body| body.blocks()).flat_map(|block| block.ops()) {
        let (given, promises) = (flags(op), FastMath::NNAN | FastMath::NINF);
        if !promises.contains(given) {
            b.set_attr(op, "fastmath", (given & promises).to_attr(op.context()));
        }
    }
}
