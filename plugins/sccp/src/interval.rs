//! Sets of consecutive integers, and what the ops make of them.
//!
//! Numbers are sign-extended, so `true` is -1. Where an op could wrap around, nothing is known of its result.

use skewer_framework::{AffineExpr, AffineMap, AffineTerm, IntegerSet};
use skewer_ssa::{IntOp, IntPredicate};
use skewer_upstream::affine::EvaluateOp;

use crate::program::Arithmetic;

impl Arithmetic {
    /// `None` where the op traps or its result is unspecified.
    pub fn evaluate(self, width: u8, lhs: i64, rhs: i64) -> Option<i64> {
        let machine = |kind: IntOp| Some(kind.evaluate(width.into(), lhs.into(), rhs.into())? as i64);
        let is_negative = (lhs < 0) != (rhs < 0);
        let is_inexact = || lhs.wrapping_rem(rhs) != 0;
        match self {
            Self::Machine(kind) => machine(kind),
            Self::FloorDiv => Some(machine(IntOp::SDiv)? - i64::from(is_negative && is_inexact())),
            Self::CeilDiv => Some(machine(IntOp::SDiv)? + i64::from(!is_negative && is_inexact())),
        }
    }
}

/// The integers from `min` to `max`; never empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Interval {
    pub min: i64,
    pub max: i64,
}

impl Interval {
    pub const ANY: Self = Self { min: i64::MIN, max: i64::MAX };

    pub fn point(number: i64) -> Self {
        Self { min: number, max: number }
    }

    pub fn of_truth(truth: Option<bool>) -> Self {
        truth.map_or(Self::all(1), |truth| Self::point(-i64::from(truth)))
    }

    /// All the integers of `width` bits.
    pub fn all(width: u8) -> Self {
        let spare = (64 - width) % 64;
        Self { min: i64::MIN >> spare, max: i64::MAX >> spare }
    }

    pub fn new(min: i128, max: i128) -> Option<Self> {
        let (min, max) = (min.max(i64::MIN.into()), max.min(i64::MAX.into()));
        (min <= max).then_some(Self { min: min as i64, max: max as i64 })
    }

    /// The interval that spans `numbers`, unless one of them does not fit in `width` bits.
    fn spanning<const N: usize>(width: u8, numbers: [i128; N]) -> Option<Self> {
        let (min, max, all) = (*numbers.iter().min()?, *numbers.iter().max()?, Self::all(width));
        (min >= all.min.into() && max <= all.max.into()).then_some(Self { min: min as i64, max: max as i64 })
    }

    pub fn as_point(self) -> Option<i64> {
        (self.min == self.max).then_some(self.min)
    }

    pub fn contains(self, number: i64) -> bool {
        (self.min..=self.max).contains(&number)
    }

