//! The microscaling ops, in which each 32 neighbours along the last dimension share a power of two.

use skewer_framework::{AffineTerm, Type, Value};
use skewer_upstream::arith::{CastOp, FloatOp, FloatPredicate, IntOp};
use skewer_upstream::math::UnaryOp;
use skewer_upstream::tosa;

use super::Lowering;
use super::scalar::{signless, width};
use super::sizes::Tensor;
use crate::Result;
use crate::size::{Size, Sizes};

/// The only size that the dialect has.
const BLOCK: i64 = 32;
/// What 1 is stored as in a `!tosa.mxint8`.
const FIXED_POINT_ONE: f64 = 64.0;

/// The least magnitude that rounds to more than the type `ty` holds.
fn overflow_threshold(ty: Type<'_>) -> f64 {
    if !ty.is_float() {
        return 127.5 / FIXED_POINT_ONE;
    }
    let value = |code: u64| ty.bits_attr(&[code]).as_float().unwrap_or_default();
    let largest = (1..1 << (width(ty) - 1)).rev().find(|&code| value(code).is_finite()).unwrap_or(1);
    let tie = value(largest) + (value(largest) - value(largest - 1)) / 2.0;
    if largest % 2 == 0 { tie.next_up() } else { tie }
}

impl<'ir> Lowering<'_, 'ir> {
    /// `tensor` with its last dimension cut into blocks.
    fn in_blocks(&self, tensor: &Tensor<'ir>) -> Result<Tensor<'ir>> {
        let (last, mut sizes) = (self.axis(tensor, tensor.rank() as i64 - 1)?, tensor.sizes.clone());
        sizes[last] = self.over(sizes[last], Size::Known(BLOCK));
        sizes.push(Size::Known(BLOCK));
        Ok(self.reshape(tensor, &sizes))
    }

    /// The scales for `blocks`.
    fn scales(&self, operand: Value<'ir>, blocks: &Tensor<'ir>) -> Result<Tensor<'ir>> {
        let scales = self.ranked(operand, blocks.rank() - 1)?;
        for (&size, &wanted) in scales.sizes.iter().zip(&blocks.sizes) {
            self.same(size, wanted);
        }
        Ok(scales)
    }

    fn decoded(&self, element: Value<'ir>) -> Value<'ir> {
        let number = self.convert(element, false, self.context.f32());
        if element.ty().is_float() { number } else { self.div(number, self.float(number.ty(), FIXED_POINT_ONE)) }
    }

    pub fn unscale_blocks(&self, cast: tosa::CastFromBlockScaled<'ir>) -> Result<Tensor<'ir>> {
        let (data, element) = (self.tensor(cast.data)?, cast.out.ty().element());
        let blocks = self.in_blocks(&data)?;
        let scales = self.scales(cast.scale, &blocks)?;
        let inputs = [&blocks, &scales].map(|input| (input, self.loops(0..input.rank())));
        let scaled = self.compute(element, &blocks.sizes, &inputs, |x| {
            self.convert(self.mul(self.decoded(x[0]), self.decoded(x[1])), false, signless(element))
        });
        Ok(self.reshape(&scaled, &data.sizes))
    }

    /// Each block gets the least scale with which none of its elements overflows.
    pub fn scale_blocks(&self, cast: tosa::CastToBlockScaled<'ir>) -> Result<[Tensor<'ir>; 2]> {
        let (input, element, double) = (self.tensor(cast.input)?, cast.data.ty().element(), self.context.f64());
        self.expect_floats(input.element())?;
        let (blocks, rank) = (self.in_blocks(&input)?, input.rank());
        let all = (&blocks, self.loops(0..=rank));
        let zeros = self.zeros(double, &blocks.sizes[..rank]);
        let [peaks] = self.nest(rank + 1, std::slice::from_ref(&all), [(&zeros, self.loops(0..rank))], |x| {
            [self.float_op(FloatOp::MaximumF, x[1], self.math(UnaryOp::AbsF, self.convert(x[0], false, double)))]
        });
        let scales = self.map(&[&peaks], double, |x| {
            let number = |value| self.float(double, value);
            let ratio = self.arith_cast(
                CastOp::Bitcast,
                self.div(x[0], number(overflow_threshold(element))),
                self.context.int(64),
            );
            let below = self.arith_cast(CastOp::Bitcast, self.int_op_by(IntOp::AndI, ratio, 0x7ff << 52), double);
            let above = self.float_op(FloatOp::MaximumF, self.add(below, below), number(2f64.powi(-127)));
            let scale = self.float_op(FloatOp::MinimumF, above, number(2f64.powi(127)));
            self.select(self.cmpf(FloatPredicate::Olt, x[0], number(f64::INFINITY)), scale, number(f64::NAN))
        });
        let data = self.compute(element, &blocks.sizes, &[all, (&scales, self.loops(0..rank))], |x| {
            let unit = self.float(double, if element.is_float() { 1.0 } else { FIXED_POINT_ONE });
            self.convert(self.mul(self.div(self.convert(x[0], false, double), x[1]), unit), false, signless(element))
        });
        Ok([self.reshape(&data, &input.sizes), scales])
    }

    pub fn multiply_blocks(&self, matmul: tosa::MatmulTBlockScaled<'ir>) -> Result<Tensor<'ir>> {
        let (lhs, rhs) = (self.in_blocks(&self.ranked(matmul.lhs, 3)?)?, self.in_blocks(&self.ranked(matmul.rhs, 3)?)?);
        let (left_scales, right_scales) = (self.scales(matmul.lhs_scale, &lhs)?, self.scales(matmul.rhs_scale, &rhs)?);
        // The loops: batch, row, column, block, and the place in it.
        let (left, mut right) = (self.loops([0, 1, 3, 4]), self.loops([0, 2, 3, 4]));
        if rhs.sizes[0] == Size::ONE {
            right[0] = self.context.affine_expr(AffineTerm::Constant(0));
        } else {
            self.same(lhs.sizes[0], rhs.sizes[0]);
        }
        let sizes = Sizes::from_buf([lhs.sizes[0], lhs.sizes[1], rhs.sizes[1], self.same(lhs.sizes[2], rhs.sizes[2])]);
        let zeros = |sizes: &[Size<'ir>]| self.zeros(self.context.f32(), sizes);
        let product = |x: &[Value<'ir>]| self.mul(self.decoded(x[0]), self.decoded(x[1]));
        let inputs = [(&lhs, left.clone()), (&rhs, right.clone())];
        let sums = self.accumulate(5, &inputs, (&zeros(&sizes), self.loops(0..4)), product);
        let inputs =
            [(&left_scales, left[..3].to_vec()), (&right_scales, right[..3].to_vec()), (&sums, self.loops(0..4))];
        Ok(self.accumulate(4, &inputs, (&zeros(&sizes[..3]), self.loops(0..3)), |x| self.mul(x[2], product(x))))
    }
}
