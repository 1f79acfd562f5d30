//! The `math` dialect. What is not exactly rounded by an `ssa` op is a call to libm, or an approximation.

use skewer_framework::dialect::Successor;
use skewer_framework::{FastMath, Op, Value};
use skewer_ssa::{CastOp, FloatOp, FloatPredicate, FloatUnaryOp, IntOp, IntPredicate, IntUnaryOp};
use skewer_upstream::math::{self, BinaryOp, ClassOp, UnaryOp};

use super::Translator;
use super::rules::rules;
use crate::Result;
use crate::emit::{Combiner, SmallFloat};

/// The bits of the mask that `llvm.is.fpclass` takes.
mod class {
    pub const SIGNALING_NAN: i64 = 1;
    pub const QUIET_NAN: i64 = 2;
    /// The negative and the positive kind of each magnitude.
    pub const INFINITE: [i64; 2] = [1 << 2, 1 << 9];
    pub const NORMAL: [i64; 2] = [1 << 3, 1 << 8];
    pub const SUBNORMAL: [i64; 2] = [1 << 4, 1 << 7];
    pub const ZERO: [i64; 2] = [1 << 5, 1 << 6];
}

rules!(|t, op| {
    math::Unary as it => t.math_unary(op, it.kind),
    math::Binary as it => t.math_binary(op, it.kind),
    math::Fma as _ => t.fused_multiply_add(op),
    math::Clampf as _ => t.clamp(op),
    math::Classify as it => t.test_class(it),
    math::Sincos as _ => t.sine_and_cosine(op),
    math::Ipowi as _ => t.elementwise(op, |all, ty| t.map_lanes(all, ty, |lane| Ok(t.int_power(lane[0], lane[1])))),
    math::IntUnary as it => t.int_unary_map(op, match it.kind {
        math::IntUnaryOp::AbsI => IntUnaryOp::Abs,
        math::IntUnaryOp::Ctlz => IntUnaryOp::Clz,
        math::IntUnaryOp::Cttz => IntUnaryOp::Ctz,
        math::IntUnaryOp::Ctpop => IntUnaryOp::Popcount,
    }),
});

