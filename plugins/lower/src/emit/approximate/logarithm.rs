//! Logarithms. With x = 2^n m, ln x is n ln 2 + ln m, and m is within a factor of √2 from 1.

use std::f64::consts::{FRAC_1_SQRT_2, LOG2_E, LOG10_2, LOG10_E};

use skewer_framework::Value;
use skewer_ssa::{FloatPredicate, IntOp};

use super::series::{economize, taylor};
use super::{Formulas, LN_2_WORDS};

const LOG10_2_WORDS: [f64; 3] = [LOG10_2, -2.803_728_127_785_170_4e-18, 5.471_948_402_314_639e-35];

impl<'ir> Formulas<'_, '_, 'ir> {
    pub(super) fn log(&self, x: Value<'ir>) -> Value<'ir> {
        let (exponent, rest) = self.exponent_and_log(x);
        self.or_special_log(x, self.add_multiple(rest, exponent, LN_2_WORDS))
    }

    pub(super) fn log2(&self, x: Value<'ir>) -> Value<'ir> {
        let (exponent, rest) = self.exponent_and_log(x);
        self.or_special_log(x, self.mul_add(rest, self.number(LOG2_E), exponent))
    }

    pub(super) fn log10(&self, x: Value<'ir>) -> Value<'ir> {
        let (exponent, rest) = self.exponent_and_log(x);
        self.or_special_log(x, self.add_multiple(self.mul(rest, self.number(LOG10_E)), exponent, LOG10_2_WORDS))
    }

    /// What is lost in rounding 1 + x comes back through the logarithm's slope.
    pub(super) fn log1p(&self, x: Value<'ir>) -> Value<'ir> {
        let sum = self.add(x, self.number(1.0));
        let lost = self.sub(x, self.sub(sum, self.number(1.0)));
        let (exponent, rest) = self.exponent_and_log(sum);
        let ordinary = self.add_multiple(self.add(rest, self.div(lost, sum)), exponent, LN_2_WORDS);
        self.with_sign_of(x, self.or_special_log(sum, ordinary))
    }

    /// n and ln m, for a positive and finite `x`.
    fn exponent_and_log(&self, x: Value<'ir>) -> (Value<'ir>, Value<'ir>) {
        let (emit, coarse) = (self.emit, self.first_coarse());
        let least_normal = if self.is_single() { f32::MIN_POSITIVE.into() } else { f64::MIN_POSITIVE };
        let is_subnormal = self.compare(x, FloatPredicate::Olt, least_normal);
        let normal = emit.select(is_subnormal, self.mul(x, self.number(coarse)), x);

        // This carries into the exponent from √2 on, and not from 2 on.
        let least = self.bits_of(FRAC_1_SQRT_2);
        let moved = emit.int_op_by(IntOp::Add, self.bits(normal), self.bits_of(1.0) - least);
        let fraction = emit.int_op_by(IntOp::And, moved, (1 << self.fraction_bits) - 1);
        let mantissa = self.float(emit.int_op_by(IntOp::Add, fraction, least));

        let field = emit.int_op_by(IntOp::LShr, moved, self.fraction_bits.into());
        let shifted = self.float(emit.int_op_by(IntOp::Or, field, self.bits_of(coarse)));
        let shift = coarse + f64::from(self.bias);
        let shift = emit.select(is_subnormal, self.number(shift + f64::from(self.fraction_bits)), self.number(shift));
        (self.sub(shifted, shift), self.log_near_one(mantissa))
    }

    /// With f = m - 1 and s = f / (m + 1), ln m = 2 (s + s^3/3 + s^5/5 + ...), and 2s = f - sf. The exact f leads.
    fn log_near_one(&self, mantissa: Value<'ir>) -> Value<'ir> {
        let f = self.sub(mantissa, self.number(1.0));
        let minus_s = self.div(f, self.sub(self.number(-1.0), mantissa));
        let square = self.mul(minus_s, minus_s);
        let tail = economize(taylor(|power| -2.0 / f64::from(2 * power + 3)), [0.0, 0.0295], 8.0 * self.epsilon());
        self.mul_add(minus_s, self.mul_add(square, self.polynomial(square, &tail), f), f)
    }

    fn add_multiple(&self, rest: Value<'ir>, exponent: Value<'ir>, words: [f64; 3]) -> Value<'ir> {
        self.in_two(words).iter().rev().fold(rest, |sum, &piece| self.mul_add(exponent, self.number(piece), sum))
    }

    /// `ordinary` if `x` is positive and finite, and else what every logarithm of it is.
    fn or_special_log(&self, x: Value<'ir>, ordinary: Value<'ir>) -> Value<'ir> {
        let result = self.emit.select(self.compare(x, FloatPredicate::Olt, f64::INFINITY), ordinary, x);
        let result = self.emit.select(self.compare(x, FloatPredicate::Olt, 0.0), self.number(f64::NAN), result);
        self.emit.select(self.compare(x, FloatPredicate::Oeq, 0.0), self.number(f64::NEG_INFINITY), result)
    }
}
