//! What the members of a team do together inside a nest: barriers, shared loops and pipelines.
//!
//! Every member meets the same constructs in the same order, with the same counts. So each kind has counters that
//! only grow, and a member knows where a construct's range of them starts by adding up those before it. Nothing is
//! reset, which lets a member run any distance ahead.

use core::ffi::c_void;
use core::ops::Range;
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use core::sync::atomic::{AtomicU32, AtomicU64};

use super::catching;
use crate::sync::barrier::Barrier;
use crate::sync::event::Event;
use crate::sync::padded::Padded;
use crate::sync::platform::Patience;

/// An outlined nest.
pub type Body = unsafe extern "C" fn(&mut Member<'_>, *mut c_void);
pub type Counter = Padded<AtomicU64>;

/// A member takes this fraction of its even share of what is left of a loop: cheap iterations then go in batches, and
/// the last ones singly.
const BATCHES_IN_A_SHARE: u64 = 16;

/// The memory that a team borrows for a nest.
pub struct Room<'a> {
    /// Members sleep on it, whatever they wait for.
    pub event: &'a Event,
    /// At least one for every four members, whatever they hold.
    pub barrier_groups: &'a [Counter],
    /// One for each member but the first. None is above `first_step`.
    pub steps_done: &'a [Counter],
    pub first_step: u64,
}

pub struct Team<'a> {
    room: Room<'a>,
    barrier: Barrier<&'a [Counter]>,
    iterations_taken: Counter,
    leaders_steps_done: Counter,
}

impl<'a> Team<'a> {
    #[inline]
    pub fn new(room: Room<'a>) -> Self {
        let barrier = Barrier::new(room.steps_done.len() + 1, |count| {
            let groups = &room.barrier_groups[..count];
            groups.iter().for_each(|group| group.store(0, Relaxed));
            groups
        });
        Self { room, barrier, iterations_taken: Padded::default(), leaders_steps_done: Padded::default() }
    }

    #[inline]
    pub fn alone() -> Self {
        static UNUSED: Event = Event(AtomicU32::new(0));
        Self::new(Room { event: &UNUSED, barrier_groups: &[], steps_done: &[], first_step: 0 })
    }
}

/// One thread's view of its team. Compiled code reads the first two fields.
#[repr(C)]
pub struct Member<'a> {
    number: u64,
    size: u64,
    team: &'a Team<'a>,
    rounds: u64,
    /// The iterations of all the shared loops that this member has left.
    iterations_before: u64,
    /// How far the steps of the latest pipeline reach, from the team's first step.
    steps: Range<u64>,
}

impl<'a> Member<'a> {
    #[inline]
    pub fn new(team: &'a Team<'a>, number: usize) -> Self {
        Self::of_known_size(team, number, team.room.steps_done.len() + 1)
    }

    /// It does not read the team, which may be in another processor's cache.
    #[inline]
    pub fn of_known_size(team: &'a Team<'a>, number: usize, size: usize) -> Self {
        Self { number: number as u64, size: size as u64, team, rounds: 0, iterations_before: 0, steps: 0..0 }
    }

    #[inline]
    fn wait_until(&self, done: impl Fn() -> bool) {
        let poll = || (done() || catching::has_trapped()).then_some(());
        self.team.room.event.wait_for(Patience::in_team(self.size as u32), poll);
        catching::leave_if_trapped();
    }

    /// For a member that has left the nest early, so that the others stop waiting for it.
    #[cfg(not(embedded))]
    pub fn wake_team(&self) {
        self.team.room.event.notify();
    }

    pub fn barrier(&mut self) {
        self.rounds += 1;
        if self.team.barrier.arrive(self.number as usize, self.rounds) {
            self.team.room.event.notify();
        } else {
            self.wait_until(|| self.team.barrier.is_open(self.rounds));
        }
    }

    /// Nobody enters the next loop before this one's iterations are all taken, so a counter beyond them means "done".
    pub fn next_iterations(&mut self, count: u64) -> Option<Range<u64>> {
        let (start, end) = (self.iterations_before, self.iterations_before + count);
        let batches = (BATCHES_IN_A_SHARE * self.size).max(1);
        let after = |taken: u64| taken + (end - taken).div_ceil(batches);
        match self.team.iterations_taken.fetch_update(Relaxed, Relaxed, |taken| (taken < end).then(|| after(taken))) {
            Ok(taken) => Some(taken - start..after(taken) - start),
            Err(_) => {
                self.iterations_before = end;
                None
            }
        }
    }

    pub fn begin_pipeline(&mut self, count: u64) {
        self.steps = self.steps.end..self.steps.end + count;
    }

    /// No counter of steps is above this when the nest ends.
    pub fn last_step(&self) -> u64 {
        self.team.room.first_step + self.steps.end
    }

    /// The counter of member `number`, and what it holds once `step` is done.
    fn locate(&self, number: u64, step: u64) -> (&AtomicU64, u64) {
        let Team { room, leaders_steps_done, .. } = self.team;
        let counter = room.steps_done.get((number as usize).wrapping_sub(1)).unwrap_or(leaders_steps_done);
        (counter, room.first_step + self.steps.start + step + 1)
    }

    pub fn await_step(&self, row: u64, step: u64) {
        let (counter, done) = self.locate(row % self.size.max(1), step);
        self.wait_until(|| counter.load(Acquire) >= done);
    }

    pub fn post_step(&self, step: u64) {
        let (counter, done) = self.locate(self.number, step);
        counter.store(done, Release);
        self.team.room.event.notify();
    }
}
