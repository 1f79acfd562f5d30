//! Whether a jump would skip only compiled code.
//!
//! Compiled code may call the host or a library, which may call compiled code by its address. Their frames can hold
//! locks, or have destructors. They are told from the JIT's by lying in a file that the dynamic loader knows.

use core::ffi::{c_int, c_void};

const GO_ON: c_int = 0;
const STOP: c_int = 4;

unsafe extern "C" {
    fn _Unwind_Backtrace(visit: unsafe extern "C" fn(*mut c_void, &mut Walk) -> c_int, walk: &mut Walk) -> c_int;
    fn _Unwind_GetIP(frame: *mut c_void) -> usize;
    fn _Unwind_GetRegionStart(frame: *mut c_void) -> *const ();
}

#[repr(C)]
struct Walk {
    goal: usize,
    /// The frames before the first of compiled code are the runtime's own.
    is_in_compiled_code: bool,
    has_arrived: bool,
}

/// Whether the stack holds the runtime's frames, then the JIT's, and then one that goes on at the address `goal`.
/// A nest that runs without a team counts as the JIT's.
pub fn are_compiled_up_to(goal: usize) -> bool {
    let _no_forks = crate::forks::NoForks::begin();
    let mut walk = Walk { goal, is_in_compiled_code: false, has_arrived: false };
    // SAFETY: `visit` only reads the frames that it is shown.
    unsafe { _Unwind_Backtrace(visit, &mut walk) };
    walk.has_arrived
}

unsafe extern "C" fn visit(frame: *mut c_void, walk: &mut Walk) -> c_int {
    // SAFETY: the unwinder passes a frame.
    let address = unsafe { _Unwind_GetIP(frame) };
    if address == walk.goal {
        walk.has_arrived = true;
        return STOP;
    }
    // SAFETY: likewise.
    if crate::nests::starts_nests(unsafe { _Unwind_GetRegionStart(frame) }) {
        return GO_ON;
    }
    let mut found = core::mem::MaybeUninit::uninit();
    // SAFETY: the address is only compared.
    let is_in_a_file = unsafe { libc::dladdr(address as *const c_void, found.as_mut_ptr()) } != 0;
    if is_in_a_file && walk.is_in_compiled_code {
        return STOP;
    }
    walk.is_in_compiled_code = !is_in_a_file;
    GO_ON
}
