//! What the runtime asks of Linux and the C library.

pub mod cpus;
pub mod float;
pub mod kernel;
pub mod quota;
pub mod ranks;
#[cfg(not(standalone))]
pub mod signal_stack;
#[cfg(not(standalone))]
pub mod signals;
pub mod threads;
pub mod tls;

use alloc::ffi::CString;
use alloc::string::String;
use alloc::vec::Vec;
use core::ffi::CStr;
use core::fmt::{self, Write};

pub use self::kernel::now;
pub use self::threads::this_thread;

pub const MALLOC_ALIGNMENT: usize = 16;
const STANDARD_ERROR: usize = 2;

/// A block for `libc::free`, or null. `alignment` is a power of two.
pub fn allocate(size: usize, alignment: usize) -> *mut u8 {
    let whole = size.checked_next_multiple_of(alignment).unwrap_or(usize::MAX);
    // SAFETY: the size is a multiple of the alignment where it must be.
    unsafe {
        if alignment <= MALLOC_ALIGNMENT { libc::malloc(size) } else { libc::aligned_alloc(alignment, whole) }.cast()
    }
}

/// Whole pages that stay in physical memory, for [`free_pinned`]; or null.
pub fn allocate_pinned(size: usize) -> *mut u8 {
    let (access, kind) = (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS);
    // SAFETY: a new mapping, at an address of the kernel's choice.
    unsafe {
        let start = kernel::call(kernel::MAP, [0, size, access as usize, kind as usize, usize::MAX, 0]);
        if start < 0 {
            return core::ptr::null_mut();
        }
        if kernel::call(kernel::LOCK_MEMORY, [start as usize, size]) < 0 {
            free_pinned(start as *mut u8, size);
            return core::ptr::null_mut();
        }
        start as *mut u8
    }
}

/// # Safety
/// `block` must come from [`allocate_pinned`] with this size, and not be used again.
pub unsafe fn free_pinned(block: *mut u8, size: usize) {
    // SAFETY: the caller's promise.
    unsafe { kernel::call(kernel::UNMAP, [block as usize, size]) };
}

/// Writes to standard error without allocating, and a short message in one piece so that threads do not interleave.
pub fn print(message: fmt::Arguments) {
    struct Pending {
        bytes: [u8; 1024],
        length: usize,
    }
    impl Pending {
        fn flush(&mut self) {
            // SAFETY: the first `length` bytes are in the array. A failure has nowhere to be reported.
            unsafe { kernel::call(kernel::WRITE, [STANDARD_ERROR, self.bytes.as_ptr() as usize, self.length]) };
            self.length = 0;
        }
    }
    impl Write for Pending {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            for byte in text.bytes() {
                if self.length == self.bytes.len() {
                    self.flush();
                }
                self.bytes[self.length] = byte;
                self.length += 1;
            }
            Ok(())
        }
    }
    let mut pending = Pending { bytes: [0; 1024], length: 0 };
    let _ = pending.write_fmt(message);
    pending.flush();
}

pub fn warn(message: fmt::Arguments) {
    print(format_args!("libgomp: {message}\n"));
}

#[cold]
pub fn fatal(message: fmt::Arguments) -> ! {
    warn(message);
    crate::team::thread::forget_tasks_at_exit();
    // SAFETY: `exit` has no precondition.
    unsafe { libc::exit(libc::EXIT_FAILURE) }
}

/// Ends the process at once, where its exit handlers could not finish.
#[cold]
pub fn abandon(message: fmt::Arguments) {
    warn(message);
    // SAFETY: it takes only the status.
    unsafe { kernel::call(kernel::EXIT_PROCESS, [libc::EXIT_FAILURE as usize]) };
}

pub fn environment_variable(name: &str) -> Option<String> {
    let name = CString::new(name).ok()?;
    // SAFETY: `getenv` takes a C string, and returns one or null.
    unsafe {
        let value = libc::getenv(name.as_ptr());
        (!value.is_null()).then(|| CStr::from_ptr(value).to_string_lossy().into_owned())
    }
}

/// The value of a variable, for use at once. It is empty if the variable is not set.
pub fn variable_bytes(name: &CStr) -> &'static [u8] {
    // SAFETY: `getenv` takes a C string, and returns one or null.
    unsafe { libc::getenv(name.as_ptr()).as_ref().map_or(&[], |value| CStr::from_ptr(value).to_bytes()) }
}

pub fn read_file(path: &str) -> Option<String> {
    let mut contents = Vec::new();
    let exists = kernel::read_pieces(&[path.as_bytes()], &mut |piece| contents.extend_from_slice(piece));
    exists.then(|| String::from_utf8_lossy(&contents).into_owned())
}

pub fn host_name() -> String {
    let mut names = [[0u8; 65]; 6];
    // SAFETY: the array is laid out as `struct utsname`.
    unsafe { kernel::call(kernel::SYSTEM_NAME, [&raw mut names as usize]) };
    CStr::from_bytes_until_nul(&names[1]).unwrap_or_default().to_string_lossy().into_owned()
}

pub fn process_id() -> u32 {
    // SAFETY: it takes no argument.
    unsafe { kernel::call(kernel::PROCESS_ID, []) as u32 }
}

pub fn thread_id() -> u32 {
    // SAFETY: it takes no argument.
    unsafe { kernel::call(kernel::THREAD_ID, []) as u32 }
}

/// The resolution of [`now`], in nanoseconds.
pub fn clock_tick() -> u64 {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: it only fills in `time`.
    unsafe { libc::clock_getres(kernel::MONOTONIC_CLOCK, &mut time) };
    time.tv_sec as u64 * 1_000_000_000 + time.tv_nsec as u64
}
