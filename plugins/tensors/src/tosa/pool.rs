//! Pooling. An operand that is never read gives the window's loops their sizes.

use skewer_framework::Value;
use skewer_upstream::arith::IntOp;
use skewer_upstream::tosa::{self, RoundingMode};

use super::Lowering;
use super::convolution::Window;
use super::scalar::{Extreme, roomy};
use super::sizes::Tensor;
use crate::Result;
use crate::size::Size;

impl<'ir> Lowering<'_, 'ir> {
    /// Takes `start` through `combine` with each element of each window of the padded `image`.
    fn pool(
        &self,
        image: &Tensor<'ir>,
        [kernel, stride]: [&[i64]; 2],
        start: Value<'ir>,
        combine: impl FnOnce(Value<'ir>, Value<'ir>) -> Value<'ir>,
    ) -> Tensor<'ir> {
        let window = Window { sizes: &[Size::Known(kernel[0]), Size::Known(kernel[1])], stride, dilation: &[1, 1] };
        let output = (&self.filled(start.ty(), &self.places(image, &window), start), self.loops(0..4));
        let inputs = [(image, self.sliding(&window, 4, 3)), (&self.empty(start.ty(), window.sizes), self.loops(4..6))];
        let [pooled] = self.nest(6, &inputs, [output], |x| [combine(x[2], x[0])]);
        pooled
    }

    pub fn max_pool(&self, pool: tosa::MaxPool2d<'ir>) -> Result<Tensor<'ir>> {
        let input = self.with_infinities(self.ranked(pool.input, 4)?);
        let greatest = Extreme::greatest(input.element(), pool.nan_mode);
        let start = self.never_picked(greatest, input.element());
        let image = self.pad_image(&input, &pool.pad, start);
        Ok(self.pool(&image, [&pool.kernel, &pool.stride], start, |best, next| self.pick(greatest, best, next)))
    }

    pub fn average_pool(&self, pool: tosa::AvgPool2d<'ir>) -> Result<Tensor<'ir>> {
        let (input, total, wide) = (self.ranked(pool.input, 4)?, roomy(pool.acc_type), self.context.int(64));
        let element = input.element();
        let before = self.zero_point(pool.input_zp, element, total)?;
        let after = self.zero_point(pool.output_zp, element, wide)?;
        let image = self.pad_image(&input, &pool.pad, before.element);
        let add = |sum, next| self.add(sum, self.centered(next, before));
        let sums = self.pool(&image, [&pool.kernel, &pool.stride], self.int(total, 0), add);
        Ok(self.map(&[&sums], element, |x| {
            let count = self.times(self.covered(&pool, &input, 0), self.covered(&pool, &input, 1));
            if total.is_float() {
                return self.convert_element(
                    self.div(x[0], self.convert(self.value_of(count), false, total)),
                    total,
                    element,
                );
            }
            // The specification divides by a product with a reciprocal of 31 bits.
            let bits = self.bit_length(self.minus(count, Size::ONE));
            let numerator = self.size_op(IntOp::ShLI, Size::Known((1 << 30) + 1), bits);
            let multiplier = self.int_op(IntOp::DivUI, self.value_of(numerator), self.value_of(count));
            let shift = self.value_of(self.plus(bits, Size::Known(30)));
            self.offset(self.apply_scale([x[0], multiplier, shift], RoundingMode::Single), after)
        }))
    }

    /// In the body of a nest over the result, how far the window lies inside `input` along one `axis` of space.
    fn covered(&self, pool: &tosa::AvgPool2d<'ir>, input: &Tensor<'ir>, axis: usize) -> Size<'ir> {
        let (kernel, pad) = (Size::Known(pool.kernel[axis]), &pool.pad[2 * axis..][..2]);
        if pad == [0, 0] {
            return kernel;
        }
        let place = Size::At(self.counter(1 + axis));
        let start = self.minus(self.times(place, Size::Known(pool.stride[axis])), Size::Known(pad[0]));
        let end = self.size_op(IntOp::MinSI, self.plus(start, kernel), input.sizes[1 + axis]);
        self.size_op(IntOp::MaxSI, self.minus(end, self.size_op(IntOp::MaxSI, start, Size::ZERO)), Size::ONE)
    }
}
