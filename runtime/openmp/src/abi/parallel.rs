//! Parallel regions, barriers, `single` and cancellation.

use core::ffi::c_void;

use super::loops::{at_run_time, positive, sections};
use crate::memory::Link;
use crate::settings::icvs::Binding;
use crate::settings::settings;
use crate::task::{Group, Reductions};
use crate::team::Body;
use crate::team::region::{self, Extras};
use crate::team::thread::current;
use crate::workshare::Loop;
use crate::workshare::Policy::{Guided, Monotonic, Nonmonotonic, Static};
use crate::workshare::space::Space;

const CANCEL_LOOP: i32 = 2;
const CANCEL_SECTIONS: i32 = 4;
const CANCEL_TASKGROUP: i32 = 8;

/// The `proc_bind` clause in a region's flags.
fn binding(flags: u32) -> Option<Binding> {
    [Binding::Primary, Binding::Close, Binding::Spread].into_iter().find(|&binding| binding as u32 == flags & 7)
}

/// For a caller that runs the body itself, and so cannot be taken out of it.
unsafe fn begin(body: Body, data: *mut c_void, threads: u32, flags: u32, first_loop: Option<Loop>) {
    crate::traps::forbid_leaving();
    // SAFETY: the ABI.
    unsafe { region::recruit(threads).begin(body, data, binding(flags), Extras { first_loop, group: None }) }
}

unsafe fn run(body: Body, data: *mut c_void, threads: u32, flags: u32, first_loop: Option<Loop>) {
    // SAFETY: the ABI.
    unsafe {
        region::recruit(threads).begin(body, data, binding(flags), Extras { first_loop, group: None });
        current().run_region(body, data);
    }
    region::end();
}

fn is_cancelled(construct: i32) -> bool {
    let member = current();
    match construct {
        CANCEL_LOOP | CANCEL_SECTIONS => member.is_workshare_cancelled(),
        CANCEL_TASKGROUP => member.is_task_cancelled(&member.task()),
        _ => member.team.is_cancelled(),
    }
}

