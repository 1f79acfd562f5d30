//! The one thread of a process on which units are compiled. It lives only while it has work.
//!
//! All state is under one lock, and a job runs without it. Three events must not overlap a job, and each waits for it:
//!
//! | Event | Why |
//! |---|---|
//! | The drop of its module | Nothing of a module may outlive it |
//! | `exit` | That destroys LLVM's static objects. `destructors` sees to it that our handler runs first |
//! | `fork` | The child would inherit locks of LLVM's that nothing will release |

use std::cell::Cell;
use std::collections::VecDeque;
use std::mem::ManuallyDrop;
use std::os::unix::thread::JoinHandleExt;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, OnceLock, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use skewer_runtime::forks::NoForks;

use super::destructors;
use super::state::{Reason, Tiers};
use crate::surroundings::STACK_BYTES;

/// Units share the reading of the snapshot, but a long job would hold up a drop, an exit or a fork.
const MOST_UNITS_IN_A_JOB: usize = 4;
/// A thread that waits for LLVM takes its signals this often.
const SIGNAL_DELAY: Duration = Duration::from_millis(20);

struct Request {
    tiers: Arc<Tiers>,
    unit: usize,
    reason: Reason,
    is_awaited: bool,
}

struct State {
    queue: VecDeque<Request>,
    /// The address of the tiers that a job is running for.
    serving: Option<usize>,
    thread: Option<JoinHandle<()>>,
    /// False once the thread will not look at the queue again.
    is_running: bool,
    waiting_forks: usize,
}

type Guard = MutexGuard<'static, State>;

static STATE: Mutex<State> =
    Mutex::new(State { queue: VecDeque::new(), serving: None, thread: None, is_running: false, waiting_forks: 0 });
static CHANGED: Condvar = Condvar::new();
/// A child of `fork` starts a new one, with an empty queue.
static GENERATION: AtomicU64 = AtomicU64::new(1);
static IS_STOPPED: AtomicBool = AtomicBool::new(false);

fn lock() -> Guard {
    STATE.lock().unwrap_or_else(PoisonError::into_inner)
}

fn wait_while(state: Guard, holds: impl FnMut(&mut State) -> bool) -> Guard {
    CHANGED.wait_while(state, holds).unwrap_or_else(PoisonError::into_inner)
}

fn address(tiers: &Tiers) -> usize {
    std::ptr::from_ref(tiers) as usize
}

/// Blocks this thread's signals for as long as it lives. A handler could call a unit, or jump away, with the lock held.
struct BlockedSignals(libc::sigset_t);

impl BlockedSignals {
    fn new() -> Self {
        // SAFETY: all zeros is a valid set.
        unsafe {
            let (mut all, mut own) = std::mem::zeroed();
            libc::sigfillset(&mut all);
            libc::pthread_sigmask(libc::SIG_SETMASK, &all, &mut own);
            Self(own)
        }
    }
}

impl Drop for BlockedSignals {
    fn drop(&mut self) {
        // SAFETY: it is the mask that this thread had.
        unsafe { libc::pthread_sigmask(libc::SIG_SETMASK, &self.0, std::ptr::null_mut()) };
    }
}

impl State {
    fn has_work_for(&self, tiers: &Tiers) -> bool {
        self.serving == Some(address(tiers)) || self.queue.iter().any(|it| address(&it.tiers) == address(tiers))
    }

    /// The thread needs no lock to end.
    fn reap(&mut self) {
        if let Some(thread) = self.thread.take_if(|_| !self.is_running) {
            _ = thread.join();
        }
    }

    fn start(&mut self) -> std::io::Result<()> {
        self.reap();
        // The thread inherits the full mask that `enqueue` has set, so it takes none of the program's signals.
        let started = thread::Builder::new().name("skewer-llvm".into()).stack_size(STACK_BYTES).spawn(serve);
        (self.thread, self.is_running) = (Some(started?), true);
        Ok(())
    }
}

fn serve() {
    NoForks::exempt_this_thread();
    let mut state = lock();
    while let Some(Request { tiers, unit, reason, is_awaited }) = state.queue.pop_front() {
        let mut units = vec![(unit, reason)];
        state.queue.retain(|other| {
            let joins = Arc::ptr_eq(&other.tiers, &tiers) && !is_awaited && units.len() < MOST_UNITS_IN_A_JOB;
            units.extend(joins.then_some((other.unit, other.reason)));
            !joins
        });
        state.serving = Some(address(&tiers));
        drop(state);
        tiers.promote(&units, is_awaited);
        drop(tiers);
        state = lock();
        state.serving = None;
        CHANGED.notify_all();
        state = wait_while(state, |state| state.waiting_forks > 0);
    }
    state.is_running = false;
    CHANGED.notify_all();
}

/// Has a unit compiled, if that has not been asked for already.
pub(super) fn request(tiers: &Tiers, unit: usize, reason: Reason, waits: bool) {
    let (requested_in, generation) = (&tiers.units[unit].requested_in, GENERATION.load(Ordering::Relaxed));
    let is_in_hand = !waits && requested_in.load(Ordering::Relaxed) == generation;
    if is_in_hand || is_stopped() || tiers.is_closed.load(Ordering::Relaxed) {
        return;
    }
    if enqueue(tiers, unit, reason, waits) {
        while !is_done_within(SIGNAL_DELAY, tiers, unit) {}
    }
}

