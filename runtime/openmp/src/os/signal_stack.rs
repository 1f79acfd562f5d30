//! A second stack for a worker, on which the process's signal handlers can report that its own has overflowed.

use core::ptr::null_mut;

const BYTES: usize = 128 << 10;

pub struct SignalStack(libc::stack_t);

impl SignalStack {
    /// Serves the calling thread until it is dropped there. Without memory for it, the thread goes without.
    pub fn install() -> Self {
        // A thread's first `malloc` would set up a whole arena, which delays its first region.
        let (access, kind) = (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS);
        // SAFETY: a new mapping, at an address of the kernel's choice.
        let memory = unsafe { libc::mmap(null_mut(), BYTES, access, kind, -1, 0) };
        let stack = libc::stack_t { ss_sp: memory, ss_flags: 0, ss_size: BYTES };
        if memory != libc::MAP_FAILED {
            // SAFETY: the block stays allocated until `drop` has withdrawn it.
            unsafe { libc::sigaltstack(&stack, null_mut()) };
        }
        Self(stack)
    }
}

impl Drop for SignalStack {
    fn drop(&mut self) {
        if self.0.ss_sp == libc::MAP_FAILED {
            return;
        }
        // SAFETY: the block is ours, and no handler uses it once it is withdrawn.
        unsafe {
            libc::sigaltstack(&libc::stack_t { ss_flags: libc::SS_DISABLE, ..self.0 }, null_mut());
            libc::munmap(self.0.ss_sp, BYTES);
        }
    }
}
