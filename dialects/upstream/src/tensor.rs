//! The `tensor` dialect.

pub use ops::*;

#[skewer_framework::views(name = "tensor")]
mod ops {
    /// A tensor whose elements are undefined. `sizes` are those that its type leaves open.
    #[op]
    pub struct Empty<'ir> {
        pub sizes: Operands<'ir>,
        pub out: Output<'ir>,
    }

    /// A tensor with one value in every place.
    #[op]
    pub struct Splat<'ir> {
        pub value: Operand<'ir>,
        pub sizes: Operands<'ir>,
        pub out: Output<'ir>,
    }

    /// A tensor of the given scalars, in row-major order.
    #[op]
    pub struct FromElements<'ir> {
        pub elements: Operands<'ir>,
        pub out: Output<'ir>,
    }

    /// A tensor whose region computes each element from its subscripts.
    #[op]
    pub struct Generate<'ir> {
        pub sizes: Operands<'ir>,
        pub out: Output<'ir>,
        pub body: Region<'ir>,
    }

    /// Ends the region of a `generate` or a `pad`.
    #[op]
    pub struct Yield<'ir> {
        pub value: Operand<'ir>,
    }

    /// The extent of one dimension.
    #[op]
    pub struct Dim<'ir> {
        pub tensor: Operand<'ir>,
        pub dimension: Operand<'ir>,
        #[implied]
        pub size: Output<'ir, Index>,
    }

    /// How many dimensions a tensor has.
    #[op]
    pub struct Rank<'ir> {
        pub tensor: Operand<'ir>,
        #[implied]
        pub rank: Output<'ir, Index>,
    }

    /// Reads an element.
    #[op]
    pub struct Extract<'ir> {
        pub tensor: Operand<'ir>,
        pub indices: Operands<'ir>,
        #[like(tensor, Type::element)]
        pub value: Output<'ir>,
    }

    /// A tensor with one element replaced.
    #[op]
    pub struct Insert<'ir> {
        pub value: Operand<'ir>,
        pub into: Operand<'ir>,
        pub indices: Operands<'ir>,
        #[like(into)]
        pub out: Output<'ir>,
    }

    /// A part of a tensor. In the static lists, `i64::MIN` stands for the next operand.
    #[op]
    pub struct ExtractSlice<'ir> {
        pub source: Operand<'ir>,
        pub offsets: Operands<'ir>,
        pub sizes: Operands<'ir>,
        pub strides: Operands<'ir>,
        pub static_offsets: Vec<i64>,
        pub static_sizes: Vec<i64>,
        pub static_strides: Vec<i64>,
        pub out: Output<'ir>,
    }

    /// A tensor with a part replaced. In the static lists, `i64::MIN` stands for the next operand.
    #[op]
    pub struct InsertSlice<'ir> {
        pub source: Operand<'ir>,
        pub into: Operand<'ir>,
        pub offsets: Operands<'ir>,
        pub sizes: Operands<'ir>,
        pub strides: Operands<'ir>,
        pub static_offsets: Vec<i64>,
        pub static_sizes: Vec<i64>,
        pub static_strides: Vec<i64>,
        #[like(into)]
        pub out: Output<'ir>,
    }

    /// Writes a part of a result of `scf.forall`.
    #[op]
    pub struct ParallelInsertSlice<'ir> {
        pub source: Operand<'ir>,
        pub into: Operand<'ir>,
        pub offsets: Operands<'ir>,
        pub sizes: Operands<'ir>,
        pub strides: Operands<'ir>,
        pub static_offsets: Vec<i64>,
        pub static_sizes: Vec<i64>,
        pub static_strides: Vec<i64>,
    }

    /// The same tensor, with more or less known of its shape.
    #[op]
    pub struct Cast<'ir> {
        pub source: Operand<'ir>,
        pub out: Output<'ir>,
    }

    /// The same bits as another element type.
    #[op]
    pub struct Bitcast<'ir> {
        pub source: Operand<'ir>,
        pub out: Output<'ir>,
    }

    /// Joins each group of dimensions into one.
    #[op]
    pub struct CollapseShape<'ir> {
        pub source: Operand<'ir>,
        pub reassociation: Vec<Vec<usize>>,
        pub out: Output<'ir>,
    }

    /// Splits each dimension into a group. In `static_output_shape`, `i64::MIN` stands for the next operand.
    #[op]
    pub struct ExpandShape<'ir> {
        pub source: Operand<'ir>,
        pub output_shape: Operands<'ir>,
        pub reassociation: Vec<Vec<usize>>,
        pub static_output_shape: Vec<i64>,
        pub out: Output<'ir>,
    }

    /// The same elements, with the sizes that `shape` holds.
    #[op]
    pub struct Reshape<'ir> {
        pub source: Operand<'ir>,
        pub shape: Operand<'ir>,
        pub out: Output<'ir>,
    }

    /// Joins tensors along one dimension.
    #[op]
    pub struct Concat<'ir> {
        pub dim: i64,
        pub inputs: Operands<'ir>,
        pub out: Output<'ir>,
    }

    /// Adds a border, which the region computes. In the static lists, `i64::MIN` stands for the next operand.
    #[op]
    pub struct Pad<'ir> {
        pub source: Operand<'ir>,
        pub low: Operands<'ir>,
        pub high: Operands<'ir>,
        pub static_low: Vec<i64>,
        pub static_high: Vec<i64>,
        pub out: Output<'ir>,
        pub body: Region<'ir>,
    }

    /// Collects the slices whose places in `gather_dims` the rows of `indices` give.
    #[op]
    pub struct Gather<'ir> {
        pub source: Operand<'ir>,
        pub indices: Operand<'ir>,
        pub gather_dims: Vec<i64>,
        pub unique: bool,
        pub out: Output<'ir>,
    }

    /// Replaces the slices whose places in `scatter_dims` the rows of `indices` give.
    #[op]
    pub struct Scatter<'ir> {
        pub source: Operand<'ir>,
        pub into: Operand<'ir>,
        pub indices: Operand<'ir>,
        pub scatter_dims: Vec<i64>,
        pub unique: bool,
        #[like(into)]
        pub out: Output<'ir>,
    }
}
