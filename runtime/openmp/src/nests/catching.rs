//! Nests of a call that catches traps: each member runs its part under a landing. `traps` has the protocol.
//!
//! In a built program a trap ends the process, so there all of this comes to nothing.

use core::ffi::c_void;

use super::team::{Body, Member};
#[cfg(not(embedded))]
pub(super) use crate::traps::{has_trapped, leave_if_trapped};
#[cfg(not(embedded))]
use crate::{memory::Link, traps};

#[cfg(embedded)]
pub fn has_trapped() -> bool {
    false
}

#[cfg(embedded)]
pub fn leave_if_trapped() {}

/// The call that a nest works for, if any.
#[derive(Clone, Copy)]
pub struct Catcher(#[cfg(not(embedded))] Option<Link<traps::Call>>);

impl Catcher {
    pub const NONE: Self = Self(
        #[cfg(not(embedded))]
        None,
    );

    #[inline]
    pub fn current() -> Self {
        Self(
            #[cfg(not(embedded))]
            traps::current_call(),
        )
    }

    /// Runs a member's part of a nest.
    ///
    /// # Safety
    /// `body(member, record)` must be safe to call, and the call must wait for it.
    #[inline]
    pub unsafe fn run(self, body: Body, member: &mut Member<'_>, record: *mut c_void) {
        #[cfg(not(embedded))]
        if let Some(call) = self.0 {
            // SAFETY: the caller's promise.
            unsafe { call.run_body(body as usize, [(&raw mut *member).cast(), record]) };
            if call.has_trapped() {
                member.wake_team();
            }
            return;
        }
        // SAFETY: the caller's promise.
        unsafe { body(member, record) }
    }
}
