//! Vectors of `f16` and `bf16`: held in 16-bit lanes, and computed as `f32`.
//!
//! An `f32` has more than twice their digits, so rounding one operation's result twice gives what rounding once would.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{F32X4, I16, I32, I32X4};
use cranelift_codegen::ir::{self, InstBuilder};
use skewer_ssa::CastOp;

use super::Emitter;
use crate::shape::{Half, Legal, Parts, Scalar, Shape};

const SINGLE_INFINITY: u64 = 0x7f80_0000;
const HALF_INFINITY: u64 = 0x7c00;
const HALF_SIGN: u64 = 0x8000;
/// How many more bits of fraction an `f32` has than an `f16`.
const DROPPED: i64 = 13;
/// How much greater the bias of its exponent is.
const REBIAS: i64 = 127 - 15;

/// The bits of the `f32` that is two to the `exponent`.
fn power_of_two(exponent: i64) -> u64 {
    ((exponent + 127) as u64) << 23
}

impl Shape {
    /// The format, if this is a vector of halves.
    pub(super) fn half_lanes(self) -> Option<Half> {
        match self.element {
            Scalar::Half(format) if self.lanes > 1 => Some(format),
            _ => None,
        }
    }
}

impl Emitter<'_> {
    fn in_each_word(&mut self, bits: u64) -> ir::Value {
        self.vector_constant(I32X4, &[bits])
    }

    pub(super) fn halves_to_singles(&mut self, format: Half, halves: &Legal) -> Legal {
        let words = self.resize_lanes(&halves.parts, halves.shape.lanes, I32, false);
        let convert = |word| {
            let bits = if format == Half::Brain { self.ins().ishl_imm_u(word, 16) } else { self.widen_ieee(word) };
            self.bitcast(F32X4, bits)
        };
        Legal { shape: halves.shape.with_element(Scalar::F32), parts: words.into_iter().map(convert).collect() }
    }

    /// Rounds to nearest, with ties to even.
    pub(super) fn singles_to_halves(&mut self, format: Half, singles: &Legal) -> Legal {
        let round = if format == Half::Brain { Self::round_to_brain } else { Self::round_to_ieee };
        let words: Parts = singles.parts.iter().map(|&single| round(self, single)).collect();
        let parts = self.resize_lanes(&words, singles.shape.lanes, I16, false);
        Legal { shape: singles.shape.with_element(Scalar::Half(format)), parts }
    }

    /// Moves the fields to where an `f32` has them, and corrects the bias by an exact multiplication.
    fn widen_ieee(&mut self, word: ir::Value) -> ir::Value {
        let sign_bit = self.in_each_word(HALF_SIGN);
        let sign = self.ins().band(word, sign_bit);
        let magnitude = self.ins().bxor(word, sign);
        let moved = self.ins().ishl_imm_u(magnitude, DROPPED);
        let (unscaled, scale) = (self.bitcast(F32X4, moved), self.vector_constant(F32X4, &[power_of_two(REBIAS)]));
        let scaled = self.ins().fmul(unscaled, scale);
        let (greatest, infinity) = (self.in_each_word(HALF_INFINITY - 1), self.in_each_word(SINGLE_INFINITY));
        let is_special = self.ins().icmp(IntCC::SignedGreaterThan, magnitude, greatest);
        let (special, sign) = (self.ins().band(is_special, infinity), self.ins().ishl_imm_u(sign, 16));
        let (scaled, top) = (self.bitcast(I32X4, scaled), self.ins().bor(special, sign));
        self.ins().bor(scaled, top)
    }

    /// `bits` without its low `dropped` ones, after `addend` was added. A carry raises the exponent, as it should.
    fn shift_rounding(&mut self, bits: ir::Value, dropped: i64, addend: i64) -> ir::Value {
        let (kept, one) = (self.ins().ushr_imm_u(bits, dropped), self.in_each_word(1));
        let (odd, bias) = (self.ins().band(kept, one), self.in_each_word(((1 << (dropped - 1)) - 1 + addend) as u64));
        let nudged = self.ins().iadd(bits, odd);
        let biased = self.ins().iadd(nudged, bias);
        self.ins().ushr_imm_u(biased, dropped)
    }

    fn round_to_brain(&mut self, single: ir::Value) -> ir::Value {
        let bits = self.bitcast(I32X4, single);
        let nearest = self.shift_rounding(bits, 16, 0);
        let (high, quiet_bit) = (self.ins().ushr_imm_u(bits, 16), self.in_each_word(0x40));
        let (nan, is_nan) = (self.ins().bor(high, quiet_bit), self.ins().fcmp(FloatCC::Unordered, single, single));
        self.ins().bitselect(is_nan, nan, nearest)
    }

    fn round_to_ieee(&mut self, single: ir::Value) -> ir::Value {
        let (bits, absolute) = (self.bitcast(I32X4, single), self.ins().fabs(single));
        let magnitude = self.bitcast(I32X4, absolute);
        let (rounded, infinity) =
            (self.shift_rounding(magnitude, DROPPED, -REBIAS << 23), self.in_each_word(HALF_INFINITY));
        let normal = self.ins().smin(rounded, infinity);

        // The last place of one half is the smallest subnormal, so adding it has the processor do the rounding.
        let (anchor, anchor_bits) =
            (self.vector_constant(F32X4, &[power_of_two(-1)]), self.in_each_word(power_of_two(-1)));
        let anchored = self.ins().fadd(absolute, anchor);
        let anchored = self.bitcast(I32X4, anchored);
        let subnormal = self.ins().isub(anchored, anchor_bits);

        let least_normal = self.in_each_word(power_of_two(-14));
        let is_small = self.ins().icmp(IntCC::SignedLessThan, magnitude, least_normal);
        let number = self.ins().bitselect(is_small, subnormal, normal);
        let (is_nan, nan) =
            (self.ins().fcmp(FloatCC::Unordered, single, single), self.in_each_word(HALF_INFINITY | 0x200));
        let unsigned = self.ins().bitselect(is_nan, nan, number);
        let sign = self.ins().bxor(bits, magnitude);
        let sign = self.ins().ushr_imm_u(sign, 16);
        self.ins().bor(unsigned, sign)
    }

    /// A conversion from or to a vector of halves, if its step to `f32` is exact.
    pub(super) fn cast_through_singles(&mut self, kind: CastOp, input: &Legal, shape: Shape) -> Option<Legal> {
        if let Some(format) = input.shape.half_lanes() {
            let singles = self.halves_to_singles(format, input);
            return Some(if singles.shape == shape { singles } else { self.cast(kind, &singles, shape) });
        }
        let format = shape.half_lanes()?;
        let singles = match input.shape.element {
            Scalar::F32 => input.clone(),
            Scalar::Int(..=f32::MANTISSA_DIGITS) => self.cast(kind, input, shape.with_element(Scalar::F32)),
            _ => return None,
        };
        Some(self.singles_to_halves(format, &singles))
    }
}
