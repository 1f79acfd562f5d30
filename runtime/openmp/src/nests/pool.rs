//! The one pool of workers that all of a process's threads share, and the thread that watches over it.
//!
//! A caller leases a run of idle workers. The pool never grows beyond one team, so when several threads run nests at
//! once they divide it, and one that finds nothing free runs alone.
//!
//! A caller holds its signals for as long as its lease, since a handler could jump out of the nest while workers still
//! write. A signal without a handler, such as that of Ctrl-C, must not wait for a long nest, so the watcher lets it
//! act. The watcher also ends the workers, and then itself, once they go unused: they never keep a process alive.
//!
//! Only a thread that holds its signals takes the lock.

use core::ffi::c_void;
use core::ops::Range;
use core::sync::atomic::AtomicU32;
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::team::Body;
use super::workers::{self, Lease, MOST};
use crate::os::float::FloatState;
use crate::os::kernel::{self, Time};
use crate::os::signals::{self, Hold, Signals};
use crate::os::threads::{self, Handle};
use crate::sync::locked::Locked;
use crate::sync::platform::AWAKE_WORKERS;

const TICK: Time = Time { seconds: 0, nanoseconds: 50_000_000 };
/// A period without a nest ends the workers.
const TICKS_IN_A_PERIOD: u32 = 20;

/// What the pool knows of a lease, at the index of its first worker. Where none starts, `workers` is zero.
#[derive(Clone, Copy)]
struct Tenant {
    workers: usize,
    thread: Handle,
    accepted: Signals,
}

struct Pool {
    hired: usize,
    handles: [Handle; MOST],
    tenants: [Tenant; MOST],
    leases: usize,
    /// The most threads that have wanted a team at once, in this period and in the one before.
    callers: [usize; 2],
    jobs: u64,
    steps: u64,
    /// Still to be joined, even when it has stopped watching.
    watcher: Option<Handle>,
    is_watched: bool,
    /// Whether the system has refused a thread in this period.
    was_refused: bool,
}

static POOL: Locked<Pool> = Locked::new(Pool {
    hired: 0,
    handles: [0; MOST],
    tenants: [Tenant { workers: 0, thread: 0, accepted: 0 }; MOST],
    leases: 0,
    callers: [0; 2],
    jobs: 0,
    steps: 0,
    watcher: None,
    is_watched: false,
    was_refused: false,
});
/// Not zero once this code is about to be unloaded. The watcher sleeps on it.
static CLOSED: AtomicU32 = AtomicU32::new(0);
/// Not zero once [`in_forked_child`] is registered.
static HANDLES_FORKS: AtomicU32 = AtomicU32::new(0);

unsafe extern "C" {
    safe fn pthread_atfork(before: usize, in_parent: usize, in_child: extern "C" fn()) -> i32;
}

/// Says whether a forked child will reset the pool. Threads that race here register twice, harmlessly.
#[inline]
pub fn handle_forks() -> bool {
    if HANDLES_FORKS.load(Acquire) == 0 {
        if pthread_atfork(0, 0, in_forked_child) != 0 {
            return false;
        }
        HANDLES_FORKS.store(1, Release);
    }
    true
}

/// Runs a nest on a team of at most `size`. False, with nothing done, if the caller must run it alone.
///
/// # Safety
/// `body(member, record)` must be safe to call on each member.
#[inline]
pub unsafe fn run(body: Body, record: *mut c_void, size: usize) -> bool {
    let float = FloatState::current();
    // The handler of a floating-point trap expects the thread that enabled it.
    if float.traps() {
        return false;
    }
    let hold = Hold::begin();
    // Before the lock is first taken, or a fork could copy it held.
    if !handle_forks() {
        return false;
    }
    let Some(lease) = POOL.with(|pool| pool.lease(size, hold.accepted)) else { return false };
    // SAFETY: the caller's promise.
    let steps = unsafe { workers::lead(&lease, body, record, float) };
    POOL.with(|pool| {
        pool.tenants[lease.workers.start].workers = 0;
        pool.leases -= 1;
        pool.steps = pool.steps.max(steps);
    });
    true
}

