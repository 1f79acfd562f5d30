//! The functions that loaded code asks the C library to run at exit. As for a shared library, they run when it goes.

use std::ffi::{c_int, c_void};
use std::ops::Range;
use std::sync::{Mutex, MutexGuard, PoisonError};

unsafe extern "C" {
    fn __cxa_atexit(function: usize, argument: *mut c_void, owner: usize) -> c_int;
    fn __cxa_finalize(owner: usize);
}

/// Where the code of each loaded object lies.
fn loaded() -> MutexGuard<'static, Vec<Range<usize>>> {
    static LOADED: Mutex<Vec<Range<usize>>> = Mutex::new(Vec::new());
    LOADED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The handlers of one object. The C library knows it by the start of its code, which is its `__dso_handle`.
pub(super) struct ExitHandlers {
    owner: usize,
}

impl ExitHandlers {
    pub(super) fn new(code: Range<usize>) -> Self {
        let owner = code.start;
        loaded().push(code);
        Self { owner }
    }

    /// Runs those that have not run, the latest first.
    ///
    /// # Safety
    /// They are sound to run.
    pub(super) unsafe fn run(&self) {
        // SAFETY: the caller's promise.
        unsafe { __cxa_finalize(self.owner) }
    }
}

impl Drop for ExitHandlers {
    fn drop(&mut self) {
        loaded().retain(|code| code.start != self.owner);
    }
}

/// Stands in for `atexit`, of which a system linker gives each library a copy of its own.
///
/// # Safety
/// As for `atexit`.
pub(super) unsafe extern "C" fn at_exit(function: usize) -> c_int {
    let owner = loaded().iter().find(|code| code.contains(&function)).map_or(0, |code| code.start);
    // SAFETY: the caller's promise. The function ignores the argument.
    unsafe { __cxa_atexit(function, std::ptr::null_mut(), owner) }
}
