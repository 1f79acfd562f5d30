//! Builtin types.

use smallvec::{SmallVec, smallvec};

use super::{Attr, Context};
use crate::ffi::{self, Slice, mlir};

handle!(
    /// The type of a value.
    Type(MlirType) printed by mlirTypePrint
);

/// What kind of builtin type a [`Type`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TypeKind {
    /// An integer of this many bits, signless or not.
    Int(u32),
    /// `index`.
    Index,
    /// `f16`.
    F16,
    /// `bf16`.
    BF16,
    /// `f32`.
    F32,
    /// `f64`.
    F64,
    /// Any other float, of this many bits.
    OtherFloat(u32),
    /// A vector.
    Vector,
    /// A memref of known rank.
    MemRef,
    /// A memref of unknown rank.
    UnrankedMemRef,
    /// A tensor.
    Tensor,
    /// A complex number.
    Complex,
    /// A function type.
    Function,
    /// Anything else, such as a dialect's type.
    Other,
}

/// The parts of a ranked memref type. `None` stands for a number known only at run time.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MemRefType<'ir> {
    /// The type of each element.
    pub element: Type<'ir>,
    /// The extent of each dimension.
    pub sizes: SmallVec<[Option<i64>; 4]>,
    /// The distance in elements between neighbours along each dimension.
    pub strides: SmallVec<[Option<i64>; 4]>,
    /// The place of the first element, in elements.
    pub offset: Option<i64>,
}

const DYNAMIC: i64 = i64::MIN;
const WIDEST_INTEGER: u32 = (1 << 24) - 1;

fn known(number: i64) -> Option<i64> {
    (number != DYNAMIC).then_some(number)
}

impl<'ir> Type<'ir> {
    /// The context that owns the type.
    pub fn context(self) -> Context<'ir> {
        Context::wrap(mlir!(mlirTypeGetContext(self.raw)))
    }

    /// What kind of type this is.
    pub fn kind(self) -> TypeKind {
        let raw = self.raw;
        match () {
            () if mlir!(mlirTypeIsAIndex(raw)) => TypeKind::Index,
            () if mlir!(mlirTypeIsAInteger(raw)) => TypeKind::Int(mlir!(mlirIntegerTypeGetWidth(raw))),
            () if mlir!(mlirTypeIsAF64(raw)) => TypeKind::F64,
            () if mlir!(mlirTypeIsAF32(raw)) => TypeKind::F32,
            () if mlir!(mlirTypeIsAVector(raw)) => TypeKind::Vector,
            () if mlir!(mlirTypeIsAMemRef(raw)) => TypeKind::MemRef,
            () if mlir!(mlirTypeIsAF16(raw)) => TypeKind::F16,
            () if mlir!(mlirTypeIsABF16(raw)) => TypeKind::BF16,
            () if mlir!(mlirTypeIsAFloat(raw)) => TypeKind::OtherFloat(mlir!(mlirFloatTypeGetWidth(raw))),
            () if mlir!(mlirTypeIsAUnrankedMemRef(raw)) => TypeKind::UnrankedMemRef,
            () if mlir!(mlirTypeIsATensor(raw)) => TypeKind::Tensor,
            () if mlir!(mlirTypeIsAComplex(raw)) => TypeKind::Complex,
            () if mlir!(mlirTypeIsAFunction(raw)) => TypeKind::Function,
            () => TypeKind::Other,
        }
    }

    /// Whether this is an integer or `index`.
    pub fn is_int(self) -> bool {
        matches!(self.kind(), TypeKind::Int(_) | TypeKind::Index)
    }

    /// Whether this is an integer type marked unsigned, such as `ui8`.
    pub fn is_unsigned(self) -> bool {
        mlir!(mlirTypeIsAInteger(self.raw)) && mlir!(mlirIntegerTypeIsUnsigned(self.raw))
    }

    /// Whether this is a float of any width.
    pub fn is_float(self) -> bool {
        mlir!(mlirTypeIsAFloat(self.raw))
    }

    /// The width of an integer or float; `index` has 64 bits on every target.
    pub fn bits(self) -> Option<u32> {
        match self.kind() {
            TypeKind::Int(bits) | TypeKind::OtherFloat(bits) => Some(bits),
            TypeKind::F16 | TypeKind::BF16 => Some(16),
            TypeKind::F32 => Some(32),
            TypeKind::Index | TypeKind::F64 => Some(64),
            _ => None,
        }
    }

    /// The element type of a vector, memref, tensor or complex number; any other type is its own.
    pub fn element(self) -> Type<'ir> {
        if mlir!(mlirTypeIsAShaped(self.raw)) {
            Type::wrap(mlir!(mlirShapedTypeGetElementType(self.raw)))
        } else if mlir!(mlirTypeIsAComplex(self.raw)) {
            Type::wrap(mlir!(mlirComplexTypeGetElementType(self.raw)))
        } else {
            self
        }
    }

    /// The extents of a ranked vector, memref or tensor.
    pub fn shape(self) -> Option<SmallVec<[Option<i64>; 4]>> {
        if !mlir!(mlirTypeIsAShaped(self.raw)) || !mlir!(mlirShapedTypeHasRank(self.raw)) {
            return None;
        }
        let rank = mlir!(mlirShapedTypeGetRank(self.raw)) as isize;
        Some((0..rank).map(|dimension| known(mlir!(mlirShapedTypeGetDimSize(self.raw, dimension)))).collect())
    }

    /// The length of a one-dimensional vector that is not scalable.
    pub fn lanes(self) -> Option<u32> {
        if !mlir!(mlirTypeIsAVector(self.raw)) || mlir!(mlirVectorTypeIsScalable(self.raw)) {
            return None;
        }
        match self.shape()?[..] {
            [Some(lanes)] => lanes.try_into().ok(),
            _ => None,
        }
    }

    /// The parts of a ranked memref with a strided layout.
    pub fn as_memref(self) -> Option<MemRefType<'ir>> {
        if !mlir!(mlirTypeIsAMemRef(self.raw)) {
            return None;
        }
        let sizes = self.shape()?;
        let mut strides: SmallVec<[i64; 4]> = smallvec![0; sizes.len()];
        let mut offset = 0;
        (mlir!(mlirMemRefTypeGetStridesAndOffset(self.raw, strides.as_mut_ptr(), &mut offset)).value != 0).then(|| {
            let strides = strides.into_iter().map(known).collect();
            MemRefType { element: self.element(), sizes, strides, offset: known(offset) }
        })
    }

    /// The argument and result types of a function type.
    pub fn as_function(self) -> Option<(Vec<Type<'ir>>, Vec<Type<'ir>>)> {
        let raw = self.raw;
        mlir!(mlirTypeIsAFunction(raw)).then(|| {
            let inputs = 0..mlir!(mlirFunctionTypeGetNumInputs(raw));
            let results = 0..mlir!(mlirFunctionTypeGetNumResults(raw));
            (
                inputs.map(|index| Type::wrap(mlir!(mlirFunctionTypeGetInput(raw, index)))).collect(),
                results.map(|index| Type::wrap(mlir!(mlirFunctionTypeGetResult(raw, index)))).collect(),
            )
        })
    }

    /// The vector of this element type and `shape`; panics if there is no such type.
    #[track_caller]
    pub fn vector(self, shape: &[i64]) -> Type<'ir> {
        let nowhere = self.context().nowhere().raw;
        Type::wrap(mlir!(mlirVectorTypeGetChecked(nowhere, shape.len() as isize, shape.as_ptr(), self.raw)))
    }

    /// The row-major memref of this element type and `sizes`; panics if there is no such type.
    #[track_caller]
    pub fn memref(self, sizes: &[Option<i64>]) -> Type<'ir> {
        self.memref_in(sizes, None, None)
    }

    /// For a ranked memref type, that of its base buffer: no dimensions, and the same element and memory space.
    pub fn base_memref(self) -> Option<Type<'ir>> {
        let element = self.as_memref()?.element;
        let (layout, space) = (Attr::raw_or_null(None), mlir!(mlirMemRefTypeGetMemorySpace(self.raw)));
        Some(Type::wrap(mlir!(mlirMemRefTypeGet(element.raw, 0, std::ptr::null(), layout, space))))
    }

    /// `element`, in the shape of this type if it is a vector.
    pub fn with_element(self, element: Type<'ir>) -> Type<'ir> {
        match self.shape().filter(|_| self.kind() == TypeKind::Vector) {
            Some(shape) => element.vector(&shape.into_iter().flatten().collect::<Vec<i64>>()),
            None => element,
        }
    }

    /// The type of a comparison of two values of this type.
    pub fn mask(self) -> Type<'ir> {
        self.with_element(self.context().int(1))
    }
}

