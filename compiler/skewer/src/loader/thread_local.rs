//! Thread-local storage for loaded code, of which the system's loader knows nothing.

use std::alloc::{self, Layout};
use std::io;
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

/// The initial value of a module's thread-locals, and each thread's copy. The copies last as long as the module.
pub(super) struct Template {
    initial: usize,
    layout: Layout,
    key: libc::pthread_key_t,
    copies: Mutex<Vec<usize>>,
}

impl Template {
    /// `initial` is not empty, and stays mapped while code runs.
    pub(super) fn new(initial: Range<usize>, greatest_alignment: usize) -> io::Result<Box<Self>> {
        let alignment = greatest_alignment.min(1 << initial.start.trailing_zeros());
        let layout = Layout::from_size_align(initial.len(), alignment).map_err(io::Error::other)?;
        let mut key = 0;
        // SAFETY: `key` is there to be written.
        match unsafe { libc::pthread_key_create(&mut key, None) } {
            0 => Ok(Box::new(Self { initial: initial.start, layout, key, copies: Mutex::default() })),
            error => Err(io::Error::from_raw_os_error(error)),
        }
    }

    fn this_threads_copy(&self) -> *mut u8 {
        // SAFETY: the key lives as long as `self`; a new copy has the size of the initial value, which is not zero.
        unsafe {
            let mut copy = libc::pthread_getspecific(self.key).cast::<u8>();
            if copy.is_null() {
                copy = alloc::alloc(self.layout);
                if copy.is_null() || libc::pthread_setspecific(self.key, copy.cast()) != 0 {
                    alloc::handle_alloc_error(self.layout);
                }
                copy.copy_from_nonoverlapping(self.initial as *const u8, self.layout.size());
                self.copies.lock().unwrap_or_else(PoisonError::into_inner).push(copy as usize);
            }
            copy
        }
    }
}

impl Drop for Template {
    fn drop(&mut self) {
        // SAFETY: no code of the module runs any more, and each copy was allocated with this layout.
        unsafe {
            libc::pthread_key_delete(self.key);
            for &copy in self.copies.get_mut().unwrap_or_else(PoisonError::into_inner).iter() {
                alloc::dealloc(copy as *mut u8, self.layout);
            }
        }
    }
}

/// A thread-local variable, as its entry in the loader's table has it.
#[repr(C)]
pub(super) struct Variable<'module> {
    template: &'module Template,
    offset: usize,
}

/// Stands in for `__tls_get_addr`.
pub(super) extern "C" fn address_of(variable: &Variable<'_>) -> *mut u8 {
    variable.template.this_threads_copy().wrapping_add(variable.offset)
}

/// Given a TLS descriptor in `x0`, gives the variable's offset from the thread pointer, and changes no other register.
#[cfg(target_arch = "aarch64")]
#[unsafe(naked)]
pub(super) extern "C" fn resolve_descriptor() {
    std::arch::naked_asm!(
        "stp x29, x30, [sp, -16]!",
        ".irp n, 1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18",
        "str x\\n, [sp, -16]!",
        ".endr",
        ".irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31",
        "str q\\n, [sp, -16]!",
        ".endr",
        "add x0, x0, 8",
        "bl {address_of}",
        "mrs x1, tpidr_el0",
        "sub x0, x0, x1",
        ".irp n, 31,30,29,28,27,26,25,24,23,22,21,20,19,18,17,16,15,14,13,12,11,10,9,8,7,6,5,4,3,2,1,0",
        "ldr q\\n, [sp], 16",
        ".endr",
        ".irp n, 18,17,16,15,14,13,12,11,10,9,8,7,6,5,4,3,2,1",
        "ldr x\\n, [sp], 16",
        ".endr",
        "ldp x29, x30, [sp], 16",
        "ret",
        address_of = sym address_of,
    );
}
