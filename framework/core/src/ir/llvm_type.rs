//! The types of the `llvm` dialect.

use super::Type;
use crate::ffi::{self, mlir};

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
        // The C API tells the rest only by printing them.
        let text = self.to_string();
        if let Some(rest) = text.strip_prefix("!llvm.array<") {
            let count = rest.split(' ').next()?.parse().ok()?;
            return Some(LlvmType::Array { count, element: Type::wrap(mlir!(mlirLLVMArrayTypeGetElementType(raw))) });
        }
        if text.starts_with("!llvm.func<") {
            let inputs = 0..mlir!(mlirLLVMFunctionTypeGetNumInputs(raw));
            return Some(LlvmType::Function {
                inputs: inputs.map(|index| Type::wrap(mlir!(mlirLLVMFunctionTypeGetInput(raw, index)))).collect(),
                result: Type::wrap(mlir!(mlirLLVMFunctionTypeGetReturnType(raw))),
                variadic: text.ends_with("...)>"),
            });
        }
        (text == "!llvm.void").then_some(LlvmType::Void)
    }

    /// Whether this is a vector whose length is known only at run time.
    pub fn is_scalable(self) -> bool {
        mlir!(mlirTypeIsAVector(self.raw)) && mlir!(mlirVectorTypeIsScalable(self.raw))
    }
}
