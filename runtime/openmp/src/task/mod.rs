//! Tasks: making them, and what happens when one ends.
//!
//! A task's record lives until the task and all its descendants are done, or its last descendant takes its place. So a
//! running or queued task can always walk up to its ancestors, and "this record is the only one left in its subtree"
//! is how barriers and task groups know that they may end.

mod completion;
mod depend;
mod group;
mod pool;
mod reduction;
mod schedule;

use alloc::boxed::Box;
use alloc::sync::Arc;
use core::cell::Cell;
use core::ffi::c_void;
use core::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};
use core::sync::atomic::{AtomicU8, AtomicU64};

use self::completion::complete;
pub use self::completion::fulfil;
pub use self::depend::Dependences;
use self::depend::{Node, Table};
pub use self::group::Group;
use self::pool::Pool;
pub use self::reduction::Reductions;
pub use self::schedule::SharedQueue;
use crate::memory::Link;
use crate::settings::icvs::Icvs;
use crate::settings::settings;
use crate::sync::deque::Deque;
use crate::sync::padded::Padded;
use crate::team::{Body, Member, Team};

/// In `Task::counts`: a child that has not completed.
const CHILD: u64 = 1;
/// In `Task::counts`: the task's own hold on its record, or that of a child's record.
const HOLD: u64 = 1 << 32;
/// A member with this many tasks queued, and two for each member, runs new ones at once. That bounds both memory and
/// overhead.
const ENOUGH_QUEUED: usize = 64;
const DEQUE_CAPACITY: usize = 256;
/// A task with this many children unfinished helps to run them before it makes more.
const ENOUGH_CHILDREN: u64 = 4096;
/// One generation in this many is queued even if enough are, so that a chain of tasks cannot overflow the stack.
const GENERATIONS_ON_THE_STACK: u32 = 128;

pub struct Task {
    counts: AtomicU64,
    parent: Option<Link<Task>>,
    /// The ancestor whose depth is this one's without its lowest one bit. A walk up a long chain takes these short cuts.
    elder: Option<Link<Task>>,
    team: Link<Team>,
    body: Option<Body>,
    data: *mut c_void,
    pub icvs: Cell<Icvs>,
    /// The innermost group around the point that the task has reached.
    group: Cell<Option<Link<Group>>>,
    /// The parent's own group, if it waits for this subtree.
    counted_in: Option<Link<Group>>,
    /// Where its thread's deque ended when it began. What lies above descends from it.
    mark: Cell<usize>,
    /// Its place among its siblings' dependences.
    node: Cell<Option<Arc<Node>>>,
    /// Its children's dependences.
    table: Cell<Option<Box<Table>>>,
    pool: Option<Link<Pool>>,
    depth: u32,
    priority: u32,
    /// For a detached task, how many of its body and its event are outstanding; otherwise zero.
    outstanding: AtomicU8,
    pub is_final: bool,
    discardable: bool,
    /// Whether it has taken an ancestor's place, and so is not a child that `parent` waits for.
    is_adopted: bool,
}

/// A task to be made.
pub struct Request {
    pub body: Body,
    /// The size and alignment of the task's own copy of its data.
    pub size: usize,
    pub alignment: usize,
    /// Data that needs no copy if the task runs at once.
    pub in_place: Option<*mut c_void>,
    pub deferrable: bool,
    pub is_final: bool,
    pub detached: bool,
    /// Whether cancellation may skip the body: not if it has destructors to run.
    pub discardable: bool,
    pub priority: u32,
    pub dependences: Option<Dependences>,
}

impl Request {
    /// A task without data or clauses, which runs at once.
    pub fn plain(body: Body) -> Self {
        Self {
            body,
            size: 0,
            alignment: 1,
            in_place: None,
            deferrable: false,
            is_final: false,
            detached: false,
            discardable: true,
            priority: 0,
            dependences: None,
        }
    }
}

pub struct MemberTasks {
    current: Cell<Option<Link<Task>>>,
    last_victim: Cell<usize>,
    pool: Pool,
    deque: Deque<Task, DEQUE_CAPACITY>,
    implicit: Padded<Task>,
}

impl MemberTasks {
    pub fn new(team: Link<Team>) -> Self {
        Self {
            current: Cell::new(None),
            last_victim: Cell::new(0),
            pool: Pool::default(),
            deque: Deque::default(),
            implicit: Padded(Task::root(team, settings().icvs)),
        }
    }
}

impl Task {
    #[inline]
    fn root(team: Link<Team>, icvs: Icvs) -> Self {
        Self {
            counts: AtomicU64::new(HOLD),
            parent: None,
            elder: None,
            team,
            body: None,
            data: core::ptr::null_mut(),
            icvs: Cell::new(icvs),
            group: Cell::new(None),
            counted_in: None,
            mark: Cell::new(0),
            node: Cell::new(None),
            table: Cell::new(None),
            pool: None,
            depth: 0,
            priority: 0,
            outstanding: AtomicU8::new(0),
            is_final: false,
            discardable: false,
            is_adopted: false,
        }
    }

    pub fn is_explicit(&self) -> bool {
        self.parent.is_some()
    }

