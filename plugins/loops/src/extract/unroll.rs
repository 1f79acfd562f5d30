//! Unrolls short inner reductions, such as the window of a convolution.
//!
//! Their sums then need no cell, and the loop around them can be vectorised like any other.

use rustc_hash::FxHashMap;
use skewer_framework::{Builder, Op, Value, Values, match_op};
use skewer_upstream::{affine, arith, scf};

const MOST_ITERATIONS: usize = 8;
const MOST_OPS: usize = 320;

/// Unrolls such loops inside `nest`, innermost first.
pub fn short_reductions<'ir>(nest: Op<'ir>, b: &mut Builder<'ir>) {
    let mut loops = Vec::new();
    nest.walk(&mut |op| loops.extend((op != nest && op.result_count() > 0 && super::is_loop(op)).then_some(op)));
    for op in loops.into_iter().rev() {
        let body: Vec<Op> = op.region(0).block().ops().collect();
        let Some(counters) = counters(op).filter(|counters| counters.len() * body.len() <= MOST_OPS) else { continue };
        if body.iter().all(|op| op.regions().len() == 0) && op.attr(super::directives::ATTRIBUTE).is_none() {
            unroll(op, &body, &counters, b);
        }
    }
}

/// The values of a loop's counter, if they are few and known.
fn counters(op: Op<'_>) -> Option<Vec<i64>> {
    let constant = |value: Value<'_>| value.constant()?.as_int();
    let bound = |map| crate::affine_map::read_all(map).filter(|bounds| bounds.len() == 1)?[0].as_constant();
    let (lower, upper, step) = match_op!(op {
        affine::For as op => (bound(op.lower)?, bound(op.upper)?, op.step.as_int()?),
        scf::For as op => (constant(op.lower)?, constant(op.upper)?, constant(op.step).filter(|_| !op.unsigned)?),
        else => return None,
    });
    let counters: Vec<i64> = (lower..upper)
        .step_by(usize::try_from(step).ok().filter(|&step| step > 0)?)
        .take(MOST_ITERATIONS + 1)
        .collect();
    (counters.len() <= MOST_ITERATIONS).then_some(counters)
}

fn unroll<'ir>(op: Op<'ir>, body: &[Op<'ir>], counters: &[i64], b: &mut Builder<'ir>) {
    let (block, (end, body)) = (op.region(0).block(), body.split_last().expect("a loop's body ends in a yield"));
    let mut carried: Values = op.operands().skip(op.operand_count() - op.result_count()).collect();
    b.before(op);
    for &counter in counters {
        let counter = arith::int(b, block.argument(0).ty(), counter);
        let mut copies: FxHashMap<Value, Value> =
            block.arguments().zip(std::iter::once(counter).chain(carried)).collect();
        body.iter().for_each(|&op| _ = b.clone_op(op, &mut copies));
        carried = end.operands().map(|value| copies.get(&value).copied().unwrap_or(value)).collect();
    }
    b.replace(op, &carried);
}