impl<'ir> Translator<'_, 'ir> {
    pub(super) fn math_unary(&self, op: Op<'ir>, kind: UnaryOp) -> Result {
        match kind {
            UnaryOp::AbsF => self.float_map(op, FloatUnaryOp::FAbs),
            UnaryOp::Sqrt => self.float_map(op, FloatUnaryOp::Sqrt),
            UnaryOp::Floor => self.float_map(op, FloatUnaryOp::Floor),
            UnaryOp::Ceil => self.float_map(op, FloatUnaryOp::Ceil),
            UnaryOp::Trunc => self.float_map(op, FloatUnaryOp::FTrunc),
            UnaryOp::RoundEven => self.float_map(op, FloatUnaryOp::RoundEven),
            UnaryOp::Rsqrt => self.elementwise(op, |inputs, ty| {
                let flags = self.flags(op);
                let root = self.float_unary(FloatUnaryOp::Sqrt, inputs[0], flags);
                Ok(self.float_op(FloatOp::FDiv, self.float(ty, 1.0), root, flags))
            }),
            // The rest have the names of libm's functions.
            _ => self.libm(op, kind.keyword()),
        }
    }

    pub(super) fn math_binary(&self, op: Op<'ir>, kind: BinaryOp) -> Result {
        match kind {
            BinaryOp::Atan2 => self.libm(op, "atan2"),
            BinaryOp::PowF => self.libm(op, "pow"),
            BinaryOp::CopySign => self.float_binary(op, FloatOp::CopySign),
            BinaryOp::FPowI => self.elementwise(op, |inputs, ty| {
                self.map_lanes(inputs, ty, |lane| Ok(self.float_power(lane[0], lane[1])))
            }),
        }
    }

    pub(super) fn fused_multiply_add(&self, op: Op<'ir>) -> Result {
        self.elementwise(op, |inputs, _| Ok(self.fma(inputs[0], inputs[1], inputs[2])))
    }

    pub(super) fn sine_and_cosine(&self, op: Op<'ir>) -> Result {
        let flags = self.flags(op);
        self.elementwise_pair(op, |inputs| {
            Ok((self.math_function("sin", inputs, flags)?, self.math_function("cos", inputs, flags)?))
        })
    }

    fn clamp(&self, op: Op<'ir>) -> Result {
        let flags = self.flags(op);
        self.elementwise(op, |inputs, _| {
            let capped = self.float_op(FloatOp::Minimum, inputs[0], inputs[2], flags);
            Ok(self.float_op(FloatOp::Maximum, capped, inputs[1], flags))
        })
    }

    fn test_class(&self, math::Classify { op, kind, input, .. }: math::Classify<'ir>) -> Result {
        let magnitude = |value| self.float_unary(FloatUnaryOp::FAbs, self.computable(value), FastMath::empty());
        let is = |value: Value<'ir>, predicate, bound| self.fcmp(predicate, value, self.float(value.ty(), bound));
        let against_infinity =
            |predicate| self.elementwise(op, |inputs, _| Ok(is(magnitude(inputs[0]), predicate, f64::INFINITY)));
        match (kind, SmallFloat::of(input.ty())) {
            (ClassOp::IsNan, _) => {
                self.elementwise(op, |inputs, _| Ok(self.fcmp(FloatPredicate::Uno, inputs[0], inputs[0])))
            }
            (ClassOp::IsInf, _) => against_infinity(FloatPredicate::Oeq),
            (ClassOp::IsFinite, _) => against_infinity(FloatPredicate::Olt),
            (ClassOp::IsNormal, None) => self.classify(op, class::NORMAL[0] | class::NORMAL[1]),
            (ClassOp::IsNormal, Some(format)) => self.elementwise(op, |inputs, _| {
                let size = magnitude(inputs[0]);
                let is_large_enough = is(size, FloatPredicate::Oge, format.least_normal());
                Ok(self.and(is_large_enough, is(size, FloatPredicate::Olt, f64::INFINITY)))
            }),
        }
    }

    pub(super) fn libm(&self, op: Op<'ir>, function: &str) -> Result {
        self.elementwise(op, |inputs, _| self.math_function(function, inputs, self.flags(op)))
    }

    fn math_function(&self, function: &str, inputs: &[Value<'ir>], flags: FastMath) -> Result<Value<'ir>> {
        let inline = if flags.contains(FastMath::AFN) { self.approximate(function, inputs[0])? } else { None };
        inline.map_or_else(|| self.call_math(function, inputs), Ok)
    }

    pub(super) fn int_unary_map(&self, op: Op<'ir>, kind: IntUnaryOp) -> Result {
        self.elementwise(op, |inputs, _| Ok(self.int_unary(kind, inputs[0])))
    }

    /// `base` to the magnitude of `exponent`, by repeated squaring from the lowest bit.
    fn power(&self, multiply: Combiner, base: Value<'ir>, exponent: Value<'ir>) -> Value<'ir> {
        let exponent = self.resize(exponent, self.ints_like(exponent, self.width(exponent).max(8)), true);
        let (top, done) = (self.new_block(&[base.ty(), base.ty(), exponent.ty()]), self.new_block(&[]));
        self.jump(top, &[self.neutral(multiply, base.ty()), base, self.int_unary(IntUnaryOp::Abs, exponent)]);
        let state = self.enter(top);
        let (so_far, square, bits) = (state[0], state[1], state[2]);
        let product =
            self.select(self.resize(bits, self.types.bool, false), self.combine(multiply, so_far, square), so_far);
        let rest = self.int_op_by(IntOp::LShr, bits, 1);
        let again = Successor::new(top, &[product, self.combine(multiply, square, square), rest]);
        self.branch(self.icmp_zero(IntPredicate::Ne, rest), again, Successor::new(done, &[]));
        self.enter(done);
        product
    }

    fn float_power(&self, base: Value<'ir>, exponent: Value<'ir>) -> Value<'ir> {
        let power = self.power(Combiner::Float(FloatOp::FMul), self.promoted(base), exponent);
        let reciprocal = self.float_op(FloatOp::FDiv, self.float(power.ty(), 1.0), power, FastMath::empty());
        self.convert_float(self.select(self.icmp_zero(IntPredicate::Slt, exponent), reciprocal, power), base.ty())
    }

    /// With a negative exponent, only 1 and -1 do not round to zero.
    fn int_power(&self, base: Value<'ir>, exponent: Value<'ir>) -> Value<'ir> {
        let is_large = self.icmp(IntPredicate::Ne, self.int_unary(IntUnaryOp::Abs, base), self.int(base.ty(), 1));
        let vanishes = self.and(self.icmp_zero(IntPredicate::Slt, exponent), is_large);
        self.select(vanishes, self.zero(base.ty()), self.power(Combiner::Int(IntOp::Mul), base, exponent))
    }

    /// Whether the operand of `op` is of one of the `classes`. Magnitudes are ordered as their bits are.
    pub(super) fn classify(&self, op: Op<'ir>, classes: i64) -> Result {
        self.elementwise(op, |inputs, mask| {
            let (input, width) = (inputs[0], self.width(inputs[0]));
            let bits = |value| self.cast(CastOp::Bitcast, value, self.ints_like(input, width));
            let magnitude = bits(self.float_unary(FloatUnaryOp::FAbs, input, FastMath::empty()));
            let (infinity, quiet) =
                (bits(self.float(input.ty(), f64::INFINITY)), bits(self.float(input.ty(), f64::NAN)));
            // The lowest bit of the exponent; x87 keeps the leading one below it.
            let lowest = self.and(infinity, self.sub(self.zero(infinity.ty()), infinity));
            let least_normal = if width == 80 { self.add(lowest, lowest) } else { lowest };
            let one = self.int(infinity.ty(), 1);
            let ranges = [
                (class::ZERO, self.zero(one.ty()), one),
                (class::SUBNORMAL, one, least_normal),
                (class::NORMAL, least_normal, infinity),
                (class::INFINITE, infinity, self.add(infinity, one)),
                ([class::SIGNALING_NAN; 2], self.add(infinity, one), quiet),
                ([class::QUIET_NAN; 2], quiet, self.smallest(one.ty())),
            ];
            let tests = ranges.into_iter().filter_map(|(kinds, start, end)| {
                let within = || self.icmp(IntPredicate::Ult, self.sub(magnitude, start), self.sub(end, start));
                match kinds.map(|kind| classes & kind != 0) {
                    [false, false] => None,
                    [true, true] => Some(within()),
                    [true, false] => Some(self.and(within(), self.icmp_zero(IntPredicate::Slt, bits(input)))),
                    [false, true] => Some(self.and(within(), self.icmp_zero(IntPredicate::Sge, bits(input)))),
                }
            });
            Ok(tests.reduce(|any, test| self.or(any, test)).unwrap_or_else(|| self.zero(mask)))
        })
    }
}
