//! The `complex` dialect. Sums and products stay in their type; all else is done in at least `f64`, and then rounded.

mod divide;
mod functions;
mod number;

use skewer_framework::{FastMath, Op, Value};
use skewer_ssa::FloatPredicate;
use skewer_upstream::complex::{self, BinaryOp, CompareOp, MeasureOp, UnaryOp};

use super::Translator;
use super::rules::rules;
use crate::Result;
use number::{Complex, Real};

rules!(|t, op| {
    complex::Constant as it => t.define_constant(op, it.value),
    complex::Create as it => t.define_all(op, &t.all([it.re, it.im])),
    complex::Bitcast as it => t.complex_bitcast(op, &t.parts(it.input)),
    complex::Measure as it => t.define(op, t.complex_measure(it.kind, &t.parts(it.input))?),
    complex::Compare as it => t.define(op, t.complex_compare(it)),
    complex::Unary as it => t.define_all(op, &t.complex_unary(it)?.parts()),
    complex::Binary as it => t.define_all(op, &t.complex_binary(it)?.parts()),
});

impl<'unit, 'ir> Translator<'unit, 'ir> {
    fn complex_measure(&self, kind: MeasureOp, parts: &[Value<'ir>]) -> Result<Value<'ir>> {
        match kind {
            MeasureOp::Re => Ok(parts[0]),
            MeasureOp::Im => Ok(parts[1]),
            MeasureOp::Abs => self.call_math("hypot", parts),
            MeasureOp::Angle => self.call_math("atan2", &[parts[1], parts[0]]),
        }
    }

    fn complex_compare(&self, complex::Compare { kind, lhs, rhs, .. }: complex::Compare<'ir>) -> Value<'ir> {
        let (lhs, rhs) = (self.parts(lhs), self.parts(rhs));
        let predicate = if kind == CompareOp::Eq { FloatPredicate::Oeq } else { FloatPredicate::Une };
        let [re, im] = [0, 1].map(|part| self.fcmp(predicate, lhs[part], rhs[part]));
        if kind == CompareOp::Eq { self.and(re, im) } else { self.or(re, im) }
    }

    fn complex_number(&self, source: Value<'ir>, flags: FastMath) -> Complex<'_, 'unit, 'ir> {
        let parts = self.parts(source);
        let [re, im] = [parts[0], parts[1]].map(|value| Real { emitter: &self.emitter, value, flags });
        Complex { re, im }
    }

    fn has_narrow_parts(&self, source: Value<'ir>) -> bool {
        self.width(self.one(source)) < 64
    }

    /// `source` in at least `f64`.
    fn widened(&self, source: Value<'ir>) -> Complex<'_, 'unit, 'ir> {
        let ty = if self.has_narrow_parts(source) { self.unit.context.f64() } else { source.ty().element() };
        self.complex_number(source, FastMath::empty()).map(|part| part.convert(ty))
    }

    fn complex_unary(&self, unary: complex::Unary<'ir>) -> Result<Complex<'_, 'unit, 'ir>> {
        let complex::Unary { op, kind, input, .. } = unary;
        let (plain, wide) = (|| self.complex_number(input, self.flags(op)), || self.widened(input));
        let result = match kind {
            UnaryOp::Neg => return Ok(plain().map(|part| -part)),
            UnaryOp::Conj => return Ok(Complex { im: -plain().im, ..plain() }),
            UnaryOp::Exp => wide().call("cexp", &[]),
            UnaryOp::Log => wide().call("clog", &[]),
            UnaryOp::Sqrt => wide().call("csqrt", &[]),
            UnaryOp::Sin => wide().call("csin", &[]),
            UnaryOp::Cos => wide().call("ccos", &[]),
            UnaryOp::Tan => wide().call("ctan", &[]),
            UnaryOp::Tanh => wide().call("ctanh", &[]),
            UnaryOp::Rsqrt => wide().call("csqrt", &[])?.reciprocal(),
            UnaryOp::Expm1 => wide().expm1(),
            UnaryOp::Log1p => wide().log1p(),
            UnaryOp::Sign => wide().sign(),
        };
        Ok(result?.map(|part| part.convert(input.ty().element())))
    }

    fn complex_binary(&self, binary: complex::Binary<'ir>) -> Result<Complex<'_, 'unit, 'ir>> {
        let complex::Binary { op, kind, lhs, rhs, .. } = binary;
        let plain = |source| self.complex_number(source, self.flags(op));
        let result = match kind {
            BinaryOp::Add => return Ok(plain(lhs) + plain(rhs)),
            BinaryOp::Sub => return Ok(plain(lhs) - plain(rhs)),
            BinaryOp::Mul => return Ok(plain(lhs) * plain(rhs)),
            BinaryOp::Div => self.widened(lhs).over(self.widened(rhs), self.has_narrow_parts(lhs), self.flags(op)),
            BinaryOp::Pow => self.widened(lhs).pow(self.widened(rhs)),
            BinaryOp::Powi => self.widened(lhs).powi(self.one(rhs)),
            BinaryOp::Atan2 => self.widened(lhs).atan2(self.widened(rhs)),
        };
        Ok(result?.map(|part| part.convert(lhs.ty().element())))
    }

    fn complex_bitcast(&self, op: Op<'ir>, parts: &[Value<'ir>]) -> Result {
        let whole = if parts.len() == 2 { self.assemble(parts) } else { parts[0] };
        let types = self.types_of(op.results())?;
        if let [ty] = types[..] {
            return self.define(op, self.reinterpret(whole, ty));
        }
        let pair = self.reinterpret(whole, types[0].vector(&[2]));
        self.define_all(op, &[self.lane(pair, 0), self.lane(pair, 1)])
    }
}
