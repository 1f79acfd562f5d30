//! Fourier transforms: plain sums in `f64` along the rows and then the columns, with a table of each one's roots of unity.

use std::f64::consts::TAU;

use skewer_upstream::arith::{IntOp, IntPredicate};
use skewer_upstream::math::UnaryOp;
use skewer_upstream::tosa;

use super::Lowering;
use super::sizes::Tensor;
use crate::Result;
use crate::size::{Size, Sizes};

impl<'ir> Lowering<'_, 'ir> {
    pub fn complex_transform(&self, fft: tosa::Fft2d<'ir>) -> Result<[Tensor<'ir>; 2]> {
        let parts = [self.ranked(fft.real, 3)?, self.ranked(fft.imaginary, 3)?];
        parts.iter().try_for_each(|part| self.expect_floats(part.element()))?;
        let sizes: Sizes =
            parts[0].sizes.iter().zip(&parts[1].sizes).map(|(&one, &other)| self.same(one, other)).collect();
        let turn = if fft.inverse.0 { TAU } else { -TAU };
        Ok(self.transform(&self.transform(&parts, 2, sizes[2], turn), 1, sizes[1], turn))
    }

    pub fn real_transform(&self, fft: tosa::Rfft2d<'ir>) -> Result<[Tensor<'ir>; 2]> {
        let real = self.ranked(fft.real, 3)?;
        self.expect_floats(real.element())?;
        let (rows, columns) = (real.sizes[1], self.plus(self.over(real.sizes[2], Size::Known(2)), Size::ONE));
        Ok(self.transform(&self.transform(&[real], 2, columns, -TAU), 1, rows, -TAU))
    }

    /// The first `count` frequencies along `axis` of the real `parts`, or the real and imaginary ones.
    fn transform(&self, parts: &[Tensor<'ir>], axis: usize, count: Size<'ir>, turn: f64) -> [Tensor<'ir>; 2] {
        let (double, length) = (self.context.f64(), parts[0].sizes[axis]);
        let roots = [UnaryOp::Cos, UnaryOp::Sin].map(|function| self.roots(function, length, turn));
        let mut sizes = parts[0].sizes.clone();
        sizes[axis] = count;
        let subscripts = self.loops((0..3).map(|place| if place == axis { 3 } else { place }));
        let inputs: Vec<_> = parts.iter().map(|part| (part, subscripts.clone())).collect();
        let sums = [(); 2].map(|()| self.zeros(double, &sizes));
        self.nest(4, &inputs, sums.each_ref().map(|sums| (sums, self.loops(0..3))), |x| {
            let phase = self.int_op(IntOp::RemUI, self.mul(self.counter(axis), self.counter(3)), self.value_of(length));
            let [cosine, sine] = roots.each_ref().map(|table| self.extract(table, &[phase]));
            let part = |place: usize| self.convert(x[place], false, double);
            let (mut re, mut im) = (self.mul(part(0), cosine), self.mul(part(0), sine));
            if parts.len() == 2 {
                (re, im) = (self.sub(re, self.mul(part(1), sine)), self.add(im, self.mul(part(1), cosine)));
            }
            [self.add(x[parts.len()], re), self.add(x[parts.len() + 1], im)]
        })
    }

    /// `function` at `length` even steps of a `turn`. At each quarter it is exactly 0, 1 or -1.
    fn roots(&self, function: UnaryOp, length: Size<'ir>, turn: f64) -> Tensor<'ir> {
        let double = self.context.f64();
        self.generate(double, &[length], |step| {
            let (step, length) = (step[0], self.value_of(length));
            let fraction = self.div(self.convert(step, false, double), self.convert(length, false, double));
            let root = self.math(function, self.mul(fraction, self.float(double, turn)));
            let past_quarter = self.int_op(IntOp::RemUI, self.int_op_by(IntOp::MulI, step, 4), length);
            let is_quarter = self.cmpi(IntPredicate::Eq, past_quarter, self.index(0));
            self.select(is_quarter, self.math(UnaryOp::RoundEven, root), root)
        })
    }
}
