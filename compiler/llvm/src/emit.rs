//! inkwell's builder, for values whose kind is known only at run time. Scalars and vectors go the same way.

use std::ffi::CStr;
use std::num::NonZeroU32;

use inkwell::attributes::Attribute;
use inkwell::basic_block::BasicBlock;
use inkwell::builder::{Builder, BuilderError};
use inkwell::context::Context;
use inkwell::intrinsics::Intrinsic;
use inkwell::llvm_sys::core as c_api;
use inkwell::module::Module;
use inkwell::types::{AsTypeRef, BasicType, BasicTypeEnum, IntType, VectorType};
use inkwell::values::{AsValueRef, BasicValue, BasicValueEnum, GlobalValue, InstructionOpcode, IntValue, PointerValue};
use inkwell::{AddressSpace, FloatPredicate, IntPredicate};

pub type Ty<'llvm> = BasicTypeEnum<'llvm>;
pub type Val<'llvm> = BasicValueEnum<'llvm>;

/// inkwell refuses only what the `ssa` verifier has ruled out.
#[track_caller]
pub fn built<T>(result: Result<T, BuilderError>) -> T {
    result.expect("the operands of a verified op suit its instruction")
}

pub fn lanes(ty: Ty<'_>) -> Option<u32> {
    ty.is_vector_type().then(|| ty.into_vector_type().get_size())
}

pub fn element(ty: Ty<'_>) -> Ty<'_> {
    if ty.is_vector_type() { ty.into_vector_type().get_element_type() } else { ty }
}

/// The width of one lane of an integer type.
pub fn int_bits(ty: Ty<'_>) -> u32 {
    element(ty).into_int_type().get_bit_width()
}

/// `scalar`, or a vector of it.
pub fn shaped<'llvm>(scalar: impl BasicType<'llvm>, lanes: Option<u32>) -> Ty<'llvm> {
    match (scalar.as_basic_type_enum(), lanes) {
        (Ty::IntType(int), Some(lanes)) => int.vec_type(lanes).into(),
        (Ty::FloatType(float), Some(lanes)) => float.vec_type(lanes).into(),
        (scalar, _) => scalar,
    }
}

/// A constant of type `ty` with `scalar` in every lane.
pub fn filled<'llvm>(ty: Ty<'llvm>, scalar: impl BasicValue<'llvm>) -> Val<'llvm> {
    let scalar = scalar.as_basic_value_enum();
    lanes(ty).map_or(scalar, |lanes| VectorType::const_vector(&vec![scalar; lanes as usize]).into())
}

