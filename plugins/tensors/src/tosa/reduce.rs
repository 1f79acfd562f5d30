//! Reductions along one dimension, and matrix products. Floats narrower than `f32` are summed in `f32`.

use skewer_framework::TypeKind;
use skewer_upstream::arith::{FloatPredicate, IntOp, IntPredicate};
use skewer_upstream::tosa::{self, NanMode, ReduceOp};

use super::Lowering;
use super::scalar::{Extreme, roomy, signless};
use super::sizes::Tensor;
use crate::Result;
use crate::size::Size;

impl<'ir> Lowering<'_, 'ir> {
    /// `tensor`, as `f32` if its floats may lack infinities.
    pub fn with_infinities(&self, tensor: Tensor<'ir>) -> Tensor<'ir> {
        match tensor.element().kind() {
            TypeKind::OtherFloat(..32) => self.converted(&tensor, self.context.f32()),
            _ => tensor,
        }
    }

    pub fn reduce(&self, reduce: tosa::Reduce<'ir>) -> Result<Tensor<'ir>> {
        let input = self.with_infinities(self.tensor(reduce.input)?);
        let (axis, rank, element) = (self.axis(&input, reduce.axis.0.into())?, input.rank(), input.element());
        let greatest = Extreme::greatest(element, reduce.nan_mode.unwrap_or(NanMode::Propagate));
        let extreme = if reduce.kind == ReduceOp::ReduceMax { greatest } else { greatest.opposite() };
        let (total, start) = match reduce.kind {
            ReduceOp::ReduceSum => (roomy(element), self.int(signless(roomy(element)), 0)),
            ReduceOp::ReduceProduct => (element, self.int(signless(element), 1)),
            ReduceOp::ReduceMax | ReduceOp::ReduceMin => (element, self.never_picked(extreme, element)),
            ReduceOp::ReduceAll | ReduceOp::ReduceAny => {
                self.expect_ints(element)?;
                (element, self.int(signless(element), -i64::from(reduce.kind == ReduceOp::ReduceAll)))
            }
        };
        let mut sizes = input.sizes.clone();
        sizes.remove(axis);
        let output = (&self.filled(total, &sizes, start), self.loops((0..rank).filter(|&place| place != axis)));
        let [reduced] = self.nest(rank, &[(&input, self.loops(0..rank))], [output], |x| {
            let (next, so_far) = (self.convert_element(x[0], element, total), x[1]);
            [match reduce.kind {
                ReduceOp::ReduceSum => self.add(so_far, next),
                ReduceOp::ReduceProduct => self.mul(so_far, next),
                ReduceOp::ReduceMax | ReduceOp::ReduceMin => self.pick(extreme, so_far, next),
                ReduceOp::ReduceAll => self.int_op(IntOp::AndI, so_far, next),
                ReduceOp::ReduceAny => self.int_op(IntOp::OrI, so_far, next),
            }]
        });
        sizes.insert(axis, Size::ONE);
        Ok(self.reshape(&reduced, &sizes))
    }

    pub fn argmax(&self, argmax: tosa::Argmax<'ir>) -> Result<Tensor<'ir>> {
        let input = self.with_infinities(self.tensor(argmax.input)?);
        let (axis, rank, element) = (self.axis(&input, argmax.axis.0.into())?, input.rank(), input.element());
        let (greatest, index) = (Extreme::greatest(element, argmax.nan_mode), argmax.out.ty().element());
        let mut sizes = input.sizes.clone();
        sizes.remove(axis);
        let starts = [&self.zeros(index, &sizes), &self.filled(element, &sizes, self.never_picked(greatest, element))];
        let outputs = starts.map(|start| (start, self.loops((0..rank).filter(|&place| place != axis))));
        let [places, _] = self.nest(rank, &[(&input, self.loops(0..rank))], outputs, |x| {
            let (next, place, best) = (x[0], x[1], x[2]);
            let wins = if element.is_float() {
                // Nothing beats a NaN that propagates, and one that is ignored beats nothing.
                let tested = if argmax.nan_mode == NanMode::Propagate { best } else { next };
                let is_number = self.cmpf(FloatPredicate::Ord, tested, tested);
                self.int_op(IntOp::AndI, self.cmpf(FloatPredicate::Ugt, next, best), is_number)
            } else {
                self.cmpi(if greatest.is_unsigned { IntPredicate::Ugt } else { IntPredicate::Sgt }, next, best)
            };
            let here = self.convert(self.counter(axis), false, place.ty());
            [self.select(wins, here, place), self.select(wins, next, best)]
        });
        Ok(places)
    }

    pub fn matmul(&self, matmul: tosa::Matmul<'ir>) -> Result<Tensor<'ir>> {
        let (lhs, rhs) = (self.ranked(matmul.lhs, 3)?, self.ranked(matmul.rhs, 3)?);
        let total = roomy(matmul.out.ty().element());
        let left_zero = self.zero_point(matmul.lhs_zp, lhs.element(), total)?;
        let right_zero = self.zero_point(matmul.rhs_zp, rhs.element(), total)?;
        self.same(lhs.sizes[2], rhs.sizes[1]);
        let zeros = self.zeros(total, &[self.same(lhs.sizes[0], rhs.sizes[0]), lhs.sizes[1], rhs.sizes[2]]);
        let inputs = [(&lhs, self.loops([0, 1, 3])), (&rhs, self.loops([0, 3, 2]))];
        Ok(self.accumulate(4, &inputs, (&zeros, self.loops(0..3)), |x| {
            self.mul(self.centered(x[0], left_zero), self.centered(x[1], right_zero))
        }))
    }
}
