//! Integer arithmetic that folds as it is written, so that a loop with constant bounds keeps them.

use skewer_framework::{Type, Value};
use skewer_upstream::arith::{self, CastOp, IntOp, IntPredicate};
use skewer_upstream::builtin;

use super::Emitter;

fn unsigned(value: Value<'_>) -> Option<u64> {
    value.constant()?.as_unsigned()
}

impl<'ir> Emitter<'_, 'ir> {
    /// The sign-extended value of a constant.
    pub fn known(&self, value: Value<'ir>) -> Option<i64> {
        value.constant()?.as_int()
    }

    pub fn int(&self, ty: Type<'ir>, value: i64) -> Value<'ir> {
        self.build(|b| arith::int(b, ty, value))
    }

    pub fn index(&self, value: i64) -> Value<'ir> {
        self.int(self.index, value)
    }

    pub fn word(&self, value: i64) -> Value<'ir> {
        self.int(self.i32, value)
    }

    pub fn truth(&self, value: bool) -> Value<'ir> {
        self.int(self.context.int(1), value.into())
    }

    pub fn binary(&self, kind: IntOp, lhs: Value<'ir>, rhs: Value<'ir>) -> Value<'ir> {
        let folded = match (kind, unsigned(lhs), unsigned(rhs)) {
            (IntOp::AddI | IntOp::SubI | IntOp::OrI, _, Some(0)) | (IntOp::MulI | IntOp::DivUI, _, Some(1)) => {
                return lhs;
            }
            (IntOp::AddI | IntOp::OrI, Some(0), _) | (IntOp::MulI, Some(1), _) => return rhs,
            (IntOp::AddI, Some(left), Some(right)) => Some(left.wrapping_add(right)),
            (IntOp::SubI, Some(left), Some(right)) => Some(left.wrapping_sub(right)),
            (IntOp::MulI, Some(left), Some(right)) => Some(left.wrapping_mul(right)),
            (IntOp::DivUI, Some(left), Some(right)) => left.checked_div(right),
            (IntOp::RemUI, Some(left), Some(right)) => left.checked_rem(right),
            (IntOp::MinUI, Some(left), Some(right)) => Some(left.min(right)),
            (IntOp::RemUI, _, Some(1)) => Some(0),
            _ => None,
        };
        match folded.filter(|_| lhs.ty().bits() <= Some(64)) {
            Some(bits) => self.int(lhs.ty(), bits as i64),
            None => self.build(|b| arith::int_binary(b, kind, lhs, rhs)),
        }
    }

    pub fn add(&self, lhs: Value<'ir>, rhs: Value<'ir>) -> Value<'ir> {
        self.binary(IntOp::AddI, lhs, rhs)
    }

    pub fn sub(&self, lhs: Value<'ir>, rhs: Value<'ir>) -> Value<'ir> {
        self.binary(IntOp::SubI, lhs, rhs)
    }

    pub fn mul(&self, lhs: Value<'ir>, rhs: Value<'ir>) -> Value<'ir> {
        self.binary(IntOp::MulI, lhs, rhs)
    }

    /// The unsigned quotient.
    pub fn div(&self, lhs: Value<'ir>, rhs: Value<'ir>) -> Value<'ir> {
        self.binary(IntOp::DivUI, lhs, rhs)
    }

    /// The unsigned remainder.
    pub fn rem(&self, lhs: Value<'ir>, rhs: Value<'ir>) -> Value<'ir> {
        self.binary(IntOp::RemUI, lhs, rhs)
    }

    /// The unsigned minimum.
    pub fn min(&self, lhs: Value<'ir>, rhs: Value<'ir>) -> Value<'ir> {
        self.binary(IntOp::MinUI, lhs, rhs)
    }

    /// The unsigned quotient rounded up, with no sum that could wrap.
    pub fn div_ceil(&self, lhs: Value<'ir>, rhs: Value<'ir>) -> Value<'ir> {
        self.add(self.div(lhs, rhs), self.zero_extend(self.is_nonzero(self.rem(lhs, rhs)), lhs.ty()))
    }

    /// `value` as an `index` of at least 1.
    pub fn positive(&self, value: Value<'ir>) -> Value<'ir> {
        let (value, one) = (self.sign_extend(value, self.index), self.index(1));
        self.select(self.compare(IntPredicate::Slt, value, one), one, value)
    }

    pub fn compare(&self, predicate: IntPredicate, lhs: Value<'ir>, rhs: Value<'ir>) -> Value<'ir> {
        let folded = self.known(lhs).zip(self.known(rhs)).and_then(|(left, right)| match predicate {
            IntPredicate::Eq => Some(left == right),
            IntPredicate::Ne => Some(left != right),
            IntPredicate::Slt => Some(left < right),
            IntPredicate::Sle => Some(left <= right),
            _ => None,
        });
        folded.map_or_else(|| self.build(|b| arith::cmpi(b, predicate, lhs, rhs)), |holds| self.truth(holds))
    }

    pub fn is_nonzero(&self, value: Value<'ir>) -> Value<'ir> {
        self.compare(IntPredicate::Ne, value, self.int(value.ty(), 0))
    }

    pub fn select(&self, condition: Value<'ir>, if_true: Value<'ir>, if_false: Value<'ir>) -> Value<'ir> {
        match self.known(condition) {
            Some(0) => if_false,
            Some(_) => if_true,
            None => self.build(|b| arith::select(b, condition, if_true, if_false)),
        }
    }

    /// `value` as the integer type `ty`, which may also be narrower.
    pub fn sign_extend(&self, value: Value<'ir>, ty: Type<'ir>) -> Value<'ir> {
        self.resize(value, ty, !value.ty().is_unsigned())
    }

    /// `value` as the integer type `ty`, which may also be narrower.
    pub fn zero_extend(&self, value: Value<'ir>, ty: Type<'ir>) -> Value<'ir> {
        self.resize(value, ty, false)
    }

    fn resize(&self, mut value: Value<'ir>, ty: Type<'ir>, signed: bool) -> Value<'ir> {
        let constant = if signed { self.known(value) } else { unsigned(value).map(|bits| bits as i64) };
        if let Some(number) = constant.filter(|&number| signed || number >= 0) {
            return self.int(ty, number);
        }
        let signless = self.context.int(value.ty().bits().unwrap_or(64));
        if value.ty() != signless && value.ty() != self.index {
            value = self.build(|b| builtin::unrealized_conversion_cast(b, value, signless));
        }
        let kind = match (value.ty() == self.index || ty == self.index, signed) {
            _ if value.ty() == ty => return value,
            (true, true) => CastOp::IndexCast,
            (true, false) => CastOp::IndexCastUI,
            _ if value.ty().bits() > ty.bits() => CastOp::TruncI,
            (false, true) => CastOp::ExtSI,
            (false, false) => CastOp::ExtUI,
        };
        self.build(|b| arith::cast(b, kind, value, ty))
    }
}
