//! Integers that live in a machine word until they overflow.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::fmt;
use std::ops::{Add, AddAssign, Mul, MulAssign, Neg, Sub, SubAssign};
use std::str::FromStr;

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{Signed, ToPrimitive};

use crate::Error;

/// An exact integer.
#[derive(PartialEq, Eq, Hash)]
pub struct Int(Repr);

/// A value that fits a word is never `Big`, so the derived equality is right.
#[derive(PartialEq, Eq, Hash)]
enum Repr {
    Small(i64),
    Big(Huge),
}
use Repr::{Big, Small};

#[derive(PartialEq, Eq, Hash)]
struct Huge(Box<BigInt>);

#[cold]
#[inline(never)]
fn widened(left: &Int, right: &Int, operation: fn(&BigInt, &BigInt) -> BigInt) -> Int {
    Int::from_big(operation(&left.to_big(), &right.to_big()))
}

#[cold]
#[inline(never)]
fn copy_of(value: &BigInt) -> Huge {
    Huge(Box::new(value.clone()))
}

#[inline]
fn unsigned_gcd(left: i64, right: i64) -> u64 {
    // Most coefficients are units, for which the library would still take a step for each bit of the other.
    match (left.unsigned_abs(), right.unsigned_abs()) {
        (1, _) | (_, 1) => 1,
        (left, right) => left.gcd(&right),
    }
}

/// The greatest common divisor of two words. For 2^63, which does not fit, it gives the common divisor 1.
#[inline]
pub(crate) fn gcd(left: i64, right: i64) -> i64 {
    i64::try_from(unsigned_gcd(left, right)).unwrap_or(1)
}

impl Int {
    /// 0.
    pub const ZERO: Int = Int::new(0);
    /// 1.
    pub const ONE: Int = Int::new(1);

    /// The integer `value`.
    #[inline]
    pub const fn new(value: i64) -> Int {
        Int(Small(value))
    }

    fn from_big(value: BigInt) -> Int {
        value.to_i64().map_or_else(|| Int(Big(Huge(Box::new(value)))), Int::new)
    }

