//! Turns the signal that ends a faulty program into a message and exit status 1.

use std::ffi::c_int;
use std::ptr;
use std::sync::OnceLock;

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

struct Program {
    module: &'static Module,
    file: String,
}

static RUNNING: OnceLock<Program> = OnceLock::new();

/// From now on, a fault is taken to be that of `module`, which came from `file`.
pub fn explain(module: &'static Module, file: &str) {
    _ = RUNNING.set(Program { module, file: file.into() });
    for (signal, _) in FAULTS {
        // SAFETY: all zeros is a valid `sigaction`. This thread and the runtime's have alternate stacks.
        unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            action.sa_sigaction = report as *const () as usize;
            action.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK;
            libc::sigaction(signal, &action, ptr::null_mut());
        }
    }
}

extern "C" fn report(signal: c_int, _: *mut libc::siginfo_t, context: &libc::ucontext_t) {
    #[cfg(target_arch = "x86_64")]
    let instruction = context.uc_mcontext.gregs[libc::REG_RIP as usize] as usize;
    #[cfg(target_arch = "aarch64")]
    let instruction = context.uc_mcontext.pc as usize;

    let program = RUNNING.get();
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
            for piece in [program.map_or("skewer", |program| &program.file), ": error: ", what].into_iter().chain(place)
            {
                libc::write(libc::STDERR_FILENO, piece.as_ptr().cast(), piece.len());
            }
        }
        libc::_exit(1);
    }
}
