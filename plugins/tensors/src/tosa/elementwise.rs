//! Constants, and the elementwise ops that know no zero point or scale.

use skewer_framework::{FastMath, Type, Value};
use skewer_upstream::arith::{self, FloatPredicate, IntOp, IntPredicate};
use skewer_upstream::math;
use skewer_upstream::tosa::{self, BinaryOp, ExtremumOp, UnaryOp};

use super::Lowering;
use super::scalar::{Extreme, is_unsigned, roomy, signless};
use super::sizes::Tensor;
use crate::Result;

impl<'ir> Lowering<'_, 'ir> {
    pub fn expect_floats(&self, element: Type<'ir>) -> Result {
        if element.is_float() { Ok(()) } else { self.refuse(format!("takes floats, not '{element}'")) }
    }

    pub fn expect_ints(&self, element: Type<'ir>) -> Result {
        if element.is_float() { self.refuse(format!("takes integers, not '{element}'")) } else { Ok(()) }
    }

    pub fn constant(&self, constant: tosa::Const<'ir>) -> Result<Tensor<'ir>> {
        self.tensor(self.tentative(self.build(|b| arith::constant(b, constant.values))))
    }

    pub fn unary(&self, unary: tosa::Unary<'ir>) -> Result<Tensor<'ir>> {
        let input = self.tensor(unary.input)?;
        let element = input.element();
        let on_ints = |body: &dyn Fn(Value<'ir>) -> Value<'ir>| {
            self.expect_ints(element).map(|()| self.map(&[&input], element, |x| body(x[0])))
        };
        let on_floats = |body: &dyn Fn(Value<'ir>) -> Value<'ir>| {
            self.expect_floats(element).map(|()| self.map(&[&input], element, |x| body(x[0])))
        };
        let in_steps = |body: &dyn Fn(Value<'ir>, Value<'ir>) -> Value<'ir>| {
            let wide = roomy(element);
            on_floats(&|x| self.convert(body(self.convert(x, false, wide), self.int(wide, 1)), false, element))
        };
        let function = match unary.kind {
            // The result is converted to its declared type, as that of any op is.
            UnaryOp::Identity | UnaryOp::Cast => return Ok(input),
            UnaryOp::Abs if is_unsigned(element) => return Ok(input),
            UnaryOp::Abs if element.is_float() => math::UnaryOp::AbsF,
            UnaryOp::Abs => return on_ints(&|x| self.build(|b| math::int_unary(b, math::IntUnaryOp::AbsI, x))),
            UnaryOp::Clz => return on_ints(&|x| self.build(|b| math::int_unary(b, math::IntUnaryOp::Ctlz, x))),
            UnaryOp::BitwiseNot | UnaryOp::LogicalNot => return on_ints(&|x| self.int_op_by(IntOp::XOrI, x, -1)),
            UnaryOp::Reciprocal => return in_steps(&|x, one| self.div(one, x)),
            UnaryOp::Rsqrt => return in_steps(&|x, _| self.math(math::UnaryOp::Rsqrt, x)),
            UnaryOp::Sigmoid => {
                return in_steps(&|x, one| self.div(one, self.add(one, self.math(math::UnaryOp::Exp, self.negf(x)))));
            }
            UnaryOp::Ceil => math::UnaryOp::Ceil,
            UnaryOp::Cos => math::UnaryOp::Cos,
            UnaryOp::Erf => math::UnaryOp::Erf,
            UnaryOp::Exp => math::UnaryOp::Exp,
            UnaryOp::Floor => math::UnaryOp::Floor,
            UnaryOp::Log => math::UnaryOp::Log,
            UnaryOp::Sin => math::UnaryOp::Sin,
            UnaryOp::Tanh => math::UnaryOp::Tanh,
        };
        on_floats(&|x| self.math(function, x))
    }

    pub fn binary(&self, binary: tosa::Binary<'ir>) -> Result<Tensor<'ir>> {
        let inputs = [&self.tensor(binary.lhs)?, &self.tensor(binary.rhs)?];
        let element = inputs[0].element();
        let compare = |float, signed, unsigned| {
            Ok(self.map(&inputs, self.context.int(1), |x| match element.is_float() {
                true => self.cmpf(float, x[0], x[1]),
                false => self.cmpi(if is_unsigned(element) { unsigned } else { signed }, x[0], x[1]),
            }))
        };
        let kind = match binary.kind {
            BinaryOp::Add => return Ok(self.map(&inputs, element, |x| self.add(x[0], x[1]))),
            BinaryOp::Sub => return Ok(self.map(&inputs, element, |x| self.sub(x[0], x[1]))),
            BinaryOp::Equal => return compare(FloatPredicate::Oeq, IntPredicate::Eq, IntPredicate::Eq),
            BinaryOp::Greater => return compare(FloatPredicate::Ogt, IntPredicate::Sgt, IntPredicate::Ugt),
            BinaryOp::GreaterEqual => return compare(FloatPredicate::Oge, IntPredicate::Sge, IntPredicate::Uge),
            BinaryOp::Pow => {
                self.expect_floats(element)?;
                let power =
                    |x: &[_]| self.build(|b| math::binary(b, math::BinaryOp::PowF, x[0], x[1], FastMath::empty()));
                return Ok(self.map(&inputs, element, power));
            }
            BinaryOp::BitwiseAnd | BinaryOp::LogicalAnd => IntOp::AndI,
            BinaryOp::BitwiseOr | BinaryOp::LogicalOr => IntOp::OrI,
            BinaryOp::BitwiseXor | BinaryOp::LogicalXor => IntOp::XOrI,
            BinaryOp::Intdiv => IntOp::DivSI,
            BinaryOp::LogicalLeftShift => IntOp::ShLI,
            BinaryOp::LogicalRightShift => IntOp::ShRUI,
        };
        self.expect_ints(element)?;
        Ok(self.map(&inputs, element, |x| self.int_op(kind, x[0], x[1])))
    }

    pub fn extremum(&self, extremum: tosa::Extremum<'ir>) -> Result<Tensor<'ir>> {
        let inputs = [&self.tensor(extremum.lhs)?, &self.tensor(extremum.rhs)?];
        let greatest = Extreme::greatest(inputs[0].element(), extremum.nan_mode);
        let extreme = if extremum.kind == ExtremumOp::Maximum { greatest } else { greatest.opposite() };
        Ok(self.map(&inputs, inputs[0].element(), |x| self.pick(extreme, x[0], x[1])))
    }

    pub fn clamp(&self, clamp: tosa::Clamp<'ir>) -> Result<Tensor<'ir>> {
        let input = self.tensor(clamp.input)?;
        let element = input.element();
        let greatest = Extreme::greatest(element, clamp.nan_mode);
        let bound = |attr| self.number(attr).filter(|bound| bound.ty() == signless(element));
        let Some((low, high)) = bound(clamp.min_val).zip(bound(clamp.max_val)) else {
            return self.refuse(format!("needs bounds of type '{element}'"));
        };
        Ok(self.map(&[&input], element, |x| self.pick(greatest.opposite(), self.pick(greatest, x[0], low), high)))
    }

    pub fn choose(&self, select: tosa::Select<'ir>) -> Result<Tensor<'ir>> {
        let inputs = [&self.tensor(select.condition)?, &self.tensor(select.if_true)?, &self.tensor(select.if_false)?];
        Ok(self.map(&inputs, inputs[1].element(), |x| self.select(x[0], x[1], x[2])))
    }
}
