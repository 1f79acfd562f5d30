//! Atomics, futexes, and how long a thread waits before it sleeps.

use core::sync::atomic::Ordering::Relaxed;
pub use core::sync::atomic::{AtomicPtr, AtomicU32, AtomicU64, AtomicUsize, fence};

use super::padded::Padded;
use crate::os::cpus::{CpuSet, current_cpu};
use crate::os::{now, this_thread};
use crate::settings::settings;

/// The workers of all teams, less those asleep between regions. It changes only beside a system call.
pub static AWAKE_WORKERS: Padded<AtomicU32> = Padded(AtomicU32::new(0));
/// Where the latest wake-up came from.
static WAKER_CPU: Padded<AtomicUsize> = Padded(AtomicUsize::new(usize::MAX));

/// Whether there are more threads than CPUs, in a team of `team_size` or in the whole process.
pub fn is_crowded(team_size: u32) -> bool {
    team_size.max(AWAKE_WORKERS.load(Relaxed) + 1) > settings().usable_cpus
}

/// The state of one wait.
#[derive(Clone, Copy)]
pub struct Patience {
    team_size: u32,
    between_regions: bool,
    yielding: bool,
    pauses: u32,
    deadline: u64,
}

impl Patience {
    const MOST_YIELDS: u32 = 32;
    const PAUSES_PER_CLOCK_READING: u32 = 64;

    pub fn in_team(team_size: u32) -> Self {
        Self { team_size, between_regions: false, yielding: false, pauses: 0, deadline: 0 }
    }

    pub fn between_regions(team_size: u32) -> Self {
        Self { between_regions: true, ..Self::in_team(team_size) }
    }

    /// Lets a moment pass, or returns false when it is time to sleep. With more threads than CPUs, spinning would
    /// only delay the thread that we wait for, so the moment is given to it.
    #[inline]
    pub fn pause(&mut self) -> bool {
        if self.pauses.is_multiple_of(Self::PAUSES_PER_CLOCK_READING) && !self.reconsider() {
            return false;
        }
        if !self.yielding {
            core::hint::spin_loop();
        } else if self.pauses < Self::MOST_YIELDS {
            // SAFETY: `sched_yield` has no precondition.
            unsafe { libc::sched_yield() };
        } else {
            return false;
        }
        self.pauses = self.pauses.wrapping_add(1);
        true
    }

    /// Like [`Self::pause`], for twice as long each time, so that a contended lock's line stays with its holder.
    pub fn back_off(&mut self) -> bool {
        let length = self.pauses.clamp(8, 128);
        self.pause() && (self.yielding || (1..length).all(|_| self.pause()))
    }

    fn reconsider(&mut self) -> bool {
        let limit = settings().spin_nanoseconds;
        self.yielding = is_crowded(self.team_size);
        if self.pauses == 0 {
            return limit > 0;
        }
        let now = now();
        if self.deadline == 0 {
            self.deadline = now.saturating_add(limit);
        }
        now < self.deadline
    }

    /// Sleeps unless `word` differs from `expected`. It may return early.
    pub fn sleep(&mut self, word: &AtomicU32, expected: u32) {
        if self.between_regions {
            AWAKE_WORKERS.fetch_sub(1, Relaxed);
        }
        let slept = futex(word, libc::FUTEX_WAIT, expected) == 0;
        if self.between_regions {
            AWAKE_WORKERS.fetch_add(1, Relaxed);
        } else if slept && !is_crowded(self.team_size) {
            leave_wakers_cpu();
        }
        (self.pauses, self.deadline) = (0, 0);
    }
}

/// Linux may wake a thread on its waker's CPU while another is idle, and take many milliseconds to part them.
pub fn leave_wakers_cpu() {
    let here = current_cpu();
    if here == WAKER_CPU.load(Relaxed)
        && let Some(allowed) = CpuSet::of_thread(this_thread())
        && allowed.filter(|cpu| cpu != here).confine(this_thread())
    {
        allowed.confine(this_thread());
    }
}

/// Wakes up to `count` of the threads that sleep on `word`.
#[cold]
pub fn wake(word: &AtomicU32, count: i32) {
    WAKER_CPU.store(current_cpu(), Relaxed);
    futex(word, libc::FUTEX_WAKE, count as u32);
}

/// Keeps `errno`, which the program may be about to read.
fn futex(word: &AtomicU32, operation: i32, value: u32) -> i64 {
    // SAFETY: the kernel only reads the word; `errno` is this thread's own.
    unsafe {
        let errno = *libc::__errno_location();
        let result = libc::syscall(libc::SYS_futex, word.as_ptr(), operation | libc::FUTEX_PRIVATE_FLAG, value, 0usize);
        *libc::__errno_location() = errno;
        result
    }
}
