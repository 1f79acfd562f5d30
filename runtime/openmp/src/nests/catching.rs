//! Nests of a call that catches traps: each member runs its part under a landing. `traps` has the protocol.

use core::ffi::c_void;

use super::team::{Body, Member};
use crate::memory::Link;
use crate::traps::{self, Call};

type Run = unsafe extern "C" fn(Body, *mut c_void, u32);

struct Nest {
    call: Link<Call>,
    body: Body,
    record: *mut c_void,
}

/// Does what `run` does with the other arguments, and leaves if a member has trapped.
///
/// # Safety
/// As for `run`.
#[inline]
pub unsafe fn run_with(run: Run, body: Body, record: *mut c_void, wants_team: u32) {
    let Some(call) = traps::current_call() else {
        // SAFETY: the caller's promise.
        return unsafe { run(body, record, wants_team) };
    };
    let mut nest = Nest { call, body, record };
    // SAFETY: the caller's promise, and `nest` outlives the run.
    unsafe { run(take_part, (&raw mut nest).cast(), wants_team) };
    traps::leave_if_trapped();
}

unsafe extern "C" fn take_part(member: &mut Member<'_>, nest: *mut c_void) {
    // SAFETY: `run_with` passes a `Nest`, whose call waits for it.
    unsafe {
        let Nest { call, body, record } = *nest.cast::<Nest>();
        call.run_body(body as usize, [(&raw mut *member).cast(), record]);
        if call.has_trapped() {
            member.wake_team();
        }
    }
}
