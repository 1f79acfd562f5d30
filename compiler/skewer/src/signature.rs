//! The types of functions, kept after their IR is gone.

use std::alloc::Layout;
use std::fmt;

use rustc_hash::FxHashMap;
use skewer_framework::{Attr, Op, SourcePosition, Type, TypeKind};

/// The type of an argument or a result. It prints as in MLIR.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ValueType {
    /// An integer of so many bits. `index` has 64.
    Int(u32),
    /// `f32`.
    F32,
    /// `f64`.
    F64,
    /// `f16`.
    F16,
    /// `bf16`.
    BF16,
    /// `complex<f32>`.
    ComplexF32,
    /// `complex<f64>`.
    ComplexF64,
    /// An address.
    Pointer,
    /// A ranked, strided buffer.
    MemRef(Box<MemRefType>),
    /// Anything else, as text.
    Other(String),
}

/// The type of a buffer. `None` stands for what is known only at run time.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MemRefType {
    /// The type of each element.
    pub element: ValueType,
    /// The size of each dimension.
    pub sizes: Vec<Option<i64>>,
    /// The strides and the offset, in elements. Without them, the buffer is row-major with no gaps.
    pub layout: Option<(Vec<Option<i64>>, Option<i64>)>,
    /// Whether the elements' type is such as `ui8`.
    pub is_unsigned: bool,
    /// Whether it stands for a tensor: as an argument it is only read, and as a result it is a new allocation.
    pub is_tensor: bool,
}

impl ValueType {
    /// The size and the alignment of a number or an address of this type, if a buffer of them can be passed.
    pub fn element_layout(&self) -> Option<Layout> {
        let (size, alignment) = match self {
            Self::Int(1 | 8) => (1, 1),
            Self::Int(16) | Self::F16 | Self::BF16 => (2, 2),
            Self::Int(32) | Self::F32 => (4, 4),
            Self::Int(64) | Self::F64 | Self::Pointer => (8, 8),
            Self::ComplexF32 => (8, 4),
            Self::ComplexF64 => (16, 8),
            _ => return None,
        };
        Layout::from_size_align(size, alignment).ok()
    }

    fn of(ty: Type<'_>) -> Self {
        match ty.kind() {
            TypeKind::Int(bits) => Self::Int(bits),
            TypeKind::Index => Self::Int(64),
            TypeKind::F32 => Self::F32,
            TypeKind::F64 => Self::F64,
            TypeKind::F16 => Self::F16,
            TypeKind::BF16 => Self::BF16,
            TypeKind::Complex if ty.element().kind() == TypeKind::F32 => Self::ComplexF32,
            TypeKind::Complex if ty.element().kind() == TypeKind::F64 => Self::ComplexF64,
            _ if ty.name() == "ssa.ptr" || ty.llvm_address_space() == Some(0) => Self::Pointer,
            _ => match ty.as_memref() {
                Some(memref) => Self::MemRef(Box::new(MemRefType {
                    element: Self::of(memref.element),
                    sizes: memref.sizes.to_vec(),
                    layout: states_layout(ty, memref.sizes.len()).then(|| (memref.strides.to_vec(), memref.offset)),
                    is_unsigned: memref.element.is_unsigned(),
                    is_tensor: false,
                })),
                None => Self::Other(ty.to_string()),
            },
        }
    }
}

/// Whether a memref type of this rank has another layout than the default one.
fn states_layout(memref: Type<'_>, rank: usize) -> bool {
    memref.layout().and_then(Attr::as_affine_map) != Some(memref.context().identity_map(rank))
}

fn extent(extent: Option<i64>) -> String {
    extent.map_or_else(|| "?".into(), |number| number.to_string())
}

fn listed<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

