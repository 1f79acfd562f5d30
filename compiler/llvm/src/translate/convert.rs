//! Conversions between integers and floats.
//!
//! Past 128 bits, LLVM has none for aarch64, and on x86-64 lets the exponent wrap. Such a number is split into its top
//! 128 bits and a power of two.

use inkwell::values::InstructionOpcode as Opcode;
use inkwell::{FloatPredicate, IntPredicate};

use crate::emit::{Emitter, Ty, Val, element, int, int_bits, lanes, shaped};

const NATIVE_BITS: u32 = 128;

/// How a float of at least 32 bits holds its exponent.
struct Format {
    bits: u32,
    exponent_shift: i64,
    bias: i64,
}

impl Format {
    /// `None` for `f16`.
    fn of(ty: Ty<'_>) -> Option<Self> {
        let bits = element(ty).into_float_type().get_bit_width();
        let (exponent_shift, bias) = match bits {
            16 => return None,
            32 => (23, 127),
            64 => (52, 1023),
            80 => (64, 16383),
            _ => (112, 16383),
        };
        Some(Self { bits, exponent_shift, bias })
    }
}

impl<'llvm> Emitter<'_, 'llvm> {
    fn with_width(&self, value: Val<'llvm>, bits: u32) -> Val<'llvm> {
        let opcode = if bits < int_bits(value.get_type()) { Opcode::Trunc } else { Opcode::ZExt };
        self.cast(opcode, value, self.ints_like(value, bits))
    }

    /// `value` times two to the power `exponent`, which has the format's width and is in its normal range.
    fn scale(&self, value: Val<'llvm>, exponent: Val<'llvm>, format: &Format) -> Val<'llvm> {
        let mut power =
            self.with_int(Opcode::Shl, self.with_int(Opcode::Add, exponent, format.bias), format.exponent_shift);
        if format.bits == 80 {
            // This format stores its leading one.
            power = self.binary(Opcode::Or, power, self.with_int(Opcode::Shl, int(power.get_type(), 1), 63));
        }
        self.binary(Opcode::FMul, value, self.reinterpret(power, value.get_type()))
    }

    pub(super) fn int_to_float(&self, opcode: Opcode, value: Val<'llvm>, ty: Ty<'llvm>) -> Val<'llvm> {
        let (wide, no_poison) = (value.get_type(), self.context.bool_type().const_zero().into());
        if int_bits(wide) <= NATIVE_BITS {
            return self.cast(opcode, value, ty);
        }
        let magnitude = if opcode == Opcode::SIToFP { self.lanewise("llvm.abs", &[value, no_poison]) } else { value };
        let leading_zeros = self.lanewise("llvm.ctlz", &[magnitude, no_poison]);
        let excess = self.lanewise("llvm.usub.sat", &[int(wide, (int_bits(wide) - NATIVE_BITS).into()), leading_zeros]);
        let top = self.binary(Opcode::LShr, magnitude, excess);
        // The lowest bit stands for all that were dropped, and lies below every format's rounding bit.
        let is_inexact = self.compare(IntPredicate::NE, self.binary(Opcode::Shl, top, excess), magnitude);
        let odd = self.binary(Opcode::Or, self.with_width(top, NATIVE_BITS), self.with_width(is_inexact, NATIVE_BITS));
        let mut result = self.cast(Opcode::UIToFP, odd, ty);
        // With any excess, an `f16` is infinite already.
        if let Some(format) = Format::of(ty) {
            let exponent = self.lanewise("llvm.umin", &[excess, int(wide, format.bias)]);
            result = self.scale(result, self.with_width(exponent, format.bits), &format);
        }
        if opcode == Opcode::UIToFP {
            return result;
        }
        self.select(self.compare(IntPredicate::SLT, value, wide.const_zero()), self.negate_float(result), result)
    }

    /// The result is poison or unspecified if it does not fit.
    pub(super) fn float_to_int(&self, opcode: Opcode, value: Val<'llvm>, ty: Ty<'llvm>) -> Val<'llvm> {
        if int_bits(ty) <= NATIVE_BITS {
            return self.cast(opcode, value, ty);
        }
        let Some(format) = Format::of(value.get_type()) else {
            let single = self.cast(Opcode::FPExt, value, shaped(self.context.f32_type(), lanes(ty)));
            return self.float_to_int(opcode, single, ty);
        };
        let (magnitude, bits) = (self.lanewise("llvm.fabs", &[value]), self.ints_like(value, format.bits));
        let biased = self.with_int(Opcode::LShr, self.reinterpret(magnitude, bits), format.exponent_shift);
        let excess = self.lanewise("llvm.usub.sat", &[biased, int(bits, format.bias + i64::from(NATIVE_BITS) - 1)]);
        let scaled = self.scale(magnitude, self.binary(Opcode::Sub, bits.const_zero(), excess), &format);
        let top = self.cast(Opcode::FPToUI, scaled, self.ints_like(value, NATIVE_BITS));
        let result =
            self.binary(Opcode::Shl, self.with_width(top, int_bits(ty)), self.with_width(excess, int_bits(ty)));
        let is_negative = self.compare_floats(FloatPredicate::OLT, value, value.get_type().const_zero());
        self.select(is_negative, self.binary(Opcode::Sub, ty.const_zero(), result), result)
    }
}
