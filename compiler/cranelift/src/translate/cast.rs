//! Conversions between number types.

use cranelift_codegen::ir::condcodes::FloatCC;
use cranelift_codegen::ir::types::{F32, F32X4, F64, I32, I64};
use cranelift_codegen::ir::{self, InstBuilder};
use skewer_ssa::{CastOp, IntOp, IntUnaryOp};
use smallvec::smallvec;

use super::Emitter;
use crate::shape::{Form, Legal, Parts, Scalar, Shape, register_count, vector_of};

const DOUBLE_PRECISION: u32 = f64::MANTISSA_DIGITS;
const DOUBLE_BIAS: i64 = 1023;

impl Emitter<'_> {
    pub(super) fn cast(&mut self, kind: CastOp, input: &Legal, shape: Shape) -> Legal {
        if matches!(kind, CastOp::Bitcast | CastOp::PtrToInt | CastOp::IntToPtr) {
            return self.reinterpret(input, shape);
        }
        if let Some(converted) = self.cast_through_singles(kind, input, shape) {
            return converted;
        }
        let signed = matches!(kind, CastOp::SExt | CastOp::FpToSi | CastOp::SiToFp);
        if let Some(parts) = self.packed_cast(input, shape, signed) {
            return Legal { shape, parts };
        }
        let (from, to) = (input.shape.element, shape.element);
        self.lanewise(to, [input], |emit, [lane]| match (from, to) {
            (Scalar::Int(from), Scalar::Int(to)) => emit.resize(lane, from, to, signed),
            (Scalar::Int(bits), _) => emit.int_to_float(lane, bits, to, signed),
            (_, Scalar::Int(bits)) => emit.float_to_int(lane, from, bits, signed),
            (Scalar::Quad, _) => emit.narrow_quad(lane, to),
            _ => {
                let double = emit.widen_to_double(lane[0], from);
                emit.round_double(double, to)
            }
        })
    }

    /// The conversion in vector instructions, if there are such.
    fn packed_cast(&mut self, input: &Legal, shape: Shape, signed: bool) -> Option<Parts> {
        let (Form::Packed(to), None) = (shape.form(), shape.half_lanes()) else { return None };
        let parts = &input.parts;
        Some(match input.shape.form() {
            Form::Mask if to.is_int() => {
                let ones = self.mask_with_lanes(input, to).parts;
                if signed { ones } else { ones.into_iter().map(|part| self.ins().ineg(part)).collect() }
            }
            Form::Packed(from) if from.is_int() && to.is_int() => self.resize_lanes(parts, shape.lanes, to, signed),
            Form::Packed(from) if from.is_int() && from.bits() <= to.bits() => {
                let widened = self.resize_lanes(parts, shape.lanes, to.as_int(), signed);
                let convert = |part| match signed || from.bits() < to.bits() {
                    true => self.ins().fcvt_from_sint(vector_of(to), part),
                    false => self.ins().fcvt_from_uint(vector_of(to), part),
                };
                widened.into_iter().map(convert).collect()
            }
            Form::Packed(F32) if to == F64 => {
                let promote = |index: usize| {
                    let part = parts[index / 2];
                    let low = if index % 2 == 1 { self.permute(F32X4, part, part, &[2, 3, 2, 3]) } else { part };
                    self.ins().fvpromote_low(low)
                };
                (0..register_count(F64, shape.lanes)).map(promote).collect()
            }
            Form::Packed(F64) if to == F32 => {
                let halves: Parts = parts.iter().map(|&part| self.ins().fvdemote(part)).collect();
                let join = |pair: &[ir::Value]| match *pair {
                    [low, high] => self.permute(F32X4, low, high, &[0, 1, 4, 5]),
                    _ => pair[0],
                };
                halves.chunks(2).map(join).collect()
            }
            Form::Packed(F32) if to.bits() <= 32 => {
                let convert = |&part: &ir::Value| match signed || to != I32 {
                    true => self.ins().fcvt_to_sint_sat(vector_of(I32), part),
                    false => self.ins().fcvt_to_uint_sat(vector_of(I32), part),
                };
                let whole: Parts = parts.iter().map(convert).collect();
                self.resize_lanes(&whole, shape.lanes, to, signed)
            }
            _ => return None,
        })
    }

    fn widen_to_double(&mut self, value: ir::Value, from: Scalar) -> ir::Value {
        match from {
            Scalar::Half(format) => self.half_to_double(format, value),
            Scalar::F32 => self.ins().fpromote(F64, value),
            _ => value,
        }
    }

    fn round_double(&mut self, double: ir::Value, to: Scalar) -> Parts {
        match to {
            Scalar::Half(format) => smallvec![self.double_to_half(format, double)],
            Scalar::F32 => smallvec![self.ins().fdemote(F32, double)],
            Scalar::Quad => self.call_scalars("__extenddftf2", &[Legal::scalar(Scalar::F64, smallvec![double])], to),
            _ => smallvec![double],
        }
    }

    fn int_to_float(&mut self, value: &[ir::Value], bits: u32, to: Scalar, signed: bool) -> Parts {
        if to == Scalar::Quad {
            let whole = Legal::scalar(Scalar::Int(128), self.resize(value, bits, 128, signed));
            return self.call_scalars(if signed { "__floattitf" } else { "__floatuntitf" }, &[whole], to);
        }
        let native = to.native();
        if bits > if native.is_some() { 64 } else { DOUBLE_PRECISION } {
            let double = self.wide_to_double(value, bits, signed, to != Scalar::F64);
            return self.round_double(double, to);
        }
        let (word, ty) = (self.resize(value, bits, 64, signed)[0], native.unwrap_or(F64));
        let float =
            if signed || bits < 64 { self.ins().fcvt_from_sint(ty, word) } else { self.ins().fcvt_from_uint(ty, word) };
        if native.is_some() { smallvec![float] } else { self.round_double(float, to) }
    }

    /// Converts the leading bits, with the last one set if any below it is, and scales the result.
    ///
    /// With `to_odd`, so few are kept that this is exact, and a second rounding gives what a single one would.
    fn wide_to_double(&mut self, value: &[ir::Value], bits: u32, signed: bool, to_odd: bool) -> ir::Value {
        let width = bits.next_multiple_of(64);
        let mut magnitude = self.resize(value, bits, width, signed);
        let negative = signed.then(|| self.is_negative(&magnitude, width));
        if let Some(negative) = negative {
            magnitude = self.negate_if(negative, &magnitude, width);
        }
        let zeros = self.scalar_unary(IntUnaryOp::Clz, &magnitude, width)[0];
        let mut rest = self.wide_shift(IntOp::Shl, &magnitude, zeros);
        let top = rest.pop().expect("an integer has a part");
        let dropped = i64::from(if to_odd { 64 - DOUBLE_PRECISION } else { 1 });
        rest.push(self.ins().band_imm_u(top, (1 << dropped) - 1));
        let sticky = self.is_nonzero(&rest);
        let (kept, sticky) = (self.ins().ushr_imm_u(top, dropped), self.ins().uextend(I64, sticky));
        let leading = self.ins().bor(kept, sticky);
        let leading = self.ins().fcvt_from_sint(F64, leading);

        let highest = self.int(I64, (i64::from(width) - 64 + dropped + DOUBLE_BIAS) as u64);
        let (exponent, limit) = (self.ins().isub(highest, zeros), self.int(I64, 2 * DOUBLE_BIAS as u64));
        let exponent = self.ins().umin(exponent, limit);
        let scale = self.ins().ishl_imm_u(exponent, i64::from(DOUBLE_PRECISION - 1));
        let scale = self.bitcast(F64, scale);
        let double = self.ins().fmul(leading, scale);
        negative.map_or(double, |negative| {
            let negated = self.ins().fneg(double);
            self.ins().select(negative, negated, double)
        })
    }

    fn float_to_int(&mut self, value: &[ir::Value], from: Scalar, bits: u32, signed: bool) -> Parts {
        if from == Scalar::Quad {
            let whole = self.call_quad(if signed { "__fixtfti" } else { "__fixunstfti" }, &[value], Scalar::Int(128));
            return self.resize(&whole, 128, bits, signed);
        }
        let float = if from == Scalar::F32 && bits <= 64 { value[0] } else { self.widen_to_double(value[0], from) };
        let word = match signed || bits != 64 {
            true => self.ins().fcvt_to_sint_sat(I64, float),
            false => self.ins().fcvt_to_uint_sat(I64, float),
        };
        let small = self.resize(&[word], 64, bits, true);
        if bits <= 64 {
            return small;
        }
        // A double beyond an `i64` is its significand shifted left.
        let fraction_bits = i64::from(DOUBLE_PRECISION - 1);
        let (raw, absolute) = (self.bitcast(I64, float), self.ins().fabs(float));
        let magnitude = self.bitcast(I64, absolute);
        let fraction = self.ins().band_imm_u(magnitude, (1 << fraction_bits) - 1);
        let significand = self.ins().bor_imm_u(fraction, 1 << fraction_bits);
        let exponent = self.ins().ushr_imm_u(magnitude, fraction_bits);
        let amount = self.ins().iadd_imm_s(exponent, -DOUBLE_BIAS - fraction_bits);
        let significand = self.resize(&[significand], 64, bits, false);
        let large = self.scalar_binary(IntOp::Shl, &significand, &[amount], bits);
        let negative = self.is_negative(&[raw], 64);
        let large = self.negate_if(negative, &large, bits);
        let limit = self.ins().f64const(-(i64::MIN as f64));
        let fits = self.ins().fcmp(FloatCC::LessThan, absolute, limit);
        self.choose(fits, &small, &large)
    }
}
