//! Convolutions: a border of the zero point, one nest of sums, and then the bias.

use skewer_framework::{AffineExpr, Type, Value};
use skewer_upstream::arith::IntPredicate;
use skewer_upstream::tosa::{self, ConvolutionOp};

use super::Lowering;
use super::scalar::{roomy, signless};
use super::sizes::Tensor;
use crate::Result;
use crate::size::{Size, Sizes};

/// How a window moves over the dimensions of space.
pub struct Window<'parts, 'ir> {
    pub sizes: &'parts [Size<'ir>],
    pub stride: &'parts [i64],
    pub dilation: &'parts [i64],
}

impl<'ir> Lowering<'_, 'ir> {
    /// `image` with a border in space. `amounts` has a pair for each of those dimensions.
    pub fn pad_image(&self, image: &Tensor<'ir>, amounts: &[i64], value: Value<'ir>) -> Tensor<'ir> {
        self.pad(image, &[&[0, 0], amounts, &[0, 0]].concat().into_iter().map(Size::Known).collect::<Sizes>(), value)
    }

    /// The sizes of the padded `image`, with the number of places that `window` takes for each of those in space.
    pub fn places(&self, image: &Tensor<'ir>, window: &Window<'_, 'ir>) -> Sizes<'ir> {
        let mut sizes = image.sizes.clone();
        for (axis, size) in sizes[1..=window.sizes.len()].iter_mut().enumerate() {
            let [stride, dilation] = [window.stride[axis], window.dilation[axis]].map(Size::Known);
            self.require(IntPredicate::Sgt, dilation, Size::ZERO, "has a dilation that is not positive");
            let reach = self.plus(self.times(self.minus(window.sizes[axis], Size::ONE), dilation), Size::ONE);
            self.require(IntPredicate::Sle, reach, *size, "has a window that is larger than its padded operand");
            *size = self.plus(self.over(self.minus(*size, reach), stride), Size::ONE);
        }
        sizes
    }

    /// An image's subscripts. The loops over its batch and places come first, and those of the window from `first` on.
    pub fn sliding(&self, window: &Window<'_, 'ir>, first: usize, channel: usize) -> Vec<AffineExpr<'ir>> {
        let mut subscripts = self.loops((0..=window.sizes.len()).chain([channel]));
        for (axis, offset) in self.loops(first..first + window.sizes.len()).into_iter().enumerate() {
            subscripts[1 + axis] = subscripts[1 + axis] * window.stride[axis] + offset * window.dilation[axis];
        }
        subscripts
    }

    pub fn convolution(&self, layer: tosa::Convolution<'ir>) -> Result<Tensor<'ir>> {
        let (rank, total) = (layer.stride.len() + 2, roomy(layer.acc_type));
        let (input, weights, channel) = (self.ranked(layer.input, rank)?, self.ranked(layer.weight, rank)?, rank - 1);
        let input_zero = self.zero_point(layer.input_zp, input.element(), total)?;
        let weight_zero = self.zero_point(layer.weight_zp, weights.element(), total)?;
        let product = |x: &[Value<'ir>]| self.mul(self.centered(x[0], input_zero), self.centered(x[1], weight_zero));
        let image = self.pad_image(&input, &layer.pad, input_zero.element);
        let window = |sizes| Window { sizes, stride: &layer.stride, dilation: &layer.dilation };
        let sums = if layer.kind == ConvolutionOp::DepthwiseConv2d {
            // The loops: batch, row, column, channel, multiplier, and the window's two.
            let window = window(&weights.sizes[..2]);
            let mut sizes = self.places(&image, &window);
            sizes[channel] = self.same(input.sizes[channel], weights.sizes[2]);
            let joined = [sizes[0], sizes[1], sizes[2], self.times(sizes[channel], weights.sizes[3])];
            sizes.push(weights.sizes[3]);
            let inputs = [(&image, self.sliding(&window, 5, channel)), (&weights, self.loops([5, 6, 3, 4]))];
            self.reshape(&self.accumulate(7, &inputs, (&self.zeros(total, &sizes), self.loops(0..5)), product), &joined)
        } else {
            // The loops: those of the result, the window's, and the input's channel.
            let (window, depth) = (window(&weights.sizes[1..channel]), 2 * rank - 1);
            let mut sizes = self.places(&image, &window);
            self.same(input.sizes[channel], weights.sizes[channel]);
            sizes[channel] = weights.sizes[0];
            let inputs = [(&image, self.sliding(&window, rank, depth - 1)), (&weights, self.loops(channel..depth))];
            self.accumulate(depth, &inputs, (&self.zeros(total, &sizes), self.loops(0..rank)), product)
        };
        self.add_bias(&sums, layer.bias, layer.out.ty().element())
    }

    /// Each pixel adds to a window of the result, so no product is taken with an inserted zero.
    pub fn transposed_convolution(&self, layer: tosa::TransposeConv2d<'ir>) -> Result<Tensor<'ir>> {
        let (input, weights) = (self.ranked(layer.input, 4)?, self.ranked(layer.weight, 4)?);
        let total = roomy(layer.acc_type);
        let input_zero = self.zero_point(layer.input_zp, input.element(), total)?;
        let weight_zero = self.zero_point(layer.weight_zp, weights.element(), total)?;
        self.same(input.sizes[3], weights.sizes[3]);
        let reach = |axis: usize| {
            let last = self.times(self.minus(input.sizes[axis], Size::ONE), Size::Known(layer.stride[axis - 1]));
            self.plus(last, weights.sizes[axis])
        };
        let zeros = self.zeros(total, &[input.sizes[0], reach(1), reach(2), weights.sizes[0]]);
        // The loops: batch, the input's row and column, the result's channel, the window's two, the input's channel.
        let window = Window { sizes: &weights.sizes[1..3], stride: &layer.stride, dilation: &[1, 1] };
        let inputs = [(&input, self.loops([0, 1, 2, 6])), (&weights, self.loops(3..7))];
        let sums = self.accumulate(7, &inputs, (&zeros, self.sliding(&window, 4, 3)), |x| {
            self.mul(self.centered(x[0], input_zero), self.centered(x[1], weight_zero))
        });
        let sums = self.pad_image(&sums, &layer.out_pad, self.int(signless(total), 0));
        self.add_bias(&sums, layer.bias, layer.out.ty().element())
    }

    fn add_bias(&self, sums: &Tensor<'ir>, bias: Value<'ir>, element: Type<'ir>) -> Result<Tensor<'ir>> {
        let inputs = [sums, &self.ranked(bias, 1)?];
        Ok(self.map(&inputs, element, |x| {
            let [sum, bias] = [0, 1].map(|side| self.convert_element(x[side], inputs[side].element(), element));
            self.add(sum, bias)
        }))
    }
}
