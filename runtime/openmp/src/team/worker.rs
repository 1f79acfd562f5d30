//! Worker threads: creating them, handing them a region, and waiting for them to finish it.
//!
//! A worker that finishes its part says so and goes idle at once: a region without tasks ends with no barrier. Whoever
//! defers the region's first task recalls every worker, and then all meet in a last barrier, where they run tasks.
//! That member recalls before it reports its own part done, so a leader that has seen every report also knows whether
//! there are tasks. Messages carry the region's epoch, because a recall can overtake the start of its region.

use core::cell::Cell;
use core::ffi::c_void;
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use core::sync::atomic::{AtomicBool, AtomicU64};

use super::thread::{Thread, set_current};
use super::{Body, Member, Team, region};
use crate::memory::Link;
use crate::os;
use crate::os::float::FloatState;
use crate::os::threads::{self, Handle};
use crate::settings::settings;
use crate::sync::event::Event;
use crate::sync::padded::Padded;
use crate::sync::platform::{AWAKE_WORKERS, Patience};

/// How many workers each member starts.
const FAN_OUT: usize = 8;
/// The epoch that tells a worker to exit.
const DISMISSED: u64 = u64::MAX;

#[derive(Clone, Copy)]
pub struct Job {
    pub body: Body,
    pub data: *mut c_void,
    pub epoch: u64,
    pub float_mode: FloatState,
}

/// The one cache line that an idle worker watches.
#[derive(Default)]
struct Inbox {
    /// The latest epoch to run. Storing it publishes the cells.
    started: AtomicU64,
    recalled: AtomicU64,
    job: Cell<Option<Job>>,
    event: Event,
}

#[derive(Default)]
pub struct Mailbox {
    inbox: Padded<Inbox>,
    /// Twice the epoch whose body has returned, plus one after its last barrier.
    progress: Padded<AtomicU64>,
    /// The latest epoch in which it has run its last compiled code but for tasks. Only kept where traps are caught.
    pub(super) stopped: Padded<AtomicU64>,
    handle: Cell<Handle>,
}

/// Grows `team` towards `wanted` members, and returns how many of them it has.
///
/// # Safety
/// Only for the leader, between regions.
#[inline]
pub unsafe fn hire(team: Link<Team>, wanted: u32) -> u32 {
    for number in team.setup().members.len() as u32..wanted {
        let Some(member) = spawn(team, number) else {
            static WARNED: AtomicBool = AtomicBool::new(false);
            if !WARNED.swap(true, Relaxed) {
                os::warn(format_args!("cannot create a thread: going on with {number} in place of {wanted}"));
            }
            return number;
        };
        // SAFETY: the caller's promise.
        unsafe { team.change_setup(|setup| setup.members.push(member)) };
    }
    wanted
}

#[cold]
fn spawn(team: Link<Team>, number: u32) -> Option<Link<Member>> {
    let thread = Link::leak(Thread::default());
    let member = Member::new(team, number, thread);
    // SAFETY: the member outlives its thread, and without one nobody else knows of it.
    unsafe {
        let Some(handle) = threads::spawn(work, member.as_ptr().cast(), settings().stack_size) else {
            member.destroy();
            thread.destroy();
            return None;
        };
        member.mailbox.handle.set(handle);
    }
    Some(member)
}

extern "C" fn work(member: *mut c_void) -> *mut c_void {
    // SAFETY: `spawn` passes a member, which is freed only after this thread is joined.
    let member = unsafe { Link::to(&*member.cast::<Member>()) };
    #[cfg(not(standalone))]
    let _signal_stack = os::signal_stack::SignalStack::install();
    let Mailbox { inbox, progress, .. } = &member.mailbox;
    AWAKE_WORKERS.fetch_add(1, Relaxed);
    // A new thread may be on its creator's CPU, so until its first region it waits as if crowded.
    let (mut epoch, mut team_size, mut recallable) = (0, u32::MAX, false);
    let mut leaders_mode = FloatState::current().mode();
    loop {
        let next = inbox.event.wait_for(Patience::between_regions(team_size), || {
            let started = inbox.started.load(Acquire);
            (started != epoch || recallable && inbox.recalled.load(Acquire) == epoch).then_some(started)
        });
        recallable = next != epoch;
        if next == epoch {
            member.last_barrier();
        } else if let Some(job) = inbox.job.get() {
            (epoch, team_size) = (next, member.team.size());
            // A mode that the program gave this thread lasts until the leader's own changes.
            if job.float_mode != leaders_mode {
                leaders_mode = job.float_mode;
                leaders_mode.install();
            }
            start_children(&member, job);
            region::enter(member, epoch);
            // SAFETY: the promise made to `Recruited::begin`.
            unsafe { member.run_region(job.body, job.data) };
            member.team.expect_members();
        } else {
            break;
        }
        progress.store(2 * epoch + u64::from(!recallable), Release);
        member.team.event.notify();
    }
    set_current(None);
    member.thread.release_teams();
    AWAKE_WORKERS.fetch_sub(1, Relaxed);
    core::ptr::null_mut()
}

/// Passes `job` down the tree of members.
#[inline]
pub fn start_children(parent: &Member, job: Job) {
    let team = &*parent.team;
    let children = || team.members().iter().skip(parent.number as usize * FAN_OUT + 1).take(FAN_OUT);
    for child in children() {
        let Mailbox { inbox, handle, .. } = &child.mailbox;
        let placement = team.region().placement_of(child.number);
        child.thread.bind(|| handle.get(), placement);
        inbox.job.set(Some(job));
        inbox.started.store(job.epoch, Release);
    }
    children().for_each(|child| child.mailbox.inbox.event.notify());
}

impl Member {
    /// Must precede making a task that can outlive the call that creates it.
    #[inline]
    pub fn announce_tasks(&self) {
        let team = &*self.team;
        if !team.has_tasks() && !team.has_tasks.swap(true, Relaxed) {
            for worker in &team.members()[1..] {
                worker.mailbox.inbox.recalled.store(self.epoch.get(), Release);
                worker.mailbox.inbox.event.notify();
            }
            team.event.notify();
        }
    }
}

/// Waits until the region's tasks are done, and its workers have stopped touching the team.
#[inline]
pub fn join(leader: &Member) {
    let team = &*leader.team;
    let reached = |goal: u64| {
        let mut workers = team.members()[1..].iter().peekable();
        move || {
            while workers.next_if(|worker| worker.mailbox.progress.load(Acquire) >= goal).is_some() {}
            workers.peek().is_none()
        }
    };
    let mut bodies_returned = reached(2 * leader.epoch.get());
    team.wait_until(|| bodies_returned() || team.has_tasks());
    if team.has_tasks() {
        leader.last_barrier();
        team.wait_until(reached(2 * leader.epoch.get() + 1));
        team.has_tasks.store(false, Relaxed);
    }
}

/// Ends the threads of `workers`.
///
/// # Safety
/// Only for their leader, between regions, and only once.
pub unsafe fn dismiss(workers: &[Link<Member>]) {
    for worker in workers {
        worker.mailbox.inbox.job.set(None);
        worker.mailbox.inbox.started.store(DISMISSED, Release);
        worker.mailbox.inbox.event.notify();
    }
    for worker in workers {
        // SAFETY: `spawn` made the thread joinable and leaked its state.
        unsafe {
            threads::join(worker.mailbox.handle.get());
            worker.thread.destroy();
        }
    }
}
