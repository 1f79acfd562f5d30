//! A range of chunk numbers that its owner takes from the front, and thieves halve from the back.
//!
//! Both ends are in one word, so each change is a single atomic step and no number is handed out twice. The numbers
//! publish no other memory, so relaxed order is enough.

use core::ops::Range;
use core::sync::atomic::Ordering::Relaxed;

use super::platform::AtomicU64;

#[derive(Default)]
pub struct StealableRange(AtomicU64);

impl StealableRange {
    /// Numbers stay below this, which leaves room for `take` to overshoot without carrying into the end.
    pub const LIMIT: u64 = 1 << 31;

    /// For the owner: replaces the range.
    pub fn set(&self, range: Range<u64>) {
        self.0.store(pack(range), Relaxed);
    }

    /// For the owner: takes the first number.
    #[inline]
    pub fn take(&self) -> Option<u64> {
        unpack(self.0.fetch_add(1, Relaxed)).next()
    }

    /// Takes the upper half, rounded up.
    pub fn steal(&self) -> Option<Range<u64>> {
        let middle = |range: &Range<u64>| range.start.midpoint(range.end);
        let keep_lower_half =
            |word| Some(unpack(word)).filter(|all| !all.is_empty()).map(|all| pack(all.start..middle(&all)));
        let all = unpack(self.0.fetch_update(Relaxed, Relaxed, keep_lower_half).ok()?);
        Some(middle(&all)..all.end)
    }
}

fn pack(range: Range<u64>) -> u64 {
    debug_assert!(range.end <= StealableRange::LIMIT);
    range.end << 32 | range.start
}

fn unpack(word: u64) -> Range<u64> {
    word & 0xffff_ffff..word >> 32
}