    fn to_big(&self) -> Cow<'_, BigInt> {
        match &self.0 {
            Small(value) => Cow::Owned(BigInt::from(*value)),
            Big(value) => Cow::Borrowed(&value.0),
        }
    }

    #[inline(always)]
    fn binary(
        &self,
        other: &Int,
        in_word: impl FnOnce(i64, i64) -> Option<i64>,
        exact: fn(&BigInt, &BigInt) -> BigInt,
    ) -> Int {
        if let (Small(left), Small(right)) = (&self.0, &other.0)
            && let Some(value) = in_word(*left, *right)
        {
            return Int::new(value);
        }
        widened(self, other, exact)
    }

    /// The value, if it fits.
    #[inline]
    pub fn to_i64(&self) -> Option<i64> {
        match self.0 {
            Small(value) => Some(value),
            Big(_) => None,
        }
    }

    /// The value, if it fits two words.
    pub fn to_i128(&self) -> Option<i128> {
        self.to_i64().map(i128::from).or_else(|| self.to_big().to_i128())
    }

    /// The nearest float, for heuristics only.
    pub(crate) fn to_f64(&self) -> f64 {
        self.to_i64().map_or_else(|| self.to_big().to_f64().unwrap_or(f64::NAN), |value| value as f64)
    }

    /// The value modulo 2^64.
    #[inline]
    pub(crate) fn low_word(&self) -> u64 {
        match &self.0 {
            Small(value) => *value as u64,
            Big(value) => {
                let magnitude = value.0.iter_u64_digits().next().unwrap_or(0);
                if value.0.is_negative() { magnitude.wrapping_neg() } else { magnitude }
            }
        }
    }

    /// How many times dearer than a word this is to compute with, for the budget.
    #[inline]
    pub(crate) fn weight(&self) -> usize {
        match &self.0 {
            Small(_) => 1,
            Big(value) => 32 * (value.0.bits() as usize / 64 + 1).pow(2),
        }
    }

    /// Whether this is 0.
    #[inline]
    pub fn is_zero(&self) -> bool {
        matches!(self.0, Small(0))
    }

    /// Whether this is 1.
    #[inline]
    pub(crate) fn is_one(&self) -> bool {
        matches!(self.0, Small(1))
    }

    /// Whether this is 1 or -1.
    #[inline]
    pub(crate) fn is_unit(&self) -> bool {
        matches!(self.0, Small(1 | -1))
    }

    /// Whether this is above 0.
    #[inline]
    pub fn is_positive(&self) -> bool {
        match &self.0 {
            Small(value) => *value > 0,
            Big(value) => value.0.is_positive(),
        }
    }

    /// Whether this is below 0.
    #[inline]
    pub fn is_negative(&self) -> bool {
        match &self.0 {
            Small(value) => *value < 0,
            Big(value) => value.0.is_negative(),
        }
    }

    /// -1, 0 or 1.
    #[inline]
    pub fn signum(&self) -> i32 {
        i32::from(self.is_positive()) - i32::from(self.is_negative())
    }

    /// The magnitude.
    #[inline]
    pub fn abs(&self) -> Int {
        if self.is_negative() { -self } else { self.clone() }
    }

    /// The greatest common divisor, never negative.
    #[inline]
    pub fn gcd(&self, other: &Int) -> Int {
        let in_word = |left: i64, right: i64| i64::try_from(unsigned_gcd(left, right)).ok();
        self.binary(other, in_word, Integer::gcd)
    }

    /// The least common multiple, never negative.
    pub fn lcm(&self, other: &Int) -> Int {
        if self.is_zero() { Int::ZERO } else { (self.div_exact(&self.gcd(other)) * other).abs() }
    }

    /// The quotient, rounded down. Like all the divisions, it panics if `divisor` is 0.
    #[inline]
    pub fn div_floor(&self, divisor: &Int) -> Int {
        let in_word = |left: i64, right: i64| {
            let quotient = left.checked_div(right)?;
            Some(quotient - i64::from(left % right != 0 && (left < 0) != (right < 0)))
        };
        self.binary(divisor, in_word, Integer::div_floor)
    }

    /// The quotient, rounded up.
    pub fn div_ceil(&self, divisor: &Int) -> Int {
        -(-self).div_floor(divisor)
    }

    /// The remainder of [`Int::div_floor`], which has the sign of `divisor`.
    #[inline]
    pub fn mod_floor(&self, divisor: &Int) -> Int {
        let in_word = |left: i64, right: i64| {
            let rest = left.checked_rem(right)?;
            Some(if rest != 0 && (rest < 0) != (right < 0) { rest + right } else { rest })
        };
        self.binary(divisor, in_word, Integer::mod_floor)
    }

    /// The quotient, where `divisor` is known to divide this.
    #[inline]
    pub fn div_exact(&self, divisor: &Int) -> Int {
        self.binary(divisor, i64::checked_div, |left, right| left / right)
    }

    /// Whether this is `divisor` times an integer.
    #[inline]
    pub fn is_multiple_of(&self, divisor: &Int) -> bool {
        self.is_zero() || divisor.is_one() || (!divisor.is_zero() && self.mod_floor(divisor).is_zero())
    }

    /// The `x` in `0..modulus` with `self * x = gcd(self, modulus)` modulo the positive `modulus`.
    pub(crate) fn inverse_modulo(&self, modulus: &Int) -> Int {
        let (mut rest, mut next_rest) = (modulus.clone(), self.mod_floor(modulus));
        let (mut factor, mut next_factor) = (Int::ZERO, Int::ONE);
        while !next_rest.is_zero() {
            let quotient = rest.div_floor(&next_rest);
            rest -= &quotient * &next_rest;
            factor -= &quotient * &next_factor;
            std::mem::swap(&mut rest, &mut next_rest);
            std::mem::swap(&mut factor, &mut next_factor);
        }
        factor.mod_floor(modulus)
    }

    /// Adds `left * right`.
    #[inline(always)]
    pub(crate) fn add_mul(&mut self, left: &Int, right: &Int) {
        if let (Small(sum), Small(left), Small(right)) = (&mut self.0, &left.0, &right.0)
            && let Some(value) = left.checked_mul(*right).and_then(|product| product.checked_add(*sum))
        {
            *sum = value;
        } else {
            self.combine_widened(&Int::ONE, left, right);
        }
    }

    /// Becomes `self * scale + left * right`.
    #[inline(always)]
    pub(crate) fn combine(&mut self, scale: &Int, left: &Int, right: &Int) {
        if let (Small(own), Small(scale), Small(left), Small(right)) = (&mut self.0, &scale.0, &left.0, &right.0)
            && let (Some(first), Some(second)) = (own.checked_mul(*scale), left.checked_mul(*right))
            && let Some(value) = first.checked_add(second)
        {
            *own = value;
        } else {
            self.combine_widened(scale, left, right);
        }
    }

    #[cold]
    #[inline(never)]
    fn combine_widened(&mut self, scale: &Int, left: &Int, right: &Int) {
        *self = &*self * scale + left * right;
    }

    /// Whether this is `-other`.
    #[inline]
    pub(crate) fn is_negation_of(&self, other: &Int) -> bool {
        (self + other).is_zero()
    }
}

