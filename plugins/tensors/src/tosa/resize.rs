//! `tosa.resize`. The result's pixel `i` lies at `(i * denominator + offset) / numerator` in the operand.

use skewer_framework::Value;
use skewer_upstream::arith::{IntOp, IntPredicate};
use skewer_upstream::tosa::{self, ResizeMode};

use super::Lowering;
use super::scalar::{roomy, signless};
use super::sizes::Tensor;
use crate::Result;
use crate::size::Size;

/// Where a pixel lies along one axis: `remainder / unit` of the way from one of its neighbours to the other.
struct Between<'ir> {
    neighbours: [Value<'ir>; 2],
    remainder: Value<'ir>,
    unit: Value<'ir>,
}

impl<'ir> Lowering<'_, 'ir> {
    pub fn resize(&self, resize: tosa::Resize<'ir>) -> Result<Tensor<'ir>> {
        let (input, scale) = (self.ranked(resize.input, 4)?, self.shape_of_length(resize.scale, 4)?);
        let (offset, border) = (self.shape_of_length(resize.offset, 2)?, self.shape_of_length(resize.border, 2)?);
        let stated = resize.out.ty().shape().unwrap_or_default();
        let mut sizes = input.sizes.clone();
        for axis in 0..2 {
            for size in [scale[2 * axis], input.sizes[1 + axis]] {
                self.require(
                    IntPredicate::Sgt,
                    size,
                    Size::ZERO,
                    "has a scale or an operand that is not positive in size",
                );
            }
            let span = self.times(self.minus(input.sizes[1 + axis], Size::ONE), scale[2 * axis]);
            let span = self.plus(self.minus(span, offset[axis]), border[axis]);
            // The verifier lets a single pixel grow to any size.
            let grown = stated.get(1 + axis).copied().flatten().filter(|_| input.sizes[1 + axis] == Size::ONE);
            sizes[1 + axis] =
                grown.map_or_else(|| self.plus(self.over(span, scale[2 * axis + 1]), Size::ONE), Size::Known);
        }
        let (from, to) = (input.element(), resize.out.ty().element());
        Ok(self.generate(to, &sizes, |indices| {
            let [row, column] = [0, 1].map(|axis| {
                let [unit, step, offset] =
                    [scale[2 * axis], scale[2 * axis + 1], offset[axis]].map(|it| self.value_of(it));
                self.between(self.add(self.mul(indices[1 + axis], step), offset), unit, input.sizes[1 + axis])
            });
            let pixel = |row, column, ty| {
                self.convert_element(self.extract(&input, &[indices[0], row, column, indices[3]]), from, ty)
            };
            if resize.mode == ResizeMode::NearestNeighbor {
                let nearest = |at: &Between<'ir>| {
                    let is_past_half = self.cmpi(IntPredicate::Sge, self.add(at.remainder, at.remainder), at.unit);
                    self.select(is_past_half, at.neighbours[1], at.neighbours[0])
                };
                return pixel(nearest(&row), nearest(&column), to);
            }
            // Integers are left multiplied by both units.
            let total = signless(roomy(to));
            let [down, across] = [&row, &column].map(|at| {
                let [remainder, unit] = [at.remainder, at.unit].map(|it| self.convert(it, false, total));
                let (far, whole) =
                    if to.is_float() { (self.div(remainder, unit), self.int(total, 1)) } else { (remainder, unit) };
                [self.sub(whole, far), far]
            });
            let [first, rest @ ..] = [(0, 0), (0, 1), (1, 0), (1, 1)].map(|(y, x)| {
                self.mul(self.mul(pixel(row.neighbours[y], column.neighbours[x], total), down[y]), across[x])
            });
            self.convert(rest.into_iter().fold(first, |sum, term| self.add(sum, term)), false, signless(to))
        }))
    }

    /// The edges of a dimension of `size` repeat.
    fn between(&self, position: Value<'ir>, unit: Value<'ir>, size: Size<'ir>) -> Between<'ir> {
        let (before, last) =
            (self.int_op(IntOp::FloorDivSI, position, unit), self.value_of(self.minus(size, Size::ONE)));
        let neighbours = [before, self.int_op_by(IntOp::AddI, before, 1)]
            .map(|index| self.int_op(IntOp::MinSI, self.int_op_by(IntOp::MaxSI, index, 0), last));
        Between { neighbours, remainder: self.sub(position, self.mul(before, unit)), unit }
    }
}
