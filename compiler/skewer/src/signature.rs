//! The types of functions, kept after their IR is gone.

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
}

impl ValueType {
    fn of(ty: Type<'_>) -> Self {
        match ty.kind() {
            TypeKind::Int(bits) => Self::Int(bits),
            TypeKind::Index => Self::Int(64),
            TypeKind::F32 => Self::F32,
            TypeKind::F64 => Self::F64,
            _ => match (ty.as_memref(), ty.to_string()) {
                (Some(memref), text) => Self::MemRef(Box::new(MemRefType {
                    element: Self::of(memref.element),
                    sizes: memref.sizes.to_vec(),
                    layout: states_layout(&text, memref.element).then(|| (memref.strides.to_vec(), memref.offset)),
                })),
                (None, text) if text == "!ssa.ptr" || text == "!llvm.ptr" => Self::Pointer,
                (None, text) => Self::Other(text),
            },
        }
    }
}

/// Whether the text of a memref type has a layout after its element, and not just a memory space.
fn states_layout(text: &str, element: Type<'_>) -> bool {
    let rest = text.split_once(&element.to_string()).map_or("", |(_, rest)| rest);
    rest.starts_with(", strided<") || rest.starts_with(", affine_map<")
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

pub(crate) fn top_level(module: Op<'_>) -> impl Iterator<Item = Op<'_>> {
    module.region(0).blocks().flat_map(|block| block.ops())
}

pub(crate) fn symbol_name(op: Op<'_>) -> Option<&str> {
    op.attr("sym_name")?.as_str()
}
