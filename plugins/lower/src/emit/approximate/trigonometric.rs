//! Sine and cosine. With |x| = n π/2 + r, each is the sine or the cosine of r, and |r| is at most π/4.

use std::f64::consts::{FRAC_2_PI, FRAC_PI_2};

use skewer_framework::Value;
use skewer_ssa::{FloatPredicate, IntOp, IntPredicate};
use smallvec::smallvec;

use super::Formulas;
use super::series::{alternating, economize, factorial, pieces, taylor};
use crate::Result;
use crate::emit::Combiner;

const HALF_PI_WORDS: [f64; 3] = [FRAC_PI_2, 6.123_233_995_736_766e-17, -1.497_384_904_859_169_8e-33];

impl<'ir> Formulas<'_, '_, 'ir> {
    pub(super) fn sin(&self, x: Value<'ir>) -> Result<Value<'ir>> {
        let of_magnitude = self.turned_sine(self.abs(x), 0);
        self.or_library("sin", x, self.negated_by_top_bit(of_magnitude, self.bits(x)))
    }

    pub(super) fn cos(&self, x: Value<'ir>) -> Result<Value<'ir>> {
        self.or_library("cos", x, self.turned_sine(self.abs(x), 1))
    }

    /// How many bits n may have.
    fn count_bits(&self) -> u32 {
        if self.is_single() { 13 } else { 20 }
    }

    /// The sine of `x` plus `quarters` of a turn.
    fn turned_sine(&self, x: Value<'ir>, quarters: i32) -> Value<'ir> {
        let emit = self.emit;
        let (count, quadrant) = self.nearest(x, FRAC_2_PI, quarters);
        // Enough of π that r has all its digits even at the float nearest to a multiple.
        let piece_count = if self.is_single() { 5 } else { 4 };
        let rest =
            self.reduce(x, count, &pieces(HALF_PI_WORDS, self.fraction_bits + 1 - self.count_bits(), piece_count));
        let square = self.mul(rest, rest);
        // Both series go on from their first term with -1/k! + r^2/(k + 2)! - ...
        let tail = |k: u32| {
            let series = taylor(|power| -alternating(power) / factorial(2 * power + k));
            self.polynomial(square, &economize(series, [0.0, 0.62], self.epsilon() / 4.0))
        };
        let sine = self.mul_add(self.mul(rest, square), tail(3), rest);
        let cosine = self.mul_add(square, tail(2), self.number(1.0));
        let is_even = emit.icmp_zero(IntPredicate::Eq, emit.int_op_by(IntOp::And, quadrant, 1));
        let half_turns = emit.int_op_by(IntOp::Shl, quadrant, i64::from(emit.width(x)) - 2);
        self.negated_by_top_bit(emit.select(is_even, sine, cosine), half_turns)
    }

    fn negated_by_top_bit(&self, x: Value<'ir>, bits: Value<'ir>) -> Value<'ir> {
        self.float(self.emit.xor(self.bits(x), self.emit.and(bits, self.emit.smallest(self.ints))))
    }

    /// `ordinary`, but the library's result in the lanes where `x` is too large for the reduction.
    fn or_library(&self, function: &str, x: Value<'ir>, ordinary: Value<'ir>) -> Result<Value<'ir>> {
        let emit = self.emit;
        let is_large = self.compare(self.abs(x), FloatPredicate::Ogt, f64::from(1 << self.count_bits()));
        let any = x.ty().lanes().map_or(is_large, |_| emit.reduce(Combiner::Int(IntOp::Or), None, is_large));
        let mended = || Ok(smallvec![emit.select(is_large, emit.call_math(function, &[x])?, ordinary)]);
        Ok(emit.when(any, &[ordinary], mended)?[0])
    }
}
