//! The declarations of the dialect.

use skewer_framework::{Attr, AttrValue, Context};
pub use tm_tensor::*;

/// An attribute that is written `true` or `false`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Truth(pub bool);

impl<'ir> AttrValue<'ir> for Truth {
    const DESCRIPTION: &'static str = "true or false";

    fn from_attr(attr: Attr<'ir>) -> Option<Self> {
        attr.as_int().filter(|_| attr.ty() == attr.context().int(1)).map(|value| Self(value != 0))
    }

    fn to_attr(&self, context: Context<'ir>) -> Option<Attr<'ir>> {
        Some(context.int(1).int_attr(self.0.into()))
    }
}

/// The dimensions that a scatter's offsets are for. Release 0.1 stored them inside a dictionary of one entry.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DimensionMap(pub Vec<i64>);

impl<'ir> AttrValue<'ir> for DimensionMap {
    const DESCRIPTION: &'static str = "a list of dimensions, as in array<i64: 0, 1>";

    fn from_attr(attr: Attr<'ir>) -> Option<Self> {
        match attr.as_dictionary().as_deref() {
            Some([("dimension_map", list)]) => list.as_ints().map(Self),
            _ => attr.as_ints().map(Self),
        }
    }

    fn to_attr(&self, context: Context<'ir>) -> Option<Attr<'ir>> {
        Some(context.i64_array_attr(&self.0))
    }
}

/// The ops on tensors that torch-mlir writes where `linalg` has none.
///
/// Each result is the new value of one of `outputs`. `skewer-convert` lowers the ops to `linalg`, `scf` and `tensor`.
#[skewer_framework::dialect(uses("arith", "cf", "linalg", "math", "scf", "tensor"))]
pub mod tm_tensor {
    use super::{DimensionMap, Truth};

    /// Running totals along one dimension, such as a cumulative sum.
    ///
    /// The body combines the total so far with the next element. The first output gets the totals. The second lacks
    /// that dimension, and gets the last total of each row. An `inclusive` scan starts with the row's first element.
    /// Another starts with the second output, and each of its totals leaves out the element at its own place.
    #[op(
        ods,
        recursive_effects,
        syntax = "`dimension` `(` $dimension `)` `inclusive` `(` $inclusive `)` attr-dict \
                  `ins` `(` $inputs `:` type($inputs) `)` `outs` `(` $outputs `:` type($outputs) `)` \
                  $body `->` type($results)"
    )]
    pub struct Scan<'ir> {
        pub inputs: Operands<'ir>,
        pub outputs: Operands<'ir>,
        pub dimension: u32,
        pub inclusive: Truth,
        pub results: Outputs<'ir>,
        pub body: Region<'ir>,
    }

    /// Combines slices into a tensor, one after the other. The body takes a new element, and then the old one.
    ///
    /// The inputs are the slices, stacked along a first dimension, and a matrix with a row of offsets for each. A slice
    /// lies along the last dimensions of the output. A negative offset counts from the end, and a slice that does not
    /// fit fails an assertion.
    #[op(
        ods,
        recursive_effects,
        syntax = "attr-dict (`unique_indices` `(` $unique_indices^ `)`)? \
                  `ins` `(` $inputs `:` type($inputs) `)` `outs` `(` $outputs `:` type($outputs) `)` \
                  $body `->` type($results)"
    )]
    pub struct Scatter<'ir> {
        pub inputs: Operands<'ir>,
        pub outputs: Operands<'ir>,
        /// The dimension of the output that each column of offsets is for.
        pub dimension_map: DimensionMap,
        /// Says that no two slices overlap. Nothing relies on it.
        pub unique_indices: Option<Truth>,
        pub results: Outputs<'ir>,
        pub body: Region<'ir>,
    }

    /// Sorts tensors of one shape together, along one dimension. Ties keep their order.
    ///
    /// The body takes two elements of each tensor, and says whether they are in order. If it only compares two floats,
    /// a NaN counts as greater than any number.
    #[op(
        ods,
        recursive_effects,
        syntax = "`dimension` `(` $dimension `)` attr-dict \
                  (`ins` `(` $inputs^ `:` type($inputs) `)`)? `outs` `(` $outputs `:` type($outputs) `)` \
                  $body `->` type($results)"
    )]
    pub struct Sort<'ir> {
        /// Must be empty.
        pub inputs: Operands<'ir>,
        pub outputs: Operands<'ir>,
        pub dimension: u32,
        pub results: Outputs<'ir>,
        pub body: Region<'ir>,
    }

    /// The best elements along one dimension, in order, with their indices.
    ///
    /// The body says whether its first argument is better than its second, and a tie goes to the lower index. What the
    /// two outputs hold at first competes too. A second input gives the indices, which otherwise count from 0.
    #[op(
        ods,
        recursive_effects,
        syntax = "`dimension` `(` $dimension `)` attr-dict \
                  `ins` `(` $inputs `:` type($inputs) `)` `outs` `(` $outputs `:` type($outputs) `)` \
                  $body `->` type($results)"
    )]
    pub struct Topk<'ir> {
        pub inputs: Operands<'ir>,
        pub outputs: Operands<'ir>,
        pub dimension: u32,
        pub results: Outputs<'ir>,
        pub body: Region<'ir>,
    }

    /// `softmax(scale * query * transpose(key) + mask) * value`, for each matrix of a batch.
    ///
    /// The mask is an optional fourth input. One of `i1` hides the scores where it is false, and a row that is hidden
    /// whole gives zeros. Floats of under 32 bits are computed in `f32`.
    #[op(
        ods,
        pure,
        syntax = "attr-dict `ins` `(` $inputs `:` type($inputs) `)` `outs` `(` $outputs `:` type($outputs) `)` \
                  `->` type($results)"
    )]
    pub struct Attention<'ir> {
        pub inputs: Operands<'ir>,
        pub outputs: Operands<'ir>,
        /// If absent, one over the square root of the length of a query.
        pub scale: Option<f64>,
        pub results: Outputs<'ir>,
    }

    /// Ends a body with its answer.
    #[op(pure, terminator, syntax = "attr-dict $value `:` type($value)")]
    pub struct Yield<'ir> {
        pub value: Operand<'ir>,
    }
}
