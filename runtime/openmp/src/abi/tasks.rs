//! Tasks, task groups, task loops and task reductions.

use core::ffi::c_void;

use crate::memory::Link;
use crate::settings::settings;
use crate::task::{self, Dependences, Reductions, Request, Task};
use crate::team::Body;
use crate::team::thread::current;
use crate::workshare::space::{Space, even_share};

const FINAL: u32 = 1 << 1;
const DEPEND: u32 = 1 << 3;
const PRIORITY: u32 = 1 << 4;
const COUNTS_UP: u32 = 1 << 8;
const GRAINSIZE: u32 = 1 << 9;
const IF: u32 = 1 << 10;
const NOGROUP: u32 = 1 << 11;
const REDUCTION: u32 = 1 << 12;
const DETACH: u32 = 1 << 13;
const STRICT: u32 = 1 << 14;

/// Builds a task's data, the first argument, from its creator's record.
type Copier = Option<unsafe extern "C" fn(*mut c_void, *mut c_void)>;

/// A task's code and the record of what it captures.
#[derive(Clone, Copy)]
struct Closure {
    body: Body,
    record: *mut c_void,
    copier: Copier,
    size: usize,
    alignment: usize,
}

impl Closure {
    #[inline]
    fn request(&self, flags: u32, deferrable: bool, priority: i32) -> Request {
        Request {
            size: self.size,
            alignment: self.alignment.max(1),
            deferrable,
            is_final: flags & FINAL != 0,
            discardable: self.copier.is_none(),
            priority: if priority > 0 { settings().max_task_priority.min(priority as u32) } else { 0 },
            ..Request::plain(self.body)
        }
    }

    #[inline]
    unsafe fn copy_to(&self, data: *mut c_void) {
        // SAFETY: the ABI; `data` has the requested size.
        unsafe {
            match self.copier {
                Some(copier) => copier(data, self.record),
                None if self.size > 0 => data.copy_from_nonoverlapping(self.record, self.size),
                None => {}
            }
        }
    }
}

/// Each task's data starts with its two bounds, and then the address of any reductions. `amount` is the grain size or
/// the number of tasks, as `flags` say.
unsafe fn task_loop(closure: Closure, flags: u32, amount: u64, priority: i32, space: Space) {
    let (member, total) = (current(), space.count);
    let grouped = flags & NOGROUP == 0;
    // SAFETY: the ABI.
    let reductions =
        (flags & REDUCTION != 0).then(|| unsafe { Reductions::new(*closure.record.cast::<*mut usize>().add(2)) });
    let reductions = reductions.flatten().filter(|_| grouped);
    if total == 0 {
        return reductions.map_or((), Reductions::mark_unused);
    }
    if grouped {
        member.begin_group(None).reductions.set(reductions.inspect(|it| it.register(member.team.size())));
    }
    let grain = (flags & GRAINSIZE != 0).then_some(amount.max(1));
    let exact_grain = grain.filter(|_| flags & STRICT != 0);
    let tasks = match (exact_grain, grain) {
        (Some(grain), _) => total.div_ceil(grain),
        (_, Some(grain)) => (total / grain).max(1),
        _ => total.min(if amount == 0 { member.team.size().into() } else { amount }),
    };
    let request = closure.request(flags, flags & IF != 0, priority);
    for index in (0..tasks).take_while(|_| !member.is_task_cancelled(&member.task())) {
        let iterations = match exact_grain {
            Some(grain) => index * grain..total.min((index * grain).saturating_add(grain)),
            None => even_share(total, tasks, index),
        };
        // SAFETY: the ABI.
        unsafe {
            member.spawn(&request, |data, _| {
                closure.copy_to(data);
                data.cast::<[u64; 2]>().write(space.bounds(iterations));
            });
        }
    }
    if grouped {
        member.end_group();
    }
}

/// A task that does nothing but take its place among `dependences`.
pub unsafe fn empty_task(dependences: *const usize, deferrable: bool) {
    extern "C" fn nothing(_: *mut c_void) {}
    // SAFETY: the ABI.
    unsafe {
        if let dependences @ Some(_) = Dependences::new(dependences) {
            current().spawn(&Request { dependences, deferrable, ..Request::plain(nothing) }, |_, _| {});
        }
    }
}

