//! The elementwise ops that round, shift or saturate integers.

use skewer_framework::{Type, TypeKind, Value};
use skewer_upstream::arith::{IntOp, IntPredicate};
use skewer_upstream::tosa::{self, RoundingMode};

use super::Lowering;
use super::scalar::{is_unsigned, signless, width};
use super::sizes::Tensor;
use crate::Result;
use crate::size::Size;

fn is_zero(value: Value<'_>) -> bool {
    value.constant().is_some_and(|it| it.as_int() == Some(0) || it.as_float() == Some(0.0))
}

/// What the elements of an operand are measured from, and in which type.
#[derive(Clone, Copy)]
pub struct ZeroPoint<'ir> {
    /// As one of those elements.
    pub element: Value<'ir>,
    /// `None` for a constant zero.
    wide: Option<Value<'ir>>,
    ty: Type<'ir>,
    is_unsigned: bool,
}

impl<'ir> Lowering<'_, 'ir> {
    /// The zero point `operand` for `element`s that are to be computed with as `ty`.
    pub fn zero_point(&self, operand: Value<'ir>, element: Type<'ir>, ty: Type<'ir>) -> Result<ZeroPoint<'ir>> {
        self.zero_point_as(operand, element, is_unsigned(element), ty)
    }

    fn zero_point_as(
        &self,
        operand: Value<'ir>,
        element: Type<'ir>,
        is_unsigned: bool,
        ty: Type<'ir>,
    ) -> Result<ZeroPoint<'ir>> {
        let (given, ty) = (self.only_element(operand)?, signless(ty));
        let wide = (!is_zero(given)).then(|| self.convert(given, is_unsigned, ty));
        Ok(ZeroPoint { element: self.convert(given, is_unsigned, signless(element)), wide, ty, is_unsigned })
    }

    /// How far `element` is from the zero point.
    pub fn centered(&self, element: Value<'ir>, zero: ZeroPoint<'ir>) -> Value<'ir> {
        let wide = self.convert(element, zero.is_unsigned, zero.ty);
        zero.wide.map_or(wide, |zero| self.sub(wide, zero))
    }

    /// The element that is nearest to `distance` from the zero point.
    pub fn offset(&self, distance: Value<'ir>, zero: ZeroPoint<'ir>) -> Value<'ir> {
        self.saturate(zero.wide.map_or(distance, |zero| self.add(distance, zero)), zero.element.ty(), zero.is_unsigned)
    }

    /// `value >> amount` with halves rounded up: it adds the last bit that goes, and so cannot overflow.
    fn rounded_shift(&self, value: Value<'ir>, amount: Value<'ir>) -> Value<'ir> {
        let last = self.int_op(IntOp::ShRUI, self.int_op_by(IntOp::ShLI, value, 1), amount);
        self.add(self.int_op(IntOp::ShRSI, value, amount), self.int_op_by(IntOp::AndI, last, 1))
    }

    /// `value * multiplier >> shift`, rounded, in 64 bits.
    pub fn apply_scale(&self, operands: [Value<'ir>; 3], mode: RoundingMode) -> Value<'ir> {
        let ty = operands[0].ty().with_element(self.context.int(64));
        let [value, multiplier, shift] = operands.map(|operand| self.convert(operand, false, ty));
        let mut product = self.mul(value, multiplier);
        if mode == RoundingMode::Double {
            let is_negative = self.cmpi(IntPredicate::Slt, value, self.int(ty, 0));
            let away = self.select(is_negative, self.int(ty, -1 << 30), self.int(ty, 1 << 30));
            let rounds_twice = self.cmpi(IntPredicate::Sgt, shift, self.int(ty, 31));
            product = self.add(product, self.select(rounds_twice, away, self.int(ty, 0)));
        }
        self.rounded_shift(product, shift)
    }

    pub fn apply_scale_op(&self, scale: tosa::ApplyScale<'ir>) -> Result {
        let tosa::ApplyScale { op, value, multiplier, shift, rounding_mode, out } = scale;
        let scaled =
            |x: &[Value<'ir>], ty| self.convert(self.apply_scale([x[0], x[1], x[2]], rounding_mode), false, ty);
        if op.operands().any(|operand| operand.ty().kind() != out.ty().kind() && operand.ty().bits().is_none()) {
            return self.refuse("mixes scalars, vectors and tensors");
        }
        if out.ty().kind() == TypeKind::Tensor {
            let (inputs, element) =
                ([&self.tensor(value)?, &self.tensor(multiplier)?, &self.tensor(shift)?], out.ty().element());
            return self.replace(op, &[self.map(&inputs, element, |x| scaled(x, signless(element)))]);
        }
        let operands = [value, multiplier, shift].map(|operand| self.retyped(operand, signless(operand.ty())));
        self.replace_by(op, self.retyped(scaled(&operands, signless(out.ty())), out.ty()))
    }

    pub fn rescale(&self, rescale: tosa::Rescale<'ir>) -> Result<Tensor<'ir>> {
        let (input, to, wide) = (self.tensor(rescale.input)?, rescale.out.ty().element(), self.context.int(64));
        let from = input.element();
        self.expect_ints(from).and_then(|()| self.expect_ints(to))?;
        let before = self.zero_point_as(rescale.input_zp, from, rescale.input_unsigned.0 || is_unsigned(from), wide)?;
        let after = self.zero_point_as(rescale.output_zp, to, rescale.output_unsigned.0 || is_unsigned(to), wide)?;
        let mode = if rescale.scale32.0 { rescale.rounding_mode } else { RoundingMode::Single };
        let scaled = |x, multiplier, shift| {
            self.offset(self.apply_scale([self.centered(x, before), multiplier, shift], mode), after)
        };
        if !rescale.per_channel.0 {
            let (multiplier, shift) = (self.only_element(rescale.multiplier)?, self.only_element(rescale.shift)?);
            return Ok(self.map(&[&input], to, |x| scaled(x[0], multiplier, shift)));
        }
        let last = self.axis(&input, input.rank() as i64 - 1)?;
        let for_channels = |operand| {
            let table = self.ranked(operand, 1)?;
            self.same(table.sizes[0], input.sizes[last]);
            Ok(self.with_sizes(&table, &input.sizes[last..]))
        };
        let inputs = [&input, &for_channels(rescale.multiplier)?, &for_channels(rescale.shift)?];
        Ok(self.map(&inputs, to, |x| scaled(x[0], x[1], x[2])))
    }

    pub fn product(&self, product: tosa::Mul<'ir>) -> Result<Tensor<'ir>> {
        let (inputs, element) = ([&self.tensor(product.lhs)?, &self.tensor(product.rhs)?], product.out.ty().element());
        let shift = Some(self.only_element(product.shift)?).filter(|&shift| !is_zero(shift) && !element.is_float());
        let wide = if shift.is_some() { self.context.int(width(element).max(64)) } else { element };
        Ok(self.map(&inputs, element, |x| {
            let [lhs, rhs] = [0, 1].map(|side| self.convert_element(x[side], inputs[side].element(), wide));
            let whole = self.mul(lhs, rhs);
            let Some(shift) = shift else { return whole };
            self.convert(self.rounded_shift(whole, self.convert(shift, true, wide)), false, signless(element))
        }))
    }

    pub fn right_shift(&self, shift: tosa::ArithmeticRightShift<'ir>) -> Result<Tensor<'ir>> {
        let inputs = [&self.tensor(shift.lhs)?, &self.tensor(shift.rhs)?];
        self.expect_ints(inputs[0].element())?;
        Ok(self.map(&inputs, inputs[0].element(), |x| match shift.round.0 {
            true => self.rounded_shift(x[0], x[1]),
            false => self.int_op(IntOp::ShRSI, x[0], x[1]),
        }))
    }

    pub fn negate(&self, negate: tosa::Negate<'ir>) -> Result<Tensor<'ir>> {
        let input = self.tensor(negate.input)?;
        let element = input.element();
        if element.is_float() {
            return Ok(self.map(&[&input], element, |x| self.negf(x[0])));
        }
        let wide = self.context.int(if width(element) <= 16 { 32 } else { width(element).max(64) });
        let before = self.zero_point(negate.input_zp, element, wide)?;
        let after = self.zero_point(negate.output_zp, element, wide)?;
        Ok(self
            .map(&[&input], element, |x| self.offset(self.sub(self.int(wide, 0), self.centered(x[0], before)), after)))
    }

    /// An `i8` picks one of 256 entries. An `i16` lies between two of 513, and its last 7 bits say where.
    pub fn table(&self, lookup: tosa::Table<'ir>) -> Result<Tensor<'ir>> {
        const FRACTION_BITS: i64 = 7;
        let (input, table) = (self.tensor(lookup.input)?, self.ranked(lookup.table, 1)?);
        let (bits, word) = (width(input.element()), self.context.int(32));
        if input.element().is_float() || !matches!(bits, 8 | 16) {
            return self.refuse(format!("looks up i8 or i16, not '{}'", input.element()));
        }
        let least = Size::Known(if bits == 8 { 256 } else { 513 });
        self.require(IntPredicate::Sle, least, table.sizes[0], "has too short a table");
        let place = |x| self.int_op_by(IntOp::AddI, self.convert(x, false, word), 1 << (bits - 1));
        let entry = |place| self.extract(&table, &[self.convert(place, false, self.context.index())]);
        if bits == 8 {
            return Ok(self.map(&[&input], table.element(), |x| entry(place(x[0]))));
        }
        Ok(self.map(&[&input], word, |x| {
            let place = place(x[0]);
            let index = self.int_op_by(IntOp::ShRUI, place, FRACTION_BITS);
            let [low, high] =
                [index, self.int_op_by(IntOp::AddI, index, 1)].map(|at| self.convert(entry(at), false, word));
            let fraction = self.int_op_by(IntOp::AndI, place, (1 << FRACTION_BITS) - 1);
            self.add(self.int_op_by(IntOp::ShLI, low, FRACTION_BITS), self.mul(self.sub(high, low), fraction))
        }))
    }
}
