//! What the integer ops compute. An integer of 1 to 128 bits is held sign-extended, so `true` is -1.

use crate::{IntOp, IntPredicate, IntUnaryOp};

fn wrap(number: i128, width: u32) -> i128 {
    number << (128 - width) >> (128 - width)
}

fn unsigned(number: i128, width: u32) -> u128 {
    number as u128 & (u128::MAX >> (128 - width))
}

impl IntOp {
    /// The result for sign-extended integers of `width` bits, at most 128.
    ///
    /// `None` where the op traps or its result is unspecified, and for the high half of a product past 128 bits.
    pub fn evaluate(self, width: u32, lhs: i128, rhs: i128) -> Option<i128> {
        let (left, right) = (unsigned(lhs, width), unsigned(rhs, width));
        let places = || (right < width.into()).then_some(right as u32);
        let result = match self {
            Self::Add => lhs.wrapping_add(rhs),
            Self::Sub => lhs.wrapping_sub(rhs),
            Self::Mul => lhs.wrapping_mul(rhs),
            Self::SMulHi => lhs.checked_mul(rhs)?.unbounded_shr(width),
            Self::UMulHi => left.checked_mul(right)?.unbounded_shr(width) as i128,
            Self::SDiv => lhs.checked_div(rhs).filter(|&quotient| wrap(quotient, width) == quotient)?,
            Self::UDiv => left.checked_div(right)? as i128,
            Self::SRem => (rhs != 0).then(|| lhs.wrapping_rem(rhs))?,
            Self::URem => left.checked_rem(right)? as i128,
            Self::And => lhs & rhs,
            Self::Or => lhs | rhs,
            Self::Xor => lhs ^ rhs,
            Self::Shl => lhs << places()?,
            Self::LShr => (left >> places()?) as i128,
            Self::AShr => lhs >> places()?,
            Self::SMin => lhs.min(rhs),
            Self::SMax => lhs.max(rhs),
            Self::UMin => left.min(right) as i128,
            Self::UMax => left.max(right) as i128,
        };
        Some(wrap(result, width))
    }

    /// Whether the order of the operands makes no difference.
    pub fn is_commutative(self) -> bool {
        use IntOp::{AShr, LShr, SDiv, SRem, Shl, Sub, UDiv, URem};
        !matches!(self, Sub | SDiv | UDiv | SRem | URem | Shl | LShr | AShr)
    }

    /// Whether the result is the left operand, whatever that is, if the right one is `rhs`.
    pub fn is_neutral(self, width: u32, rhs: i128) -> bool {
        let least = -1 << (width - 1);
        match self {
            Self::Add | Self::Sub | Self::Or | Self::Xor | Self::Shl | Self::LShr | Self::AShr | Self::UMax => rhs == 0,
            Self::Mul | Self::UDiv => unsigned(rhs, width) == 1,
            Self::SDiv => rhs == 1,
            Self::And | Self::UMin => rhs == -1,
            Self::SMin => rhs == !least,
            Self::SMax => rhs == least,
            Self::SMulHi | Self::UMulHi | Self::SRem | Self::URem => false,
        }
    }

    /// The result, if it is the same for every left operand when the right one is `rhs`.
    pub fn absorb(self, width: u32, rhs: i128) -> Option<i128> {
        let least = -1 << (width - 1);
        match self {
            Self::Mul | Self::SMulHi | Self::UMulHi | Self::And | Self::UMin if rhs == 0 => Some(0),
            Self::Or | Self::UMax if rhs == -1 => Some(-1),
            Self::SRem | Self::URem if unsigned(rhs, width) == 1 => Some(0),
            Self::SMin if rhs == least => Some(rhs),
            Self::SMax if rhs == !least => Some(rhs),
            _ => None,
        }
    }
}

impl IntUnaryOp {
    /// The result for a sign-extended integer of `width` bits, at most 128; `None` for a swap of partial bytes.
    pub fn evaluate(self, width: u32, input: i128) -> Option<i128> {
        let (bits, spare) = (unsigned(input, width), 128 - width);
        let result = match self {
            Self::Abs => input.wrapping_abs(),
            Self::Clz => (bits.leading_zeros() - spare).into(),
            Self::Ctz => bits.trailing_zeros().min(width).into(),
            Self::Popcount => bits.count_ones().into(),
            Self::ByteSwap => width.is_multiple_of(8).then(|| bits.swap_bytes() >> spare)? as i128,
            Self::BitReverse => (bits.reverse_bits() >> spare) as i128,
        };
        Some(wrap(result, width))
    }
}

impl IntPredicate {
    /// Compares sign-extended integers of any one width. Sign extension keeps their unsigned order too.
    pub fn holds(self, lhs: i128, rhs: i128) -> bool {
        let (left, right) = (lhs as u128, rhs as u128);
        match self {
            Self::Eq => lhs == rhs,
            Self::Ne => lhs != rhs,
            Self::Slt => lhs < rhs,
            Self::Sle => lhs <= rhs,
            Self::Sgt => lhs > rhs,
            Self::Sge => lhs >= rhs,
            Self::Ult => left < right,
            Self::Ule => left <= right,
            Self::Ugt => left > right,
            Self::Uge => left >= right,
        }
    }

    /// The predicate that holds where this one does not.
    pub fn negated(self) -> Self {
        match self {
            Self::Eq => Self::Ne,
            Self::Ne => Self::Eq,
            Self::Slt => Self::Sge,
            Self::Sle => Self::Sgt,
            Self::Sgt => Self::Sle,
            Self::Sge => Self::Slt,
            Self::Ult => Self::Uge,
            Self::Ule => Self::Ugt,
            Self::Ugt => Self::Ule,
            Self::Uge => Self::Ult,
        }
    }

    /// The predicate that says the same of the operands in the other order.
    pub fn swapped(self) -> Self {
        match self {
            Self::Eq | Self::Ne => self,
            Self::Slt => Self::Sgt,
            Self::Sle => Self::Sge,
            Self::Sgt => Self::Slt,
            Self::Sge => Self::Sle,
            Self::Ult => Self::Ugt,
            Self::Ule => Self::Uge,
            Self::Ugt => Self::Ult,
            Self::Uge => Self::Ule,
        }
    }
}

impl crate::Packing {
    /// The width of one of the narrow integers.
    pub fn bits(self) -> u32 {
        if self == Self::Halfwords { 16 } else { 8 }
    }
}
