//! Rewrites the ways in which a condition hides a reduction.

use skewer_framework::{Block, Builder, FastMath, Op, Value, match_op};
use skewer_poly as poly;
use skewer_upstream::arith::{self, FloatOp, IntOp, IntPredicate};

/// Rewrites the selects in `body` whose result is stored.
pub fn reveal<'ir>(body: Block<'ir>, b: &mut Builder<'ir>) {
    let is_stored = |select: &arith::Select<'ir>| select.out.uses().iter().any(|used| used.op.is::<poly::Store>());
    let is_scalar = |select: &arith::Select<'ir>| select.out.ty().bits().is_some();
    let selects: Vec<Op> =
        body.ops().filter_map(Op::cast).filter(is_stored).filter(is_scalar).map(|select| select.op).collect();
    // One select may feed the next, so each is viewed only after those before it are rewritten.
    for select in selects.into_iter().filter_map(Op::cast::<arith::Select>) {
        b.before(select.op);
        if let Some(plain) = extremum(&select, b).or_else(|| skipped_term(&select, b)) {
            let inputs: Vec<Value> = select.op.operands().collect();
            b.replace(select.op, &[plain]);
            let unused =
                |op: &Op<'ir>| op.is_pure() && op.results().all(|result| inputs.contains(&result) && !result.is_used());
            body.ops()
                .filter(|op| op.result_count() == 1)
                .filter(unused)
                .collect::<Vec<Op>>()
                .into_iter()
                .for_each(|op| b.erase(op));
        }
    }
}

/// `a < b ? a : b` is `min(a, b)`.
fn extremum<'ir>(select: &arith::Select<'ir>, b: &mut Builder<'ir>) -> Option<Value<'ir>> {
    let test = select.condition.producer::<arith::Cmpi>()?;
    let [straight, crossed] = match test.predicate {
        IntPredicate::Slt | IntPredicate::Sle => [IntOp::MinSI, IntOp::MaxSI],
        IntPredicate::Sgt | IntPredicate::Sge => [IntOp::MaxSI, IntOp::MinSI],
        IntPredicate::Ult | IntPredicate::Ule => [IntOp::MinUI, IntOp::MaxUI],
        IntPredicate::Ugt | IntPredicate::Uge => [IntOp::MaxUI, IntOp::MinUI],
        IntPredicate::Eq | IntPredicate::Ne => return None,
    };
    let arms = (select.if_true, select.if_false);
    let kind =
        if arms == (test.lhs, test.rhs) { straight } else { (arms == (test.rhs, test.lhs)).then_some(crossed)? };
    Some(arith::int_binary(b, kind, test.lhs, test.rhs))
}

/// `c ? a + x : a` is `a + (c ? x : 0)`, where the zero of floats is -0.
fn skipped_term<'ir>(select: &arith::Select<'ir>, b: &mut Builder<'ir>) -> Option<Value<'ir>> {
    [(select.if_true, select.if_false), (select.if_false, select.if_true)].into_iter().find_map(|(sum, kept)| {
        let op = sum.defining_op().filter(|op| op.operand_count() == 2 && sum.uses().len() == 1)?;
        let term = op.operand(1 - op.operands().position(|operand| operand == kept)?);
        let term_or = |zero, b: &mut Builder<'ir>| {
            let zero = arith::constant(b, zero);
            let (one, other) = if sum == select.if_true { (term, zero) } else { (zero, term) };
            arith::select(b, select.condition, one, other)
        };
        match_op!(op {
            arith::IntBinary as op => matches!(op.kind, IntOp::AddI | IntOp::OrI | IntOp::XOrI).then(|| {
                let term = term_or(sum.ty().int_attr(0), b);
                arith::int_binary(b, op.kind, kept, term)
            }),
            arith::FloatBinary as op => (op.kind == FloatOp::AddF && matches!(sum.ty().bits(), Some(32 | 64))).then(|| {
                let term = term_or(sum.ty().float_attr(-0.0), b);
                // The other flags spoke only of the additions that were chosen.
                arith::float_binary(b, op.kind, kept, term, op.fastmath & FastMath::REASSOC)
            }),
            else => None,
        })
    })
}
