//! Waiting for single iterations of a loop nest: `ordered depend(sink)` and `depend(source)`.
//!
//! A lane is a set of outer iterations that one thread runs in order: all of a member's under a static schedule, and
//! otherwise one chunk. Each lane records how far it has got, as a position in the flattened nest.

use alloc::vec::Vec;
use core::sync::atomic::AtomicU64;
use core::sync::atomic::Ordering::{Acquire, Release};

use super::space::share_holding;
use super::{Loop, Policy};
use crate::memory::Buffer;
use crate::team::Member;

pub struct Doacross {
    counts: Vec<u64>,
    chunk: u64,
    lanes: u64,
    /// Bytes from one lane's record to the next: a cache line each where they are few.
    spacing: usize,
    records: Buffer,
}

impl Doacross {
    /// `None` when nobody could have to wait.
    pub fn new(counts: &[u64], shape: &Loop, chunks: u64, members: u64) -> Option<Self> {
        if counts.is_empty() || counts[0] == 0 || members == 1 {
            return None;
        }
        let (lanes, spacing) = if shape.policy == Policy::Static { (members, 128) } else { (chunks, 8) };
        let records = Buffer::zeroed((lanes as usize).saturating_mul(spacing), 8);
        Some(Self { counts: counts.into(), chunk: shape.chunk, lanes, spacing, records })
    }

    /// The record of an iteration's lane, and the value that it has once that iteration is done. The value saturates
    /// only in a nest too long ever to finish.
    fn locate(&self, index: impl Fn(usize) -> u64) -> Option<(&AtomicU64, u64)> {
        let outer = Some(index(0)).filter(|&outer| outer < self.counts[0])?;
        let lane = match outer.checked_div(self.chunk) {
            Some(chunk) => chunk % self.lanes,
            None => share_holding(self.counts[0], self.lanes, outer),
        };
        let inner = self.counts.iter().enumerate().skip(1);
        let position =
            inner.fold(outer, |outer, (depth, &count)| outer.saturating_mul(count.max(1)).saturating_add(index(depth)));
        // SAFETY: the buffer has an aligned record for each lane, which is only used atomically.
        let record = unsafe { AtomicU64::from_ptr(self.records.start().add(lane as usize * self.spacing).cast()) };
        Some((record, position.saturating_add(1)))
    }
}

impl Member {
    /// Announces that the iteration whose number at each depth is `index(depth)` is done.
    pub fn post_iteration(&self, index: impl Fn(usize) -> u64) {
        self.with_record(index, |record, done| {
            record.store(done, Release);
            self.team.event.notify();
        });
    }

    pub fn await_iteration(&self, index: impl Fn(usize) -> u64) {
        self.with_record(index, |record, done| {
            self.team.wait_until(|| record.load(Acquire) >= done || self.team.is_cancelled());
        });
    }

    fn with_record(&self, index: impl Fn(usize) -> u64, action: impl FnOnce(&AtomicU64, u64)) {
        if let Some(share) = self.with_cursor(|cursor| cursor.share)
            && let Some((record, done)) = share.doacross.as_ref().and_then(|doacross| doacross.locate(index))
        {
            action(record, done);
        }
    }
}