impl Clone for Int {
    #[inline(always)]
    fn clone(&self) -> Int {
        match &self.0 {
            Small(value) => Int::new(*value),
            Big(value) => Int(Big(copy_of(&value.0))),
        }
    }
}

macro_rules! arithmetic {
    ($Trait:ident $method:ident $Assign:ident $assign:ident $checked:ident) => {
        impl $Trait<&Int> for &Int {
            type Output = Int;
            #[inline(always)]
            fn $method(self, other: &Int) -> Int {
                self.binary(other, i64::$checked, |left, right| left.$method(right))
            }
        }
        impl $Assign<&Int> for Int {
            #[inline(always)]
            fn $assign(&mut self, other: &Int) {
                if let (Small(left), Small(right)) = (&mut self.0, &other.0)
                    && let Some(value) = left.$checked(*right)
                {
                    *left = value;
                } else {
                    *self = widened(self, other, |left, right| left.$method(right));
                }
            }
        }
        impl $Trait<&Int> for Int {
            type Output = Int;
            #[inline]
            fn $method(self, other: &Int) -> Int {
                (&self).$method(other)
            }
        }
        arithmetic!(by value $Trait $method $Assign $assign Int);
        arithmetic!(by value $Trait $method $Assign $assign i64);
    };
    (by value $Trait:ident $method:ident $Assign:ident $assign:ident $Right:ty) => {
        impl $Trait<$Right> for &Int {
            type Output = Int;
            #[inline]
            fn $method(self, other: $Right) -> Int {
                self.$method(&Int::from(other))
            }
        }
        impl $Trait<$Right> for Int {
            type Output = Int;
            #[inline]
            fn $method(self, other: $Right) -> Int {
                (&self).$method(&Int::from(other))
            }
        }
        impl $Assign<$Right> for Int {
            #[inline]
            fn $assign(&mut self, other: $Right) {
                self.$assign(&Int::from(other));
            }
        }
    };
}
arithmetic!(Add add AddAssign add_assign checked_add);
arithmetic!(Sub sub SubAssign sub_assign checked_sub);
arithmetic!(Mul mul MulAssign mul_assign checked_mul);

impl Neg for &Int {
    type Output = Int;
    #[inline]
    fn neg(self) -> Int {
        &Int::ZERO - self
    }
}

impl Neg for Int {
    type Output = Int;
    #[inline]
    fn neg(self) -> Int {
        -&self
    }
}

impl Ord for Int {
    #[inline]
    fn cmp(&self, other: &Int) -> Ordering {
        match (&self.0, &other.0) {
            (Small(left), Small(right)) => left.cmp(right),
            _ => widened(self, other, |left, right| left - right).signum().cmp(&0),
        }
    }
}

impl PartialOrd for Int {
    #[inline]
    fn partial_cmp(&self, other: &Int) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq<i64> for Int {
    #[inline]
    fn eq(&self, other: &i64) -> bool {
        self.to_i64() == Some(*other)
    }
}

impl PartialOrd<i64> for Int {
    #[inline]
    fn partial_cmp(&self, other: &i64) -> Option<Ordering> {
        Some(self.cmp(&Int::new(*other)))
    }
}

impl Default for Int {
    #[inline]
    fn default() -> Int {
        Int::ZERO
    }
}

impl From<i64> for Int {
    #[inline]
    fn from(value: i64) -> Int {
        Int::new(value)
    }
}

impl From<i32> for Int {
    #[inline]
    fn from(value: i32) -> Int {
        Int::new(value.into())
    }
}

impl From<i128> for Int {
    fn from(value: i128) -> Int {
        i64::try_from(value).map_or_else(|_| Int::from_big(value.into()), Int::new)
    }
}

impl From<usize> for Int {
    fn from(value: usize) -> Int {
        i64::try_from(value).map_or_else(|_| Int::from_big(value.into()), Int::new)
    }
}

impl FromStr for Int {
    type Err = Error;
    fn from_str(text: &str) -> Result<Int, Error> {
        let value = text.parse().map(Int::new).or_else(|_| text.parse().map(Int::from_big));
        value.map_err(|_| Error::parse_at(text, 0, "expected an integer"))
    }
}

impl fmt::Display for Int {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Small(value) => value.fmt(out),
            Big(value) => value.0.fmt(out),
        }
    }
}

impl fmt::Debug for Int {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}
