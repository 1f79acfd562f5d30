//! Remarks, warnings and errors, through the host.

use std::panic::{AssertUnwindSafe, catch_unwind};

use inkwell::llvm_sys::prelude::{LLVMMetadataRef, LLVMModuleRef, LLVMValueRef};
use inkwell::module::Module;
use inkwell::values::{AsValueRef, FunctionValue};
use skewer_raise::Place;

unsafe extern "C" {
    fn skewerRemark(function: LLVMValueRef, location: LLVMMetadataRef, missed: bool, text: *const u8, length: usize);
    fn skewerComplain(module: LLVMModuleRef, is_error: bool, text: *const u8, length: usize);
}

/// What became of the nest that a remark is about.
#[derive(Clone, Copy, PartialEq)]
pub enum Verdict {
    Optimised,
    Missed,
}

pub fn remark(function: FunctionValue<'_>, place: Place, text: &str, verdict: Verdict) {
    let is_missed = verdict == Verdict::Missed;
    // SAFETY: the function has a body, and metadata lives as long as its context.
    unsafe { skewerRemark(function.as_value_ref(), place.location, is_missed, text.as_ptr(), text.len()) }
}

fn complain(module: &Module<'_>, is_error: bool, text: &str) {
    let text = format!("skewer: {text}");
    // SAFETY: the module is alive, and the text has that length.
    unsafe { skewerComplain(module.as_mut_ptr(), is_error, text.as_ptr(), text.len()) }
}

pub fn warn(module: &Module<'_>, text: &str) {
    complain(module, false, text);
}

pub fn error(module: &Module<'_>, text: &str) {
    complain(module, true, text);
}

/// Runs `work`, and turns a panic into a warning about `subject`.
pub fn contained<T>(module: &Module<'_>, subject: &str, work: impl FnOnce() -> T) -> Option<T> {
    let warn_of = |panic: Box<dyn std::any::Any + Send>| {
        let cause = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        warn(module, &format!("{subject} is left as it is, after an internal error: {}", cause.unwrap_or("a panic")));
    };
    catch_unwind(AssertUnwindSafe(work)).map_err(warn_of).ok()
}
