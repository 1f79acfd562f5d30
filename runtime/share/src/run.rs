//! The entry point of a shared loop.

use core::cell::UnsafeCell;
use core::sync::atomic::AtomicBool;
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use crate::memo::Memo;
use crate::memory::Outcome;
use crate::plan::{Loop, Plan, Site, Step, Verdict};
use crate::team::{__errno_location, Body, Scratch, Task};

/// After a run that was too small, this many more that are no larger go without a look.
const SKIPS: u32 = 63;

unsafe extern "C" {
    safe fn skewer_nest_threads() -> u32;
    safe fn pthread_atfork(before: usize, in_parent: usize, in_child: extern "C" fn()) -> i32;
}

/// One loop runs at a time. Nobody waits for it: the cores are then in use, or the caller is a signal handler.
struct State {
    is_busy: AtomicBool,
    memo: UnsafeCell<Memo>,
    scratch: UnsafeCell<Scratch>,
}

// SAFETY: only the thread that has set `is_busy` touches the rest.
unsafe impl Sync for State {}

static STATE: State = State {
    is_busy: AtomicBool::new(false),
    memo: UnsafeCell::new(Memo::EMPTY),
    scratch: UnsafeCell::new(Scratch::EMPTY),
};

/// Another thread may have been halfway through changing the state, which is then left behind.
extern "C" fn in_forked_child() {
    if STATE.is_busy.swap(false, Relaxed) {
        // SAFETY: this is the only thread.
        unsafe { (STATE.memo.get().write(Memo::EMPTY), STATE.scratch.get().write(Scratch::EMPTY)) };
    }
}

fn with_state(work: impl FnOnce(&mut Memo, &mut Scratch) -> Outcome) -> Outcome {
    if STATE.is_busy.load(Relaxed) || STATE.is_busy.swap(true, Acquire) {
        return Err(Verdict::NoThreads);
    }
    // SAFETY: we have set the flag.
    let outcome = unsafe { work(&mut *STATE.memo.get(), &mut *STATE.scratch.get()) };
    STATE.is_busy.store(false, Release);
    outcome
}

/// Runs all iterations of a loop, or none. `size` is the caller's own measure of it, which grows with its work.
#[cfg_attr(embedded, unsafe(no_mangle))]
unsafe extern "C" fn skewer_share1_run(
    site: &Site,
    plan: *const Plan,
    record: *mut u64,
    body: Body,
    size: u64,
) -> Verdict {
    let threads = skewer_nest_threads();
    let skips = site.skips.load(Relaxed);
    // SAFETY: compiled code passes a plan.
    if threads < 2 && unsafe { !(*plan).is_relaxed } {
        return Verdict::NoThreads;
    } else if skips > 0 && size <= site.small_size.load(Relaxed) {
        site.skips.store(skips - 1, Relaxed);
        return if site.small_size.load(Relaxed) == u64::MAX { Verdict::NoSummary } else { Verdict::TooSmall };
    }
    // SAFETY: compiled code passes a plan with its steps, and a record that starts with its keys.
    let the_loop = unsafe {
        let [moving, fixed, private] = (*plan).lengths.map(|length| length as usize);
        let steps = core::slice::from_raw_parts(plan.add(1).cast::<Step>(), moving + fixed + private);
        let keys = core::slice::from_raw_parts(record.cast(), (*plan).keys as usize);
        Loop {
            plan: &*plan,
            moving: &steps[..moving],
            fixed: &steps[moving..][..fixed],
            private: &steps[moving + fixed..],
            keys,
        }
    };
    static HANDLES_FORKS: AtomicBool = AtomicBool::new(false);
    // Threads that race here register twice, harmlessly.
    if !HANDLES_FORKS.load(Acquire) {
        // SAFETY: `errno` is this thread's own.
        unsafe {
            let errno = *__errno_location();
            HANDLES_FORKS.store(pthread_atfork(0, 0, in_forked_child) == 0, Release);
            *__errno_location() = errno;
        }
    }
    let outcome = with_state(|memo, scratch| {
        let entry = memo.entry(site, &the_loop, __errno_location() as i64)?;
        // The smaller the loop, the more a look at it costs, and the likelier that it is called very often.
        if entry.verdict == Verdict::TooSmall && entry.decision.totals.work < crate::plan::LEAST_WORK / 4 {
            site.small_size.store(size, Relaxed);
            site.skips.store(SKIPS, Relaxed);
        } else if entry.verdict == Verdict::NoSummary {
            site.small_size.store(u64::MAX, Relaxed);
            site.skips.store(SKIPS, Relaxed);
        }
        if entry.verdict != Verdict::Shared {
            return Err(entry.verdict);
        }
        // SAFETY: the decision is for this record, and compiled code passes the plan's body.
        let outcome =
            unsafe { scratch.run(&Task { plan: the_loop.plan, decision: &entry.decision, record, body }, threads) };
        if outcome == Err(Verdict::Stopped) {
            entry.verdict = Verdict::Stopped;
            site.debt.fetch_add(entry.decision.totals.work, Relaxed);
        }
        outcome
    });
    outcome.err().unwrap_or(Verdict::Shared)
}

/// Frees all memory, unless a loop is running.
pub extern "C" fn release() {
    _ = with_state(|memo, scratch| {
        memo.release();
        scratch.release();
        Ok(())
    });
}
