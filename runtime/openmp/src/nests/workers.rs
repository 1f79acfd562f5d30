//! The workers: handing them a nest, and waiting for them to finish it.
//!
//! All that a worker touches between nests is static. The team is on its leader's stack, so a worker is done with it
//! before it reports, and then wakes the leader through an event that is static too.

use core::cell::Cell;
use core::ffi::c_void;
use core::ops::Range;
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use core::sync::atomic::{AtomicU32, AtomicU64};

use super::catching::{self, Catcher};
use super::surroundings;
use super::team::{Body, Counter, Member, Room, Team};
use crate::os::float::FloatState;
use crate::os::threads::{self, Handle};
use crate::sync::event::Event;
use crate::sync::padded::Padded;
use crate::sync::platform::{AWAKE_WORKERS, Patience};

pub const MOST: usize = 511;
/// How many workers each member starts.
const FAN_OUT: usize = 8;

#[derive(Clone, Copy)]
struct Job {
    /// `None` tells the worker to exit.
    body: Option<Body>,
    record: *mut c_void,
    team: *const Team<'static>,
    catcher: Catcher,
    float: FloatState,
    /// The team's workers are `first..first + count`.
    first: u16,
    count: u16,
}

impl Job {
    const EXIT: Self = Self {
        body: None,
        record: core::ptr::null_mut(),
        team: core::ptr::null(),
        catcher: Catcher::NONE,
        float: FloatState::ZERO,
        first: 0,
        count: 0,
    };
}

/// The one cache line that an idle worker watches.
struct Inbox {
    /// The number of the latest job. Storing it publishes the job.
    started: AtomicU64,
    job: Cell<Job>,
    event: Event,
}

struct Report {
    /// The number of the latest job that is done. Storing it publishes the flags.
    finished: AtomicU64,
    float_flags: AtomicU32,
}

struct Worker {
    inbox: Padded<Inbox>,
    report: Padded<Report>,
    /// Serves the team whose first worker this is.
    team_event: Padded<Event>,
}

// SAFETY: a job is written only for an idle worker, by the one member that starts it, and read only once published.
unsafe impl Sync for Worker {}

static WORKERS: [Worker; MOST] = [const {
    Worker {
        inbox: Padded(Inbox { started: AtomicU64::new(0), job: Cell::new(Job::EXIT), event: Event(AtomicU32::new(0)) }),
        report: Padded(Report { finished: AtomicU64::new(0), float_flags: AtomicU32::new(0) }),
        team_event: Padded(Event(AtomicU32::new(0))),
    }
}; MOST];
static BARRIER_GROUPS: [Counter; MOST] = [const { Padded(AtomicU64::new(0)) }; MOST];
static STEPS_DONE: [Counter; MOST] = [const { Padded(AtomicU64::new(0)) }; MOST];

impl Worker {
    #[inline]
    fn send(&self, job: Job, number: u64) {
        self.inbox.job.set(job);
        self.inbox.started.store(number, Release);
    }
}

/// Creates the thread of worker `index`, which has none. It inherits the caller's signal mask.
pub fn hire(index: usize) -> Option<Handle> {
    WORKERS[index].inbox.started.store(0, Relaxed);
    // A fork may have left it in the middle of a pipeline.
    STEPS_DONE[index].store(0, Relaxed);
    // SAFETY: the argument is a worker's index.
    let handle = unsafe { threads::spawn(work, index as *mut c_void, surroundings::stack_size()) }?;
    if let Some(place) = surroundings::place_of(index + 1) {
        place.confine(handle);
    }
    Some(handle)
}

/// Ends the threads of the first workers.
///
/// # Safety
/// They must be idle, and `handles` must be what [`hire`] returned for them.
pub unsafe fn dismiss(handles: &[Handle]) {
    for (worker, &handle) in WORKERS.iter().zip(handles) {
        worker.send(Job::EXIT, u64::MAX);
        worker.inbox.event.notify();
        // SAFETY: the caller's promise.
        unsafe { threads::join(handle) };
    }
}

extern "C" fn work(index: *mut c_void) -> *mut c_void {
    let (index, worker) = (index as usize, &WORKERS[index as usize]);
    #[cfg(not(embedded))]
    let _signal_stack = crate::os::signal_stack::SignalStack::install();
    AWAKE_WORKERS.fetch_add(1, Relaxed);
    // A new thread may be on its creator's CPU, so until its first nest it waits as if crowded.
    let (mut number, mut size) = (0, usize::MAX);
    loop {
        let is_new = |started: &u64| *started != number;
        let poll = || Some(worker.inbox.started.load(Acquire)).filter(is_new);
        number = worker.inbox.event.wait_for(Patience::between_regions(size as u32), poll);
        let job = worker.inbox.job.get();
        let Some(body) = job.body else { break };
        let place = index - usize::from(job.first) + 1;
        size = usize::from(job.count) + 1;
        start_children(place, job, number);
        job.float.install();
        // SAFETY: the promise made to `lead`, which keeps the team until we report.
        unsafe { job.catcher.run(body, &mut Member::of_known_size(&*job.team, place, size), job.record) };
        worker.report.float_flags.store(FloatState::raised(), Relaxed);
        worker.report.finished.store(number, Release);
        WORKERS[usize::from(job.first)].team_event.notify();
    }
    AWAKE_WORKERS.fetch_sub(1, Relaxed);
    core::ptr::null_mut()
}

/// Passes `job` down the tree of members, from the member `parent`.
#[inline]
fn start_children(parent: usize, job: Job, number: u64) {
    let (first, count) = (usize::from(job.first), usize::from(job.count));
    let children = &WORKERS[first + count.min(parent * FAN_OUT)..first + count.min((parent + 1) * FAN_OUT)];
    children.iter().for_each(|child| child.send(job, number));
    children.iter().for_each(|child| child.inbox.event.notify());
}

/// Idle workers that one thread has to itself for a nest.
pub struct Lease {
    /// Not empty.
    pub workers: Range<usize>,
    /// Differs from that of each worker's last job.
    pub job_number: u64,
    /// No worker's counter of steps is above it.
    pub first_step: u64,
}

/// Runs `body` on the caller, whose state is `float`, and on the leased workers. Returns how far their steps have got.
///
/// # Safety
/// `body(member, record)` must be safe to call on each of them.
#[inline]
pub unsafe fn lead(lease: &Lease, body: Body, record: *mut c_void, float: FloatState) -> u64 {
    let Lease { workers: range, job_number, first_step } = lease;
    let (workers, steps_done) = (&WORKERS[range.clone()], &STEPS_DONE[range.clone()]);
    let event = &workers[0].team_event;
    let team =
        Team::new(Room { event, barrier_groups: &BARRIER_GROUPS[range.clone()], steps_done, first_step: *first_step });
    let (first, count, catcher) = (range.start as u16, range.len() as u16, Catcher::current());
    start_children(0, Job { body: Some(body), record, team: &team, catcher, float, first, count }, *job_number);
    let mut leader = Member::new(&team, 0);
    // SAFETY: the caller's promise.
    unsafe { catcher.run(body, &mut leader, record) };
    let mut flags = 0;
    for Worker { report, .. } in workers {
        let poll = || (report.finished.load(Acquire) == *job_number).then(|| report.float_flags.load(Relaxed));
        flags |= event.wait_for(Patience::in_team(u32::from(count) + 1), poll);
    }
    FloatState::raise(flags);
    if catching::has_trapped() {
        // A worker may have got further than the leader.
        steps_done.iter().for_each(|counter| counter.store(0, Relaxed));
    }
    leader.last_step()
}
