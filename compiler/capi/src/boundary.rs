//! How strings, arrays and failures cross to and from C.

use std::cell::{Cell, RefCell};
use std::ffi::{CStr, CString, c_char};
use std::panic::{self, AssertUnwindSafe};

use skewer::{Error, TrapCode};

pub type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

thread_local! {
    static LAST_ERROR: RefCell<CString> = RefCell::default();
    static LAST_TRAP: Cell<Option<TrapCode>> = const { Cell::new(None) };
}

/// `skewer_trap_code`.
pub fn last_trap() -> u32 {
    match LAST_TRAP.get() {
        None => 0,
        Some(TrapCode::DivisionByZero) => 2,
        Some(TrapCode::Overflow) => 3,
        Some(TrapCode::OutOfBounds) => 4,
        Some(TrapCode::OutOfMemory) => 5,
        Some(_) => 1,
    }
}

pub fn last_error() -> *const c_char {
    LAST_ERROR.with_borrow(|message| message.as_ptr())
}

pub fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "\\00")).expect("no NUL is left")
}

/// Runs `work`, and keeps the message of its failure or its panic.
pub fn guarded<T>(work: impl FnOnce() -> Outcome<T>) -> Option<T> {
    let outcome =
        panic::catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err("internal error in Skewer".into()));
    if let Err(error) = &outcome {
        LAST_ERROR.set(c_string(&error.to_string()));
        LAST_TRAP.set(if let Some(Error::Trap(report)) = error.downcast_ref() { Some(report.code) } else { None });
    }
    outcome.ok()
}

/// # Safety
/// `string` is null or a C string that lasts for `'call`.
pub unsafe fn bytes<'call>(string: *const c_char) -> Outcome<&'call [u8]> {
    // SAFETY: the caller's promise.
    if string.is_null() { Err("a string is null".into()) } else { Ok(unsafe { CStr::from_ptr(string) }.to_bytes()) }
}

/// # Safety
/// As for [`bytes`].
pub unsafe fn text<'call>(string: *const c_char) -> Outcome<&'call str> {
    // SAFETY: the caller's promise.
    Ok(str::from_utf8(unsafe { bytes(string)? }).map_err(|_| "a string is not UTF-8")?)
}

/// # Safety
/// `start` is null, or the first of `length` items that last for `'call`.
pub unsafe fn slice<'call, T>(start: *const T, length: usize) -> Outcome<&'call [T]> {
    match length {
        0 => Ok(&[]),
        _ if start.is_null() => Err("an array is null".into()),
        _ if !start.is_aligned() => Err("an array is misaligned".into()),
        _ if length.saturating_mul(size_of::<T>()) >> 56 > 0 => {
            Err(format!("no memory has the length {length}").into())
        }
        // SAFETY: the caller's promise.
        _ => Ok(unsafe { std::slice::from_raw_parts(start, length) }),
    }
}
