//! Integer and float constants that compute as their types do, for folders.

use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Neg, Not, Sub};

use crate::{Attr, Constants, Folded, Type, TypeKind, Value};

/// An integer of 1 to 128 bits. Arithmetic wraps at its type's width, and both sides must have that type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct IntConstant<'ir> {
    ty: Type<'ir>,
    width: u32,
    /// Zero above the width.
    bits: u128,
}

impl<'ir> IntConstant<'ir> {
    /// The low bits of `bits`; `None` unless `ty` is an integer type of 1 to 128 bits.
    pub fn new(ty: Type<'ir>, bits: u128) -> Option<Self> {
        let width = ty.bits().filter(|width| ty.is_int() && (1..=128).contains(width))?;
        Some(Self { ty, width, bits }.with(bits))
    }

    /// The integer that `attr` holds.
    pub fn of(attr: Attr<'ir>) -> Option<Self> {
        Self::new(attr.ty(), attr.words()?.iter().rev().fold(0, |bits, &word| bits << 64 | u128::from(word)))
    }

    /// The low bits of `bits`, in the same type.
    pub fn with(self, bits: impl Into<u128>) -> Self {
        Self { bits: bits.into() & (u128::MAX >> (128 - self.width)), ..self }
    }

    /// The number of bits.
    pub fn width(self) -> u32 {
        self.width
    }

    /// The value, zero-extended.
    pub fn unsigned(self) -> u128 {
        self.bits
    }

    /// The value, sign-extended.
    pub fn signed(self) -> i128 {
        let spare = 128 - self.width;
        ((self.bits << spare) as i128) >> spare
    }

    /// The number of one bits.
    pub fn count_ones(self) -> u32 {
        self.bits.count_ones()
    }

    /// Rotates toward the high bits.
    pub fn rotate_left(self, places: u32) -> Self {
        let places = places % self.width;
        self.with(self.bits << places | self.bits.unbounded_shr(self.width - places))
    }

    /// Rotates toward the low bits.
    pub fn rotate_right(self, places: u32) -> Self {
        self.rotate_left(self.width - places % self.width)
    }

    /// Shifts toward the high bits; `None` for a shift by the width or more.
    pub fn shift_left(self, places: u32) -> Option<Self> {
        (places < self.width).then(|| self.with(self.bits << places))
    }

    /// Shifts zeros in from above; `None` for a shift by the width or more.
    pub fn shift_right_unsigned(self, places: u32) -> Option<Self> {
        (places < self.width).then(|| self.with(self.bits >> places))
    }

    /// Shifts the sign in from above; `None` for a shift by the width or more.
    pub fn shift_right_signed(self, places: u32) -> Option<Self> {
        (places < self.width).then(|| self.with((self.signed() >> places) as u128))
    }

    /// The unsigned quotient and remainder; `None` for a zero divisor.
    pub fn divide_unsigned(self, divisor: Self) -> Option<(Self, Self)> {
        let quotient = self.with(self.bits.checked_div(divisor.bits)?);
        Some((quotient, self - quotient * divisor))
    }

    /// The quotient rounded toward zero, and the remainder; `None` for a zero divisor or a quotient that does not fit.
    pub fn divide_signed(self, divisor: Self) -> Option<(Self, Self)> {
        let exact = self.signed().checked_div(divisor.signed())?;
        let quotient = self.with(exact as u128);
        (quotient.signed() == exact).then(|| (quotient, self - quotient * divisor))
    }

    /// This integer as an attribute.
    pub fn to_attr(self) -> Attr<'ir> {
        self.ty.bits_attr(&[self.bits as u64, (self.bits >> 64) as u64][..self.width.div_ceil(64) as usize])
    }
}

/// An `f32` or an `f64`. Each operation rounds to its type, and both sides must have that type.
#[derive(Clone, Copy, Debug)]
pub struct FloatConstant<'ir> {
    ty: Type<'ir>,
    value: f64,
}

impl<'ir> FloatConstant<'ir> {
    /// The float that `attr` holds, if it is an `f32` or an `f64`.
    pub fn of(attr: Attr<'ir>) -> Option<Self> {
        let ty = Some(attr.ty()).filter(|ty| matches!(ty.kind(), TypeKind::F32 | TypeKind::F64))?;
        Some(Self { ty, value: attr.as_float()? })
    }

    /// `value`, rounded to the same type.
    pub fn with(self, value: f64) -> Self {
        // An f64 has over twice the digits of an f32, so rounding a sum, product or quotient twice does no harm.
        Self { value: if self.ty.kind() == TypeKind::F32 { f64::from(value as f32) } else { value }, ..self }
    }

    /// The value, exactly.
    pub fn value(self) -> f64 {
        self.value
    }

    /// This float as an attribute.
    pub fn to_attr(self) -> Attr<'ir> {
        self.ty.float_attr(self.value)
    }
}

macro_rules! operators {
    ($constant:ident.$field:ident: $($binary:ident::$method:ident = $compute:path),*; $($unary:ident::$one:ident = $map:path),*) => {
        $(impl $binary for $constant<'_> {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                assert!(self.ty == other.ty, "cannot combine constants of types {} and {}", self.ty, other.ty);
                self.with($compute(self.$field, other.$field))
            }
        })*

        $(impl $unary for $constant<'_> {
            type Output = Self;

            fn $one(self) -> Self {
                self.with($map(self.$field))
            }
        })*

        impl<'ir> From<$constant<'ir>> for Folded<'ir> {
            fn from(constant: $constant<'ir>) -> Self {
                Self::Constant(constant.to_attr())
            }
        }
    };
}

operators!(IntConstant.bits:
    Add::add = u128::wrapping_add, Sub::sub = u128::wrapping_sub, Mul::mul = u128::wrapping_mul,
    BitAnd::bitand = u128::bitand, BitOr::bitor = u128::bitor, BitXor::bitxor = u128::bitxor;
    Neg::neg = u128::wrapping_neg, Not::not = u128::not);
operators!(FloatConstant.value:
    Add::add = f64::add, Sub::sub = f64::sub, Mul::mul = f64::mul, Div::div = f64::div;
    Neg::neg = f64::neg);

impl<'ir> Constants<'_, 'ir> {
    /// The constant of `operand`, if it is known and is an integer of at most 128 bits.
    pub fn int(&self, operand: Value<'ir>) -> Option<IntConstant<'ir>> {
        IntConstant::of(self.get(operand)?)
    }

    /// The constant of `operand`, if it is known and is an `f32` or an `f64`.
    pub fn float(&self, operand: Value<'ir>) -> Option<FloatConstant<'ir>> {
        FloatConstant::of(self.get(operand)?)
    }
}
