//! A second stack for a worker, on which the process's signal handlers can report that its own has overflowed.

use core::ptr::null_mut;

const BYTES: usize = 128 << 10;

pub struct SignalStack(libc::stack_t);

impl SignalStack {
    /// Serves the calling thread until it is dropped there. Without memory for it, the thread goes without.
    pub fn install() -> Self {
        let memory = super::allocate(BYTES, super::MALLOC_ALIGNMENT);
        let stack = libc::stack_t { ss_sp: memory.cast(), ss_flags: 0, ss_size: BYTES };
        if !memory.is_null() {
            // SAFETY: the block stays allocated until `drop` has withdrawn it.
            unsafe { libc::sigaltstack(&stack, null_mut()) };
        }
        Self(stack)
    }
}

impl Drop for SignalStack {
    fn drop(&mut self) {
        // SAFETY: the block is ours, or null, and no handler uses it once it is withdrawn.
        unsafe {
            libc::sigaltstack(&libc::stack_t { ss_flags: libc::SS_DISABLE, ..self.0 }, null_mut());
            libc::free(self.0.ss_sp);
        }
    }
}