    fn unfinished_children(&self) -> u64 {
        self.counts.load(Acquire) % HOLD
    }

    /// Whether its children should be queued, to get its ancestors off the stack.
    fn must_unwind(&self) -> bool {
        (self.depth + 1).is_multiple_of(GENERATIONS_ON_THE_STACK) && self.unfinished_children() < ENOUGH_CHILDREN
    }

    fn has_descendants(&self) -> bool {
        self.counts.load(Acquire) != HOLD
    }

    /// Makes the parent and its group wait for this task.
    #[inline]
    fn enrol(&self, counts: u64) {
        if let Some(parent) = self.parent {
            parent.counts.fetch_add(counts, Relaxed);
        }
        if let Some(group) = self.counted_in {
            group.subtrees.fetch_add(1, Relaxed);
        }
    }
}

impl Member {
    /// The task that this member is running.
    #[inline]
    pub fn task(&self) -> Link<Task> {
        // SAFETY: the implicit task lives as long as the member.
        self.tasks.current.get().unwrap_or(unsafe { Link::to(&self.tasks.implicit) })
    }

    #[inline]
    pub fn begin_implicit_task(&self, icvs: Icvs, group: Option<Link<Group>>) {
        self.tasks.implicit.icvs.set(icvs);
        self.tasks.implicit.group.set(group);
    }

    /// Makes a child of the current task. `fill` gets the room for its data, and its event handle.
    ///
    /// # Safety
    /// The body must be safe to call on that data, on any member, at any time that the request allows.
    #[inline(always)]
    pub unsafe fn spawn(&self, request: &Request, fill: impl FnOnce(*mut c_void, *mut Task)) {
        let parent = self.task();
        if request.discardable && self.is_task_cancelled(&parent) {
            return;
        }
        let undeferred = !request.deferrable || parent.is_final;
        let queued = if request.priority == 0 { self.tasks.deque.len() } else { self.team.queue.len() / 16 };
        let enough = (2 * self.team.size() as usize).clamp(ENOUGH_QUEUED, DEQUE_CAPACITY);
        // Outside any region, nobody would come back for a queued task.
        let at_once = undeferred || (queued >= enough && !parent.must_unwind()) || self.team.region().level == 0;
        let dependences =
            request.dependences.filter(|_| request.detached || !at_once || parent.has_dependent_children());
        let unnoticed = at_once && !request.detached && dependences.is_none();

        let in_place = request.in_place.filter(|_| unnoticed);
        let (size, alignment) = if in_place.is_some() { (0, 1) } else { (request.size, request.alignment) };
        let task = self.tasks.pool.place(size, alignment, |room, pool| Task {
            parent: Some(parent),
            elder: (0..parent.depth.trailing_ones()).try_fold(parent, |task, _| task.elder),
            body: Some(request.body),
            data: in_place.unwrap_or(room),
            group: parent.group.clone(),
            counted_in: parent.group.get().filter(|group| group.owner == Some(parent)),
            pool,
            depth: parent.depth + 1,
            priority: request.priority,
            outstanding: AtomicU8::new(if request.detached { 2 } else { 0 }),
            is_final: request.is_final || parent.is_final,
            discardable: request.discardable,
            ..Task::root(self.team, parent.icvs.get())
        });
        if in_place.is_none() {
            fill(task.data, task.as_ptr());
        }
        if unnoticed {
            return self.run_unnoticed(task);
        }
        self.announce_tasks();
        if self.team.region().level == 0 {
            crate::team::thread::finish_tasks_at_exit();
        }
        task.enrol(CHILD + HOLD);
        if dependences.is_some_and(|dependences| !self.await_siblings(task, dependences, undeferred)) {
            while parent.unfinished_children() > ENOUGH_CHILDREN && self.run_one_descendant() {}
        } else if at_once {
            self.execute(task);
        } else {
            self.enqueue(task);
        }
    }

    /// Runs a task that nobody else has heard of. Only if it leaves descendants behind need its parent count it.
    #[inline]
    fn run_unnoticed(&self, task: Link<Task>) {
        self.run_body(task);
        if task.has_descendants() {
            task.enrol(CHILD + HOLD);
            complete(task, Some(self));
        } else {
            // SAFETY: nothing else links to it.
            unsafe { Pool::release(task, Some(&self.tasks.pool)) };
        }
    }

    #[inline]
    fn run_body(&self, task: Link<Task>) {
        let suspended = self.tasks.current.replace(Some(task));
        task.mark.set(self.tasks.deque.mark());
        if let Some(body) = task.body.filter(|_| !(task.discardable && self.is_task_cancelled(&task))) {
            // SAFETY: the promise made to `spawn`.
            unsafe { self.run_body_of_call(body, task.data) };
        }
        self.tasks.current.set(suspended);
    }

    fn execute(&self, task: Link<Task>) {
        self.replace_finished_ancestors(task);
        self.run_body(task);
        self.body_returned(task);
    }

    #[inline]
    fn body_returned(&self, task: Link<Task>) {
        if task.outstanding.load(Relaxed) == 0 || task.outstanding.fetch_sub(1, AcqRel) == 1 {
            complete(task, Some(self));
        }
    }
}
