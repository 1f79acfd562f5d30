//! What probes call: it measures each unit, and decides when one moves up.
//!
//! With C the time that LLVM is expected to take for a unit:
//! - Once its calls have taken C in all, its next call asks for LLVM and goes on. As in the ski-rental problem, the time
//!   lost by asking too late or in vain is then at most of the order of the time spent.
//! - A call that is expected to take several times C waits for LLVM, since it cannot change tiers once it has begun.
//!   That is known from the planner's estimate, or from the call before.
//!
//! Nothing is decided when a call ends, so a function that runs once is never compiled for nothing. The counters are
//! not exact when threads race, and need not be. No float is computed here, as the program may look at their flags.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use super::state::{Reason, Tiers};
use super::worker;

/// LLVM's time for a unit, with the passes before it, is about this plus so much for each of Cranelift's `ssa` ops.
const JOB_NANOS: u64 = 25_000_000;
const NANOS_PER_OP: u64 = 55_000;
/// LLVM's code typically saves one part in so many.
const PARTS_TO_ONE_SAVED: u64 = 3;
const CYCLES_PER_NANO: u64 = 3;
/// The clock is read about this often in a unit whose calls are short.
const SAMPLE_NANOS: u64 = 20_000;
const MOST_SKIPPED: u64 = 1000;

/// The tickets that are not a time.
const MOVED: i64 = -1;
const UNTIMED: i64 = 0;

/// The measurements of one unit, in nanoseconds. Threads write them, so they share a cache line with no others.
#[derive(Default)]
#[repr(align(64))]
pub(super) struct Counters {
    spent: AtomicU64,
    last_call: AtomicU64,
    /// How many calls pass between two that are timed, and how many are still to.
    skipped: AtomicU64,
    countdown: AtomicU64,
}

fn now() -> i64 {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: `time` is there to be written.
    unsafe { libc::clock_gettime(libc::CLOCK_MONOTONIC, &mut time) };
    (time.tv_sec * 1_000_000_000 + time.tv_nsec).max(1)
}

/// The reason for this call to move its unit up, and whether it is to wait.
fn verdict(tiers: &Tiers, number: usize, estimate: u64) -> Option<(Reason, bool)> {
    if let Some(state) = &tiers.dice {
        // SplitMix64.
        let mut bits = state.fetch_add(0x9e37_79b9_7f4a_7c15, Relaxed);
        for (shift, factor) in [(30, 0xbf58_476d_1ce4_e5b9), (27, 0x94d0_49bb_1331_11eb)] {
            bits = (bits ^ bits >> shift).wrapping_mul(factor);
        }
        return [Some(true), Some(true), Some(false), None][(bits >> 62) as usize].map(|waits| (Reason::Chance, waits));
    }
    let counters = &tiers.units[number].counters;
    let cost = JOB_NANOS + NANOS_PER_OP * tiers.recipe.units[number].ops;
    let (spent, last_call) = (counters.spent.load(Relaxed), counters.last_call.load(Relaxed));
    // A measurement has the last word, unless the sizes are far greater now.
    let is_plausible = last_call == 0 || estimate / 8 > last_call;
    if estimate / PARTS_TO_ONE_SAVED >= cost && is_plausible {
        return Some((Reason::Estimated(Duration::from_nanos(estimate)), true));
    }
    (spent >= cost).then(|| (Reason::Spent(Duration::from_nanos(spent)), last_call / PARTS_TO_ONE_SAVED >= cost))
}

/// Starts a call that is estimated to take `cycles`, and gives the ticket for [`leave`].
pub(super) extern "C" fn enter(tiers: &Tiers, number: usize, cycles: i64) -> i64 {
    let (counters, estimate) = (&tiers.units[number].counters, cycles.max(0) as u64 / CYCLES_PER_NANO);
    let countdown = counters.countdown.load(Relaxed);
    if countdown > 0 && estimate < JOB_NANOS && tiers.dice.is_none() {
        counters.countdown.store(countdown - 1, Relaxed);
        return UNTIMED;
    }
    if let Some((reason, waits)) = verdict(tiers, number, estimate) {
        // SAFETY: this is the calling thread's own variable.
        let errno = unsafe { *libc::__errno_location() };
        worker::request(tiers, number, reason, waits);
        // SAFETY: as above.
        unsafe { *libc::__errno_location() = errno };
        if tiers.is_settled(number) {
            return MOVED;
        }
    }
    now()
}

pub(super) extern "C" fn leave(tiers: &Tiers, number: usize, ticket: i64) {
    if ticket == UNTIMED {
        return;
    }
    let (counters, elapsed) = (&tiers.units[number].counters, (now() - ticket).max(1) as u64);
    // One call that was interrupted must not stand for all that were skipped.
    let typical = counters.last_call.swap(elapsed, Relaxed).min(elapsed);
    let to_skip = (SAMPLE_NANOS / elapsed).min(MOST_SKIPPED);
    counters.countdown.store(to_skip, Relaxed);
    counters.spent.fetch_add(elapsed + typical * counters.skipped.swap(to_skip, Relaxed), Relaxed);
}
