//! The functions of complex numbers of at least 64 bits. libm has most, and the rest are built on those.

use std::f64::consts::PI;

use skewer_framework::dialect::Successor;
use skewer_framework::{FastMath, Value, Values};
use skewer_ssa::{FloatUnaryOp, IntOp, IntPredicate, IntUnaryOp};

use super::number::Complex;
use crate::Result;
use crate::unit::Architecture;

impl<'ir> Complex<'_, '_, 'ir> {
    /// libm's complex `function` of this number and `others`.
    pub fn call(self, function: &str, others: &[Self]) -> Result<Self> {
        let (e, ty) = (self.re.emitter, self.re.value.ty());
        let name = e.math_name(function, ty)?;
        let parts: Values<'ir> = [self].iter().chain(others).flat_map(|number| number.parts()).collect();
        if ty.bits() != Some(128) || !matches!(e.unit.settings.architecture, Architecture::X86_64) {
            return Ok(self.with(&e.call_library(&name, &parts, &[ty; 2])));
        }
        // These travel in memory: the result behind the first argument, and the operands after the six registers.
        let result = e.slot(32, 16);
        let mut arguments = vec![result];
        arguments.resize(6, e.index(0));
        for part in parts {
            let bits = e.as_integer(part);
            arguments.extend([bits, e.int_op_by(IntOp::LShr, bits, 64)].map(|half| e.resize(half, e.types.i64, false)));
        }
        e.call_library(&name, &arguments, &[]);
        Ok(self.with(&[e.load(ty, result), e.load(ty, e.offset(result, 16))]))
    }

    pub fn reciprocal(self) -> Result<Self> {
        self.one().over(self, false, FastMath::empty())
    }

    fn either(
        self,
        condition: Value<'ir>,
        then: impl FnOnce() -> Result<Self>,
        otherwise: impl FnOnce() -> Result<Self>,
    ) -> Result<Self> {
        let parts = |number: Self| Values::from_slice(&number.parts());
        let types = [self.re.value.ty(); 2];
        Ok(self.with(&self.re.emitter.either(condition, &types, || then().map(parts), || otherwise().map(parts))?))
    }

    /// Near zero, `cos y - 1` is `-2 sin²(y / 2)`.
    pub fn expm1(self) -> Result<Self> {
        let Self { re: x, im: y } = self;
        let near = || {
            let (growth, half_sine) = (x.call("expm1", &[])?, (y * 0.5).call("sin", &[])?);
            let re = growth * y.call("cos", &[])? - half_sine * half_sine * 2.0;
            Ok(Self { re, im: x.call("exp", &[])? * y.call("sin", &[])? })
        };
        let far = || self.call("cexp", &[]).map(|power| Self { re: power.re - 1.0, ..power });
        self.either(x.abs().is_below(1.0), near, far)
    }

    /// Near zero, `|1 + z|² - 1` is `x (2 + x) + y²`.
    pub fn log1p(self) -> Result<Self> {
        let Self { re: x, im: y } = self;
        let near = || {
            let re = (x * (x + 2.0) + y * y).call("log1p", &[])? * 0.5;
            Ok(Self { re, im: y.call("atan2", &[x + 1.0])? })
        };
        self.either(self.size().is_below(0.5), near, || Self { re: x + 1.0, im: y }.call("clog", &[]))
    }

    pub fn sign(self) -> Result<Self> {
        let size = self.size();
        let scaled = self.map(|part| part / size).unless(self.is_infinite(), self.direction());
        let length = scaled.re.call("hypot", &[scaled.im])?;
        Ok(scaled.map(|part| part / length).unless(self.is_real(0.0), self))
    }

    /// A positive number to a real power is real, and there `pow` is more exact than `cpow`.
    pub fn pow(self, exponent: Self) -> Result<Self> {
        let e = self.re.emitter;
        let is_real = e.and(self.re.is_above(0.0), e.and(self.im.equals(0.0), exponent.im.equals(0.0)));
        let real = || Ok(Self { re: self.re.call("pow", &[exponent.re])?, im: self.re.constant(0.0) });
        let power = self.either(is_real, real, || self.call("cpow", &[exponent]))?;
        // As MLIR's own tests have it, zero to a power is zero or else undefined.
        let of_zero = self.re.constant(f64::NAN).unless(exponent.re.is_above(0.0), self.re.constant(0.0));
        let power = power.unless(self.is_real(0.0), Self { re: of_zero, im: of_zero });
        Ok(power.unless(e.or(exponent.is_real(0.0), self.is_real(1.0)), self.one()))
    }

    /// By repeated squaring from the lowest bit.
    pub fn powi(self, exponent: Value<'ir>) -> Result<Self> {
        let (e, ty) = (self.re.emitter, self.re.value.ty());
        let exponent = e.resize(exponent, e.ints_like(exponent, e.width(exponent).max(8)), true);
        let state = |so_far: Self, square: Self, bits| [&so_far.parts()[..], &square.parts(), &[bits]].concat();
        let (top, done) = (e.new_block(&[ty, ty, ty, ty, exponent.ty()]), e.new_block(&[]));
        e.jump(top, &state(self.one(), self, e.int_unary(IntUnaryOp::Abs, exponent)));
        let arguments = e.enter(top);
        let (so_far, square, bits) = (self.with(&arguments), self.with(&arguments[2..]), arguments[4]);
        // A product with 1 + 0i would make a NaN of an infinity.
        let product = (so_far * square).unless(so_far.is_real(1.0), square);
        let power = so_far.unless(e.resize(bits, e.types.bool, false), product);
        let rest = e.int_op_by(IntOp::LShr, bits, 1);
        let again = Successor::new(top, &state(power, square * square, rest));
        e.branch(e.icmp_zero(IntPredicate::Ne, rest), again, Successor::new(done, &[]));
        e.enter(done);
        self.either(e.icmp_zero(IntPredicate::Slt, exponent), || power.reciprocal(), || Ok(power))
    }

    /// `-i log((x + iy) / sqrt(x² + y²))`, with this number for `y`. That sum loses small parts, so it only picks
    /// the multiple of π that is added to `atan(y / x)`.
    pub fn atan2(self, x: Self) -> Result<Self> {
        let size = Self { re: self.size(), im: x.size() }.size();
        let [near_y, near_x] = [self, x].map(|number| number.map(|part| part / size));
        let sum = Self { re: near_x.re - near_y.im, im: near_x.im + near_y.re };
        let root = (near_x * near_x + near_y * near_y).call("csqrt", &[])?;
        let logarithm = sum.over(root, false, FastMath::empty())?.call("clog", &[])?;
        let rough = Self { re: logarithm.im, im: -logarithm.re };
        let slope = self.over(x, false, FastMath::empty())?.call("catan", &[])?;
        let turns = ((rough.re - slope.re) / PI).map(FloatUnaryOp::RoundEven);
        let half_turn = size.constant(-1.0).call("acos", &[])?;
        let exact = Self { re: slope.re + turns * half_turn, im: slope.im };
        let are_real = size.emitter.and(self.im.equals(0.0), x.im.equals(0.0));
        let real = Self { re: self.re.call("atan2", &[x.re])?, im: size.constant(0.0) };
        Ok(rough.unless(exact.is_finite(), exact).unless(are_real, real))
    }
}
