//! Math functions as inline arithmetic, for ops that allow approximation.
//!
//! A scalar goes through the same steps as a lane, and no step has fast-math flags. A result so depends neither on the
//! back end nor on how a loop was vectorised. Each polynomial is a Taylor series, shortened by [`series::economize`].

mod erf;
mod exponential;
mod logarithm;
mod series;
mod trigonometric;

use std::f64::consts::LN_2;

use skewer_framework::{FastMath, Type, TypeKind, Value};
use skewer_ssa::{CastOp, FloatOp, FloatPredicate, FloatUnaryOp, IntOp};

use super::Emitter;
use crate::Result;

/// As a sum of ever smaller numbers, each the nearest `f64` to what the earlier ones leave.
const LN_2_WORDS: [f64; 3] = [LN_2, 2.319_046_813_846_299_6e-17, 5.707_708_438_416_212e-34];

impl<'ir> Emitter<'_, 'ir> {
    /// The C library's `function` of `x` to within a few ulp, if there is a formula for that function and type.
    pub fn approximate(&self, function: &str, x: Value<'ir>) -> Result<Option<Value<'ir>>> {
        let (fraction_bits, bias) = match x.ty().element().kind() {
            TypeKind::F32 => (f32::MANTISSA_DIGITS - 1, f32::MAX_EXP - 1),
            TypeKind::F64 => (f64::MANTISSA_DIGITS - 1, f64::MAX_EXP - 1),
            _ => return Ok(None),
        };
        let (floats, ints) = (x.ty(), self.ints_like(x, self.width(x)));
        let formulas = Formulas { emit: self, floats, ints, fraction_bits, bias };
        Ok(Some(match function {
            "exp" => formulas.exp(x),
            "exp2" => formulas.exp2(x),
            "expm1" => formulas.expm1(x),
            "tanh" => formulas.tanh(x),
            "log" => formulas.log(x),
            "log2" => formulas.log2(x),
            "log10" => formulas.log10(x),
            "log1p" => formulas.log1p(x),
            "sin" => formulas.sin(x)?,
            "cos" => formulas.cos(x)?,
            "erf" => formulas.erf(x),
            _ => return Ok(None),
        }))
    }
}

/// Writes arithmetic on one float type, scalar or vector.
struct Formulas<'a, 'unit, 'ir> {
    emit: &'a Emitter<'unit, 'ir>,
    floats: Type<'ir>,
    /// The integers of the same shape and width.
    ints: Type<'ir>,
    fraction_bits: u32,
    bias: i32,
}

impl<'ir> Formulas<'_, '_, 'ir> {
    fn is_single(&self) -> bool {
        self.fraction_bits < f32::MANTISSA_DIGITS
    }

    /// The power of two from which on floats are 1 apart.
    fn first_coarse(&self) -> f64 {
        (1u64 << self.fraction_bits) as f64
    }

    /// The distance from 1 to the next float.
    fn epsilon(&self) -> f64 {
        1.0 / self.first_coarse()
    }

