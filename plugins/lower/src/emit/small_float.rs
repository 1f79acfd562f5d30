//! The floats that no processor has: those of 4, 6 and 8 bits, and `tf32`. The back ends only move their bits.
//!
//! Each is widened exactly to `f32` by integer arithmetic, and is narrowed in one rounding, to the nearest and then to
//! even. Arithmetic goes through `f32`, whose second rounding changes nothing at twice the precision.

use skewer_framework::{FastMath, Type, TypeKind, Value};
use skewer_ssa::{CastOp, FloatOp, FloatPredicate, FloatUnaryOp, IntOp, IntPredicate};

use super::Emitter;

/// How a small float's bits are read. A code is those bits without the sign.
#[derive(Clone, Copy)]
pub struct SmallFloat {
    bits: u32,
    mantissa_bits: i64,
    bias: i64,
    /// The sign bit; 0 for `f8E8M0FNU`, which has no zero either.
    sign: i64,
    largest: i64,
    infinity: Option<i64>,
    /// Where this is `sign`, it takes the place of -0.
    nan: Option<i64>,
}

impl SmallFloat {
    /// The format of `ty` or of its lanes, found by asking MLIR what a few patterns mean.
    pub fn of(ty: Type<'_>) -> Option<Self> {
        let ty = ty.element();
        let TypeKind::OtherFloat(bits @ ..32) = ty.kind() else { return None };
        let value = |code: i64| ty.bits_attr(&[code as u64]).as_float();
        let code = |value: f64| Some(ty.float_attr(value).words()?[0] as i64);
        let top = 1 << (bits - 1);
        let is_signed = value(top | code(1.0)?)? < 0.0;
        let (sign, all_ones) = if is_signed { (top, top - 1) } else { (0, 2 * top - 1) };
        let binade = code(2.0)? - code(1.0)?;
        let last_binade = all_ones + 1 - binade;
        // With no mantissa that pattern is the NaN, though MLIR widens it to an infinity.
        let infinity = (binade > 1 && value(last_binade)?.is_infinite()).then_some(last_binade);
        let nan = [all_ones, sign].into_iter().find(|&code| value(code).is_some_and(|value| !value.is_finite()));
        let largest = infinity.or(nan.filter(|&nan| nan == all_ones)).map_or(all_ones, |beyond| beyond - 1);
        Some(Self {
            bits,
            mantissa_bits: binade.ilog2().into(),
            bias: code(1.0)? / binade,
            sign,
            largest,
            infinity,
            nan,
        })
    }

    pub fn least_normal(self) -> f64 {
        power_of_two(i64::from(self.sign != 0) - self.bias)
    }

    pub fn has_nan(self) -> bool {
        self.nan.is_some()
    }

    /// `value`, or the nearest number of `ty` where that lacks infinities.
    pub(super) fn representable(self, ty: Type<'_>, value: f64) -> f64 {
        if value.is_finite() || self.infinity.is_some() || value.is_nan() && self.has_nan() {
            return value;
        }
        ty.element().bits_attr(&[self.largest as u64]).as_float().map_or(value, |largest| largest.copysign(value))
    }
}

fn power_of_two(exponent: i64) -> f64 {
    f64::from_bits(((1023 + exponent) as u64) << 52)
}

