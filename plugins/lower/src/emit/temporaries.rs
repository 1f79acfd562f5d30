//! Keeps the JIT told of the buffers that a call must free if it traps. Without `catch-traps`, this writes nothing.

use skewer_framework::{Op, Value};
use skewer_ssa::{FORGET_TEMPORARY, HOLD_TEMPORARY};

use super::Emitter;
use crate::temporaries::TEMPORARY;

impl<'ir> Emitter<'_, 'ir> {
    /// Follows the `malloc` that `op` stands for. The module or the host may have a `free` of its own.
    pub fn hold_if_temporary(&self, op: Op<'ir>, allocated: Value<'ir>) {
        if self.unit.settings.catch_traps && op.attr(TEMPORARY).is_some() {
            self.unit.need_function("free", self.unit.context.function(&[self.types.ptr], &[]));
            self.call_library(HOLD_TEMPORARY, &[allocated, self.address_of("free"), self.index(0)], &[]);
        }
    }

    /// Precedes every `free`.
    pub(super) fn forget(&self, allocated: Value<'ir>) {
        if self.unit.settings.catch_traps {
            self.call_library(FORGET_TEMPORARY, &[allocated], &[]);
        }
    }

    /// Precedes a return of buffers: the caller may be one that frees them unseen.
    pub fn give(&self, allocated: &[Value<'ir>]) {
        if !self.unit.settings.catch_traps || allocated.is_empty() {
            return;
        }
        let list = self.slot(8 * allocated.len() as u64, 8);
        for (place, &pointer) in (0..).step_by(8).zip(allocated) {
            self.store(pointer, self.offset(list, place));
        }
        self.call_library("skewer_give", &[list, self.index(allocated.len() as i64)], &[]);
    }

    /// Follows a call of a function of the module that has returned buffers.
    pub fn take(&self, allocated: &[Value<'ir>]) {
        if self.unit.settings.catch_traps {
            for &pointer in allocated {
                self.call_library("skewer_take", &[pointer], &[]);
            }
        }
    }
}
