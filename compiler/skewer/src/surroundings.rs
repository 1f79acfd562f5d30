//! What compiling needs of its thread, whatever the host has made of that.

use skewer_runtime::forks::NoForks;

/// The limits on the nesting of an input hold for the 8 MiB that a program's first thread usually has.
const LEAST_STACK: usize = 7 << 20;
pub(crate) const STACK_BYTES: usize = 16 << 20;

/// Room for the C library's `fenv_t`, on both targets.
#[repr(C)]
#[derive(Default)]
struct FloatEnvironment([u64; 4]);

/// `FE_DFL_ENV`.
const DEFAULT_ENVIRONMENT: *const FloatEnvironment = usize::MAX as *const _;

unsafe extern "C" {
    fn fegetenv(saved: &mut FloatEnvironment) -> libc::c_int;
    fn fesetenv(wanted: *const FloatEnvironment) -> libc::c_int;
}

impl Drop for FloatEnvironment {
    fn drop(&mut self) {
        // SAFETY: `fegetenv` filled it in.
        unsafe { fesetenv(self) };
    }
}

/// Runs `work` with a large stack, and with floats that round to nearest and do not trap. Passes compute constants and
/// estimates in floats, and the code must not depend on which thread made it.
pub(crate) fn fit_to_compile<R>(work: impl FnOnce() -> R) -> R {
    let (mut saved, _no_forks) = (FloatEnvironment::default(), NoForks::begin());
    // SAFETY: there is room for the environment, which is put back on drop.
    unsafe {
        fegetenv(&mut saved);
        fesetenv(DEFAULT_ENVIRONMENT);
    }
    stacker::maybe_grow(LEAST_STACK, STACK_BYTES, work)
}

/// How many threads a compilation may keep busy.
pub(crate) fn processors() -> usize {
    const MOST_THREADS: usize = 8;
    std::thread::available_parallelism().map_or(1, usize::from).min(MOST_THREADS)
}
