//! Variadic calls and definitions, which Cranelift lacks.
//!
//! On Linux, both targets pass further arguments as they pass named ones. So a variadic function takes every argument
//! register that its named arguments leave, and saves them where `va_arg` looks.

use cranelift_codegen::ir::types::{I8X16, I32, I64, I128};
use cranelift_codegen::ir::{self, AbiParam, InstBuilder, Signature, StackSlot, Type};
use cranelift_module::FuncOrDataId;

use super::Emitter;
use super::call::Callee;
use super::memory::plain;
use crate::shape::Parts;

const VECTOR_REGISTERS: u32 = 8;

/// What a list of arguments takes up.
#[derive(Clone, Copy, Default)]
struct Usage {
    integers: u32,
    vectors: u32,
    stack_bytes: u32,
}

/// A variadic function's copy of the argument registers: the integer ones, then the vector ones.
#[derive(Clone, Copy)]
pub struct SavedArguments {
    registers: StackSlot,
    named: Usage,
}

impl Emitter<'_> {
    fn integer_registers(&self) -> u32 {
        if self.machine.is_x86 { 6 } else { 8 }
    }

    fn usage(&self, types: impl IntoIterator<Item = Type>) -> Usage {
        let mut usage = Usage::default();
        for ty in types {
            if ty == I128 && !self.machine.is_x86 {
                usage.integers = usage.integers.next_multiple_of(2);
            }
            let (used, needed, limit) = if ty.is_int() {
                (&mut usage.integers, ty.bytes().div_ceil(8), self.integer_registers())
            } else {
                (&mut usage.vectors, 1, VECTOR_REGISTERS)
            };
            if *used + needed <= limit {
                *used += needed;
            } else {
                // Cranelift leaves the last register unused once an `i128` has not fitted.
                *used = limit;
                let size = ty.bytes().max(8);
                usage.stack_bytes = usage.stack_bytes.next_multiple_of(size) + size;
            }
        }
        usage
    }

    /// Calls through a thunk that sets `al`. The callee's address travels as one more argument on the stack.
    pub(super) fn call_variadic(
        &mut self,
        callee: Callee,
        mut signature: Signature,
        mut arguments: Vec<ir::Value>,
    ) -> Parts {
        let address = match callee {
            Callee::Symbol(symbol) => self.address_of(symbol),
            Callee::Address(address) => address,
        };
        let usage = self.usage(signature.params.iter().map(|parameter| parameter.value_type));
        for _ in usage.integers..=self.integer_registers() {
            signature.params.push(AbiParam::new(I64));
            arguments.push(address);
        }
        let thunk = self.symbols.variadic_thunk(usage.stack_bytes);
        self.call_with(Callee::Symbol(FuncOrDataId::Func(thunk)), signature, &arguments)
    }

    pub(super) fn add_spare_registers(&self, parameters: &mut Vec<AbiParam>) {
        let named = self.usage(parameters.iter().map(|parameter| parameter.value_type));
        parameters.extend((named.integers..self.integer_registers()).map(|_| AbiParam::new(I64)));
        parameters.extend((named.vectors..VECTOR_REGISTERS).map(|_| AbiParam::new(I8X16)));
    }

    pub(super) fn save_spare_registers(
        &mut self,
        named: &[Type],
        spare: impl Iterator<Item = ir::Value>,
    ) -> SavedArguments {
        let named = self.usage(named.iter().copied());
        let integer_bytes = self.integer_registers() * 8;
        let registers = self.slot(integer_bytes + VECTOR_REGISTERS * 16);
        let integers = (named.integers..self.integer_registers()).map(|index| index * 8);
        let vectors = (named.vectors..VECTOR_REGISTERS).map(|index| integer_bytes + index * 16);
        for (offset, value) in integers.chain(vectors).zip(spare) {
            self.ins().stack_store(I64, value, registers, offset as i32);
        }
        SavedArguments { registers, named }
    }

    /// Fills in a `va_list`, as the System V ABI and AAPCS64 lay it out.
    pub(super) fn start_argument_list(&mut self, list: ir::Value, SavedArguments { registers, named }: SavedArguments) {
        const FRAME_RECORD_BYTES: u32 = 16;
        let frame = self.ins().get_frame_pointer(I64);
        let on_stack = self.ins().iadd_imm_u(frame, i64::from(FRAME_RECORD_BYTES + named.stack_bytes));
        let integer_bytes = self.integer_registers() * 8;
        let fields = if self.machine.is_x86 {
            vec![
                self.int(I32, (named.integers * 8).into()),
                self.int(I32, (integer_bytes + named.vectors * 16).into()),
                on_stack,
                self.ins().stack_addr(I64, registers, 0),
            ]
        } else {
            let start = self.ins().stack_addr(I64, registers, 0);
            vec![
                on_stack,
                self.ins().iadd_imm_u(start, i64::from(integer_bytes)),
                self.ins().iadd_imm_u(start, i64::from(integer_bytes + VECTOR_REGISTERS * 16)),
                self.int(I32, (named.integers * 8).wrapping_sub(integer_bytes).into()),
                self.int(I32, (named.vectors * 16).wrapping_sub(VECTOR_REGISTERS * 16).into()),
            ]
        };
        let mut offset = 0;
        for field in fields {
            self.ins().store(plain(), field, list, offset);
            offset += self.type_of(field).bytes() as i32;
        }
    }
}
