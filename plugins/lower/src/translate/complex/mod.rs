//! The `complex` dialect. Sums and products stay in their type; all else is done in at least `f64`, and then rounded.

mod divide;
mod functions;
mod number;

use skewer_framework::{FastMath, Op, Value};
use skewer_ssa::FloatPredicate;

use super::{Translator, attribute, unsupported};
use crate::Result;
use number::{Complex, Real};

impl<'unit, 'ir> Translator<'unit, 'ir> {
    pub(super) fn complex(&self, op: Op<'ir>, mnemonic: &str) -> Result {
        let parts = self.all(op.operands());
        let operand = |index: usize| self.complex_number(&parts[2 * index..], self.flags(op));
        let compare = |predicate| [0, 1].map(|part| self.fcmp(predicate, parts[part], parts[2 + part]));
        let number = match mnemonic {
            "constant" => return self.define_constant(op, attribute(op, "value")?),
            "create" | "re" => return self.define_all(op, &parts),
            "im" => return self.define(op, parts[1]),
            "bitcast" => return self.complex_bitcast(op, &parts),
            "eq" => {
                let [re, im] = compare(FloatPredicate::Oeq);
                return self.define(op, self.and(re, im));
            }
            "neq" => {
                let [re, im] = compare(FloatPredicate::Une);
                return self.define(op, self.or(re, im));
            }
            "abs" => return self.define(op, self.call_math("hypot", &parts)?),
            "angle" => return self.define(op, self.call_math("atan2", &[parts[1], parts[0]])?),
            "add" => operand(0) + operand(1),
            "sub" => operand(0) - operand(1),
            "mul" => operand(0) * operand(1),
            "neg" => operand(0).map(|part| -part),
            "conj" => Complex { im: -operand(0).im, ..operand(0) },
            _ => self.complex_function(op, mnemonic, &parts)?.map(|part| part.convert(parts[0].ty())),
        };
        self.define_all(op, &number.parts())
    }

    fn complex_number(&self, parts: &[Value<'ir>], flags: FastMath) -> Complex<'_, 'unit, 'ir> {
        let [re, im] = [parts[0], parts[1]].map(|value| Real { emitter: &self.emitter, value, flags });
        Complex { re, im }
    }

    fn complex_function(&self, op: Op<'ir>, mnemonic: &str, parts: &[Value<'ir>]) -> Result<Complex<'_, 'unit, 'ir>> {
        let is_narrow = self.width(parts[0]) < 64;
        let ty = if is_narrow { self.unit.context.f64() } else { parts[0].ty() };
        let operand =
            |index: usize| self.complex_number(&parts[2 * index..], FastMath::empty()).map(|part| part.convert(ty));
        let first = operand(0);
        match mnemonic {
            "div" => first.over(operand(1), is_narrow, self.flags(op)),
            "exp" | "log" | "sqrt" | "sin" | "cos" | "tan" | "tanh" => first.call(&format!("c{mnemonic}"), &[]),
            "rsqrt" => first.call("csqrt", &[])?.reciprocal(),
            "expm1" => first.expm1(),
            "log1p" => first.log1p(),
            "sign" => first.sign(),
            "pow" => first.pow(operand(1)),
            "powi" => first.powi(parts[2]),
            "atan2" => first.atan2(operand(1)),
            _ => Err(unsupported(op)),
        }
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