entry_points! {
    /// Older compilers pass fewer arguments, so the last three count only where `flags` say.
    fn GOMP_task(
        body: Body, record: *mut c_void, copier: Copier, size: usize, alignment: usize, deferrable: bool, flags: u32,
        dependences: *const usize, priority: i32, event: *mut *mut Task,
    ) {
        let (member, closure) = (current(), Closure { body, record, copier, size, alignment });
        let detached = flags & DETACH != 0;
        if !detached && member.is_task_cancelled(&member.task()) {
            return;
        }
        if detached {
            // Whoever has its event may fulfil that at any time, or never.
            crate::traps::forbid_leaving();
        }
        // SAFETY: the ABI. A detached task's own copy of its event is the first word of its record.
        unsafe {
            let request = Request {
                in_place: copier.is_none().then_some(record),
                detached,
                discardable: copier.is_none() && !detached,
                dependences: if flags & DEPEND != 0 { Dependences::new(dependences) } else { None },
                ..closure.request(flags, deferrable, if flags & PRIORITY != 0 { priority } else { 0 })
            };
            member.spawn(&request, |data, task| {
                if detached {
                    *event = task;
                    if !record.is_null() {
                        *record.cast() = task;
                    }
                }
                closure.copy_to(data);
            });
        }
    }

    fn GOMP_taskloop(
        body: Body, record: *mut c_void, copier: Copier, size: usize, alignment: usize, flags: u32, amount: u64,
        priority: i32, start: i64, end: i64, step: i64,
    ) {
        let space = Space::signed(start, end, step);
        // SAFETY: the ABI.
        unsafe { task_loop(Closure { body, record, copier, size, alignment }, flags, amount, priority, space) }
    }

    fn GOMP_taskloop_ull(
        body: Body, record: *mut c_void, copier: Copier, size: usize, alignment: usize, flags: u32, amount: u64,
        priority: i32, start: u64, end: u64, step: u64,
    ) {
        let space = Space::unsigned(flags & COUNTS_UP != 0, start, end, step);
        // SAFETY: the ABI.
        unsafe { task_loop(Closure { body, record, copier, size, alignment }, flags, amount, priority, space) }
    }

    fn GOMP_taskwait() {
        current().finish_children();
    }

    fn GOMP_taskwait_depend(dependences: *const usize) {
        // SAFETY: the ABI.
        unsafe { empty_task(dependences, false) }
    }

    fn GOMP_taskwait_depend_nowait(dependences: *const usize) {
        // SAFETY: the ABI.
        unsafe { empty_task(dependences, true) }
    }

    fn GOMP_taskyield() {
        current().run_one_descendant();
    }

    fn GOMP_taskgroup_start() {
        current().begin_group(None);
    }

    fn GOMP_taskgroup_end() {
        current().end_group();
    }

    fn GOMP_taskgroup_reduction_register(reductions: *mut usize) {
        let member = current();
        if let Some(group) = member.task().groups().next() {
            // SAFETY: the ABI.
            group.reductions.set(unsafe { Reductions::new(reductions) }.inspect(|it| it.register(member.team.size())));
        }
    }

    fn GOMP_taskgroup_reduction_unregister(reductions: *mut usize) {
        // SAFETY: the ABI.
        unsafe { Reductions::new(reductions).map_or((), |reductions| reductions.unregister()) }
    }

    /// Replaces `count` addresses by those of this thread's copies, and appends the first `originals` originals.
    fn GOMP_task_reduction_remap(count: usize, originals: usize, addresses: *mut usize) {
        // SAFETY: the ABI.
        let addresses = unsafe { core::slice::from_raw_parts_mut(addresses, count + originals) };
        for index in 0..count {
            let (copy, original) = current().reduction_copy(addresses[index]);
            addresses[index] = copy;
            if let Some(slot) = addresses.get_mut(count + index) {
                *slot = original;
            }
        }
    }

    fn omp_fulfill_event | omp_fulfill_event_(event: Option<Link<Task>>) {
        if let Some(task) = event {
            task::fulfil(task);
        }
    }
}