/// An integer constant of type `ty`, sign-extended or truncated to its lanes.
pub fn int(ty: Ty<'_>, value: i64) -> Val<'_> {
    let mut words = vec![(value >> 63) as u64; int_bits(ty).div_ceil(64) as usize];
    words[0] = value as u64;
    filled(ty, element(ty).into_int_type().const_int_arbitrary_precision(&words))
}

pub struct Emitter<'module, 'llvm> {
    pub context: &'llvm Context,
    pub module: &'module Module<'llvm>,
    pub builder: Builder<'llvm>,
}

impl<'llvm> Emitter<'_, 'llvm> {
    /// `bits` is from 1 to LLVM's limit.
    pub fn int_type(&self, bits: u32) -> IntType<'llvm> {
        let ty = NonZeroU32::new(bits).and_then(|bits| self.context.custom_width_int_type(bits).ok());
        ty.expect("the width was checked when its type was translated")
    }

    /// Integers of `bits` bits, in the shape of `like`.
    pub fn ints_like(&self, like: Val<'llvm>, bits: u32) -> Ty<'llvm> {
        shaped(self.int_type(bits), lanes(like.get_type()))
    }

    pub fn pointer_type(&self) -> Ty<'llvm> {
        self.context.ptr_type(AddressSpace::default()).into()
    }

    pub fn word(&self, value: u64) -> IntValue<'llvm> {
        self.context.i64_type().const_int(value, false)
    }

    pub fn flag(&self, name: &str) -> Attribute {
        self.numbered(name, 0)
    }

    /// One of LLVM's own attributes that hold a number.
    pub fn numbered(&self, name: &str, number: u64) -> Attribute {
        self.context.create_enum_attribute(Attribute::get_named_enum_kind_id(name), number)
    }

    pub fn current_block(&self) -> BasicBlock<'llvm> {
        self.builder.get_insert_block().expect("a block is being filled")
    }

    pub fn binary(&self, opcode: InstructionOpcode, lhs: Val<'llvm>, rhs: Val<'llvm>) -> Val<'llvm> {
        built(self.builder.build_binop(opcode, lhs, rhs, ""))
    }

    /// As [`binary`](Self::binary), with a constant on the right.
    pub fn with_int(&self, opcode: InstructionOpcode, lhs: Val<'llvm>, rhs: i64) -> Val<'llvm> {
        self.binary(opcode, lhs, int(lhs.get_type(), rhs))
    }

    /// Gives `value` itself if it has the type already.
    pub fn cast(&self, opcode: InstructionOpcode, value: Val<'llvm>, ty: impl BasicType<'llvm>) -> Val<'llvm> {
        built(self.builder.build_cast(opcode, value, ty, ""))
    }

    pub fn compare(&self, predicate: IntPredicate, lhs: Val<'llvm>, rhs: Val<'llvm>) -> Val<'llvm> {
        let builder = &self.builder;
        match lhs {
            Val::VectorValue(lhs) => {
                built(builder.build_int_compare(predicate, lhs, rhs.into_vector_value(), "")).into()
            }
            Val::PointerValue(lhs) => {
                built(builder.build_int_compare(predicate, lhs, rhs.into_pointer_value(), "")).into()
            }
            _ => built(builder.build_int_compare(predicate, lhs.into_int_value(), rhs.into_int_value(), "")).into(),
        }
    }

    pub fn compare_floats(&self, predicate: FloatPredicate, lhs: Val<'llvm>, rhs: Val<'llvm>) -> Val<'llvm> {
        let builder = &self.builder;
        match lhs {
            Val::VectorValue(lhs) => {
                built(builder.build_float_compare(predicate, lhs, rhs.into_vector_value(), "")).into()
            }
            _ => {
                built(builder.build_float_compare(predicate, lhs.into_float_value(), rhs.into_float_value(), "")).into()
            }
        }
    }

    pub fn negate_float(&self, value: Val<'llvm>) -> Val<'llvm> {
        match value {
            Val::VectorValue(vector) => built(self.builder.build_float_neg(vector, "")).into(),
            _ => built(self.builder.build_float_neg(value.into_float_value(), "")).into(),
        }
    }

    pub fn select(&self, condition: Val<'llvm>, if_true: Val<'llvm>, if_false: Val<'llvm>) -> Val<'llvm> {
        built(match condition {
            Val::VectorValue(mask) => self.builder.build_select(mask, if_true, if_false, ""),
            _ => self.builder.build_select(condition.into_int_value(), if_true, if_false, ""),
        })
    }

    /// Calls the intrinsic `name`, in its version for `types`.
    pub fn intrinsic(&self, name: &str, types: &[Ty<'llvm>], arguments: &[Val<'llvm>]) -> Option<Val<'llvm>> {
        let function = Intrinsic::find(name).and_then(|intrinsic| intrinsic.get_declaration(self.module, types));
        let arguments: Vec<_> = arguments.iter().map(|&argument| argument.into()).collect();
        let call = self.builder.build_call(function.expect("LLVM has this intrinsic"), &arguments, "");
        built(call).try_as_basic_value().basic()
    }

    /// Calls an intrinsic whose result has the type of its first argument.
    pub fn lanewise(&self, name: &str, arguments: &[Val<'llvm>]) -> Val<'llvm> {
        self.intrinsic(name, &[arguments[0].get_type()], arguments).expect("the intrinsic has a result")
    }
}

#[allow(unsafe_code, reason = "inkwell has no safe form of these")]
impl<'llvm> Emitter<'_, 'llvm> {
    /// Turns LLVM's poison, which spreads, into the "unspecified value" of `ssa`, which does not.
    pub fn freeze(&self, value: Val<'llvm>) -> Val<'llvm> {
        // SAFETY: the builder is in a block, and the result has the type of `value`.
        unsafe { Val::new(c_api::LLVMBuildFreeze(self.builder.as_mut_ptr(), value.as_value_ref(), c"".as_ptr())) }
    }

    pub fn offset(&self, base: PointerValue<'llvm>, bytes: IntValue<'llvm>) -> PointerValue<'llvm> {
        // SAFETY: one index into bytes is valid for any pointer.
        built(unsafe { self.builder.build_gep(self.context.i8_type(), base, &[bytes], "") })
    }

    pub fn constant_offset(&self, base: PointerValue<'llvm>, bytes: i64) -> PointerValue<'llvm> {
        // SAFETY: as for `offset`.
        unsafe { base.const_gep(self.context.i8_type(), &[self.word(bytes as u64)]) }
    }

    /// A new name for `address`, which is in a definition. `ty` is that of a function, or else gives the size.
    pub fn alias(&self, name: &CStr, ty: impl AsTypeRef, address: PointerValue<'llvm>) -> GlobalValue<'llvm> {
        let module = self.module.as_mut_ptr();
        // SAFETY: the address is a constant in the default address space, and an alias is a global value.
        unsafe {
            GlobalValue::new(c_api::LLVMAddAlias2(module, ty.as_type_ref(), 0, address.as_value_ref(), name.as_ptr()))
        }
    }

    pub fn find_alias(&self, name: &str) -> Option<GlobalValue<'llvm>> {
        // SAFETY: the name comes with its length, and an alias is a global value.
        unsafe {
            let alias = c_api::LLVMGetNamedGlobalAlias(self.module.as_mut_ptr(), name.as_ptr().cast(), name.len());
            (!alias.is_null()).then(|| GlobalValue::new(alias))
        }
    }

    /// An array of `count` zero bytes, which may be more than 2^32.
    pub fn zero_bytes(&self, count: u64) -> Val<'llvm> {
        // SAFETY: an array of bytes is a basic type.
        unsafe { Ty::new(c_api::LLVMArrayType2(self.context.i8_type().as_type_ref(), count)) }.const_zero()
    }
}
