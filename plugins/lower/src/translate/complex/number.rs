//! Floats and complex numbers that emit their own arithmetic, so that a formula reads as it is written.

use std::ops::{Add, Div, Mul, Neg, Sub};

use skewer_framework::{FastMath, Type, Value};
use skewer_ssa::{FloatOp, FloatPredicate, FloatUnaryOp};

use crate::Result;
use crate::emit::Emitter;

#[derive(Clone, Copy)]
pub struct Real<'emit, 'unit, 'ir> {
    pub emitter: &'emit Emitter<'unit, 'ir>,
    pub value: Value<'ir>,
    pub flags: FastMath,
}

macro_rules! operators {
    ($($operator:ident::$method:ident = $kind:ident),*) => {$(
        impl $operator for Real<'_, '_, '_> {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                self.combine(FloatOp::$kind, other)
            }
        }

        impl $operator<f64> for Real<'_, '_, '_> {
            type Output = Self;

            fn $method(self, other: f64) -> Self {
                self.combine(FloatOp::$kind, self.constant(other))
            }
        }
    )*};
}

operators!(Add::add = FAdd, Sub::sub = FSub, Mul::mul = FMul, Div::div = FDiv);

impl Neg for Real<'_, '_, '_> {
    type Output = Self;

    fn neg(self) -> Self {
        self.map(FloatUnaryOp::FNeg)
    }
}

impl<'ir> Real<'_, '_, 'ir> {
    pub fn with(self, value: Value<'ir>) -> Self {
        Self { value, ..self }
    }

    pub fn constant(self, number: f64) -> Self {
        self.with(self.emitter.float(self.value.ty(), number))
    }

    pub fn convert(self, ty: Type<'ir>) -> Self {
        self.with(self.emitter.convert_float(self.value, ty))
    }

    fn combine(self, kind: FloatOp, other: Self) -> Self {
        self.with(self.emitter.float_op(kind, self.value, other.value, self.flags))
    }

    pub fn map(self, kind: FloatUnaryOp) -> Self {
        self.with(self.emitter.float_unary(kind, self.value, self.flags))
    }

    pub fn abs(self) -> Self {
        self.map(FloatUnaryOp::FAbs)
    }

    pub fn with_sign_of(self, other: Self) -> Self {
        self.combine(FloatOp::CopySign, other)
    }

    pub fn compare(self, predicate: FloatPredicate, other: Self) -> Value<'ir> {
        self.emitter.fcmp(predicate, self.value, other.value)
    }

    pub fn equals(self, number: f64) -> Value<'ir> {
        self.compare(FloatPredicate::Oeq, self.constant(number))
    }

    pub fn is_below(self, number: f64) -> Value<'ir> {
        self.compare(FloatPredicate::Olt, self.constant(number))
    }

    pub fn is_above(self, number: f64) -> Value<'ir> {
        self.compare(FloatPredicate::Ogt, self.constant(number))
    }

    /// This number, but `other` where `condition` holds.
    pub fn unless(self, condition: Value<'ir>, other: Self) -> Self {
        self.with(self.emitter.select(condition, other.value, self.value))
    }

    /// libm's `function` of this number and `others`.
    pub fn call(self, function: &str, others: &[Self]) -> Result<Self> {
        let arguments: Vec<Value<'ir>> = [self].iter().chain(others).map(|real| real.value).collect();
        Ok(self.with(self.emitter.call_math(function, &arguments)?))
    }
}

#[derive(Clone, Copy)]
pub struct Complex<'emit, 'unit, 'ir> {
    pub re: Real<'emit, 'unit, 'ir>,
    pub im: Real<'emit, 'unit, 'ir>,
}

impl Add for Complex<'_, '_, '_> {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { re: self.re + other.re, im: self.im + other.im }
    }
}

impl Sub for Complex<'_, '_, '_> {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self { re: self.re - other.re, im: self.im - other.im }
    }
}

impl Mul for Complex<'_, '_, '_> {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        Self { re: self.re * other.re - self.im * other.im, im: self.im * other.re + self.re * other.im }
    }
}

impl<'emit, 'unit, 'ir> Complex<'emit, 'unit, 'ir> {
    pub fn parts(self) -> [Value<'ir>; 2] {
        [self.re.value, self.im.value]
    }

    pub fn with(self, parts: &[Value<'ir>]) -> Self {
        Self { re: self.re.with(parts[0]), im: self.im.with(parts[1]) }
    }

    pub fn map(self, change: impl Fn(Real<'emit, 'unit, 'ir>) -> Real<'emit, 'unit, 'ir>) -> Self {
        Self { re: change(self.re), im: change(self.im) }
    }

    pub fn one(self) -> Self {
        Self { re: self.re.constant(1.0), im: self.re.constant(0.0) }
    }

    pub fn unless(self, condition: Value<'ir>, other: Self) -> Self {
        Self { re: self.re.unless(condition, other.re), im: self.im.unless(condition, other.im) }
    }

    pub fn is_real(self, number: f64) -> Value<'ir> {
        self.re.emitter.and(self.re.equals(number), self.im.equals(0.0))
    }

    /// The larger magnitude of the two parts; a NaN only if both are.
    pub fn size(self) -> Real<'emit, 'unit, 'ir> {
        self.re.abs().combine(FloatOp::MaxNum, self.im.abs())
    }

    pub fn is_infinite(self) -> Value<'ir> {
        self.size().equals(f64::INFINITY)
    }

    pub fn is_finite(self) -> Value<'ir> {
        self.re.emitter.and(self.re.abs().is_below(f64::INFINITY), self.im.abs().is_below(f64::INFINITY))
    }

    /// Where an infinity points: each part becomes 1 if it is infinite and else 0, with its sign.
    pub fn direction(self) -> Self {
        self.map(|part| {
            part.constant(0.0).unless(part.abs().equals(f64::INFINITY), part.constant(1.0)).with_sign_of(part)
        })
    }
}
