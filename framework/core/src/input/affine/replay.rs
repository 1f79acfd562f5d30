//! Has MLIR build an expression, and checks each of its simplifications by evaluation.

use rustc_hash::FxHashMap;

use super::read::{Operator, Step};
use crate::ffi::mlir;
use crate::{AffineExpr, AffineTerm, Context};

const POINTS: usize = 6;

/// An expression's value at each point; `None` where it overflows, or a divisor is not positive.
type Samples = [Option<i64>; POINTS];

fn apply(operator: Operator, lhs: Samples, rhs: Samples) -> Samples {
    std::array::from_fn(|point| match (operator, lhs[point]?, rhs[point]?) {
        (Operator::Add, lhs, rhs) => lhs.checked_add(rhs),
        (Operator::Mul, lhs, rhs) => lhs.checked_mul(rhs),
        (_, _, ..=0) => None,
        (Operator::FloorDiv, lhs, rhs) => Some(lhs.div_euclid(rhs)),
        (Operator::CeilDiv, lhs, rhs) => Some(lhs.div_euclid(rhs) + i64::from(lhs % rhs != 0)),
        (Operator::Mod, lhs, rhs) => Some(lhs.rem_euclid(rhs)),
    })
}

fn sample<'ir>(expression: AffineExpr<'ir>, known: &mut FxHashMap<AffineExpr<'ir>, Samples>) -> Samples {
    if let Some(&samples) = known.get(&expression) {
        return samples;
    }
    // Symbols are small, since they may be divisors, and their order differs from point to point.
    let scattered = |place: usize, range: usize| {
        std::array::from_fn(|point| Some((2 + (place + 1) * (2 * point * point + 37 * point + 11) % range) as i64))
    };
    let mut binary = |operator, lhs, rhs| apply(operator, sample(lhs, known), sample(rhs, known));
    let samples = match expression.term() {
        AffineTerm::Dimension(place) => scattered(place, 1009),
        AffineTerm::Symbol(place) => scattered(place, 29),
        AffineTerm::Constant(number) => [Some(number); POINTS],
        AffineTerm::Add(lhs, rhs) => binary(Operator::Add, lhs, rhs),
        AffineTerm::Mul(lhs, rhs) => binary(Operator::Mul, lhs, rhs),
        AffineTerm::FloorDiv(lhs, rhs) => binary(Operator::FloorDiv, lhs, rhs),
        AffineTerm::CeilDiv(lhs, rhs) => binary(Operator::CeilDiv, lhs, rhs),
        AffineTerm::Mod(lhs, rhs) => binary(Operator::Mod, lhs, rhs),
    };
    known.insert(expression, samples);
    samples
}

/// `None` for what is not affine, which the parser refuses itself.
fn build<'ir>(operator: Operator, lhs: AffineExpr<'ir>, rhs: AffineExpr<'ir>) -> Option<AffineExpr<'ir>> {
    Some(match operator {
        // Unlike ours, the parser's sums and quotients take no care.
        Operator::Add => AffineExpr::wrap(mlir!(mlirAffineAddExprGet(lhs.raw, rhs.raw))),
        Operator::FloorDiv if rhs.is_symbolic() => AffineExpr::wrap(mlir!(mlirAffineFloorDivExprGet(lhs.raw, rhs.raw))),
        Operator::Mul if lhs.is_symbolic() || rhs.is_symbolic() => lhs * rhs,
        Operator::CeilDiv if rhs.is_symbolic() => lhs.ceil_div(rhs),
        Operator::Mod if rhs.is_symbolic() => lhs.modulo(rhs),
        _ => return None,
    })
}

pub(super) fn keeps_value(steps: &[Step], context: Context<'_>) -> bool {
    let (mut stack, mut known) = (Vec::new(), FxHashMap::default());
    for &step in steps {
        let built = match step {
            Step::Dimension(place) => context.affine_expr(AffineTerm::Dimension(place)),
            Step::Symbol(place) => context.affine_expr(AffineTerm::Symbol(place)),
            Step::Constant(number) => context.affine_expr(AffineTerm::Constant(number)),
            Step::Apply(operator) => {
                let (rhs, lhs) = stack.pop().zip(stack.pop()).expect("an operator follows its operands");
                let Some(built) = build(operator, lhs, rhs) else { return true };
                let wanted = apply(operator, sample(lhs, &mut known), sample(rhs, &mut known));
                let mut pairs = wanted.into_iter().zip(sample(built, &mut known));
                if pairs.any(|pair| matches!(pair, (Some(wanted), Some(got)) if wanted != got)) {
                    return false;
                }
                built
            }
        };
        stack.push(built);
    }
    true
}
