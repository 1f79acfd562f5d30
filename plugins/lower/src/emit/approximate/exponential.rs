//! `exp` and what is built on it. With x = n ln 2 + r, e^x is 2^n e^r, and |r| is at most half of ln 2.

use std::f64::consts::{LN_2, LOG2_E};

use skewer_framework::Value;
use skewer_ssa::IntOp;

use super::series::{economize, factorial, taylor};
use super::{Formulas, LN_2_WORDS};

/// (1 + `excess`) times the two `scales`. One scale could be neither subnormal nor just beyond the largest float.
struct Power<'ir> {
    excess: Value<'ir>,
    scales: [Value<'ir>; 2],
}

impl<'ir> Formulas<'_, '_, 'ir> {
    pub(super) fn exp(&self, x: Value<'ir>) -> Value<'ir> {
        let limit = self.saturating_exponent() * LN_2;
        self.multiply_out(&self.power_of_e(self.at_least(self.at_most(x, limit), -limit)))
    }

    pub(super) fn exp2(&self, x: Value<'ir>) -> Value<'ir> {
        let limit = self.saturating_exponent();
        let x = self.at_least(self.at_most(x, limit), -limit);
        let (whole, exponents) = self.nearest(x, 1.0, 2 * self.bias);
        self.multiply_out(&self.power(self.mul(self.sub(x, whole), self.number(LN_2)), exponents))
    }

    pub(super) fn expm1(&self, x: Value<'ir>) -> Value<'ir> {
        let bounded = self.at_least(self.at_most(x, self.saturating_exponent() * LN_2), -self.absorbing_argument());
        self.with_sign_of(x, self.less_one(&self.power_of_e(bounded)))
    }

    /// (e^2x - 1) / (e^2x + 1), in which nothing cancels for a positive x.
    pub(super) fn tanh(&self, x: Value<'ir>) -> Value<'ir> {
        let magnitude = self.abs(x);
        let doubled = self.at_most(self.add(magnitude, magnitude), self.absorbing_argument());
        let grown = self.less_one(&self.power_of_e(doubled));
        self.with_sign_of(x, self.div(grown, self.add(grown, self.number(2.0))))
    }

    /// Two to this power overflows, and to its negative rounds to zero.
    fn saturating_exponent(&self) -> f64 {
        f64::from(self.bias) + f64::from(self.fraction_bits + 2)
    }

    /// Beside e to this power, 1 and 2 are lost in rounding.
    fn absorbing_argument(&self) -> f64 {
        f64::from(self.fraction_bits + 5) * LN_2
    }

    fn power_of_e(&self, x: Value<'ir>) -> Power<'ir> {
        let (whole, exponents) = self.nearest(x, LOG2_E, 2 * self.bias);
        self.power(self.reduce(x, whole, &self.in_two(LN_2_WORDS)), exponents)
    }

    /// 2^n e^`rest`, where the low bits of `exponents` are n plus twice the bias.
    fn power(&self, rest: Value<'ir>, exponents: Value<'ir>) -> Power<'ir> {
        // e^r - 1 = r + r^2 (1/2! + r/3! + ...)
        let tail = economize(taylor(|power| 1.0 / factorial(power + 2)), [-0.347, 0.347], self.epsilon());
        let excess = self.mul_add(self.mul(rest, rest), self.polynomial(rest, &tail), rest);
        let half = self.emit.int_op_by(IntOp::LShr, exponents, 1);
        Power { excess, scales: [self.emit.sub(exponents, half), half].map(|bits| self.shift_to_exponent(bits)) }
    }

    fn multiply_out(&self, &Power { excess, scales: [first, second] }: &Power<'ir>) -> Value<'ir> {
        self.mul(self.mul_add(excess, first, first), second)
    }

    /// The 1 is taken from the scale before the excess is added, which keeps all the digits of a small excess.
    fn less_one(&self, &Power { excess, scales: [first, second] }: &Power<'ir>) -> Value<'ir> {
        let twice_the_bias = self.emit.int(self.ints, 2 * self.bits_of(1.0));
        let reciprocal = self.float(self.emit.sub(twice_the_bias, self.bits(second)));
        self.mul(self.mul_add(excess, first, self.sub(first, reciprocal)), second)
    }
}
