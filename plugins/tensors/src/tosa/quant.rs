//! The casts of the `quant` dialect. Quantising rounds to the nearest integer, with ties to even, and saturates.

use skewer_framework::{Attr, QuantizedType, Type, TypeKind, Value};
use skewer_upstream::arith;
use skewer_upstream::quant::{self, CastOp};
use skewer_upstream::tosa::NanMode;

use super::Lowering;
use super::scalar::{Extreme, roomy, signless};
use super::sizes::Tensor;
use crate::Result;
use crate::size::Size;

impl<'ir> Lowering<'_, 'ir> {
    pub fn quant_cast(&self, cast: quant::Cast<'ir>) -> Result {
        let (from, to) = (cast.input.ty().element(), cast.out.ty().element());
        let is_tensor = cast.out.ty().kind() == TypeKind::Tensor;
        let replace = |value| self.replace_by(cast.op, self.retyped(value, cast.out.ty()));
        let (stored, expressed) = match cast.kind {
            CastOp::Scast => return replace(cast.input),
            CastOp::Qcast => (to, from),
            CastOp::Dcast => (from, to),
        };
        let Some(mut quantized) = stored.as_quantized() else { return self.refuse("needs a uniformly quantised type") };
        let input = match quantized.axes.first_mut() {
            _ if !is_tensor => None,
            _ if cast.input.ty().shape().is_some() => Some(self.tensor(cast.input)?),
            Some(axis) => Some(self.around_axis(cast.input, std::mem::replace(&mut axis.dimension, 1))),
            None => Some(self.around_axis(cast.input, 0)),
        };
        let floats = roomy(expressed);
        let zero_points = quantized.zero_points.iter().map(|&zero| zero as f64).collect();
        let tables = [quantized.scales.clone(), zero_points].map(|numbers| self.table_of(floats, numbers));
        let tables = [self.tensor(tables[0])?, self.tensor(tables[1])?];
        let convert = |element| {
            let [scale, zero] = tables.each_ref().map(|table| self.parameter(&quantized, table));
            if cast.kind == CastOp::Qcast {
                return self
                    .quantize(self.add(self.div(self.convert(element, false, floats), scale), zero), &quantized);
            }
            let distance = self.sub(self.convert(element, !quantized.is_signed, floats), zero);
            self.convert(self.mul(distance, scale), false, expressed)
        };
        let Some(input) = input else { return replace(convert(self.retyped(cast.input, signless(from)))) };
        for axis in &quantized.axes {
            let size = input.sizes[self.axis(&input, axis.dimension as i64)?];
            self.same(size, self.times(Size::Known(axis.block_count), Size::Known(axis.block_size)));
        }
        let converted = self.map(&[&input], to, |x| convert(x[0]));
        match cast.out.ty().shape() {
            Some(_) => self.replace(cast.op, &[converted]),
            None => replace(self.shaped_like(&converted, cast.input, cast.out.ty())),
        }
    }

    fn table_of(&self, element: Type<'ir>, numbers: Vec<f64>) -> Value<'ir> {
        let numbers: Vec<Attr<'ir>> = numbers.into_iter().map(|number| element.float_attr(number)).collect();
        let table = element.tensor(&[Some(numbers.len() as i64)]).dense_attr(&numbers);
        self.tentative(self.build(|b| arith::constant(b, table)))
    }

    /// In the body of a nest over a quantised tensor, the entry of `table` for the block that it is in.
    fn parameter(&self, quantized: &QuantizedType<'ir>, table: &Tensor<'ir>) -> Value<'ir> {
        self.uniform(table).unwrap_or_else(|| {
            let block = quantized.axes.iter().fold(Size::Known(0), |outer, axis| {
                let own = self.over(Size::At(self.counter(axis.dimension)), Size::Known(axis.block_size));
                self.plus(self.times(outer, Size::Known(axis.block_count)), own)
            });
            self.extract(table, &[self.value_of(block)])
        })
    }

    fn quantize(&self, number: Value<'ir>, quantized: &QuantizedType<'ir>) -> Value<'ir> {
        let greatest = Extreme { is_greatest: true, is_unsigned: !quantized.is_signed, nan_mode: NanMode::Propagate };
        let [least, most] = quantized.range.map(|bound| self.int(quantized.storage, bound));
        let rounded = self.round_to_int(number, quantized.storage, greatest.is_unsigned);
        self.pick(greatest.opposite(), self.pick(greatest, rounded, least), most)
    }
}
