//! The ops that MLIR has not verified yet: those that a plugin has made or changed, and all while a verifier runs.
//!
//! MLIR's C++ code trusts every op to be well formed, so these are verified before it reads them. Only the passes that
//! are linked into Skewer's own compiler are spared the cost.

use std::cell::RefCell;
use std::ffi::c_void;

use rustc_hash::FxHashSet;

use crate::ffi::{self, mlir};
use crate::{Op, Value, scope};

thread_local! {
    // Erased ops are freed only when their builder ends, which empties this.
    static OPS: RefCell<FxHashSet<*mut c_void>> = RefCell::default();
    static VERIFYING: RefCell<Vec<*mut c_void>> = const { RefCell::new(Vec::new()) };
}

/// Runs the verifier of `op`, which must not unwind.
pub(crate) fn verifying<R>(op: Op<'_>, verify: impl FnOnce() -> R) -> R {
    VERIFYING.with_borrow_mut(|ops| ops.push(op.raw.ptr));
    let verdict = verify();
    VERIFYING.with_borrow_mut(Vec::pop);
    verdict
}

/// Whether [`check`] has anything to do.
pub(crate) fn any() -> bool {
    is_verifying() || !OPS.with_borrow(FxHashSet::is_empty)
}

pub(crate) fn add(op: Op<'_>) {
    OPS.with_borrow_mut(|ops| ops.insert(op.raw.ptr));
}

pub(crate) fn add_users(value: Value<'_>) {
    value.uses().into_iter().for_each(|user| add(user.op));
}

pub(crate) fn take<'ir>() -> impl Iterator<Item = Op<'ir>> {
    OPS.take().into_iter().map(|ptr| Op::wrap(ffi::MlirOperation { ptr }))
}

/// An op with regions, or one that ends a block, may be waiting for other ops that are still to be built.
pub(crate) fn stands_alone(op: Op<'_>) -> bool {
    op.regions().len() == 0 && !op.is_terminator()
}

pub(crate) fn is_valid(op: Op<'_>) -> bool {
    mlir!(skewerVerifyOp(op.raw, op.regions().len() > 0))
}

/// Panics if `op` is malformed.
#[track_caller]
pub(crate) fn check(op: Op<'_>) {
    if VERIFYING.with_borrow(|ops| !ops.is_empty() && !ops.contains(&op.raw.ptr)) {
        assert!(mlir!(skewerVerifyOp(op.raw, false)), "'{}' is malformed", op.name());
    } else if OPS.with_borrow(|ops| ops.contains(&op.raw.ptr)) && stands_alone(op) && op.is_live() {
        assert!(is_valid(op), "'{}' is malformed", op.name());
        OPS.with_borrow_mut(|ops| ops.remove(&op.raw.ptr));
    }
}

/// Panics if `op`, or anything in it, is malformed or unfinished.
#[track_caller]
pub(crate) fn check_whole(op: Op<'_>) {
    assert!(!is_verifying(), "a verifier cannot ask that of '{}'", op.name());
    if any() || scope::has_erased() {
        op.assert_live();
        assert!(is_valid(op), "'{}' is malformed", op.name());
    }
}

pub(crate) fn is_verifying() -> bool {
    !VERIFYING.with_borrow(Vec::is_empty)
}

/// Panics if any op is malformed: a folder may look far from its own.
#[track_caller]
pub(crate) fn check_all() {
    assert!(!is_verifying(), "a verifier cannot fold");
    if !any() {
        return;
    }
    let ops: Vec<Op> = take().filter(|&op| stands_alone(op) && op.is_live()).collect();
    let invalid: Vec<Op> = ops.into_iter().filter(|&op| !is_valid(op)).collect();
    invalid.iter().copied().for_each(add);
    assert!(invalid.is_empty(), "'{}' is malformed", invalid[0].name());
}
