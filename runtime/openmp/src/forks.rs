//! Keeps `fork` from copying the process while another thread compiles, loads code or walks its stack.
//!
//! Those take locks of MLIR, LLVM, the unwinder and the C library, which nothing would release in the child. A thread
//! first counts itself as a holder and then looks for a fork, and a fork does the reverse. With sequentially consistent
//! order, at least one sees the other, and the holder then steps back. There is no lock here that a child could inherit.

use core::cell::Cell;
use core::marker::PhantomData;
use core::sync::atomic::AtomicU32;
use core::sync::atomic::Ordering::SeqCst;
use core::time::Duration;

const POLL: Duration = Duration::from_micros(200);

static HOLDERS: AtomicU32 = AtomicU32::new(0);
static FORKS: AtomicU32 = AtomicU32::new(0);

std::thread_local! {
    /// A fork counts too, so that other handlers on its thread do not wait for it.
    static DEPTH: Cell<u32> = const { Cell::new(0) };
}

/// Registers every handler of this crate. A fork ignores those that are registered while it waits, so none may be left
/// until its first use. The wait precedes the handlers that were registered before this call.
pub fn install_handlers() {
    crate::team::thread::install_hooks();
    crate::nests::handle_forks();
    // SAFETY: the handlers may run at any fork.
    unsafe { libc::pthread_atfork(Some(before_fork), Some(in_parent), Some(in_child)) };
}

/// While it lives, a `fork` on another thread waits. One on this thread does not, as when it starts a linker.
pub struct NoForks(PhantomData<*const ()>);

impl NoForks {
    /// Waits for the forks that have begun. It may be nested.
    pub fn begin() -> Self {
        if DEPTH.replace(DEPTH.get() + 1) == 0 {
            HOLDERS.fetch_add(1, SeqCst);
            while FORKS.load(SeqCst) > 0 {
                HOLDERS.fetch_sub(1, SeqCst);
                wait_for_zero(&FORKS);
                HOLDERS.fetch_add(1, SeqCst);
            }
        }
        Self(PhantomData)
    }

    /// For a thread that keeps forks waiting in a way of its own, and so must never wait for one.
    pub fn exempt_this_thread() {
        DEPTH.set(1);
    }
}

impl Drop for NoForks {
    fn drop(&mut self) {
        if DEPTH.replace(DEPTH.get() - 1) == 1 {
            HOLDERS.fetch_sub(1, SeqCst);
        }
    }
}

fn wait_for_zero(count: &AtomicU32) {
    while count.load(SeqCst) > 0 {
        std::thread::sleep(POLL);
    }
}

extern "C" fn before_fork() {
    if DEPTH.replace(DEPTH.get() + 1) == 0 {
        FORKS.fetch_add(1, SeqCst);
        wait_for_zero(&HOLDERS);
    }
}

extern "C" fn in_parent() {
    if DEPTH.replace(DEPTH.get() - 1) == 1 {
        FORKS.fetch_sub(1, SeqCst);
    }
}

extern "C" fn in_child() {
    DEPTH.set(DEPTH.get() - 1);
    FORKS.store(0, SeqCst);
    HOLDERS.store(DEPTH.get().min(1), SeqCst);
}
