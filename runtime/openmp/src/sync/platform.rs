//! Atomics, futexes, and how long a thread waits before it sleeps.

use core::sync::atomic::Ordering::Relaxed;
pub use core::sync::atomic::{AtomicPtr, AtomicU32, AtomicU64, AtomicUsize, fence};

use super::padded::Padded;
pub use crate::os::kernel::wake;
use crate::os::kernel::{self, now};
use crate::os::threads;

/// The workers of all teams, less those asleep between regions. It changes only beside a system call.
pub static AWAKE_WORKERS: Padded<AtomicU32> = Padded(AtomicU32::new(0));
/// Whoever reads the environment sets this and [`SPIN_NANOSECONDS`].
pub static USABLE_CPUS: AtomicU32 = AtomicU32::new(1);
/// How long a thread waits before it sleeps.
pub static SPIN_NANOSECONDS: AtomicU64 = AtomicU64::new(0);

/// Whether there are more threads than CPUs, in a team of `team_size` or in the whole process.
fn is_crowded(team_size: u32) -> bool {
    team_size.max(AWAKE_WORKERS.load(Relaxed) + 1) > USABLE_CPUS.load(Relaxed)
}

/// Whether another of our threads has waited long on this CPU since the caller last did.
///
/// Linux may put two threads of a team on one CPU, and where others are busy it leaves them there. Spinning would then
/// only delay the thread that we wait for.
#[cold]
fn shares_cpu() -> bool {
    static LAST_WAITERS: [AtomicUsize; 512] = [const { AtomicUsize::new(0) }; 512];
    let (last_waiter, own) = (&LAST_WAITERS[threads::current_cpu() % LAST_WAITERS.len()], threads::identity());
    last_waiter.load(Relaxed) != own && last_waiter.swap(own, Relaxed) != 0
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
            kernel::yield_cpu();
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
        let limit = SPIN_NANOSECONDS.load(Relaxed);
        self.yielding = is_crowded(self.team_size);
        if self.pauses == 0 {
            return limit > 0;
        }
        if shares_cpu() {
            (self.yielding, self.pauses) = (true, 0);
            return true;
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
        kernel::sleep_on(word, expected, None);
        if self.between_regions {
            AWAKE_WORKERS.fetch_add(1, Relaxed);
        }
        (self.pauses, self.deadline) = (0, 0);
    }
}