impl Pool {
    #[inline]
    fn lease(&mut self, size: usize, accepted: Signals) -> Option<Lease> {
        let thread = threads::this_thread();
        if self.leases > 0 && self.is_in_a_nest(thread) {
            return None;
        }
        self.callers[0] = self.callers[0].max(self.leases + 1);
        let share = (size / self.callers[0].max(self.callers[1])).saturating_sub(1);
        let free = self.first_free_run(size - 1);
        let wanted = free.start..free.end.min(free.start + share);
        if wanted.is_empty() {
            return None;
        }
        if wanted.end > self.hired && !self.was_refused {
            self.was_refused = self.hire(wanted.end).is_none();
        }
        let workers = wanted.start..wanted.end.min(self.hired);
        if workers.is_empty() {
            return None;
        }
        self.tenants[workers.start] = Tenant { workers: workers.len(), thread, accepted };
        self.leases += 1;
        self.jobs += 1;
        Some(Lease { workers, job_number: self.jobs, first_step: self.steps })
    }

    fn current_tenants(&self) -> impl Iterator<Item = &Tenant> {
        self.tenants.iter().take(self.hired).filter(|tenant| tenant.workers > 0)
    }

    #[cold]
    fn is_in_a_nest(&self, thread: Handle) -> bool {
        self.handles.iter().take(self.hired).any(|&worker| worker == thread)
            || self.current_tenants().any(|tenant| tenant.thread == thread)
    }

    /// Among the workers below `limit`, hired or not. It may be empty.
    #[inline]
    fn first_free_run(&self, limit: usize) -> Range<usize> {
        if self.leases == 0 {
            return 0..limit;
        }
        let mut start = 0;
        while start < limit && self.tenants[start].workers > 0 {
            start += self.tenants[start].workers;
        }
        start..(start..limit).find(|&index| self.tenants[index].workers > 0).unwrap_or(limit)
    }

    /// Grows the pool to `count` workers, or as near as the system allows.
    #[cold]
    fn hire(&mut self, count: usize) -> Option<()> {
        if CLOSED.load(Relaxed) != 0 {
            return None;
        }
        if !self.is_watched {
            // SAFETY: the last watcher has given up the lock for good, and a new one takes no argument.
            unsafe {
                if let Some(last) = self.watcher.take() {
                    threads::join(last);
                }
                self.watcher = Some(threads::spawn(watch, core::ptr::null_mut(), None)?);
            }
            self.is_watched = true;
        }
        while self.hired < count {
            self.handles[self.hired] = workers::hire(self.hired)?;
            self.hired += 1;
        }
        Some(())
    }

    /// One round of the watcher. False when it has nothing more to watch.
    fn watch(&mut self, ends_period: bool) -> bool {
        let is_unused = CLOSED.load(Relaxed) != 0 || ends_period && self.callers[0] == 0;
        if ends_period {
            (self.callers, self.was_refused) = ([self.leases, self.callers[0]], false);
        }
        if self.leases > 0 {
            // No lease can end meanwhile, so these threads would take the signals at this very moment.
            signals::take_default_actions(self.current_tenants().fold(0, |all, tenant| all | tenant.accepted));
        } else if is_unused {
            // SAFETY: none is leased.
            unsafe { workers::dismiss(&self.handles[..self.hired]) };
            (self.hired, self.is_watched) = (0, false);
        }
        self.is_watched
    }
}

extern "C" fn watch(_: *mut c_void) -> *mut c_void {
    for tick in 1u32.. {
        kernel::sleep_on(&CLOSED, 0, Some(&TICK));
        if !POOL.with(|pool| pool.watch(tick.is_multiple_of(TICKS_IN_A_PERIOD))) {
            break;
        }
    }
    core::ptr::null_mut()
}

/// Only the forking thread exists in the child, and another may have had the lock.
extern "C" fn in_forked_child() {
    AWAKE_WORKERS.store(0, Relaxed);
    // SAFETY: there is no other thread, and this one forks nowhere under the lock.
    unsafe { POOL.break_lock() };
    POOL.with(|pool| {
        pool.tenants.iter_mut().take(pool.hired).for_each(|tenant| tenant.workers = 0);
        (pool.hired, pool.leases, pool.callers) = (0, 0, [0; 2]);
        (pool.watcher, pool.is_watched, pool.was_refused) = (None, false, false);
    });
}

/// Ends our threads before this code is unloaded. At exit, a nest that is still running is left to it.
#[cfg(embedded)]
pub extern "C" fn close() {
    let _hold = Hold::begin();
    let watcher = POOL.with(|pool| {
        CLOSED.store((pool.leases == 0).into(), Relaxed);
        pool.watcher.take_if(|_| pool.leases == 0)
    });
    if let Some(watcher) = watcher {
        kernel::wake(&CLOSED, 1);
        // SAFETY: we took the handle. The watcher may be the last thread, and so the caller; then this fails at once.
        unsafe { threads::join(watcher) };
    }
}