    pub fn hull(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// Drops what a value of `width` bits cannot be: a fact that was widened, or never known, spans 64 bits.
    pub fn within(self, width: u8) -> Self {
        let all = Self::all(width);
        Self { min: self.min.clamp(all.min, all.max), max: self.max.clamp(all.min, all.max) }
    }

    pub fn combine(self, kind: Arithmetic, width: u8, rhs: Self) -> Self {
        let result = match (self.as_point(), rhs.as_point()) {
            (Some(left), Some(right)) => kind.evaluate(width, left, right).map(Self::point),
            _ => self.bound(kind, width, rhs),
        };
        result.unwrap_or(Self::all(width))
    }

    fn bound(self, kind: Arithmetic, width: u8, rhs: Self) -> Option<Self> {
        // For an op that is monotone in each operand while the other is fixed.
        let corners = |op: fn(i128, i128) -> i128| {
            let pairs = [(self.min, rhs.min), (self.min, rhs.max), (self.max, rhs.min), (self.max, rhs.max)];
            Self::spanning(width, pairs.map(|(left, right)| op(left.into(), right.into())))
        };
        let up_to = |max: i64| Some(Self { min: 0, max });
        let (is_natural, divides, shifts) = (self.min >= 0, rhs.min > 0, rhs.min >= 0 && rhs.max < width.into());
        let kind = match kind {
            Arithmetic::Machine(kind) => kind,
            _ if !divides => return None,
            Arithmetic::FloorDiv => return corners(i128::div_euclid),
            Arithmetic::CeilDiv => return corners(|left, right| -(-left).div_euclid(right)),
        };
        let naturals = [self, rhs].into_iter().filter(|it| it.min >= 0);
        match kind {
            IntOp::Add => corners(|left, right| left + right),
            IntOp::Sub => corners(|left, right| left - right),
            IntOp::Mul => corners(|left, right| left * right),
            IntOp::SMin => corners(i128::min),
            IntOp::SMax => corners(i128::max),
            IntOp::UMin if is_natural && rhs.min >= 0 => corners(i128::min),
            IntOp::UMax if is_natural && rhs.min >= 0 => corners(i128::max),
            IntOp::SDiv if divides => corners(|left, right| left / right),
            IntOp::UDiv if divides && is_natural => corners(|left, right| left / right),
            IntOp::SRem if divides => {
                Some(Self { min: self.min.clamp(1 - rhs.max, 0), max: self.max.clamp(0, rhs.max - 1) })
            }
            IntOp::URem if divides => up_to(if is_natural { self.max.min(rhs.max - 1) } else { rhs.max - 1 }),
            IntOp::Shl if shifts => corners(|left, right| left << right),
            IntOp::AShr if shifts => corners(|left, right| left >> right),
            IntOp::LShr if shifts && is_natural => corners(|left, right| left >> right),
            IntOp::LShr if shifts && rhs.min > 0 => up_to(Self::all(width).max >> (rhs.min - 1)),
            IntOp::And | IntOp::UMin => up_to(naturals.map(|it| it.max).min()?),
            IntOp::Or if self.max < 0 || rhs.max < 0 => Some(Self { min: Self::all(width).min, max: -1 }),
            IntOp::Or | IntOp::Xor if is_natural && rhs.min >= 0 => {
                up_to(i64::MAX >> ((self.max | rhs.max).leading_zeros() - 1))
            }
            _ => None,
        }
    }

    pub fn resize(self, from: u8, to: u8, signed: bool) -> Self {
        let (min, max) = (i128::from(self.min), i128::from(self.max));
        let extended = match (signed || to <= from || min >= 0, max < 0) {
            (true, _) => [min, max],
            (false, true) => [min + (1 << from), max + (1 << from)],
            (false, false) => [0, (1 << from) - 1],
        };
        let truncated = || self.as_point().map(|number| Self::point(number << (64 - to) >> (64 - to)));
        Self::spanning(to, extended).or_else(truncated).unwrap_or(Self::all(to))
    }

    /// The least and the greatest member as unsigned numbers, which sign extension keeps in order.
    fn unsigned_ends(self, width: u8) -> (i64, i64) {
        if self.contains(-1) && self.contains(0) || self == Self::all(width) { (0, -1) } else { (self.min, self.max) }
    }

    /// What the comparison gives, if it is the same for all members.
    pub fn compare(self, predicate: IntPredicate, width: u8, rhs: Self) -> Option<bool> {
        use IntPredicate::{Eq, Ne, Uge, Ugt, Ule, Ult};
        let (left, right) = match predicate {
            Eq | Ne if self.max < rhs.min || rhs.max < self.min => return Some(predicate == Ne),
            Eq | Ne => return self.as_point().and(rhs.as_point()).map(|_| predicate == Eq),
            Ult | Ule | Ugt | Uge => (self.unsigned_ends(width), rhs.unsigned_ends(width)),
            _ => ((self.min, self.max), (rhs.min, rhs.max)),
        };
        let one_extreme = predicate.holds(left.0.into(), right.1.into());
        (one_extreme == predicate.holds(left.1.into(), right.0.into())).then_some(one_extreme)
    }

    /// The members that stand in this relation to some member of `other`, and maybe more.
    pub fn assume(self, predicate: IntPredicate, other: Self) -> Option<Self> {
        let [min, max, low, high] = [self.min, self.max, other.min, other.max].map(i128::from);
        let (floor, ceiling) = match predicate {
            IntPredicate::Eq => (low, high),
            IntPredicate::Ne if low == high => (min + i128::from(min == low), max - i128::from(max == low)),
            IntPredicate::Slt => (min, high - 1),
            IntPredicate::Sle => (min, high),
            IntPredicate::Sgt => (low + 1, max),
            IntPredicate::Sge => (low, max),
            IntPredicate::Ult if low >= 0 => (0, high - 1),
            IntPredicate::Ule if low >= 0 => (0, high),
            _ => (min, max),
        };
        Self::new(min.max(floor), max.min(ceiling))
    }

    /// The one result of a map, or the least or the greatest of several.
    pub fn of_map(kind: EvaluateOp, map: AffineMap<'_>, input: &impl Fn(usize) -> Self) -> Self {
        let pick = Arithmetic::Machine(if kind == EvaluateOp::Min { IntOp::SMin } else { IntOp::SMax });
        let results = map.results().map(|result| Self::of_expression(result, map.dimension_count(), input));
        results.reduce(|one, other| one.combine(pick, 64, other)).unwrap_or(Self::ANY)
    }

    /// Whether the inputs are in `set`.
    pub fn of_set(set: IntegerSet<'_>, input: &impl Fn(usize) -> Self) -> Self {
        let holds = |(expression, is_equation)| {
            let predicate = if is_equation { IntPredicate::Eq } else { IntPredicate::Sge };
            let value = Self::of_expression(expression, set.dimension_count(), input);
            Self::of_truth(value.compare(predicate, 64, Self::point(0)))
        };
        set.constraints()
            .map(holds)
            .fold(Self::point(-1), |all, one| all.combine(Arithmetic::Machine(IntOp::And), 1, one))
    }

    fn of_expression(expression: AffineExpr<'_>, dimensions: usize, input: &impl Fn(usize) -> Self) -> Self {
        let of = |part| Self::of_expression(part, dimensions, input);
        match expression.term() {
            AffineTerm::Dimension(index) => input(index),
            AffineTerm::Symbol(index) => input(dimensions + index),
            AffineTerm::Constant(number) => Self::point(number),
            AffineTerm::Add(lhs, rhs) => of(lhs).combine(Arithmetic::Machine(IntOp::Add), 64, of(rhs)),
            AffineTerm::Mul(lhs, rhs) => of(lhs).combine(Arithmetic::Machine(IntOp::Mul), 64, of(rhs)),
            AffineTerm::FloorDiv(lhs, rhs) | AffineTerm::CeilDiv(lhs, rhs) | AffineTerm::Mod(lhs, rhs) => {
                let (dividend, divisor) = (of(lhs), of(rhs));
                match (expression.term(), dividend.as_point().zip(divisor.as_point())) {
                    _ if divisor.min <= 0 => Self::ANY,
                    (AffineTerm::FloorDiv(..), _) => dividend.combine(Arithmetic::FloorDiv, 64, divisor),
                    (AffineTerm::CeilDiv(..), _) => dividend.combine(Arithmetic::CeilDiv, 64, divisor),
                    (_, Some((left, right))) => Self::point(left.rem_euclid(right)),
                    (_, None) => Self { min: 0, max: divisor.max - 1 },
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const WIDTHS: [u8; 2] = [1, 3];

    fn intervals(width: u8) -> impl Iterator<Item = Interval> + Clone {
        let all = Interval::all(width);
        (all.min..=all.max).flat_map(move |min| (min..=all.max).map(move |max| Interval { min, max }))
    }

    /// Calls `check` with every two intervals of a few small widths, and every two members of them.
    fn for_all_members(check: impl Fn(u8, [Interval; 2], [i64; 2])) {
        for width in WIDTHS {
            for (lhs, rhs) in intervals(width).flat_map(|lhs| intervals(width).map(move |rhs| (lhs, rhs))) {
                for left in lhs.min..=lhs.max {
                    (rhs.min..=rhs.max).for_each(|right| check(width, [lhs, rhs], [left, right]));
                }
            }
        }
    }

    #[test]
    fn an_interval_holds_every_result() {
        let words = "add sub mul sdiv udiv srem urem and or xor shl lshr ashr smin smax umin umax".split(' ');
        let machine = words.map(|word| Arithmetic::Machine(IntOp::from_keyword(word).expect("an op")));
        for kind in machine.chain([Arithmetic::FloorDiv, Arithmetic::CeilDiv]) {
            for_all_members(|width, [lhs, rhs], [left, right]| {
                let result = kind.evaluate(width, left, right);
                assert!(result.is_none_or(|it| lhs.combine(kind, width, rhs).contains(it)), "{lhs:?} {kind:?} {rhs:?}");
            });
        }
    }

    #[test]
    fn comparisons_and_assumptions_agree_with_every_member() {
        for word in "eq ne slt sle sgt sge ult ule ugt uge".split(' ') {
            let predicate = IntPredicate::from_keyword(word).expect("a predicate");
            for_all_members(|width, [lhs, rhs], [left, right]| {
                let holds = predicate.holds(left.into(), right.into());
                assert_ne!(lhs.compare(predicate, width, rhs), Some(!holds), "{lhs:?} {word} {rhs:?}");
                assert!(
                    !holds || lhs.assume(predicate, rhs).is_some_and(|it| it.contains(left)),
                    "{lhs:?} {word} {rhs:?}"
                );
            });
        }
    }

    #[test]
    fn a_resized_interval_holds_every_member() {
        for_all_members(|width, [interval, _], [number, _]| {
            assert!(interval.resize(width, 8, true).contains(number));
            assert!(interval.resize(width, 8, false).contains(number.rem_euclid(1 << width)));
            assert!(interval.resize(width, 1, true).contains(-(number & 1)));
        });
    }
}
