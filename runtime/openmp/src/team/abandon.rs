//! Running bodies for a call that catches traps, and calling off what they began. `traps` has the protocol.

use core::ffi::c_void;
use core::sync::atomic::Ordering::Release;

use super::{Body, Member};
use crate::memory::Link;
use crate::traps::{self, Call};

impl Member {
    /// The call that this member's tasks work for. An initial team outlasts calls, but runs its tasks at once.
    #[inline]
    fn call(&self) -> Option<Link<Call>> {
        match self.team.region() {
            _ if cfg!(standalone) => None,
            region if region.level == 0 => traps::current_call(),
            region => region.call,
        }
    }

    /// Runs the body of a task, of a team of a league, or of a target region.
    ///
    /// # Safety
    /// `body(data)` must be safe to call.
    #[inline]
    pub unsafe fn run_body_of_call(&self, body: Body, data: *mut c_void) {
        // SAFETY: the caller's promise. The call waits for its regions, and they for their tasks.
        unsafe {
            match self.call() {
                Some(call) => call.run_body(body as usize, [data; 2]),
                None => body(data),
            }
        }
    }

    /// Runs this member's part of its region.
    ///
    /// # Safety
    /// `body(data)` must be safe to call.
    #[inline]
    pub unsafe fn run_region(&self, body: Body, data: *mut c_void) {
        let Some(call) = self.call() else {
            // SAFETY: the caller's promise.
            return unsafe { body(data) };
        };
        // SAFETY: the caller's promise. The call waits for its regions.
        unsafe { call.run_region(body, data) };
        self.report_stopped();
    }

    fn report_stopped(&self) {
        self.mailbox.stopped.store(self.epoch.get(), Release);
        self.team.event.notify();
    }

    /// Returns when no other thread can use the frames that this one is about to leave: those of its tasks, and of a
    /// region's other members, which may have been given addresses in them. Ends the task groups inside `group`.
    #[cfg(not(standalone))]
    pub fn abandon(&self, is_region: bool, group: Option<Link<crate::task::Group>>) {
        use core::sync::atomic::Ordering::Acquire;
        if is_region {
            self.team.cancel();
        }
        self.abandon_tasks(group);
        if is_region {
            self.report_stopped();
            let has_stopped = |other: &Link<Self>| other.mailbox.stopped.load(Acquire) == self.epoch.get();
            self.team.wait_until(|| self.team.members().iter().all(has_stopped));
        }
    }
}
