//! Variadic definitions, which Cranelift lacks.
//!
//! On Linux, both targets pass further arguments as they pass named ones. So a variadic function takes every argument
//! register that its named arguments leave, and saves them where `va_arg` looks.

use cranelift_codegen::ir::types::{I8X16, I32, I64};
use cranelift_codegen::ir::{self, AbiParam, InstBuilder};

use super::Emitter;
use super::abi::{Usage, VECTOR_REGISTERS};
use super::memory::plain;
use crate::shape::Parts;

/// The argument registers that a variadic function's named arguments leave: the integer ones, then the vector ones.
pub struct Spare {
    pub named: Usage,
    pub registers: Parts,
}

impl Emitter<'_> {
    pub(super) fn spare_registers(&self, named: Usage) -> impl Iterator<Item = AbiParam> + use<> {
        let integers = (named.integers..self.machine.integer_registers()).map(|_| AbiParam::new(I64));
        integers.chain((named.vectors..VECTOR_REGISTERS).map(|_| AbiParam::new(I8X16)))
    }

    /// The size of a copy of all the argument registers.
    pub(super) fn saved_register_bytes(&self) -> u32 {
        self.machine.integer_registers() * 8 + VECTOR_REGISTERS * 16
    }

    pub(super) fn save_spare_registers(&mut self, Spare { named, registers }: &Spare, saved: ir::Value) {
        let integer_bytes = self.machine.integer_registers() * 8;
        let integers = (named.integers..self.machine.integer_registers()).map(|index| index * 8);
        let vectors = (named.vectors..VECTOR_REGISTERS).map(|index| integer_bytes + index * 16);
        for (offset, &value) in integers.chain(vectors).zip(registers) {
            self.ins().store(plain(), value, saved, offset as i32);
        }
    }

    /// Fills in a `va_list`, as the System V ABI and AAPCS64 lay it out.
    pub(super) fn start_argument_list(&mut self, list: ir::Value, named: Usage, saved: ir::Value) {
        let on_stack = self.stack_argument(named.stack_bytes);
        let (integer_bytes, all_bytes) = (self.machine.integer_registers() * 8, self.saved_register_bytes());
        let fields = if self.machine.is_x86 {
            vec![
                self.int(I32, (named.integers * 8).into()),
                self.int(I32, (integer_bytes + named.vectors * 16).into()),
                on_stack,
                saved,
            ]
        } else {
            vec![
                on_stack,
                self.ins().iadd_imm_u(saved, i64::from(integer_bytes)),
                self.ins().iadd_imm_u(saved, i64::from(all_bytes)),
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
