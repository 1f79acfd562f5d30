//! Where ready tasks wait, and how a waiting member finds one.
//!
//! Outside a barrier, a member runs only descendants of the task that waits. That is OpenMP's rule for tied tasks: it
//! keeps a lock that the waiting task holds from deadlocking with a stranger, and bounds the stack by the task tree.

use alloc::collections::VecDeque;
use core::sync::atomic::AtomicUsize;
use core::sync::atomic::Ordering::Relaxed;

use super::Task;
use crate::memory::Link;
use crate::os;
use crate::sync::locked::Locked;
use crate::sync::platform::Patience;
use crate::team::Member;

/// A theft costs its victim several cache misses. After a task shorter than this, which the victim would have run
/// sooner itself, the thief holds back for a few microseconds at most.
const WORTH_STEALING_NANOSECONDS: u64 = 500;

struct Found {
    task: Link<Task>,
    stolen: bool,
}

/// Tasks that no deque can take: those with a priority, the overflow, and those that an event released.
#[derive(Default)]
pub struct SharedQueue {
    length: AtomicUsize,
    /// The highest priority first.
    tasks: Locked<VecDeque<Link<Task>>>,
}

impl SharedQueue {
    #[inline]
    pub fn len(&self) -> usize {
        self.length.load(Relaxed)
    }

    pub fn push(&self, task: Link<Task>) {
        self.tasks.with(|tasks| {
            tasks.insert(tasks.partition_point(|queued| queued.priority >= task.priority), task);
            self.length.store(tasks.len(), Relaxed);
        });
    }

    #[cold]
    fn take(&self, accept: &dyn Fn(Link<Task>) -> bool) -> Option<Link<Task>> {
        self.tasks.with(|tasks| {
            let task = tasks.remove(tasks.iter().position(|&task| accept(task))?);
            self.length.store(tasks.len(), Relaxed);
            task
        })
    }
}

fn descends_from(mut task: Link<Task>, ancestor: Link<Task>) -> bool {
    while let Some(parent) = task.parent.filter(|_| task.depth > ancestor.depth) {
        task = task.elder.filter(|elder| elder.depth >= ancestor.depth).unwrap_or(parent);
    }
    task == ancestor
}

impl Member {
    /// Queues a ready descendant of the current task.
    #[inline]
    pub(super) fn enqueue(&self, task: Link<Task>) {
        if task.priority > 0 || !self.tasks.deque.push(task.as_ptr()) {
            self.team.queue.push(task);
        }
        self.team.event.notify();
    }

    /// A descendant from our own deque, or a task from elsewhere that `accept` allows.
    #[inline]
    fn find(&self, accept: &dyn Fn(Link<Task>) -> bool) -> Option<Found> {
        if self.team.queue.len() > 0
            && let Some(task) = self.team.queue.take(accept)
        {
            return Some(Found { task, stolen: false });
        }
        let own = self.tasks.deque.pop(self.task().mark.get());
        let task = own.or_else(|| self.steal(accept))?;
        // SAFETY: a queued task lives until it has run.
        Some(Found { task: unsafe { Link::from_raw(task) }?, stolen: own.is_none() })
    }

    /// Tries every other member, starting with the one that last had work.
    fn steal(&self, accept: &dyn Fn(Link<Task>) -> bool) -> Option<*mut Task> {
        let members = self.team.members();
        let first = (self.number as usize + self.tasks.last_victim.get()) % members.len();
        (first..members.len()).chain(0..first).filter(|&victim| victim != self.number as usize).find_map(|victim| {
            // SAFETY: nobody can run the task while we inspect it.
            let task = members[victim].tasks.deque.steal(|task| unsafe { Link::from_raw(task) }.is_some_and(accept))?;
            self.tasks.last_victim.set(victim + members.len() - self.number as usize);
            Some(task)
        })
    }

    #[inline]
    fn run_tasks_until(&self, done: impl Fn() -> bool, accept: &dyn Fn(Link<Task>) -> bool) {
        let team = &*self.team;
        let poll = || match done() {
            true => Some(None),
            false => {
                team.expect_members();
                team.has_tasks().then(|| self.find(accept)).flatten().map(Some)
            }
        };
        let patience = Patience::in_team(team.size());
        let mut restraint = patience;
        while let Some(Found { task, stolen }) = team.event.wait_for(patience, poll) {
            if !stolen {
                self.execute(task);
            } else if self.execute_timed(task) >= WORTH_STEALING_NANOSECONDS || done() || !restraint.back_off() {
                restraint = patience;
            }
        }
    }

    /// Returns the nanoseconds that the body took.
    fn execute_timed(&self, task: Link<Task>) -> u64 {
        self.replace_finished_ancestors(task);
        let start = os::now();
        self.run_body(task);
        let duration = os::now() - start;
        self.body_returned(task);
        duration
    }

    /// For barriers. A task made by a member that has already left the barrier is not taken.
    #[inline]
    pub fn run_any_tasks_until(&self, done: impl Fn() -> bool) {
        self.run_tasks_until(&done, &|_| !done());
    }

    #[inline]
    pub(super) fn run_descendants_until(&self, done: impl Fn() -> bool) {
        let waiting = self.task();
        self.run_tasks_until(done, &|task| descends_from(task, waiting));
    }

    /// False if none is ready.
    pub fn run_one_descendant(&self) -> bool {
        let waiting = self.task();
        self.find(&|task| descends_from(task, waiting)).map(|found| self.execute(found.task)).is_some()
    }

    #[inline]
    pub fn finish_children(&self) {
        let task = self.task();
        self.run_descendants_until(|| task.unfinished_children() == 0);
        task.table.set(None);
    }

    /// For barriers, where any task may run.
    pub fn finish_descendants(&self) {
        let task = self.task();
        self.run_any_tasks_until(|| !task.has_descendants());
        task.table.set(None);
    }
}
