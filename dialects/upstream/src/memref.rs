//! The `memref` dialect.

use skewer_framework::{Builder, Value, Values};

use crate::arith;

pub use ops::*;

#[skewer_framework::views(name = "memref")]
mod ops {
    use crate::arith::AtomicKind;

    /// Where a buffer lives.
    #[keywords]
    pub enum AllocOp {
        Alloc,
        Alloca,
    }

    /// Makes a buffer.
    #[op]
    pub struct Allocate<'ir> {
        #[mnemonic]
        pub kind: AllocOp,
        pub sizes: Operands<'ir>,
        pub symbols: Operands<'ir>,
        pub alignment: Option<i64>,
        pub memref: Output<'ir>,
    }

    /// Frees a buffer.
    #[op]
    pub struct Dealloc<'ir> {
        pub memref: Operand<'ir>,
    }

    /// Frees the `alloca`s in its region when that ends.
    #[op]
    pub struct AllocaScope<'ir> {
        pub results: Outputs<'ir>,
        pub body: Region<'ir>,
    }

    /// Ends an `alloca_scope`.
    #[op(name = "alloca_scope.return")]
    pub struct AllocaScopeReturn<'ir> {
        pub values: Operands<'ir>,
    }

    /// Reads an element.
    #[op]
    pub struct Load<'ir> {
        pub memref: Operand<'ir>,
        pub indices: Operands<'ir>,
        #[like(memref, Type::element)]
        pub value: Output<'ir>,
    }

    /// Writes an element.
    #[op]
    pub struct Store<'ir> {
        pub value: Operand<'ir>,
        pub memref: Operand<'ir>,
        pub indices: Operands<'ir>,
    }

    /// Hints that an element will be needed. `locality` goes from 0, use once, to 3, keep close.
    #[op]
    pub struct Prefetch<'ir> {
        pub memref: Operand<'ir>,
        pub indices: Operands<'ir>,
        #[name = "isWrite"]
        pub is_write: Attr<'ir>,
        #[name = "localityHint"]
        pub locality: I32,
        #[name = "isDataCache"]
        pub is_data: Attr<'ir>,
    }

    /// Copies every element.
    #[op(name = "copy")]
    pub struct CopyAll<'ir> {
        pub source: Operand<'ir>,
        pub target: Operand<'ir>,
    }

    /// The extent of one dimension.
    #[op]
    pub struct Dim<'ir> {
        pub memref: Operand<'ir>,
        pub dimension: Operand<'ir>,
        #[implied]
        pub size: Output<'ir, Index>,
    }

    /// The same buffer, with more or less known of its type.
    #[op]
    pub struct Cast<'ir> {
        pub source: Operand<'ir>,
        pub out: Output<'ir>,
    }

    /// The same buffer, in another memory space.
    #[op]
    pub struct MemorySpaceCast<'ir> {
        pub source: Operand<'ir>,
        pub out: Output<'ir>,
    }

    /// How many dimensions a buffer has.
    #[op]
    pub struct Rank<'ir> {
        pub memref: Operand<'ir>,
        #[implied]
        pub rank: Output<'ir, Index>,
    }

    /// A row-major buffer, with the sizes that `shape` holds.
    #[op]
    pub struct Reshape<'ir> {
        pub source: Operand<'ir>,
        pub shape: Operand<'ir>,
        pub out: Output<'ir>,
    }

    /// A buffer of one dimension with a new size, and its old elements.
    #[op]
    pub struct Realloc<'ir> {
        pub source: Operand<'ir>,
        pub size: Option<Operand<'ir>>,
        pub out: Output<'ir>,
    }

    /// Static memory.
    #[op]
    pub struct Global<'ir> {
        pub sym_name: &'ir str,
        pub sym_visibility: Option<&'ir str>,
        #[name = "type"]
        pub ty: Type<'ir>,
        pub initial_value: Option<Attr<'ir>>,
        pub constant: bool,
        pub alignment: Option<i64>,
    }

    /// The buffer of a global.
    #[op]
    pub struct GetGlobal<'ir> {
        pub name: Symbol<'ir>,
        pub memref: Output<'ir>,
    }

    /// A window on a buffer. In the static lists, `i64::MIN` stands for the next operand.
    #[op]
    pub struct Subview<'ir> {
        pub source: Operand<'ir>,
        pub offsets: Operands<'ir>,
        pub sizes: Operands<'ir>,
        pub strides: Operands<'ir>,
        pub static_offsets: Vec<i64>,
        pub static_sizes: Vec<i64>,
        pub static_strides: Vec<i64>,
        pub out: Output<'ir>,
    }

    /// The same memory with a new layout. In the static lists, `i64::MIN` stands for the next operand.
    #[op]
    pub struct ReinterpretCast<'ir> {
        pub source: Operand<'ir>,
        pub offsets: Operands<'ir>,
        pub sizes: Operands<'ir>,
        pub strides: Operands<'ir>,
        pub static_offsets: Vec<i64>,
        pub static_sizes: Vec<i64>,
        pub static_strides: Vec<i64>,
        pub out: Output<'ir>,
    }

    /// The parts of a buffer: `layout` holds its sizes and then its strides.
    #[op]
    pub struct ExtractStridedMetadata<'ir> {
        pub source: Operand<'ir>,
        pub base: Output<'ir>,
        pub offset: Output<'ir>,
        pub layout: Outputs<'ir>,
    }

    /// The address of a buffer's memory, before its offset.
    #[op]
    pub struct ExtractAlignedPointerAsIndex<'ir> {
        pub source: Operand<'ir>,
        #[implied]
        pub address: Output<'ir, Index>,
    }

    /// Updates an element in one piece, and gives its old value.
    #[op]
    pub struct AtomicRmw<'ir> {
        pub kind: AtomicKind,
        pub value: Operand<'ir>,
        pub memref: Operand<'ir>,
        pub indices: Operands<'ir>,
        #[like(value)]
        pub old: Output<'ir>,
    }

    /// Replaces an element in one piece by what the body makes of it, and gives its old value.
    #[op]
    pub struct GenericAtomicRmw<'ir> {
        pub memref: Operand<'ir>,
        pub indices: Operands<'ir>,
        #[like(memref, Type::element)]
        pub old: Output<'ir>,
        pub body: Region<'ir>,
    }

    /// The same buffer, with a promise of its alignment.
    #[op]
    pub struct AssumeAlignment<'ir> {
        pub source: Operand<'ir>,
        pub alignment: I32,
        #[like(source)]
        pub out: Output<'ir>,
    }

    /// The same buffers, with a promise that they do not overlap.
    #[op]
    pub struct DistinctObjects<'ir> {
        pub sources: Operands<'ir>,
        pub results: Outputs<'ir>,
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

    /// The same buffer, with its dimensions in another order.
    #[op]
    pub struct Transpose<'ir> {
        pub source: Operand<'ir>,
        pub permutation: AffineMap<'ir>,
        pub out: Output<'ir>,
    }

    /// A row-major buffer inside a buffer of bytes.
    #[op]
    pub struct View<'ir> {
        pub source: Operand<'ir>,
        pub byte_shift: Operand<'ir>,
        pub sizes: Operands<'ir>,
        pub out: Output<'ir>,
    }
}

/// Builds the size of each dimension of a ranked memref, as an `index`.
pub fn sizes<'ir>(builder: &mut Builder<'ir>, buffer: Value<'ir>) -> Values<'ir> {
    let size = |(place, known): (usize, Option<i64>)| match known {
        Some(size) => arith::index(builder, size),
        None => {
            let place = arith::index(builder, place as i64);
            dim(builder, buffer, place)
        }
    };
    buffer.ty().shape().into_iter().flatten().enumerate().map(size).collect()
}
