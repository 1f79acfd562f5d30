//! `f16` and `bf16`, computed as `f64`. The conversions are inline, so an object needs no library for them.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{F64, I16, I64};
use cranelift_codegen::ir::{self, InstBuilder};

use super::Emitter;
use crate::shape::Half;

const DOUBLE_FRACTION_BITS: i64 = 52;
const DOUBLE_BIAS: i64 = 1023;
const DOUBLE_INFINITY: i64 = 0x7ff << DOUBLE_FRACTION_BITS;
const HALF_SIGN: i64 = 0x8000;

/// The bits of the double that is two to the `exponent`.
fn power_of_two(exponent: i64) -> i64 {
    (exponent + DOUBLE_BIAS) << DOUBLE_FRACTION_BITS
}

impl Half {
    fn fraction_bits(self) -> i64 {
        if self == Half::Ieee { 10 } else { 7 }
    }

    fn bias(self) -> i64 {
        (1 << (14 - self.fraction_bits())) - 1
    }

    fn infinity(self) -> i64 {
        HALF_SIGN - (1 << self.fraction_bits())
    }
}

impl Emitter<'_> {
    fn double(&mut self, bits: i64) -> ir::Value {
        self.ins().f64const(f64::from_bits(bits as u64))
    }

    /// Moves the fields to where a double has them, and corrects the bias by an exact multiplication.
    pub(super) fn half_to_double(&mut self, format: Half, half: ir::Value) -> ir::Value {
        let bits = self.ins().uextend(I64, half);
        let magnitude = self.ins().band_imm_u(bits, HALF_SIGN - 1);
        let moved = self.ins().ishl_imm_u(magnitude, DOUBLE_FRACTION_BITS - format.fraction_bits());
        let is_special = self.ins().icmp_imm_u(IntCC::UnsignedGreaterThanOrEqual, magnitude, format.infinity());
        let special = self.ins().bor_imm_u(moved, DOUBLE_INFINITY);
        let unsigned = self.ins().select(is_special, special, moved);
        let sign = self.ins().band_imm_u(bits, HALF_SIGN);
        let sign = self.ins().ishl_imm_u(sign, 48);
        let signed = self.ins().bor(unsigned, sign);
        let (unscaled, scale) = (self.bitcast(F64, signed), self.double(power_of_two(DOUBLE_BIAS - format.bias())));
        self.ins().fmul(unscaled, scale)
    }

    /// Rounds to nearest, with ties to even.
    pub(super) fn double_to_half(&mut self, format: Half, double: ir::Value) -> ir::Value {
        let dropped = DOUBLE_FRACTION_BITS - format.fraction_bits();
        let (bits, absolute) = (self.bitcast(I64, double), self.ins().fabs(double));
        let magnitude = self.bitcast(I64, absolute);

        // A carry out of the fraction raises the exponent, as it should.
        let kept = self.ins().ushr_imm_u(magnitude, dropped);
        let odd = self.ins().band_imm_u(kept, 1);
        let nudged = self.ins().iadd(magnitude, odd);
        let rebiased = self.ins().iadd_imm_s(nudged, (1 << (dropped - 1)) - 1 - power_of_two(-format.bias()));
        let (rounded, infinity) = (self.ins().ushr_imm_u(rebiased, dropped), self.int(I64, format.infinity() as u64));
        let normal = self.ins().umin(rounded, infinity);

        // Adding a double whose last place is the smallest subnormal has the processor do the rounding.
        let anchor_bits = power_of_two(1 - format.bias() + dropped);
        let anchor = self.double(anchor_bits);
        let anchored = self.ins().fadd(absolute, anchor);
        let anchored = self.bitcast(I64, anchored);
        let subnormal = self.ins().iadd_imm_s(anchored, -anchor_bits);

        let is_small = self.ins().icmp_imm_u(IntCC::UnsignedLessThan, magnitude, power_of_two(1 - format.bias()));
        let number = self.ins().select(is_small, subnormal, normal);
        let is_nan = self.ins().icmp_imm_u(IntCC::UnsignedGreaterThan, magnitude, DOUBLE_INFINITY);
        let nan = self.int(I64, (format.infinity() | 1 << (format.fraction_bits() - 1)) as u64);
        let unsigned = self.ins().select(is_nan, nan, number);
        let high = self.ins().ushr_imm_u(bits, 48);
        let sign = self.ins().band_imm_u(high, HALF_SIGN);
        let half = self.ins().bor(unsigned, sign);
        self.ins().ireduce(I16, half)
    }

    /// The product is exact as a double. The sum is rounded to odd, so that the last rounding alone decides.
    pub(super) fn half_fma(&mut self, format: Half, inputs: [ir::Value; 3]) -> ir::Value {
        let [lhs, rhs, addend] = inputs.map(|input| self.half_to_double(format, input));
        let product = self.ins().fmul(lhs, rhs);
        let sum = self.ins().fadd(product, addend);

        // Knuth's two-sum gives the exact error.
        let addend_share = self.ins().fsub(sum, product);
        let product_share = self.ins().fsub(sum, addend_share);
        let (product_error, addend_error) =
            (self.ins().fsub(product, product_share), self.ins().fsub(addend, addend_share));
        let error = self.ins().fadd(product_error, addend_error);
        let odd = self.round_to_odd(sum, error);
        self.double_to_half(format, odd)
    }

    /// Given a rounded double and what the rounding lost, whichever neighbour of the exact value has its last bit set.
    pub(super) fn round_to_odd(&mut self, rounded: ir::Value, error: ir::Value) -> ir::Value {
        let (bits, error_bits) = (self.bitcast(I64, rounded), self.bitcast(I64, error));
        let signs = self.ins().bxor(bits, error_bits);
        let overshot = self.ins().ushr_imm_u(signs, 63);
        let truncated = self.ins().isub(bits, overshot);
        let odd = self.ins().bor_imm_u(truncated, 1);
        let (size, zero) = (self.ins().fabs(error), self.double(0));
        let inexact = self.ins().fcmp(FloatCC::GreaterThan, size, zero);
        let bits = self.ins().select(inexact, odd, bits);
        self.bitcast(F64, bits)
    }
}
