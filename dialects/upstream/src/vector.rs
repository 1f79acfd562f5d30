//! The `vector` dialect.

pub use ops::*;

#[skewer_framework::views(name = "vector")]
mod ops {
    use super::CombiningKind;
    use crate::I64Vec;
    use crate::tosa::Boolean;

    /// Reads neighbouring elements.
    #[op]
    pub struct Load<'ir> {
        pub memref: Operand<'ir>,
        pub indices: Operands<'ir>,
        pub value: Output<'ir>,
    }

    /// Writes neighbouring elements.
    #[op]
    pub struct Store<'ir> {
        pub value: Operand<'ir>,
        pub memref: Operand<'ir>,
        pub indices: Operands<'ir>,
    }

    /// Writes the neighbouring elements that a mask picks.
    #[op]
    pub struct Maskedstore<'ir> {
        pub memref: Operand<'ir>,
        pub indices: Operands<'ir>,
        pub mask: Operand<'ir>,
        pub value: Operand<'ir>,
    }

    /// Repeats a scalar or a smaller vector.
    #[op]
    pub struct Broadcast<'ir> {
        pub source: Operand<'ir>,
        pub out: Output<'ir>,
    }

    /// A vector of the given scalars.
    #[op]
    pub struct FromElements<'ir> {
        pub elements: Operands<'ir>,
        pub out: Output<'ir>,
    }

    /// Part of a vector. In `static_position`, `i64::MIN` stands for the next operand.
    #[op]
    pub struct Extract<'ir> {
        pub source: Operand<'ir>,
        pub position: Operands<'ir>,
        pub static_position: Vec<i64>,
        pub out: Output<'ir>,
    }

    /// A vector with a part replaced. In `static_position`, `i64::MIN` stands for the next operand.
    #[op]
    pub struct Insert<'ir> {
        pub value: Operand<'ir>,
        pub into: Operand<'ir>,
        pub position: Operands<'ir>,
        pub static_position: Vec<i64>,
        #[like(into)]
        pub out: Output<'ir>,
    }

    /// Picks lanes from `lhs` followed by `rhs`.
    #[op]
    pub struct Shuffle<'ir> {
        pub lhs: Operand<'ir>,
        pub rhs: Operand<'ir>,
        pub mask: Vec<i64>,
        pub out: Output<'ir>,
    }

    /// Runs the one op in its region on the lanes that a mask picks.
    #[op]
    pub struct Mask<'ir> {
        pub mask: Operand<'ir>,
        pub passthru: Option<Operand<'ir>>,
        pub results: Outputs<'ir>,
        pub body: Region<'ir>,
    }

    /// Prints a value, punctuation or a string.
    #[op]
    pub struct Print<'ir> {
        pub value: Option<Operand<'ir>>,
        pub punctuation: Option<Attr<'ir>>,
        #[name = "stringLiteral"]
        pub text: Option<&'ir [u8]>,
    }

    /// A masked load reads each lane from its own place, and an expanding load reads consecutive elements.
    #[keywords(joined)]
    pub enum MaskedReadOp {
        MaskedLoad,
        ExpandLoad,
    }

    /// Reads the lanes that a mask picks, and takes the others from `passthru`.
    #[op]
    pub struct MaskedRead<'ir> {
        #[mnemonic]
        pub kind: MaskedReadOp,
        pub memref: Operand<'ir>,
        pub indices: Operands<'ir>,
        pub mask: Operand<'ir>,
        pub passthru: Operand<'ir>,
        #[like(passthru)]
        pub value: Output<'ir>,
    }

    /// Writes the lanes that a mask picks to consecutive elements.
    #[op]
    pub struct Compressstore<'ir> {
        pub memref: Operand<'ir>,
        pub indices: Operands<'ir>,
        pub mask: Operand<'ir>,
        pub value: Operand<'ir>,
    }

    /// Reads each lane that a mask picks from its own offset.
    #[op]
    pub struct Gather<'ir> {
        pub memref: Operand<'ir>,
        pub indices: Operands<'ir>,
        pub offsets: Operand<'ir>,
        pub mask: Operand<'ir>,
        pub passthru: Operand<'ir>,
        #[like(passthru)]
        pub value: Output<'ir>,
    }

    /// Writes each lane that a mask picks to its own offset.
    #[op]
    pub struct Scatter<'ir> {
        pub memref: Operand<'ir>,
        pub indices: Operands<'ir>,
        pub offsets: Operand<'ir>,
        pub mask: Operand<'ir>,
        pub value: Operand<'ir>,
        pub out: Option<Output<'ir>>,
    }

    /// Reads a vector along any dimensions. Lanes that are out of range get `padding`.
    #[op]
    pub struct TransferRead<'ir> {
        pub memref: Operand<'ir>,
        pub indices: Operands<'ir>,
        pub padding: Operand<'ir>,
        pub mask: Option<Operand<'ir>>,
        pub permutation_map: AffineMap<'ir>,
        pub in_bounds: Vec<Attr<'ir>>,
        pub value: Output<'ir>,
    }

    /// Writes a vector along any dimensions, but for the lanes that are out of range.
    #[op]
    pub struct TransferWrite<'ir> {
        pub value: Operand<'ir>,
        pub memref: Operand<'ir>,
        pub indices: Operands<'ir>,
        pub mask: Option<Operand<'ir>>,
        pub permutation_map: AffineMap<'ir>,
        pub in_bounds: Vec<Attr<'ir>>,
        pub out: Option<Output<'ir>>,
    }

    /// A buffer of scalars as a buffer of one vector.
    #[op]
    pub struct TypeCast<'ir> {
        pub source: Operand<'ir>,
        pub out: Output<'ir>,
    }

    /// `lhs * rhs + addend`, rounded once.
    #[op]
    pub struct Fma<'ir> {
        pub lhs: Operand<'ir>,
        pub rhs: Operand<'ir>,
        pub addend: Operand<'ir>,
        #[like(lhs)]
        pub out: Output<'ir>,
    }

    /// The numbers of the lanes.
    #[op]
    pub struct Step<'ir> {
        pub out: Output<'ir>,
    }

    /// The same bits as lanes of another type.
    #[op]
    pub struct Bitcast<'ir> {
        pub source: Operand<'ir>,
        pub out: Output<'ir>,
    }

    /// The mask of the places whose every index is below its bound.
    #[op]
    pub struct CreateMask<'ir> {
        pub bounds: Operands<'ir>,
        pub out: Output<'ir>,
    }

    /// A [`CreateMask`] with constant bounds.
    #[op]
    pub struct ConstantMask<'ir> {
        #[name = "mask_dim_sizes"]
        pub bounds: Vec<i64>,
        pub out: Output<'ir>,
    }

    /// The scalars of a vector, in row-major order.
    #[op]
    pub struct ToElements<'ir> {
        pub source: Operand<'ir>,
        pub elements: Outputs<'ir>,
    }

    /// The same lanes in another shape.
    #[op]
    pub struct ShapeCast<'ir> {
        pub source: Operand<'ir>,
        pub out: Output<'ir>,
    }

    /// The same lanes, with the dimensions in another order.
    #[op]
    pub struct Transpose<'ir> {
        pub source: Operand<'ir>,
        pub permutation: Vec<i64>,
        pub out: Output<'ir>,
    }

    /// Takes lanes from the two operands in turn.
    #[op]
    pub struct Interleave<'ir> {
        pub lhs: Operand<'ir>,
        pub rhs: Operand<'ir>,
        pub out: Output<'ir>,
    }

    /// The even lanes, and the odd ones.
    #[op]
    pub struct Deinterleave<'ir> {
        pub source: Operand<'ir>,
        pub even: Output<'ir>,
        pub odd: Output<'ir>,
    }

    /// A box of lanes.
    #[op]
    pub struct ExtractStridedSlice<'ir> {
        pub source: Operand<'ir>,
        pub offsets: I64Vec,
        pub sizes: I64Vec,
        pub strides: I64Vec,
        pub out: Output<'ir>,
    }

    /// A vector with a box of lanes replaced.
    #[op]
    pub struct InsertStridedSlice<'ir> {
        pub value: Operand<'ir>,
        pub into: Operand<'ir>,
        pub offsets: I64Vec,
        pub strides: I64Vec,
        #[like(into)]
        pub out: Output<'ir>,
    }

    /// Combines all lanes of a vector of one dimension.
    #[op]
    pub struct Reduction<'ir> {
        pub kind: CombiningKind,
        pub source: Operand<'ir>,
        pub accumulator: Option<Operand<'ir>>,
        #[like(source, Type::element)]
        pub out: Output<'ir>,
    }

    /// Combines the lanes along some dimensions.
    #[op]
    pub struct MultiReduction<'ir> {
        pub kind: CombiningKind,
        pub source: Operand<'ir>,
        pub accumulator: Operand<'ir>,
        pub reduction_dims: Vec<i64>,
        #[like(accumulator)]
        pub out: Output<'ir>,
    }

    /// Combines products into an accumulator, as a matrix product does. By default it adds them.
    #[op]
    pub struct Contract<'ir> {
        pub lhs: Operand<'ir>,
        pub rhs: Operand<'ir>,
        pub accumulator: Operand<'ir>,
        pub indexing_maps: Vec<AffineMap<'ir>>,
        pub iterator_types: Vec<Attr<'ir>>,
        pub kind: Option<CombiningKind>,
        #[like(accumulator)]
        pub out: Output<'ir>,
    }

    /// The product of each lane of `lhs` with each of `rhs`, by default added to the accumulator.
    #[op]
    pub struct Outerproduct<'ir> {
        pub lhs: Operand<'ir>,
        pub rhs: Operand<'ir>,
        pub accumulator: Option<Operand<'ir>>,
        pub kind: Option<CombiningKind>,
        pub out: Output<'ir>,
    }

    /// The running totals along one dimension.
    #[op]
    pub struct Scan<'ir> {
        pub kind: CombiningKind,
        pub source: Operand<'ir>,
        pub initial: Operand<'ir>,
        pub reduction_dim: i64,
        pub inclusive: Boolean,
        #[like(source)]
        pub out: Output<'ir>,
        #[like(initial)]
        pub total: Output<'ir>,
    }
}

crate::enum_attributes! {
    /// How a reduction combines two lanes.
    CombiningKind = "vector.kind" {
        Add = "add", Mul = "mul", And = "and", Or = "or", Xor = "xor",
        MinSI = "minsi", MaxSI = "maxsi", MinUI = "minui", MaxUI = "maxui",
        MinNumF = "minnumf", MaxNumF = "maxnumf", MinimumF = "minimumf", MaximumF = "maximumf",
    }
    /// What a [`Print`] writes after its value.
    Punctuation = "vector.punctuation" {
        Nothing = "no_punctuation", Newline = "newline", Comma = "comma", Open = "open", Close = "close",
    }
}