entry_points! {
    fn GOMP_parallel(body: Body, data: *mut c_void, threads: u32, flags: u32) {
        // SAFETY: the ABI.
        unsafe { run(body, data, threads, flags, None) }
    }

    /// `data` starts with the address of the reductions. Returns the size of the team.
    fn GOMP_parallel_reductions(body: Body, data: *mut c_void, threads: u32, flags: u32) -> u32 {
        let (team, group) = (region::recruit(threads), Group::default());
        let size = team.size;
        // SAFETY: the ABI. The group outlives the region.
        unsafe {
            group.reductions.set(Reductions::new(*data.cast()).inspect(|reductions| reductions.register(size)));
            team.begin(body, data, binding(flags), Extras { first_loop: None, group: Some(Link::to(&group)) });
            current().run_region(body, data);
        }
        region::end();
        size
    }

    fn GOMP_parallel_sections(body: Body, data: *mut c_void, threads: u32, count: u32, flags: u32) {
        // SAFETY: the ABI.
        unsafe { run(body, data, threads, flags, Some(sections(count))) }
    }

    fn GOMP_parallel_loop_static(
        body: Body, data: *mut c_void, threads: u32, start: i64, end: i64, step: i64, chunk: i64, flags: u32,
    ) {
        let shape = Loop::new(Space::signed(start, end, step), Static, positive(chunk));
        // SAFETY: the ABI.
        unsafe { run(body, data, threads, flags, Some(shape)) }
    }

    fn GOMP_parallel_loop_dynamic(
        body: Body, data: *mut c_void, threads: u32, start: i64, end: i64, step: i64, chunk: i64, flags: u32,
    ) {
        let shape = Loop::new(Space::signed(start, end, step), Monotonic, positive(chunk));
        // SAFETY: the ABI.
        unsafe { run(body, data, threads, flags, Some(shape)) }
    }

    fn GOMP_parallel_loop_nonmonotonic_dynamic(
        body: Body, data: *mut c_void, threads: u32, start: i64, end: i64, step: i64, chunk: i64, flags: u32,
    ) {
        let shape = Loop::new(Space::signed(start, end, step), Nonmonotonic, positive(chunk));
        // SAFETY: the ABI.
        unsafe { run(body, data, threads, flags, Some(shape)) }
    }

    fn GOMP_parallel_loop_guided | GOMP_parallel_loop_nonmonotonic_guided(
        body: Body, data: *mut c_void, threads: u32, start: i64, end: i64, step: i64, chunk: i64, flags: u32,
    ) {
        let shape = Loop::new(Space::signed(start, end, step), Guided, positive(chunk));
        // SAFETY: the ABI.
        unsafe { run(body, data, threads, flags, Some(shape)) }
    }

    fn GOMP_parallel_loop_runtime(
        body: Body, data: *mut c_void, threads: u32, start: i64, end: i64, step: i64, flags: u32,
    ) {
        // SAFETY: the ABI.
        unsafe { run(body, data, threads, flags, Some(at_run_time(Space::signed(start, end, step), Monotonic))) }
    }

    fn GOMP_parallel_loop_nonmonotonic_runtime | GOMP_parallel_loop_maybe_nonmonotonic_runtime(
        body: Body, data: *mut c_void, threads: u32, start: i64, end: i64, step: i64, flags: u32,
    ) {
        // SAFETY: the ABI.
        unsafe { run(body, data, threads, flags, Some(at_run_time(Space::signed(start, end, step), Nonmonotonic))) }
    }

    /// Before GCC 4.9, the caller ran the body itself, between a `_start` function and `GOMP_parallel_end`.
    fn GOMP_parallel_start(body: Body, data: *mut c_void, threads: u32) {
        // SAFETY: the ABI.
        unsafe { begin(body, data, threads, 0, None) }
    }

    fn GOMP_parallel_sections_start(body: Body, data: *mut c_void, threads: u32, count: u32) {
        // SAFETY: the ABI.
        unsafe { begin(body, data, threads, 0, Some(sections(count))) }
    }

    fn GOMP_parallel_loop_static_start(
        body: Body, data: *mut c_void, threads: u32, start: i64, end: i64, step: i64, chunk: i64,
    ) {
        let shape = Loop::new(Space::signed(start, end, step), Static, positive(chunk));
        // SAFETY: the ABI.
        unsafe { begin(body, data, threads, 0, Some(shape)) }
    }

    fn GOMP_parallel_loop_dynamic_start(
        body: Body, data: *mut c_void, threads: u32, start: i64, end: i64, step: i64, chunk: i64,
    ) {
        let shape = Loop::new(Space::signed(start, end, step), Monotonic, positive(chunk));
        // SAFETY: the ABI.
        unsafe { begin(body, data, threads, 0, Some(shape)) }
    }

    fn GOMP_parallel_loop_guided_start(
        body: Body, data: *mut c_void, threads: u32, start: i64, end: i64, step: i64, chunk: i64,
    ) {
        let shape = Loop::new(Space::signed(start, end, step), Guided, positive(chunk));
        // SAFETY: the ABI.
        unsafe { begin(body, data, threads, 0, Some(shape)) }
    }

    fn GOMP_parallel_loop_runtime_start(body: Body, data: *mut c_void, threads: u32, start: i64, end: i64, step: i64) {
        // SAFETY: the ABI.
        unsafe { begin(body, data, threads, 0, Some(at_run_time(Space::signed(start, end, step), Monotonic))) }
    }

    fn GOMP_parallel_end() {
        region::end();
    }

    fn GOMP_barrier() {
        current().barrier();
    }

    fn GOMP_barrier_cancel() -> bool {
        current().barrier()
    }

    fn GOMP_single_start() -> bool {
        current().claim_single()
    }

    /// Null for the thread that is to run the construct.
    fn GOMP_single_copy_start() -> *mut c_void {
        let member = current();
        if member.claim_single() { core::ptr::null_mut() } else { member.broadcast(None) }
    }

    fn GOMP_single_copy_end(record: *mut c_void) {
        current().broadcast(Some(record));
    }

    fn GOMP_cancellation_point(construct: i32) -> bool {
        settings().cancellation && is_cancelled(construct)
    }

    fn GOMP_cancel(construct: i32, condition: bool) -> bool {
        if !settings().cancellation {
            return false;
        }
        match construct {
            _ if !condition => return is_cancelled(construct),
            CANCEL_LOOP | CANCEL_SECTIONS => current().cancel_workshare(),
            CANCEL_TASKGROUP => current().cancel_group(),
            _ => current().team.cancel(),
        }
        true
    }
}
