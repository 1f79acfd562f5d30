//! The target's `va_list`.

use skewer_ssa::{IntOp, IntPredicate};
use skewer_upstream::llvm;
use smallvec::smallvec;

use crate::Result;
use crate::translate::Translator;
use crate::unit::Architecture;

impl<'ir> Translator<'_, 'ir> {
    pub(super) fn va_list_size(&self) -> i64 {
        match self.unit.settings.architecture {
            Architecture::X86_64 => 24,
            Architecture::Aarch64 => 32,
        }
    }

    /// `llvm.va_arg`, by the System V and AAPCS64 definitions of `va_list`.
    pub(super) fn next_argument(&self, llvm::VaArg { op, list, value }: llvm::VaArg<'ir>) -> Result {
        let (list, ty, layout) = (self.one(list), self.machine_type(value.ty())?, self.layout(value.ty())?);
        if layout.part_count != 1 || layout.size > 8 {
            return Err(op.error("can only fetch a scalar of up to 64 bits"));
        }
        // Where the list keeps its cursor, its register area and its stack pointer; the cursor's end, and its step.
        let (cursor, area, stack, end, step) =
            match (self.unit.settings.architecture, ty.is_int() || ty == self.types.ptr) {
                (Architecture::X86_64, true) => (0, 16, 8, 48, 8),
                (Architecture::X86_64, false) => (4, 16, 8, 176, 16),
                (Architecture::Aarch64, true) => (24, 8, 0, 0, 8),
                (Architecture::Aarch64, false) => (28, 16, 0, 0, 16),
            };
        let (cursor, stack, ptr) = (self.offset(list, cursor), self.offset(list, stack), self.types.ptr);
        let position = self.load(self.types.i32, cursor);
        let in_register = || {
            self.store(self.int_op_by(IntOp::Add, position, step), cursor);
            Ok(smallvec![
                self.ptr_add(self.load(ptr, self.offset(list, area)), self.resize(position, self.types.i64, true))
            ])
        };
        let on_stack = || {
            let address = self.load(ptr, stack);
            self.store(self.offset(address, 8), stack);
            Ok(smallvec![address])
        };
        let has_register = self.icmp(IntPredicate::Slt, position, self.int(self.types.i32, end));
        self.define(op, self.load(ty, self.either(has_register, &[ptr], in_register, on_stack)?[0]))
    }
}
