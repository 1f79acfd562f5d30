//! The ops that combine many elements into each. An image's dimensions are batch, space and channel.

pub use ops::*;

#[skewer_framework::views(name = "tosa")]
mod ops {
    use crate::tosa::{Boolean, NanMode, ResizeMode};

    /// The reductions.
    #[keywords]
    pub enum ReduceOp {
        ReduceAll,
        ReduceAny,
        ReduceMax,
        ReduceMin,
        ReduceProduct,
        ReduceSum,
    }

    /// Reduces one dimension to a size of 1.
    #[op]
    pub struct Reduce<'ir> {
        #[mnemonic]
        pub kind: ReduceOp,
        pub input: Operand<'ir>,
        pub axis: I32,
        pub nan_mode: Option<NanMode>,
        pub out: Output<'ir>,
    }

    /// The first place of the greatest element along one dimension.
    #[op]
    pub struct Argmax<'ir> {
        pub input: Operand<'ir>,
        pub axis: I32,
        pub nan_mode: NanMode,
        pub out: Output<'ir>,
    }

    /// A batch of matrix products.
    #[op]
    pub struct Matmul<'ir> {
        pub lhs: Operand<'ir>,
        pub rhs: Operand<'ir>,
        pub lhs_zp: Operand<'ir>,
        pub rhs_zp: Operand<'ir>,
        pub out: Output<'ir>,
    }

    /// The convolutions.
    #[keywords]
    pub enum ConvolutionOp {
        #[op(name = "conv2d")]
        Conv2d,
        #[op(name = "conv3d")]
        Conv3d,
        #[op(name = "depthwise_conv2d")]
        DepthwiseConv2d,
    }

    /// Slides weights over an image. `pad` has a pair for each dimension of space.
    #[op]
    pub struct Convolution<'ir> {
        #[mnemonic]
        pub kind: ConvolutionOp,
        pub input: Operand<'ir>,
        pub weight: Operand<'ir>,
        pub bias: Operand<'ir>,
        pub input_zp: Operand<'ir>,
        pub weight_zp: Operand<'ir>,
        pub pad: Vec<i64>,
        pub stride: Vec<i64>,
        pub dilation: Vec<i64>,
        pub acc_type: Type<'ir>,
        pub out: Output<'ir>,
    }

    /// Spreads each pixel over a window.
    #[op(name = "transpose_conv2d")]
    pub struct TransposeConv2d<'ir> {
        pub input: Operand<'ir>,
        pub weight: Operand<'ir>,
        pub bias: Operand<'ir>,
        pub input_zp: Operand<'ir>,
        pub weight_zp: Operand<'ir>,
        pub out_pad: Vec<i64>,
        pub stride: Vec<i64>,
        pub acc_type: Type<'ir>,
        pub out: Output<'ir>,
    }

    /// The greatest element of each window.
    #[op(name = "max_pool2d")]
    pub struct MaxPool2d<'ir> {
        pub input: Operand<'ir>,
        pub kernel: Vec<i64>,
        pub stride: Vec<i64>,
        pub pad: Vec<i64>,
        pub nan_mode: NanMode,
        pub out: Output<'ir>,
    }

    /// The mean of each window, in which padding does not count.
    #[op(name = "avg_pool2d")]
    pub struct AvgPool2d<'ir> {
        pub input: Operand<'ir>,
        pub input_zp: Operand<'ir>,
        pub output_zp: Operand<'ir>,
        pub kernel: Vec<i64>,
        pub stride: Vec<i64>,
        pub pad: Vec<i64>,
        pub acc_type: Type<'ir>,
        pub out: Output<'ir>,
    }

    /// Samples an image. `scale` has a numerator and a denominator for each dimension of space.
    #[op]
    pub struct Resize<'ir> {
        pub input: Operand<'ir>,
        pub scale: Operand<'ir>,
        pub offset: Operand<'ir>,
        pub border: Operand<'ir>,
        pub mode: ResizeMode,
        pub out: Output<'ir>,
    }

    /// A batch of complex Fourier transforms.
    #[op(name = "fft2d")]
    pub struct Fft2d<'ir> {
        pub real: Operand<'ir>,
        pub imaginary: Operand<'ir>,
        pub inverse: Boolean,
        pub real_out: Output<'ir>,
        pub imaginary_out: Output<'ir>,
    }

    /// The first half of the Fourier transforms of real images.
    #[op(name = "rfft2d")]
    pub struct Rfft2d<'ir> {
        pub real: Operand<'ir>,
        pub real_out: Output<'ir>,
        pub imaginary_out: Output<'ir>,
    }

    /// Multiplies each block of the last dimension by its scale.
    #[op]
    pub struct CastFromBlockScaled<'ir> {
        pub data: Operand<'ir>,
        pub scale: Operand<'ir>,
        pub block_size: Attr<'ir>,
        pub out: Output<'ir>,
    }

    /// Divides each block of the last dimension by a power of two that makes it fit.
    #[op]
    pub struct CastToBlockScaled<'ir> {
        pub input: Operand<'ir>,
        pub block_size: Attr<'ir>,
        pub data: Output<'ir>,
        pub scale: Output<'ir>,
    }

    /// A batch of products of scaled blocks, with `rhs` transposed.
    #[op(name = "matmul_t_block_scaled")]
    pub struct MatmulTBlockScaled<'ir> {
        pub lhs: Operand<'ir>,
        pub lhs_scale: Operand<'ir>,
        pub rhs: Operand<'ir>,
        pub rhs_scale: Operand<'ir>,
        pub block_size: Attr<'ir>,
        pub out: Output<'ir>,
    }
}
