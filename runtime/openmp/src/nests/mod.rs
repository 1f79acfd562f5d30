//! The threads of the loop nests that Skewer itself makes parallel.
//!
//! The program asked for no threads, so it must not be able to tell that there are any. A nest runs in its caller's
//! floating-point mode, and raises its flags there. No worker takes a signal, and the caller takes its own only when
//! the workers have stopped. Nothing here allocates or can fail: where no worker can be had, the caller runs alone.
//!
//! It shares no name and no thread with the program's OpenMP. The JIT calls this module in place. Built code carries
//! it as assembly, made from `embedded.rs`, so neither it nor what it uses may need `alloc` or another crate.

mod catching;
#[cfg(not(embedded))]
mod jit;
mod pool;
mod team;
mod workers;

use core::ffi::c_void;

#[cfg(not(embedded))]
use self::jit as surroundings;
#[cfg(not(embedded))]
pub use self::jit::{OtherRuntime, symbol};
#[cfg(not(embedded))]
pub(crate) use self::jit::{handle_forks, starts_nests};
#[cfg(embedded)]
pub use self::pool::close;
use self::team::{Body, Member, Team};
#[cfg(embedded)]
use crate::surroundings;

/// The runtime as assembly text for `architecture`, if this build has it. Its entry points are weak, and it is one
/// COMDAT group, so a program keeps one copy however many of its objects carry it.
#[cfg(feature = "assembly")]
pub fn assembly(architecture: &str) -> Option<&'static str> {
    let text = match architecture {
        "x86_64" => include_str!(concat!(env!("OUT_DIR"), "/skewer_nests-x86_64.s")),
        "aarch64" => include_str!(concat!(env!("OUT_DIR"), "/skewer_nests-aarch64.s")),
        _ => "",
    };
    (!text.is_empty()).then_some(text)
}

/// The most threads that a nest which began now would get.
#[cfg_attr(embedded, unsafe(no_mangle))]
extern "C" fn skewer_nest_threads() -> u32 {
    if surroundings::is_in_region() { 1 } else { surroundings::team_size().clamp(1, workers::MOST as u32 + 1) }
}

/// Runs `body(member, record)` on each thread of a team, and waits. Without `wants_team`, the caller runs it alone.
#[cfg_attr(embedded, unsafe(no_mangle))]
unsafe extern "C" fn skewer_nest_run(body: Body, record: *mut c_void, wants_team: u32) {
    let size = if wants_team == 0 { 1 } else { skewer_nest_threads() };
    // SAFETY: compiled code passes a body that is safe to call so, on a team of any size.
    unsafe {
        if size == 1 || !pool::run(body, record, size as usize) {
            // Signals stay open, so a handler may jump past this frame. It must set up nothing, not even a landing.
            body(&mut Member::new(&Team::alone(), 0), record);
        }
    }
    catching::leave_if_trapped();
}

#[cfg_attr(embedded, unsafe(no_mangle))]
extern "C" fn skewer_nest_barrier(member: &mut Member<'_>) {
    member.barrier();
}

/// Takes this member's next iterations of a loop of `count`, or returns false when there are none left.
#[cfg_attr(embedded, unsafe(no_mangle))]
extern "C" fn skewer_nest_next(member: &mut Member<'_>, count: u64, first: &mut u64, end: &mut u64) -> bool {
    member.next_iterations(count).map(|taken| (*first, *end) = (taken.start, taken.end)).is_some()
}

/// Begins a loop of `count` steps that wait for each other. Each member runs its own in increasing order.
#[cfg_attr(embedded, unsafe(no_mangle))]
extern "C" fn skewer_nest_pipeline(member: &mut Member<'_>, count: u64) {
    member.begin_pipeline(count);
}

/// Waits until `step` is done, which belongs to the member whose number is `row` modulo the team's size.
#[cfg_attr(embedded, unsafe(no_mangle))]
extern "C" fn skewer_nest_wait(member: &Member<'_>, row: u64, step: u64) {
    member.await_step(row, step);
}

#[cfg_attr(embedded, unsafe(no_mangle))]
extern "C" fn skewer_nest_post(member: &Member<'_>, step: u64) {
    member.post_step(step);
}