impl fmt::Display for ValueType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Int(bits) => write!(f, "i{bits}"),
            Self::F32 => f.write_str("f32"),
            Self::F64 => f.write_str("f64"),
            Self::F16 => f.write_str("f16"),
            Self::BF16 => f.write_str("bf16"),
            Self::ComplexF32 => f.write_str("complex<f32>"),
            Self::ComplexF64 => f.write_str("complex<f64>"),
            Self::Pointer => f.write_str("!llvm.ptr"),
            Self::Other(text) => f.write_str(text),
            Self::MemRef(memref) => {
                let sizes: String = memref.sizes.iter().map(|&size| extent(size) + "x").collect();
                write!(f, "memref<{sizes}{}", memref.element)?;
                if let Some((strides, offset)) = &memref.layout {
                    write!(
                        f,
                        ", strided<[{}], offset: {}>",
                        listed(strides.iter().copied().map(extent)),
                        extent(*offset)
                    )?;
                }
                f.write_str(">")
            }
        }
    }
}

/// The type of a function. It prints as in MLIR.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Signature {
    /// What it takes.
    pub parameters: Vec<ValueType>,
    /// What it gives.
    pub results: Vec<ValueType>,
    /// Where it is defined.
    pub position: Option<SourcePosition>,
}

impl fmt::Display for Signature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "({}) -> ({})", listed(&self.parameters), listed(&self.results))
    }
}

/// The signatures of the functions that a module defines, by name.
#[derive(Default)]
pub(crate) struct Signatures(pub FxHashMap<String, Signature>);

impl Signatures {
    /// Has no typed call and no C declaration fit the function `name`.
    pub(crate) fn make_uncallable(&mut self, name: &str) {
        if let Some(signature) = self.0.get_mut(name) {
            signature.parameters = vec![ValueType::Other("arguments that are passed in a special way".into())];
        }
    }

    /// Adds the functions that are not here yet.
    pub(crate) fn add_from(&mut self, module: Op<'_>) {
        for op in top_level(module).filter(|op| op.regions().any(|body| body.entry().is_some())) {
            let Some(name) = symbol_name(op).filter(|name| !self.0.contains_key(*name)) else { continue };
            if let Some(types) = op.attr("function_type").and_then(Attr::as_type).and_then(Type::as_function) {
                let [parameters, results] =
                    [types.0, types.1].map(|list| list.into_iter().map(ValueType::of).collect());
                self.0.insert(name.into(), Signature { parameters, results, position: op.location().position() });
            }
        }
    }
}

/// For each function, which of its parameters and then of its results are tensors, before they become buffers.
pub(crate) struct Tensors(FxHashMap<String, Vec<bool>>);

impl Tensors {
    pub(crate) fn of(module: Op<'_>) -> Self {
        let places = |function: Op<'_>| {
            let (inputs, results) = function.attr("function_type")?.as_type()?.as_function()?;
            let types = [&inputs[..], &results].concat();
            let mut places: Vec<bool> = types.iter().map(|ty| ty.kind() == TypeKind::Tensor).collect();
            let marks = function.attr("arg_attrs").and_then(Attr::as_array).unwrap_or_default();
            for (place, marks) in places.iter_mut().zip(marks) {
                let is_writable =
                    |(name, value): &(&str, Attr<'_>)| *name == "bufferization.writable" && value.as_int() != Some(0);
                *place &= !marks.as_dictionary().unwrap_or_default().iter().any(is_writable);
            }
            // A sparse tensor becomes several buffers, which are no tensors' own.
            let is_sparse = types.iter().any(|ty| ty.is_sparse());
            Some((symbol_name(function)?.into(), places)).filter(|_| !is_sparse)
        };
        Self(top_level(module).filter_map(places).collect())
    }

    pub(crate) fn mark(&self, signatures: &mut Signatures) {
        for (name, Signature { parameters, results, .. }) in &mut signatures.0 {
            let places = self.0.get(name).filter(|places| places.len() == parameters.len() + results.len());
            for (ty, &is_tensor) in parameters.iter_mut().chain(results).zip(places.into_iter().flatten()) {
                if let ValueType::MemRef(memref) = ty {
                    memref.is_tensor = is_tensor;
                }
            }
        }
    }
}

pub(crate) fn top_level(module: Op<'_>) -> impl Iterator<Item = Op<'_>> {
    module.region(0).blocks().flat_map(|block| block.ops())
}

pub(crate) fn symbol_name(op: Op<'_>) -> Option<&str> {
    op.attr("sym_name")?.as_str()
}
