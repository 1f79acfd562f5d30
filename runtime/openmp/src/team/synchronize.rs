//! Barriers, `single` and cancellation.

use core::ffi::c_void;
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::{Barrier, Member, Team};

impl Team {
    #[inline]
    pub fn has_tasks(&self) -> bool {
        self.has_tasks.load(Relaxed)
    }

    #[inline]
    pub fn is_cancelled(&self) -> bool {
        self.cancelled.load(Acquire)
    }

    /// Whether the last region left anything cancelled. Its last loop may have had no barrier to end that.
    #[inline]
    pub(super) fn saw_cancellation(&self) -> bool {
        self.is_cancelled() || self.cancelled_round.load(Relaxed) != 0
    }

    pub fn cancel(&self) {
        self.cancelled.store(true, Release);
        self.event.notify();
    }
}

impl Member {
    /// Waits for all members and all their tasks. True if the region was cancelled first.
    #[inline]
    pub fn barrier(&self) -> bool {
        self.rounds.set(self.rounds.get() + 1);
        !self.meet(&self.team.setup().barrier, self.rounds.get(), || self.team.is_cancelled())
    }

    pub(super) fn last_barrier(&self) {
        self.last_rounds.set(self.last_rounds.get() + 1);
        self.meet(&self.team.setup().last_barrier, self.last_rounds.get(), || false);
    }

    /// A member arrives only when every task that descends from its own is done. Every task descends from some
    /// member's, so an open barrier means that none is left, and no count of the team's tasks is needed.
    #[inline]
    fn meet(&self, barrier: &Barrier, round: u64, give_up: impl Fn() -> bool) -> bool {
        if give_up() {
            return false;
        }
        if self.team.has_tasks() {
            self.finish_descendants();
        }
        if barrier.arrive(self.number as usize, round) {
            self.team.event.notify();
            return true;
        }
        self.run_any_tasks_until(|| barrier.is_open(round) || give_up());
        !give_up() || barrier.is_open(round)
    }

    /// True for the first member to reach this `single` construct.
    pub fn claim_single(&self) -> bool {
        let passed = self.singles.replace(self.singles.get() + 1);
        self.team.singles.load(Relaxed) == passed
            && self.team.singles.compare_exchange(passed, passed + 1, Relaxed, Relaxed).is_ok()
    }

    /// Hands the `copyprivate` record of the one member that has it to all. Null if the region is cancelled.
    pub fn broadcast(&self, record: Option<*mut c_void>) -> *mut c_void {
        if let Some(record) = record {
            self.team.copy_private.store(record, Relaxed);
        }
        if self.barrier() { core::ptr::null_mut() } else { self.team.copy_private.load(Relaxed) }
    }

    /// A static loop never enters the runtime, so a cancelled construct is known by the barrier that will end it.
    pub fn cancel_workshare(&self) {
        self.team.cancelled_round.store(self.rounds.get() + 1, Release);
    }

    pub fn is_workshare_cancelled(&self) -> bool {
        self.team.cancelled_round.load(Acquire) == self.rounds.get() + 1
    }
}
