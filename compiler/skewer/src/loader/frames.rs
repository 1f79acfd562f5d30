//! Tells the system's unwinder about loaded code, so that exceptions, thread exits and backtraces can pass through it.

use skewer_runtime::forks::NoForks;

unsafe extern "C" {
    fn __register_frame(table: usize);
    fn __deregister_frame(table: usize);
}

/// An `.eh_frame` that the unwinder knows, until this is dropped.
pub(super) struct Frames {
    table: usize,
}

impl Frames {
    /// # Safety
    /// `table` is the address of a whole `.eh_frame`, which ends in a zero length and outlives the result.
    pub(super) unsafe fn register(table: usize) -> Self {
        // SAFETY: the caller's promise.
        unsafe { __register_frame(table) };
        Self { table }
    }
}

impl Drop for Frames {
    fn drop(&mut self) {
        let _no_forks = NoForks::begin();
        // SAFETY: the table was registered, and is still there.
        unsafe { __deregister_frame(self.table) };
    }
}
