//! Task groups, and cancelling them.

use alloc::sync::Arc;
use core::cell::Cell;
use core::sync::atomic::Ordering::{Acquire, Release};
use core::sync::atomic::{AtomicBool, AtomicUsize};

use super::{Reductions, Task};
use crate::memory::{Buffer, Link};
use crate::settings::settings;
use crate::team::Member;

/// Lives until all the tasks made inside it are done.
#[derive(Default)]
pub struct Group {
    outer: Option<Link<Group>>,
    /// The task that will wait at the group's end.
    pub(super) owner: Option<Link<Task>>,
    /// The owner's children in the group that are unfinished or have unfinished descendants.
    pub(super) subtrees: AtomicUsize,
    cancelled: AtomicBool,
    /// Set in a group made only for a work-sharing construct's reductions, which is not what `cancel taskgroup` means.
    workshare_copies: Option<Arc<[Buffer]>>,
    pub reductions: Cell<Option<Reductions>>,
}

impl Task {
    /// The groups around the point that the task has reached, innermost first.
    pub fn groups(&self) -> impl Iterator<Item = Link<Group>> + use<> {
        core::iter::successors(self.group.get(), |group| group.outer)
    }
}

impl Member {
    pub fn begin_group(&self, workshare_copies: Option<Arc<[Buffer]>>) -> Link<Group> {
        let task = self.task();
        let group =
            Link::leak(Group { outer: task.group.get(), owner: Some(task), workshare_copies, ..Group::default() });
        task.group.set(Some(group));
        group
    }

    pub fn end_group(&self) {
        let task = self.task();
        let Some(group) = task.group.get().filter(|group| group.owner == Some(task)) else { return };
        self.run_descendants_until(|| group.subtrees.load(Acquire) == 0);
        task.group.set(group.outer);
        // SAFETY: `begin_group` leaked it, and the tasks that linked to it are gone.
        unsafe { group.destroy() };
    }

    /// Waits for the current task's descendants, which a trap has cut short, and ends its groups inside `outer`.
    #[cfg(not(standalone))]
    pub fn abandon_tasks(&self, outer: Option<Link<Group>>) {
        let task = self.task();
        if self.team.region().level > 0 {
            self.run_descendants_until(|| !task.has_descendants());
            task.table.set(None);
        }
        while task.group.get().is_some_and(|group| Some(group) != outer && group.owner == Some(task)) {
            self.end_group();
        }
    }

    pub fn cancel_group(&self) {
        let task = self.task();
        if let Some(group) = task.groups().find(|group| group.workshare_copies.is_none()).or(task.group.get()) {
            group.cancelled.store(true, Release);
        }
    }

    #[inline]
    pub fn is_task_cancelled(&self, task: &Task) -> bool {
        settings().cancellation
            && (self.team.is_cancelled() || task.groups().any(|group| group.cancelled.load(Acquire)))
    }
}
