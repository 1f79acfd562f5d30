//! The types and attributes of the `llvm` dialect.

use super::{Attr, Context, FastMath, Type};
use crate::ffi::{self, Slice, mlir};

/// The parts of a type of the `llvm` dialect.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LlvmType<'ir> {
    /// `!llvm.ptr`, in any address space.
    Pointer,
    /// `!llvm.void`.
    Void,
    /// `!llvm.array`.
    Array {
        /// How many elements it has.
        count: u64,
        /// The type of each.
        element: Type<'ir>,
    },
    /// `!llvm.struct`. An opaque one has no fields.
    Struct {
        /// The types of the fields.
        fields: Vec<Type<'ir>>,
        /// Whether the fields follow each other with no padding.
        packed: bool,
    },
    /// `!llvm.func`.
    Function {
        /// The types of the named parameters.
        inputs: Vec<Type<'ir>>,
        /// The type of the result, which may be `!llvm.void`.
        result: Type<'ir>,
        /// Whether further arguments may follow.
        variadic: bool,
    },
}

impl<'ir> Type<'ir> {
    /// The parts of this type, if it is one of those that [`LlvmType`] lists.
    pub fn as_llvm(self) -> Option<LlvmType<'ir>> {
        let raw = self.raw;
        if ffi::borrow(mlir!(mlirDialectGetNamespace(ffi::mlirTypeGetDialect(raw)))) != b"llvm" {
            return None;
        }
        if mlir!(mlirTypeIsALLVMPointerType(raw)) {
            return Some(LlvmType::Pointer);
        }
        if mlir!(mlirTypeIsALLVMStructType(raw)) {
            let opaque = mlir!(mlirLLVMStructTypeIsOpaque(raw));
            let count = if opaque { 0 } else { mlir!(mlirLLVMStructTypeGetNumElementTypes(raw)) };
            let fields = (0..count).map(|index| Type::wrap(mlir!(mlirLLVMStructTypeGetElementType(raw, index))));
            return Some(LlvmType::Struct { fields: fields.collect(), packed: mlir!(mlirLLVMStructTypeIsPacked(raw)) });
        }
        match self.name() {
            "llvm.array" => Some(LlvmType::Array {
                count: mlir!(skewerLlvmArrayCount(raw)),
                element: Type::wrap(mlir!(mlirLLVMArrayTypeGetElementType(raw))),
            }),
            "llvm.func" => {
                let inputs = 0..mlir!(mlirLLVMFunctionTypeGetNumInputs(raw));
                Some(LlvmType::Function {
                    inputs: inputs.map(|index| Type::wrap(mlir!(mlirLLVMFunctionTypeGetInput(raw, index)))).collect(),
                    result: Type::wrap(mlir!(mlirLLVMFunctionTypeGetReturnType(raw))),
                    variadic: mlir!(skewerLlvmIsVariadic(raw)),
                })
            }
            "llvm.void" => Some(LlvmType::Void),
            _ => None,
        }
    }

    /// The address space of an `!llvm.ptr`.
    pub fn llvm_address_space(self) -> Option<u32> {
        mlir!(skewerLlvmAddressSpace(self.raw)).try_into().ok()
    }

    /// Whether this is a vector whose length is known only at run time.
    pub fn is_scalable(self) -> bool {
        mlir!(mlirTypeIsAVector(self.raw)) && mlir!(mlirVectorTypeIsScalable(self.raw))
    }
}

impl<'ir> Context<'ir> {
    fn has_llvm(self) -> bool {
        self.load_dialect_of("llvm");
        mlir!(skewerHasLlvmDialect(self.raw))
    }

    /// The type with these parts; `None` if there is no such type, or if the dialect cannot be loaded now.
    pub fn llvm_type(self, parts: &LlvmType<'ir>) -> Option<Type<'ir>> {
        if !self.has_llvm() {
            return None;
        }
        Type::maybe(match parts {
            LlvmType::Pointer => mlir!(mlirLLVMPointerTypeGet(self.raw, 0)),
            LlvmType::Void => mlir!(mlirLLVMVoidTypeGet(self.raw)),
            LlvmType::Array { count, element } => mlir!(skewerLlvmArrayType(element.raw, *count)),
            LlvmType::Struct { fields, packed } => mlir!(skewerLlvmStructType(self.raw, Slice::of(fields), *packed)),
            LlvmType::Function { inputs, result, variadic } => {
                mlir!(skewerLlvmFunctionType(result.raw, Slice::of(inputs), *variadic))
            }
        })
    }

    /// `#llvm.zero`; `None` if the dialect cannot be loaded now.
    pub fn llvm_zero_attr(self) -> Option<Attr<'ir>> {
        self.has_llvm().then(|| Attr::wrap(mlir!(skewerLlvmZeroAttr(self.raw))))
    }
}

impl Attr<'_> {
    /// The flags of an `#llvm.fastmath`.
    pub fn as_llvm_fast_math(self) -> Option<FastMath> {
        // LLVM has `reassoc` as its highest bit, and `arith` as its lowest.
        let bits = u32::try_from(mlir!(skewerLlvmFastMathBits(self.raw))).ok()?;
        Some(FastMath::from_bits_truncate(bits << 1 | bits >> 6))
    }

    /// The number of the block that an `#llvm.blocktag` or an `#llvm.blockaddress` names.
    pub fn as_llvm_block_tag(self) -> Option<u32> {
        mlir!(skewerLlvmBlockTag(self.raw)).try_into().ok()
    }
}
