//! Loops and `sections`. Bounds go back as 64 bits, whether the loop is over `long` or `unsigned long long`.

use core::ffi::c_void;

use crate::settings::icvs::{Kind, Schedule};
use crate::task::Reductions;
use crate::team::thread::current;
use crate::workshare::Policy::{self, Guided, Monotonic, Nonmonotonic, Static};
use crate::workshare::space::Space;
use crate::workshare::{Clauses, Loop};

pub fn positive(chunk: i64) -> u64 {
    chunk.max(0) as u64
}

/// `schedule(runtime)`. A dynamic schedule without the monotonic modifier gets the policy `dynamic`.
pub fn at_run_time(space: Space, dynamic: Policy) -> Loop {
    let Schedule { kind, monotonic, chunk } = current().icvs().schedule;
    of_kind(space, kind, if monotonic { Monotonic } else { dynamic }, chunk.into())
}

/// `schedule` is as `omp_sched_t`, except that 0 means runtime and 4 nonmonotonic runtime.
pub fn scheduled(space: Space, schedule: i64, chunk: u64) -> Loop {
    let dynamic = if schedule as u32 & Schedule::MONOTONIC == 0 { Nonmonotonic } else { Monotonic };
    match Kind::from_code(schedule as u32) {
        None | Some(Kind::Auto) => at_run_time(space, dynamic),
        Some(kind) => of_kind(space, kind, dynamic, chunk),
    }
}

fn of_kind(space: Space, kind: Kind, dynamic: Policy, chunk: u64) -> Loop {
    match kind {
        Kind::Static => Loop::new(space, Static, chunk),
        Kind::Dynamic => Loop::new(space, dynamic, chunk),
        Kind::Guided => Loop::new(space, Guided, chunk),
        Kind::Auto => Loop::new(space, Static, 0),
    }
}

/// Sections are numbered from 1.
pub fn sections(count: u32) -> Loop {
    Loop::new(Space::signed(1, i64::from(count) + 1, 1), Monotonic, 1)
}

/// # Safety
/// As for [`Reductions::new`].
pub unsafe fn clauses(reductions: *mut usize, scratch: Option<&mut *mut c_void>) -> Clauses<'_> {
    // SAFETY: the caller's promise.
    Clauses { doacross: &[], reductions: unsafe { Reductions::new(reductions) }, scratch }
}

fn begin(shape: Loop, first: &mut u64, bound: &mut u64) -> bool {
    begin_with(shape, Clauses::default(), Some((first, bound)))
}

/// Without `bounds` to fill in, compiled code divides the iterations itself.
pub fn begin_with(shape: Loop, clauses: Clauses, bounds: Option<(&mut u64, &mut u64)>) -> bool {
    current().begin_loop(&shape, clauses);
    bounds.is_none_or(|(first, bound)| next(first, bound))
}

#[inline(never)]
extern "C" fn next(first: &mut u64, bound: &mut u64) -> bool {
    current().next_chunk().map(|bounds| [*first, *bound] = bounds).is_some()
}

fn next_section() -> u32 {
    current().next_chunk().map_or(0, |[section, _]| section as u32)
}

