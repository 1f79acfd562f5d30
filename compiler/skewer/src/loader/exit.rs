//! The functions that loaded code asks the C library to run at exit. As for a shared library, they run when it goes.

use std::ffi::{c_int, c_void};
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use skewer_runtime::forks::NoForks;

unsafe extern "C" {
    fn __cxa_atexit(function: usize, argument: *mut c_void, owner: usize) -> c_int;
    fn __cxa_finalize(owner: usize);
}

struct Object {
    code: Range<usize>,
    may_have_handlers: bool,
}

fn with_loaded<R>(work: impl FnOnce(&mut Vec<Object>) -> R) -> R {
    static LOADED: Mutex<Vec<Object>> = Mutex::new(Vec::new());
    let _no_forks = NoForks::begin();
    work(&mut LOADED.lock().unwrap_or_else(PoisonError::into_inner))
}

/// The handlers of one object. The C library knows it by the start of its code, which is its `__dso_handle`.
pub(super) struct ExitHandlers {
    owner: usize,
}

impl ExitHandlers {
    pub(super) fn new(code: Range<usize>, knows_its_handle: bool) -> Self {
        let owner = code.start;
        with_loaded(|loaded| loaded.push(Object { code, may_have_handlers: knows_its_handle }));
        Self { owner }
    }

    /// Runs those that have not run, the latest first.
    ///
    /// # Safety
    /// They are sound to run.
    pub(super) unsafe fn run(&self) {
        // The C library's search takes a lock, which a child of `fork` may have inherited while it was held.
        if with_loaded(|loaded| loaded.iter().any(|object| object.code.start == self.owner && object.may_have_handlers))
        {
            // SAFETY: the caller's promise.
            unsafe { __cxa_finalize(self.owner) }
        }
    }
}

impl Drop for ExitHandlers {
    fn drop(&mut self) {
        with_loaded(|loaded| loaded.retain(|object| object.code.start != self.owner));
    }
}

/// Stands in for `atexit`, of which a system linker gives each library a copy of its own.
///
/// # Safety
/// As for `atexit`.
pub(super) unsafe extern "C" fn at_exit(function: usize) -> c_int {
    let owner = with_loaded(|loaded| {
        let Some(object) = loaded.iter_mut().find(|object| object.code.contains(&function)) else { return 0 };
        object.may_have_handlers = true;
        object.code.start
    });
    // SAFETY: the caller's promise. The function ignores the argument.
    unsafe { __cxa_atexit(function, std::ptr::null_mut(), owner) }
}