    fn number(&self, value: f64) -> Value<'ir> {
        self.emit.float(self.floats, value)
    }

    fn bits(&self, float: Value<'ir>) -> Value<'ir> {
        self.emit.cast(CastOp::Bitcast, float, self.ints)
    }

    fn bits_of(&self, value: f64) -> i64 {
        if self.is_single() { (value as f32).to_bits().into() } else { value.to_bits() as i64 }
    }

    fn float(&self, bits: Value<'ir>) -> Value<'ir> {
        self.emit.cast(CastOp::Bitcast, bits, self.floats)
    }

    fn binary(&self, kind: FloatOp, lhs: Value<'ir>, rhs: Value<'ir>) -> Value<'ir> {
        self.emit.float_op(kind, lhs, rhs, FastMath::empty())
    }

    fn add(&self, lhs: Value<'ir>, rhs: Value<'ir>) -> Value<'ir> {
        self.binary(FloatOp::FAdd, lhs, rhs)
    }

    fn sub(&self, lhs: Value<'ir>, rhs: Value<'ir>) -> Value<'ir> {
        self.binary(FloatOp::FSub, lhs, rhs)
    }

    fn mul(&self, lhs: Value<'ir>, rhs: Value<'ir>) -> Value<'ir> {
        self.binary(FloatOp::FMul, lhs, rhs)
    }

    fn div(&self, lhs: Value<'ir>, rhs: Value<'ir>) -> Value<'ir> {
        self.binary(FloatOp::FDiv, lhs, rhs)
    }

    /// Fused where that is an instruction. No formula relies on it.
    fn mul_add(&self, lhs: Value<'ir>, rhs: Value<'ir>, addend: Value<'ir>) -> Value<'ir> {
        if self.emit.unit.settings.fma { self.emit.fma(lhs, rhs, addend) } else { self.add(self.mul(lhs, rhs), addend) }
    }

    fn abs(&self, x: Value<'ir>) -> Value<'ir> {
        self.emit.float_unary(FloatUnaryOp::FAbs, x, FastMath::empty())
    }

    fn with_sign_of(&self, x: Value<'ir>, magnitude: Value<'ir>) -> Value<'ir> {
        self.binary(FloatOp::CopySign, magnitude, x)
    }

    fn compare(&self, x: Value<'ir>, predicate: FloatPredicate, bound: f64) -> Value<'ir> {
        self.emit.fcmp(predicate, x, self.number(bound))
    }

    /// Keeps a NaN, as does [`at_least`](Self::at_least). Each is one instruction on x86-64.
    fn at_most(&self, x: Value<'ir>, bound: f64) -> Value<'ir> {
        let bound = self.number(bound);
        self.emit.select(self.emit.fcmp(FloatPredicate::Olt, bound, x), bound, x)
    }

    fn at_least(&self, x: Value<'ir>, bound: f64) -> Value<'ir> {
        self.emit.select(self.compare(x, FloatPredicate::Olt, bound), self.number(bound), x)
    }

    /// The integer nearest to `x * scale`, and a word whose low bits are that integer plus `offset`.
    ///
    /// Adding a number among floats that are 1 apart does the rounding, and needs no conversion.
    fn nearest(&self, x: Value<'ir>, scale: f64, offset: i32) -> (Value<'ir>, Value<'ir>) {
        let shift = self.number(1.5 * self.first_coarse() + f64::from(offset));
        let shifted = self.mul_add(x, self.number(scale), shift);
        (self.sub(shifted, shift), self.bits(shifted))
    }

    /// `x` less `count` times the sum of `pieces`: Cody and Waite's reduction.
    fn reduce(&self, x: Value<'ir>, count: Value<'ir>, pieces: &[f64]) -> Value<'ir> {
        pieces.iter().fold(x, |rest, piece| self.mul_add(count, self.number(-piece), rest))
    }

    /// A constant in two pieces, of which the first can be multiplied exactly by any exponent.
    fn in_two(&self, words: [f64; 3]) -> Vec<f64> {
        series::pieces(words, self.fraction_bits - self.bias.ilog2() - 1, 2)
    }

    fn shift_to_exponent(&self, bits: Value<'ir>) -> Value<'ir> {
        self.float(self.emit.int_op_by(IntOp::Shl, bits, self.fraction_bits.into()))
    }

    /// Estrin's scheme, whose chains of dependent steps are shorter than Horner's.
    fn polynomial(&self, x: Value<'ir>, coefficients: &[f64]) -> Value<'ir> {
        let mut terms: Vec<_> = coefficients.iter().map(|&coefficient| self.number(coefficient)).collect();
        let mut power = x;
        loop {
            let join = |pair: &[Value<'ir>]| pair.get(1).map_or(pair[0], |&high| self.mul_add(high, power, pair[0]));
            terms = terms.chunks(2).map(join).collect();
            if let [sum] = terms[..] {
                return sum;
            }
            power = self.mul(power, power);
        }
    }
}
