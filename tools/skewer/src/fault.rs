//! Turns the signal that ends a faulty program into a message and exit status 1.

use std::ffi::{c_int, c_void};
use std::ptr;
use std::sync::atomic::{AtomicPtr, Ordering};

use skewer::Module;

/// An abort has no message: compiled code and the C library print theirs first.
const FAULTS: [(c_int, Option<&str>); 6] = [
    (libc::SIGSEGV, Some("invalid memory access or stack overflow")),
    (libc::SIGBUS, Some("invalid memory access")),
    (libc::SIGILL, Some("unreachable code was reached, or an instruction is not this processor's")),
    (libc::SIGTRAP, Some("unreachable code was reached")),
    (libc::SIGFPE, Some("division by zero or overflow")),
    (libc::SIGABRT, None),
];

struct Program<'run> {
    module: &'run Module,
    file: &'run str,
}

static RUNNING: AtomicPtr<c_void> = AtomicPtr::new(ptr::null_mut());

/// Calls `run`, which runs the code of `module`.
pub fn explained<R>(module: &Module, file: &str, run: impl FnOnce() -> R) -> R {
    let program = Program { module, file };
    RUNNING.store(ptr::from_ref(&program).cast_mut().cast(), Ordering::Release);
    for (signal, _) in FAULTS {
        // SAFETY: all zeros is a valid `sigaction`. This thread and the runtime's have alternate stacks.
        unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            action.sa_sigaction = report as *const () as usize;
            action.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK;
            libc::sigaction(signal, &action, ptr::null_mut());
        }
    }
    let result = run();
    RUNNING.store(ptr::null_mut(), Ordering::Release);
    result
}

extern "C" fn report(signal: c_int, _: *mut libc::siginfo_t, context: &libc::ucontext_t) {
    #[cfg(target_arch = "x86_64")]
    let instruction = context.uc_mcontext.gregs[libc::REG_RIP as usize] as usize;
    #[cfg(target_arch = "aarch64")]
    let instruction = context.uc_mcontext.pc as usize;

    // SAFETY: the pointer is set only while the `Program` lives.
    let program = unsafe { RUNNING.load(Ordering::Acquire).cast::<Program<'_>>().as_ref() };
    let what = FAULTS.iter().find(|(known, _)| *known == signal).and_then(|(_, what)| *what);
    let place = match program.and_then(|program| program.module.function_at(instruction)) {
        Some(function) => [", in function '", function, "'\n"],
        None => [", in a library function that the program called\n", "", ""],
    };
    // SAFETY: each piece is valid for its length. Flushing is not strictly safe in a handler, but the stream's lock
    // is recursive, and the process is about to end: at worst, some of its output is garbled.
    unsafe {
        libc::fflush(ptr::null_mut());
        if let Some(what) = what {
            for piece in [program.map_or("skewer", |program| program.file), ": error: ", what].into_iter().chain(place)
            {
                libc::write(libc::STDERR_FILENO, piece.as_ptr().cast(), piece.len());
            }
        }
        libc::_exit(1);
    }
}