entry_points! {
    fn GOMP_loop_static_start(start: i64, end: i64, step: i64, chunk: i64, first: &mut u64, bound: &mut u64) -> bool {
        begin(Loop::new(Space::signed(start, end, step), Static, positive(chunk)), first, bound)
    }

    fn GOMP_loop_dynamic_start(start: i64, end: i64, step: i64, chunk: i64, first: &mut u64, bound: &mut u64) -> bool {
        begin(Loop::new(Space::signed(start, end, step), Monotonic, positive(chunk)), first, bound)
    }

    fn GOMP_loop_nonmonotonic_dynamic_start(
        start: i64, end: i64, step: i64, chunk: i64, first: &mut u64, bound: &mut u64,
    ) -> bool {
        begin(Loop::new(Space::signed(start, end, step), Nonmonotonic, positive(chunk)), first, bound)
    }

    fn GOMP_loop_guided_start | GOMP_loop_nonmonotonic_guided_start(
        start: i64, end: i64, step: i64, chunk: i64, first: &mut u64, bound: &mut u64,
    ) -> bool {
        begin(Loop::new(Space::signed(start, end, step), Guided, positive(chunk)), first, bound)
    }

    fn GOMP_loop_runtime_start(start: i64, end: i64, step: i64, first: &mut u64, bound: &mut u64) -> bool {
        begin(at_run_time(Space::signed(start, end, step), Monotonic), first, bound)
    }

    fn GOMP_loop_nonmonotonic_runtime_start | GOMP_loop_maybe_nonmonotonic_runtime_start(
        start: i64, end: i64, step: i64, first: &mut u64, bound: &mut u64,
    ) -> bool {
        begin(at_run_time(Space::signed(start, end, step), Nonmonotonic), first, bound)
    }

    fn GOMP_loop_start(
        start: i64, end: i64, step: i64, schedule: i64, chunk: i64, first: Option<&mut u64>, bound: Option<&mut u64>,
        reductions: *mut usize, scratch: Option<&mut *mut c_void>,
    ) -> bool {
        let shape = scheduled(Space::signed(start, end, step), schedule, positive(chunk));
        // SAFETY: the ABI.
        begin_with(shape, unsafe { clauses(reductions, scratch) }, first.zip(bound))
    }

    fn GOMP_loop_ordered_static_start(
        start: i64, end: i64, step: i64, chunk: i64, first: &mut u64, bound: &mut u64,
    ) -> bool {
        begin(Loop::new(Space::signed(start, end, step), Static, positive(chunk)).ordered(), first, bound)
    }

    fn GOMP_loop_ordered_dynamic_start(
        start: i64, end: i64, step: i64, chunk: i64, first: &mut u64, bound: &mut u64,
    ) -> bool {
        begin(Loop::new(Space::signed(start, end, step), Monotonic, positive(chunk)).ordered(), first, bound)
    }

    fn GOMP_loop_ordered_guided_start(
        start: i64, end: i64, step: i64, chunk: i64, first: &mut u64, bound: &mut u64,
    ) -> bool {
        begin(Loop::new(Space::signed(start, end, step), Guided, positive(chunk)).ordered(), first, bound)
    }

    fn GOMP_loop_ordered_runtime_start(start: i64, end: i64, step: i64, first: &mut u64, bound: &mut u64) -> bool {
        begin(at_run_time(Space::signed(start, end, step), Monotonic).ordered(), first, bound)
    }

    fn GOMP_loop_ordered_start(
        start: i64, end: i64, step: i64, schedule: i64, chunk: i64, first: Option<&mut u64>, bound: Option<&mut u64>,
        reductions: *mut usize, scratch: Option<&mut *mut c_void>,
    ) -> bool {
        let shape = scheduled(Space::signed(start, end, step), schedule, positive(chunk)).ordered();
        // SAFETY: the ABI.
        begin_with(shape, unsafe { clauses(reductions, scratch) }, first.zip(bound))
    }

    fn GOMP_loop_ull_static_start(
        up: bool, start: u64, end: u64, step: u64, chunk: u64, first: &mut u64, bound: &mut u64,
    ) -> bool {
        begin(Loop::new(Space::unsigned(up, start, end, step), Static, chunk), first, bound)
    }

    fn GOMP_loop_ull_dynamic_start(
        up: bool, start: u64, end: u64, step: u64, chunk: u64, first: &mut u64, bound: &mut u64,
    ) -> bool {
        begin(Loop::new(Space::unsigned(up, start, end, step), Monotonic, chunk), first, bound)
    }

    fn GOMP_loop_ull_nonmonotonic_dynamic_start(
        up: bool, start: u64, end: u64, step: u64, chunk: u64, first: &mut u64, bound: &mut u64,
    ) -> bool {
        begin(Loop::new(Space::unsigned(up, start, end, step), Nonmonotonic, chunk), first, bound)
    }

    fn GOMP_loop_ull_guided_start | GOMP_loop_ull_nonmonotonic_guided_start(
        up: bool, start: u64, end: u64, step: u64, chunk: u64, first: &mut u64, bound: &mut u64,
    ) -> bool {
        begin(Loop::new(Space::unsigned(up, start, end, step), Guided, chunk), first, bound)
    }

    fn GOMP_loop_ull_runtime_start(
        up: bool, start: u64, end: u64, step: u64, first: &mut u64, bound: &mut u64,
    ) -> bool {
        begin(at_run_time(Space::unsigned(up, start, end, step), Monotonic), first, bound)
    }

    fn GOMP_loop_ull_nonmonotonic_runtime_start | GOMP_loop_ull_maybe_nonmonotonic_runtime_start(
        up: bool, start: u64, end: u64, step: u64, first: &mut u64, bound: &mut u64,
    ) -> bool {
        begin(at_run_time(Space::unsigned(up, start, end, step), Nonmonotonic), first, bound)
    }

    fn GOMP_loop_ull_start(
        up: bool, start: u64, end: u64, step: u64, schedule: i64, chunk: u64, first: Option<&mut u64>,
        bound: Option<&mut u64>, reductions: *mut usize, scratch: Option<&mut *mut c_void>,
    ) -> bool {
        let shape = scheduled(Space::unsigned(up, start, end, step), schedule, chunk);
        // SAFETY: the ABI.
        begin_with(shape, unsafe { clauses(reductions, scratch) }, first.zip(bound))
    }

    fn GOMP_loop_ull_ordered_static_start(
        up: bool, start: u64, end: u64, step: u64, chunk: u64, first: &mut u64, bound: &mut u64,
    ) -> bool {
        begin(Loop::new(Space::unsigned(up, start, end, step), Static, chunk).ordered(), first, bound)
    }

    fn GOMP_loop_ull_ordered_dynamic_start(
        up: bool, start: u64, end: u64, step: u64, chunk: u64, first: &mut u64, bound: &mut u64,
    ) -> bool {
        begin(Loop::new(Space::unsigned(up, start, end, step), Monotonic, chunk).ordered(), first, bound)
    }

    fn GOMP_loop_ull_ordered_guided_start(
        up: bool, start: u64, end: u64, step: u64, chunk: u64, first: &mut u64, bound: &mut u64,
    ) -> bool {
        begin(Loop::new(Space::unsigned(up, start, end, step), Guided, chunk).ordered(), first, bound)
    }

    fn GOMP_loop_ull_ordered_runtime_start(
        up: bool, start: u64, end: u64, step: u64, first: &mut u64, bound: &mut u64,
    ) -> bool {
        begin(at_run_time(Space::unsigned(up, start, end, step), Monotonic).ordered(), first, bound)
    }

    fn GOMP_loop_ull_ordered_start(
        up: bool, start: u64, end: u64, step: u64, schedule: i64, chunk: u64, first: Option<&mut u64>,
        bound: Option<&mut u64>, reductions: *mut usize, scratch: Option<&mut *mut c_void>,
    ) -> bool {
        let shape = scheduled(Space::unsigned(up, start, end, step), schedule, chunk).ordered();
        // SAFETY: the ABI.
        begin_with(shape, unsafe { clauses(reductions, scratch) }, first.zip(bound))
    }

    fn GOMP_loop_static_next | GOMP_loop_dynamic_next | GOMP_loop_guided_next | GOMP_loop_runtime_next
        | GOMP_loop_nonmonotonic_dynamic_next | GOMP_loop_nonmonotonic_guided_next
        | GOMP_loop_nonmonotonic_runtime_next | GOMP_loop_maybe_nonmonotonic_runtime_next
        | GOMP_loop_ordered_static_next | GOMP_loop_ordered_dynamic_next | GOMP_loop_ordered_guided_next
        | GOMP_loop_ordered_runtime_next | GOMP_loop_ull_static_next | GOMP_loop_ull_dynamic_next
        | GOMP_loop_ull_guided_next | GOMP_loop_ull_runtime_next | GOMP_loop_ull_nonmonotonic_dynamic_next
        | GOMP_loop_ull_nonmonotonic_guided_next | GOMP_loop_ull_nonmonotonic_runtime_next
        | GOMP_loop_ull_maybe_nonmonotonic_runtime_next | GOMP_loop_ull_ordered_static_next
        | GOMP_loop_ull_ordered_dynamic_next | GOMP_loop_ull_ordered_guided_next
        | GOMP_loop_ull_ordered_runtime_next(first: &mut u64, bound: &mut u64) -> bool {
        next(first, bound)
    }

    fn GOMP_loop_end | GOMP_sections_end() {
        let member = current();
        member.end_loop();
        member.barrier();
    }

    fn GOMP_loop_end_cancel | GOMP_sections_end_cancel() -> bool {
        let member = current();
        member.end_loop();
        member.barrier()
    }

    fn GOMP_loop_end_nowait | GOMP_sections_end_nowait() {
        current().end_loop();
    }

    fn GOMP_ordered_start() {
        current().begin_ordered();
    }

    fn GOMP_ordered_end() {
        current().end_ordered();
    }

    fn GOMP_sections_start(count: u32) -> u32 {
        current().begin_loop(&sections(count), Clauses::default());
        next_section()
    }

    fn GOMP_sections2_start(count: u32, reductions: *mut usize, scratch: Option<&mut *mut c_void>) -> u32 {
        // SAFETY: the ABI.
        current().begin_loop(&sections(count), unsafe { clauses(reductions, scratch) });
        next_section()
    }

    fn GOMP_sections_next() -> u32 {
        next_section()
    }

    fn GOMP_scope_start(reductions: *mut usize) {
        // SAFETY: the ABI.
        current().begin_loop(&Loop::default(), unsafe { clauses(reductions, None) });
    }

    fn GOMP_workshare_task_reduction_unregister(cancelled: bool) {
        let member = current();
        member.end_group();
        if !cancelled {
            member.barrier();
        }
    }
}