fn is_done_within(time: Duration, tiers: &Tiers, unit: usize) -> bool {
    let _blocked = BlockedSignals::new();
    let is_pending = |state: &mut State| !tiers.is_settled(unit) && state.has_work_for(tiers);
    let (_state, wait) = CHANGED.wait_timeout_while(lock(), time, is_pending).unwrap_or_else(PoisonError::into_inner);
    !wait.timed_out()
}

/// Says whether the caller is to wait for the unit.
fn enqueue(tiers: &Tiers, unit: usize, reason: Reason, mut waits: bool) -> bool {
    let _blocked = BlockedSignals::new();
    let (requested_in, generation) = (&tiers.units[unit].requested_in, GENERATION.load(Ordering::Relaxed));
    let mut state = lock();
    if is_stopped() || tiers.is_closed.load(Ordering::Relaxed) || tiers.is_settled(unit) {
        return false;
    }
    if requested_in.swap(generation, Ordering::Relaxed) != generation {
        if let Some(Err(error)) = (!state.is_running).then(|| state.start()) {
            tiers.give_up(unit, reason, format!("no thread can be started: {error}"));
            return false;
        }
        let tiers = tiers.this.upgrade().expect("its code is running");
        state.queue.push_back(Request { tiers, unit, reason, is_awaited: false });
    }
    // A job that an `exit` would not wait for must not run in the background.
    waits |= !guard_exit();
    if waits {
        let place = state.queue.iter().position(|it| address(&it.tiers) == address(tiers) && it.unit == unit);
        if let Some(request) = place.and_then(|place| state.queue.remove(place)) {
            state.queue.push_front(Request { is_awaited: true, ..request });
        }
    }
    waits
}

impl Tiers {
    pub(crate) fn is_busy(&self) -> bool {
        lock().has_work_for(self)
    }

    pub(crate) fn wait(&self) {
        drop(wait_while(lock(), |state| state.has_work_for(self)));
    }

    /// Ends all work for this module, for good. If there is no other, no thread is left.
    pub(crate) fn close(&self) {
        self.is_closed.store(true, Ordering::Relaxed);
        if self.units.iter().all(|unit| unit.requested_in.load(Ordering::Relaxed) == 0) {
            return;
        }
        let mut state = lock();
        state.queue.retain(|request| address(&request.tiers) != address(self));
        let is_ending = |state: &State| state.is_running && state.serving.is_none() && state.queue.is_empty();
        wait_while(state, |state| state.serving == Some(address(self)) || is_ending(state)).reap();
    }
}

pub(super) fn is_stopped() -> bool {
    IS_STOPPED.load(Ordering::Relaxed)
}

fn own_thread() -> libc::pthread_t {
    // SAFETY: this only reads a number. Rust's own handle may have been destroyed by the time that `exit` asks.
    unsafe { libc::pthread_self() }
}

extern "C" fn stop() {
    let mut state = lock();
    IS_STOPPED.store(true, Ordering::Relaxed);
    state.queue.clear();
    CHANGED.notify_all();
    // A plugin may call `exit` from a job, which then never goes on.
    if state.thread.as_ref().is_none_or(|worker| worker.as_pthread_t() != own_thread()) {
        state = wait_while(state, |state| state.is_running);
        state.reap();
    }
    drop(state);
    destructors::release();
}

/// Precedes any use of the worker, and so any exit handler in which the program might first ask for it. Says whether an
/// `exit` will wait for a job.
pub(super) fn guard_exit() -> bool {
    static IS_GUARDED: OnceLock<bool> = OnceLock::new();
    *IS_GUARDED.get_or_init(|| {
        let is_held_back = destructors::hold_back();
        // SAFETY: it may run at any exit.
        unsafe { libc::atexit(stop) == 0 && is_held_back }
    })
}

/// Runs when the library is loaded, so that no fork can precede it.
#[used]
#[unsafe(link_section = ".init_array")]
static GUARD_FORKS: extern "C" fn() = guard_forks;

extern "C" fn guard_forks() {
    // SAFETY: the handlers may run at any fork.
    unsafe { libc::pthread_atfork(Some(before_fork), Some(after_fork), Some(after_fork_in_child)) };
    // A fork then waits for compiling threads before it takes our lock, which they may need.
    skewer_runtime::forks::install_handlers();
}

thread_local! {
    /// The lock, from before a fork until after it.
    static HELD: Cell<Option<ManuallyDrop<Guard>>> = const { Cell::new(None) };
}

extern "C" fn before_fork() {
    let mut state = lock();
    state.waiting_forks += 1;
    let mut state = wait_while(state, |state| state.serving.is_some());
    state.waiting_forks -= 1;
    HELD.set(Some(ManuallyDrop::new(state)));
}

extern "C" fn after_fork() {
    drop(HELD.take().map(ManuallyDrop::into_inner));
    CHANGED.notify_all();
}

extern "C" fn after_fork_in_child() {
    let Some(mut state) = HELD.take().map(ManuallyDrop::into_inner) else { return };
    std::mem::forget(state.thread.take());
    state.queue.clear();
    (state.is_running, state.waiting_forks) = (false, 0);
    GENERATION.fetch_add(1, Ordering::Relaxed);
}