impl<'ir> Emitter<'_, 'ir> {
    /// `value`, or as an `f32` if it is a small float.
    pub fn computable(&self, value: Value<'ir>) -> Value<'ir> {
        SmallFloat::of(value.ty()).map_or(value, |format| self.widen(value, format))
    }

    fn widen(&self, input: Value<'ir>, format: SmallFloat) -> Value<'ir> {
        let SmallFloat { bits, mantissa_bits, bias, sign, .. } = format;
        let (floats, words) = (input.ty().with_element(self.unit.context.f32()), self.ints_like(input, 32));
        let pattern = self.resize(self.cast(CastOp::Bitcast, input, self.ints_like(input, bits)), words, false);
        let code = self.int_op_by(IntOp::And, pattern, !sign);
        let is = |value, predicate, number| self.icmp(predicate, value, self.int(words, number));
        let shifted = self.int_op_by(IntOp::Shl, code, 23 - mantissa_bits);
        let normal = self.cast(CastOp::Bitcast, self.int_op_by(IntOp::Add, shifted, (127 - bias) << 23), floats);
        let subnormal = if sign == 0 {
            self.float(floats, format.least_normal())
        } else {
            let step = self.float(floats, power_of_two(1 - bias - mantissa_bits));
            self.float_op(FloatOp::FMul, self.cast(CastOp::SiToFp, code, floats), step, FastMath::empty())
        };
        let mut magnitude = self.select(is(code, IntPredicate::Slt, 1 << mantissa_bits), subnormal, normal);
        if let Some(nan) = format.nan {
            let is_nan = match nan == sign {
                true => is(pattern, IntPredicate::Eq, nan),
                false => is(code, IntPredicate::Sgt, format.largest),
            };
            magnitude = self.select(is_nan, self.float(floats, f64::NAN), magnitude);
        }
        if let Some(infinity) = format.infinity {
            magnitude = self.select(is(code, IntPredicate::Eq, infinity), self.float(floats, f64::INFINITY), magnitude);
        }
        let sign = self.int_op_by(IntOp::Shl, self.xor(pattern, code), (32 - bits).into());
        self.cast(CastOp::Bitcast, self.or(self.cast(CastOp::Bitcast, magnitude, words), sign), floats)
    }

    /// Rounds `input` to the small float `ty`. What is too large becomes an infinity, or else a NaN, or else the
    /// largest number.
    pub(super) fn narrow(&self, input: Value<'ir>, ty: Type<'ir>, format: SmallFloat) -> Value<'ir> {
        let SmallFloat { bits, mantissa_bits, bias, sign, largest, infinity, nan } = format;
        // The least `f8E8M0FNU` is not a normal `f32`.
        let (wide, wide_mantissa_bits, wide_bias) = match self.width(input) <= 32 && sign != 0 {
            true => (self.convert_float(input, ty.with_element(self.unit.context.f32())), 23, 127),
            false => (self.to_odd_double(input), 52, 1023),
        };
        let (floats, words) = (wide.ty(), self.ints_like(wide, self.width(wide)));
        let as_bits = |value| self.cast(CastOp::Bitcast, value, words);
        let magnitude = self.float_unary(FloatUnaryOp::FAbs, wide, FastMath::empty());

        // Adding just under a half, and one more to an odd result, rounds ties to even.
        let dropped = wide_mantissa_bits - mantissa_bits;
        let is_odd = match mantissa_bits {
            0 => self.int(words, 1),
            _ => self.int_op_by(IntOp::And, self.int_op_by(IntOp::LShr, as_bits(magnitude), dropped), 1),
        };
        let adjustment = (1 << (dropped - 1)) - 1 - ((wide_bias - bias) << wide_mantissa_bits);
        let rounded = self.add(self.int_op_by(IntOp::Add, as_bits(magnitude), adjustment), is_odd);
        let normal = self.int_op_by(IntOp::LShr, rounded, dropped);
        // The last bit of `anchor` is worth the least subnormal, so the sum does the rounding.
        let subnormal = if sign == 0 {
            self.zero(words)
        } else {
            let anchor = self.float(floats, power_of_two(1 - bias + dropped));
            self.sub(as_bits(self.float_op(FloatOp::FAdd, magnitude, anchor, FastMath::empty())), as_bits(anchor))
        };
        let is_subnormal = self.fcmp(FloatPredicate::Olt, magnitude, self.float(floats, format.least_normal()));
        let mut code = self.select(is_subnormal, subnormal, normal);

        let overflows = self.icmp(IntPredicate::Sgt, code, self.int(words, largest));
        code = self.select(overflows, self.int(words, infinity.or(nan).unwrap_or(largest)), code);
        if let Some(nan) = nan {
            code = self.select(self.fcmp(FloatPredicate::Uno, wide, wide), self.int(words, nan), code);
        }
        let mut is_negative = self.icmp_zero(IntPredicate::Slt, as_bits(wide));
        if nan == Some(sign) {
            is_negative = self.and(is_negative, self.icmp_zero(IntPredicate::Ne, code));
        }
        let pattern = self.select(is_negative, self.int_op_by(IntOp::Or, code, sign), code);
        self.cast(CastOp::Bitcast, self.resize(pattern, self.ints_like(wide, bits), false), ty)
    }

    /// `input` as an `f64` whose last bit is set if any was lost, so that a later rounding sees no false tie.
    fn to_odd_double(&self, input: Value<'ir>) -> Value<'ir> {
        let double = self.convert_float(input, input.ty().with_element(self.unit.context.f64()));
        if self.width(input) <= 64 {
            return double;
        }
        let words = self.ints_like(input, 64);
        let [back, exact] = [self.convert_float(double, input.ty()), input]
            .map(|value| self.float_unary(FloatUnaryOp::FAbs, value, FastMath::empty()));
        let one_if = |predicate| self.resize(self.fcmp(predicate, back, exact), words, false);
        let truncated = self.sub(self.cast(CastOp::Bitcast, double, words), one_if(FloatPredicate::Ogt));
        self.cast(CastOp::Bitcast, self.or(truncated, one_if(FloatPredicate::One)), double.ty())
    }

    /// Converts an integer to a small float. Bits beyond the precision of `f64` count only as being there or not.
    pub(super) fn int_to_small_float(&self, kind: CastOp, mut input: Value<'ir>, ty: Type<'ir>) -> Value<'ir> {
        let doubles = ty.with_element(self.unit.context.f64());
        if self.width(input) == 64 {
            const LOW: i64 = (1 << 11) - 1;
            let rough = self.float_unary(FloatUnaryOp::FAbs, self.cast(kind, input, doubles), FastMath::empty());
            let is_large = self.fcmp(FloatPredicate::Oge, rough, self.float(doubles, power_of_two(53)));
            let carried = self.int_op_by(IntOp::Add, self.int_op_by(IntOp::And, input, LOW), LOW);
            input = self.select(is_large, self.int_op_by(IntOp::And, self.or(input, carried), !LOW), input);
        }
        let floats = if self.width(input) <= 24 { ty.with_element(self.unit.context.f32()) } else { doubles };
        self.convert_float(self.cast(kind, input, floats), ty)
    }

    /// The power of two that the scale of `arith.scaling_extf` or `scaling_truncf` stands for, as an `f64`.
    pub fn block_scale(&self, scale: Value<'ir>) -> Value<'ir> {
        let double = self.convert_float(scale, scale.ty().with_element(self.unit.context.f64()));
        let bits = self.cast(CastOp::Bitcast, double, self.ints_like(scale, 64));
        let power = self.cast(CastOp::Bitcast, self.int_op_by(IntOp::And, bits, 0x7ff << 52), double.ty());
        let least = self.float(double.ty(), power_of_two(-127));
        let fits = self.fcmp(FloatPredicate::Olt, power, self.float(double.ty(), power_of_two(128)));
        let clamped = self.float_op(FloatOp::Maximum, power, least, FastMath::empty());
        self.select(fits, clamped, self.float(double.ty(), f64::NAN))
    }
}
