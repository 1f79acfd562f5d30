//! `bf16`, held as its 16 bits.
//!
//! LLVM's own type needs helpers that GCC 12's library lacks, rounds some conversions twice, and on some processors
//! flushes subnormals. Here a wider value is first rounded to odd: toward zero, with the lowest bit set if anything
//! was lost. Rounding that to nearest, at least two bits narrower, gives what rounding once would.

use inkwell::values::InstructionOpcode as Opcode;
use inkwell::{FloatPredicate, IntPredicate};

use crate::emit::{Emitter, Ty, Val, element, int, int_bits, lanes, shaped};

const QUIET_BIT: i64 = 0x40;
/// The significant bits of an `f32`.
const SINGLE_DIGITS: u32 = 24;

impl<'llvm> Emitter<'_, 'llvm> {
    fn singles_like(&self, like: Val<'llvm>) -> Ty<'llvm> {
        shaped(self.context.f32_type(), lanes(like.get_type()))
    }

    pub(super) fn widen_bfloat(&self, bits: Val<'llvm>) -> Val<'llvm> {
        let wide = self.cast(Opcode::ZExt, bits, self.ints_like(bits, 32));
        self.cast(Opcode::BitCast, self.with_int(Opcode::Shl, wide, 16), self.singles_like(bits))
    }

    /// Rounds an `f32` to nearest, with ties to even.
    pub(super) fn round_to_bfloat(&self, single: Val<'llvm>) -> Val<'llvm> {
        let bits = self.cast(Opcode::BitCast, single, self.ints_like(single, 32));
        let high = self.with_int(Opcode::LShr, bits, 16);
        let bias = self.with_int(Opcode::Add, self.with_int(Opcode::And, high, 1), 0x7fff);
        let nearest = self.with_int(Opcode::LShr, self.binary(Opcode::Add, bits, bias), 16);
        let is_nan = self.compare_floats(FloatPredicate::UNO, single, single);
        let result = self.select(is_nan, self.with_int(Opcode::Or, high, QUIET_BIT), nearest);
        self.cast(Opcode::Trunc, result, self.ints_like(single, 16))
    }

    /// Turns a float of `width` bits that was rounded to nearest into one rounded to odd.
    fn to_odd(&self, nearest: Val<'llvm>, width: u32, is_inexact: Val<'llvm>, grew: Val<'llvm>) -> Val<'llvm> {
        let ty = self.ints_like(nearest, width);
        let bits = self.cast(Opcode::BitCast, nearest, ty);
        let truncated = self.binary(Opcode::Sub, bits, self.cast(Opcode::ZExt, grew, ty));
        let odd = self.select(is_inexact, self.with_int(Opcode::Or, truncated, 1), bits);
        self.cast(Opcode::BitCast, odd, nearest.get_type())
    }

    pub(super) fn float_to_bfloat(&self, wide: Val<'llvm>) -> Val<'llvm> {
        if element(wide.get_type()) == self.context.f32_type().into() {
            return self.round_to_bfloat(wide);
        }
        let nearest = self.cast(Opcode::FPTrunc, wide, self.singles_like(wide));
        let back = self.cast(Opcode::FPExt, nearest, wide.get_type());
        let [after, before] = [back, wide].map(|value| self.lanewise("llvm.fabs", &[value]));
        let is_inexact = self.compare_floats(FloatPredicate::ONE, after, before);
        let grew = self.compare_floats(FloatPredicate::OGT, after, before);
        self.round_to_bfloat(self.to_odd(nearest, 32, is_inexact, grew))
    }

    /// `extend` says whether the integer is signed.
    pub(super) fn int_to_bfloat(&self, extend: Opcode, value: Val<'llvm>) -> Val<'llvm> {
        let bits = (int_bits(value.get_type()) + 1).max(32);
        let value = self.cast(extend, value, self.ints_like(value, bits));
        let (ty, no_poison) = (value.get_type(), self.context.bool_type().const_zero().into());
        let magnitude = self.lanewise("llvm.abs", &[value, no_poison]);
        let leading_zeros = self.lanewise("llvm.ctlz", &[magnitude, no_poison]);
        let excess = self.lanewise("llvm.usub.sat", &[int(ty, (bits - SINGLE_DIGITS).into()), leading_zeros]);
        // Adding the mask carries into the last kept bit if any bit below it is set.
        let mask = self.with_int(Opcode::Sub, self.binary(Opcode::Shl, int(ty, 1), excess), 1);
        let sticky = self.binary(Opcode::Add, self.binary(Opcode::And, magnitude, mask), mask);
        let odd =
            self.binary(Opcode::And, self.binary(Opcode::Or, magnitude, sticky), self.with_int(Opcode::Xor, mask, -1));
        let single = self.int_to_float(Opcode::UIToFP, odd, self.singles_like(value));
        let is_negative = self.compare(IntPredicate::SLT, value, ty.const_zero());
        self.round_to_bfloat(self.select(is_negative, self.negate_float(single), single))
    }

    /// The inputs have been widened to `f32`. Their product is exact in `f64`, and Knuth's two-sum gives the error of
    /// the addition.
    pub(super) fn bfloat_fma(&self, inputs: [Val<'llvm>; 3]) -> Val<'llvm> {
        let doubles = shaped(self.context.f64_type(), lanes(inputs[0].get_type()));
        let [lhs, rhs, addend] = inputs.map(|input| self.cast(Opcode::FPExt, input, doubles));
        let subtract = |lhs, rhs| self.binary(Opcode::FSub, lhs, rhs);
        let product = self.binary(Opcode::FMul, lhs, rhs);
        let sum = self.binary(Opcode::FAdd, product, addend);
        let added = subtract(sum, product);
        let error = self.binary(Opcode::FAdd, subtract(product, subtract(sum, added)), subtract(addend, added));
        let is_inexact = self.compare_floats(FloatPredicate::ONE, error, doubles.const_zero());
        let grew =
            self.compare_floats(FloatPredicate::OLT, self.binary(Opcode::FMul, error, sum), doubles.const_zero());
        self.float_to_bfloat(self.to_odd(sum, 64, is_inexact, grew))
    }
}
