//! Stands in for `traps` in the C library, where no call catches a trap.

use core::ffi::c_void;

use crate::memory::Link;
use crate::team::Body;

pub enum Call {}

impl Call {
    pub unsafe fn run_body(&self, _: usize, _: [*mut c_void; 2]) {}

    pub unsafe fn run_region(&self, _: Body, _: *mut c_void) {}
}

pub fn current_call() -> Option<Link<Call>> {
    None
}

pub fn leave_if_trapped() {}

pub fn forbid_leaving() {}

pub fn note_locked(_: *const (), _: unsafe fn(*const ())) {}

pub fn note_unlocked(_: *const ()) {}

pub unsafe fn skewer_hold(_: *mut c_void, _: unsafe extern "C" fn(*mut c_void, usize), _: usize) {}

pub fn skewer_forget(_: *mut c_void) {}
