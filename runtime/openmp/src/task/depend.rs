//! Dependences between sibling tasks.
//!
//! The parent keeps, for each address, its last writer and the readers since. Only the parent's thread uses that
//! table; tasks meet other threads only in the nodes of the graph.

use alloc::collections::BTreeMap;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::sync::atomic::AtomicUsize;
use core::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};

use super::Task;
use crate::memory::Link;
use crate::sync::locked::Locked;
use crate::team::{Member, Team};

/// How GCC passes `omp_all_memory`.
const ALL_MEMORY: usize = 0;

/// GCC's array of `depend` clauses, in either layout:
///
/// - `[total, writers, address...]`, with the writers first;
/// - `[0, total, writers, mutexinoutsets, readers, address..., depobj...]`, a depobj being `&[address, kind]`.
#[derive(Clone, Copy)]
pub struct Dependences(*const usize);

impl Dependences {
    const KIND_IN: usize = 1;

    /// # Safety
    /// `array` must be null, or have one of the layouts for as long as the result is used.
    pub unsafe fn new(array: *const usize) -> Option<Self> {
        (!array.is_null()).then_some(Self(array))
    }

    /// Each address, and whether it is written. `mutexinoutset` and `inoutset` count as writes, which orders more
    /// than it must.
    fn accesses(self) -> impl Iterator<Item = (usize, bool)> {
        // SAFETY: the counts in the header keep every index inside the array.
        let word = move |index: usize| unsafe { *self.0.add(index) };
        let (header, total, writers, direct) = match (word(0), word(1)) {
            (0, 0) => (2, 0, 0, 0),
            (0, total) => (5, total, word(2) + word(3), word(2) + word(3) + word(4)),
            (total, writers) => (2, total, writers, total),
        };
        (0..total).map(move |index| {
            if index < direct {
                return (word(header + index), index < writers);
            }
            // SAFETY: the entries after the direct ones point to depobjs.
            let [address, kind] = unsafe { *(word(header + index) as *const [usize; 2]) };
            (address, kind != Self::KIND_IN)
        })
    }
}

pub struct Node {
    /// Unfinished predecessors, plus one while edges are being added.
    blockers: AtomicUsize,
    /// `None` once the task is done.
    successors: Locked<Option<Vec<Arc<Node>>>>,
    /// The task to queue when it is free. `None` if its creator waits to run it.
    deferred: Option<Link<Task>>,
}

// SAFETY: only the thread that takes `blockers` to zero uses the link; the rest is atomic or locked.
unsafe impl Send for Node {}
// SAFETY: as above.
unsafe impl Sync for Node {}

impl Node {
    fn is_pending(&self) -> bool {
        self.successors.with(|successors| successors.is_some())
    }

    fn precede(self: &Arc<Self>, later: &Arc<Self>) {
        self.successors.with(|successors| {
            if let Some(successors) = successors
                && !Arc::ptr_eq(self, later)
            {
                later.blockers.fetch_add(1, Relaxed);
                successors.push(later.clone());
            }
        });
    }

    /// Queues the tasks that waited only for this one. True if the team has yet to be notified of something.
    pub fn release_successors(&self, team: &Team, runner: Option<&Member>) -> bool {
        let successors = self.successors.with(Option::take).unwrap_or_default();
        for freed in successors.iter().filter(|successor| successor.blockers.fetch_sub(1, AcqRel) == 1) {
            match (freed.deferred, runner) {
                (Some(task), Some(runner)) => runner.enqueue(task),
                (Some(task), None) => team.queue.push(task),
                (None, _) => {}
            }
        }
        !successors.is_empty()
    }
}

#[derive(Default)]
struct Users {
    writer: Option<Arc<Node>>,
    readers: Vec<Arc<Node>>,
}

#[derive(Default)]
pub struct Table {
    users: BTreeMap<usize, Users>,
    /// The last task that wrote `omp_all_memory`, which stands for all that `users` held before it.
    last_for_all: Option<Arc<Node>>,
    /// Accesses to record before finished tasks are next swept out, which keeps the table near its live size.
    until_sweep: usize,
}

impl Table {
    fn record(&mut self, node: &Arc<Node>, address: usize, writes: bool) {
        self.last_for_all.iter().for_each(|earlier| earlier.precede(node));
        if address == ALL_MEMORY && writes {
            for users in core::mem::take(&mut self.users).values() {
                users.writer.iter().chain(&users.readers).for_each(|user| user.precede(node));
            }
            self.last_for_all = Some(node.clone());
            return;
        }
        if self.until_sweep == 0 {
            self.sweep();
        }
        self.until_sweep -= 1;
        let users = self.users.entry(address).or_default();
        users.writer.iter().for_each(|writer| writer.precede(node));
        if writes {
            users.readers.drain(..).for_each(|reader| reader.precede(node));
            users.writer = Some(node.clone());
        } else {
            users.readers.push(node.clone());
        }
    }

    fn sweep(&mut self) {
        self.until_sweep = 1024;
        self.users.retain(|_, users| {
            users.writer.take_if(|writer| !writer.is_pending());
            users.readers.retain(|reader| reader.is_pending());
            let live = users.readers.len() + usize::from(users.writer.is_some());
            self.until_sweep += live;
            live > 0
        });
    }
}

impl Task {
    pub(super) fn has_dependent_children(&self) -> bool {
        let table = self.table.take();
        let has_table = table.is_some();
        self.table.set(table);
        has_table
    }
}

impl Member {
    /// Orders a new `task` after the siblings that it depends on. True if it may run now, which an `undeferred` one
    /// waits for. Otherwise the last of those siblings will queue it.
    pub(super) fn await_siblings(&self, task: Link<Task>, dependences: Dependences, undeferred: bool) -> bool {
        let node = Arc::new(Node {
            blockers: AtomicUsize::new(1),
            successors: Locked::new(Some(Vec::new())),
            deferred: (!undeferred).then_some(task),
        });
        task.node.set(Some(node.clone()));
        let parent = self.task();
        let mut table = parent.table.take().unwrap_or_default();
        dependences.accesses().for_each(|(address, writes)| table.record(&node, address, writes));
        parent.table.set(Some(table));
        let free = node.blockers.fetch_sub(1, AcqRel) == 1;
        if undeferred {
            self.run_descendants_until(|| node.blockers.load(Acquire) == 0);
        }
        free || undeferred
    }
}
