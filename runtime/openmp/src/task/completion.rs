//! The end of a task: telling those who wait for it, and freeing the records that nobody needs any more.

use core::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};

use super::pool::Pool;
use super::{CHILD, HOLD, Task};
use crate::memory::Link;
use crate::team::Member;

impl Member {
    /// Has `task`, which is about to run, take the place of each ancestor that is done and has nothing else below it.
    /// A chain in which each task makes the next then needs constant memory.
    ///
    /// Such an ancestor's only hold is this task's, and this task is in no queue and has no descendant. So no other
    /// thread can reach either record, but to fulfil an event.
    #[inline]
    pub(super) fn replace_finished_ancestors(&self, task: Link<Task>) {
        while let Some(parent) = task.parent
            && parent.is_explicit()
            && parent.counts.load(Acquire) / HOLD == 1
        {
            // SAFETY: as above; `fulfil` reads none of these fields before the body has returned.
            unsafe {
                let own = task.as_ptr();
                ((*own).parent, (*own).elder, (*own).depth) = (parent.parent, parent.elder, parent.depth);
                ((*own).counted_in, (*own).is_adopted) = (parent.counted_in, true);
                Pool::release(parent, Some(&self.tasks.pool));
            }
        }
    }
}

/// Fulfils the event of a detached task, from any thread.
pub fn fulfil(task: Link<Task>) {
    // Completing the task can let the team's leader exit, while we have yet to notify the team.
    let team = task.team;
    team.visitors.fetch_add(1, Relaxed);
    if task.outstanding.fetch_sub(1, AcqRel) == 1 {
        complete(task, None);
    }
    team.visitors.fetch_sub(1, Release);
}

/// Tells those who wait for `task` that it is done, and frees each record whose subtree this finishes. `runner` is
/// the member that has just run it.
#[inline]
pub(super) fn complete(mut task: Link<Task>, runner: Option<&Member>) {
    let team = task.team;
    let mut news = task.node.take().is_some_and(|node| node.release_successors(&team, runner));
    let mut leave = |parent: Link<Task>, counts: u64| {
        let left = parent.counts.fetch_sub(counts, AcqRel) - counts;
        // The runner's own task needs no waking.
        news |= left.is_multiple_of(HOLD) && runner.is_none_or(|runner| runner.task() != parent);
        left == 0
    };
    let as_child = if task.is_adopted { 0 } else { CHILD };
    let (mut counts, mut subtree_done, mut group_done) = (as_child + HOLD, true, false);
    if let Some(parent) = task.parent.filter(|_| task.has_descendants()) {
        leave(parent, as_child);
        (counts, subtree_done) = (HOLD, task.counts.fetch_sub(HOLD, AcqRel) == HOLD);
    }
    while subtree_done && let Some(parent) = task.parent {
        let group = task.counted_in;
        // SAFETY: the last hold on the record is gone. Its pool lives until the parent is told, below.
        unsafe { Pool::release(task, runner.map(|runner| &runner.tasks.pool)) };
        group_done |= group.is_some_and(|group| group.subtrees.fetch_sub(1, AcqRel) == 1);
        subtree_done = leave(parent, counts);
        (task, counts) = (parent, HOLD);
    }
    if news || group_done {
        team.event.notify();
    }
}
