//! What the runtime asks of Linux and the C library.

pub mod cpus;
pub mod quota;
#[cfg(not(standalone))]
pub mod signal_stack;
pub mod tls;

use alloc::ffi::CString;
use alloc::string::String;
use alloc::vec::Vec;
use core::ffi::CStr;
use core::fmt::{self, Write};

pub const MALLOC_ALIGNMENT: usize = 16;

/// A block for `libc::free`, or null. `alignment` is a power of two.
pub fn allocate(size: usize, alignment: usize) -> *mut u8 {
    // SAFETY: neither function has a further precondition.
    unsafe { if alignment <= MALLOC_ALIGNMENT { libc::malloc(size) } else { libc::memalign(alignment, size) }.cast() }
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
            unsafe { libc::write(libc::STDERR_FILENO, self.bytes.as_ptr().cast(), self.length) };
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
    // SAFETY: `exit` has no precondition.
    unsafe { libc::exit(libc::EXIT_FAILURE) }
}

pub fn environment_variable(name: &str) -> Option<String> {
    let name = CString::new(name).ok()?;
    // SAFETY: `getenv` takes a C string, and returns one or null.
    unsafe {
        let value = libc::getenv(name.as_ptr());
        (!value.is_null()).then(|| CStr::from_ptr(value).to_string_lossy().into_owned())
    }
}

pub fn read_file(path: &str) -> Option<String> {
    let path = CString::new(path).ok()?;
    // SAFETY: the path is a C string.
    let file = unsafe { libc::open(path.as_ptr(), libc::O_RDONLY | libc::O_CLOEXEC) };
    if file < 0 {
        return None;
    }
    let (mut contents, mut block) = (Vec::new(), [0u8; 2048]);
    // SAFETY: the block has room for what is asked.
    while let count @ 1.. = unsafe { libc::read(file, block.as_mut_ptr().cast(), block.len()) } {
        contents.extend_from_slice(&block[..count as usize]);
    }
    // SAFETY: the descriptor is ours.
    unsafe { libc::close(file) };
    Some(String::from_utf8_lossy(&contents).into_owned())
}

pub fn host_name() -> String {
    let mut name = [0u8; 256];
    // SAFETY: the array has this length, and its last byte stays zero.
    unsafe { libc::gethostname(name.as_mut_ptr().cast(), name.len() - 1) };
    CStr::from_bytes_until_nul(&name).unwrap_or_default().to_string_lossy().into_owned()
}

pub fn this_thread() -> libc::pthread_t {
    // SAFETY: `pthread_self` has no precondition.
    unsafe { libc::pthread_self() }
}

/// The monotonic clock, in nanoseconds.
pub fn now() -> u64 {
    ask_clock(libc::clock_gettime)
}

/// The resolution of [`now`], in nanoseconds.
pub fn clock_tick() -> u64 {
    ask_clock(libc::clock_getres)
}

fn ask_clock(query: unsafe extern "C" fn(libc::clockid_t, *mut libc::timespec) -> i32) -> u64 {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: both queries only fill in `time`.
    unsafe { query(libc::CLOCK_MONOTONIC, &mut time) };
    time.tv_sec as u64 * 1_000_000_000 + time.tv_nsec as u64
}