impl<'ir> MemRefType<'ir> {
    /// The type with these parts, its layout written out as `strided<...>`.
    pub fn to_type(&self) -> Type<'ir> {
        let strides: Vec<i64> = self.strides.iter().map(|stride| stride.unwrap_or(DYNAMIC)).collect();
        let (context, offset) = (self.element.context().raw, self.offset.unwrap_or(DYNAMIC));
        let layout = mlir!(mlirStridedLayoutAttrGet(context, offset, strides.len() as isize, strides.as_ptr()));
        self.element.memref_in(&self.sizes, Attr::maybe(layout), None)
    }
}

impl<'ir> Context<'ir> {
    /// The signless integer type of `bits` bits.
    #[track_caller]
    pub fn int(self, bits: u32) -> Type<'ir> {
        assert!(bits <= WIDEST_INTEGER, "no integer type has {bits} bits");
        Type::wrap(mlir!(mlirIntegerTypeGet(self.raw, bits)))
    }

    /// `index`.
    pub fn index(self) -> Type<'ir> {
        Type::wrap(mlir!(mlirIndexTypeGet(self.raw)))
    }

    /// `f32`.
    pub fn f32(self) -> Type<'ir> {
        Type::wrap(mlir!(mlirF32TypeGet(self.raw)))
    }

    /// `f64`.
    pub fn f64(self) -> Type<'ir> {
        Type::wrap(mlir!(mlirF64TypeGet(self.raw)))
    }

    /// The type of a function.
    pub fn function(self, inputs: &[Type<'ir>], results: &[Type<'ir>]) -> Type<'ir> {
        let (ins, outs) = (Slice::of(inputs).data(), Slice::of(results).data());
        Type::wrap(mlir!(mlirFunctionTypeGet(self.raw, inputs.len() as isize, ins, results.len() as isize, outs)))
    }

    /// Parses a type of any dialect; a mistake is reported as a diagnostic.
    pub fn parse_type(self, text: &str) -> Option<Type<'ir>> {
        let terminated = self.text_to_parse(text).ok()?;
        Type::maybe(mlir!(mlirTypeParseGet(self.raw, ffi::bytes(&terminated[..terminated.len() - 1]))))
    }
}
