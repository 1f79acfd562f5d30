//! Tensor types, and the parts of memref types beyond their shape.

use super::{Attr, Type};
use crate::ffi::mlir;

fn extents(sizes: &[Option<i64>]) -> Vec<i64> {
    sizes.iter().map(|size| size.unwrap_or(i64::MIN)).collect()
}

impl<'ir> Type<'ir> {
    /// The tensor of this element type and `sizes`; panics if there is no such type.
    #[track_caller]
    pub fn tensor(self, sizes: &[Option<i64>]) -> Type<'ir> {
        let (sizes, nowhere, encoding) = (extents(sizes), self.context().nowhere().raw, Attr::raw_or_null(None));
        Type::wrap(mlir!(mlirRankedTensorTypeGetChecked(
            nowhere,
            sizes.len() as isize,
            sizes.as_ptr(),
            self.raw,
            encoding
        )))
    }

    /// The tensor of this element type and unknown rank; panics if there is no such type.
    #[track_caller]
    pub fn unranked_tensor(self) -> Type<'ir> {
        Type::wrap(mlir!(mlirUnrankedTensorTypeGetChecked(self.context().nowhere().raw, self.raw)))
    }

    /// The encoding of a ranked tensor that has one.
    pub fn encoding(self) -> Option<Attr<'ir>> {
        mlir!(mlirTypeIsARankedTensor(self.raw))
            .then(|| Attr::maybe(mlir!(mlirRankedTensorTypeGetEncoding(self.raw))))?
    }

    /// Whether this is a tensor with a `#sparse_tensor.encoding`.
    pub fn is_sparse(self) -> bool {
        self.encoding().is_some_and(|encoding| mlir!(mlirAttributeIsASparseTensorEncodingAttr(encoding.raw)))
    }

    /// How many levels a sparse tensor is stored in: more than its rank if it is stored in blocks.
    pub fn level_count(self) -> Option<usize> {
        let encoding = self.encoding().filter(|_| self.is_sparse())?;
        Some(mlir!(mlirSparseTensorEncodingGetLvlRank(encoding.raw)) as usize)
    }

    /// Whether a memref can have elements of this type.
    pub fn is_memref_element(self) -> bool {
        use super::TypeKind::{Complex, MemRef, UnrankedMemRef, Vector};
        self.bits().is_some() || matches!(self.kind(), Complex | Vector | MemRef | UnrankedMemRef)
    }

    /// The memref of this element type and unknown rank; panics if there is no such type.
    #[track_caller]
    pub fn unranked_memref(self) -> Type<'ir> {
        Type::wrap(mlir!(mlirUnrankedMemRefTypeGetChecked(
            self.context().nowhere().raw,
            self.raw,
            Attr::raw_or_null(None)
        )))
    }

    /// The memref of this element type and `sizes`, with a layout and a memory space, or the default ones; panics if
    /// there is no such type.
    #[track_caller]
    pub fn memref_in(self, sizes: &[Option<i64>], layout: Option<Attr<'ir>>, space: Option<Attr<'ir>>) -> Type<'ir> {
        let (sizes, nowhere) = (extents(sizes), self.context().nowhere().raw);
        let (rank, layout, space) = (sizes.len() as isize, Attr::raw_or_null(layout), Attr::raw_or_null(space));
        Type::wrap(mlir!(mlirMemRefTypeGetChecked(nowhere, self.raw, rank, sizes.as_ptr(), layout, space)))
    }

    /// The layout of a ranked memref: an affine map, or `strided<...>`.
    pub fn layout(self) -> Option<Attr<'ir>> {
        mlir!(mlirTypeIsAMemRef(self.raw)).then(|| Attr::wrap(mlir!(mlirMemRefTypeGetLayout(self.raw))))
    }

    /// The memory space of a memref that is not in the default one.
    pub fn memory_space(self) -> Option<Attr<'ir>> {
        if mlir!(mlirTypeIsAMemRef(self.raw)) {
            Attr::maybe(mlir!(mlirMemRefTypeGetMemorySpace(self.raw)))
        } else if mlir!(mlirTypeIsAUnrankedMemRef(self.raw)) {
            Attr::maybe(mlir!(mlirUnrankedMemrefGetMemorySpace(self.raw)))
        } else {
            None
        }
    }
}
