//! The ops that MLIR has not verified yet: those that the running edit has made or changed, and all of them after an
//! earlier edit or while a verifier runs.
//!
//! MLIR's C++ code trusts every op to be well formed, so these are verified before it reads them. Only the passes that
//! are linked into Skewer's own compiler are spared the cost.

use std::cell::{Cell, RefCell};
use std::ffi::c_void;

use rustc_hash::FxHashMap;

use crate::ffi::{self, mlir};
use crate::{Block, Op, Value, scope};

thread_local! {
    // Each with its place in the order of their first changes. Erased ops are freed only when their builder ends, which
    // empties this.
    static OPS: RefCell<FxHashMap<*mut c_void, usize>> = RefCell::default();
    static CHANGES: Cell<usize> = const { Cell::new(0) };
    // Those that were passed over because they may be unfinished.
    static WAITING: RefCell<Vec<*mut c_void>> = const { RefCell::new(Vec::new()) };
    static VERIFYING: RefCell<Vec<*mut c_void>> = const { RefCell::new(Vec::new()) };
    static SUSPECTS_ALL: Cell<bool> = const { Cell::new(false) };
}

/// Runs the verifier of `op`, which must not unwind.
pub(crate) fn verifying<R>(op: Op<'_>, verify: impl FnOnce() -> R) -> R {
    VERIFYING.with_borrow_mut(|ops| ops.push(op.raw.ptr));
    let verdict = verify();
    VERIFYING.with_borrow_mut(Vec::pop);
    verdict
}

/// Runs `run` on IR that an earlier edit has left unverified, if `is_edited`.
pub(crate) fn suspecting<R>(is_edited: bool, run: impl FnOnce() -> R) -> R {
    struct Restore(bool);
    impl Drop for Restore {
        fn drop(&mut self) {
            SUSPECTS_ALL.set(self.0);
        }
    }
    let _restore = Restore(SUSPECTS_ALL.replace(is_edited));
    run()
}

pub(crate) fn is_verifying() -> bool {
    !VERIFYING.with_borrow(Vec::is_empty)
}

/// Whether [`check`] has anything to do.
pub(crate) fn any() -> bool {
    is_verifying() || SUSPECTS_ALL.get() || !OPS.with_borrow(FxHashMap::is_empty)
}

/// Whether any op at all may be malformed.
pub(crate) fn is_changing() -> bool {
    any() || scope::has_erased() || !WAITING.with_borrow(Vec::is_empty)
}

pub(crate) fn add(op: Op<'_>) {
    OPS.with_borrow_mut(|ops| _ = ops.entry(op.raw.ptr).or_insert_with(|| CHANGES.replace(CHANGES.get() + 1)));
}

pub(crate) fn add_users(value: Value<'_>) {
    value.uses().into_iter().for_each(|user| add(user.op));
}

/// Mostly, an op comes after those that it uses, which its verifier may read.
fn take_unchecked<'ir>() -> impl Iterator<Item = Op<'ir>> {
    let mut ops: Vec<(*mut c_void, usize)> = OPS.take().into_iter().collect();
    ops.sort_unstable_by_key(|&(_, place)| place);
    ops.into_iter().map(|(ptr, _)| Op::wrap(ffi::MlirOperation { ptr }))
}

pub(crate) fn take<'ir>() -> impl Iterator<Item = Op<'ir>> {
    WAITING.take().into_iter().map(|ptr| Op::wrap(ffi::MlirOperation { ptr })).chain(take_unchecked())
}

pub(crate) fn clear() {
    drop((OPS.take(), WAITING.take()));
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
    let is_suspect = || SUSPECTS_ALL.get() || OPS.with_borrow(|ops| ops.contains_key(&op.raw.ptr));
    if is_verifying() {
        let is_running = VERIFYING.with_borrow(|ops| ops.contains(&op.raw.ptr));
        assert!(is_running || mlir!(skewerVerifyOp(op.raw, false)), "'{}' is malformed", op.name());
    } else if is_suspect() && stands_alone(op) && op.is_live() {
        assert!(is_valid(op), "'{}' is malformed", op.name());
        OPS.with_borrow_mut(|ops| ops.remove(&op.raw.ptr));
    }
}

/// Panics if `op`, or anything in it, is malformed or unfinished.
#[track_caller]
pub(crate) fn check_whole(op: Op<'_>) {
    assert!(!is_verifying(), "a verifier cannot ask that of '{}'", op.name());
    if !is_changing() {
        return;
    }
    let is_live = |block: Option<Block<'_>>| block.and_then(Block::parent).is_some_and(Op::is_live);
    let mut is_whole = op.is_live();
    op.walk(&mut |nested| {
        is_whole = is_whole && nested.operands().map(Value::block).chain(nested.successors().map(Some)).all(is_live);
    });
    assert!(is_whole, "'{}' was erased, or uses what was", op.name());
    assert!(is_valid(op), "'{}' is malformed", op.name());
}

/// Panics unless the folder of `op` can run. It may look far from its own op.
#[track_caller]
pub(crate) fn check_before_folding(op: Op<'_>) {
    assert!(!is_verifying(), "a verifier cannot fold");
    if !is_changing() {
        return;
    }
    check_changed();
    let sources = crate::builder::dominance::sources(op);
    assert!(!sources[1..].contains(&op), "'{}' is computed from its own result", op.name());
    for source in sources {
        assert!(source.is_live(), "'{}' was erased", source.name());
        check(source);
    }
}

/// Panics if an op that this edit has changed is malformed.
#[track_caller]
pub(crate) fn check_changed() {
    let (ops, waiting): (Vec<Op>, Vec<Op>) =
        take_unchecked().filter(|op| op.is_live()).partition(|&op| stands_alone(op));
    WAITING.with_borrow_mut(|ops| ops.extend(waiting.iter().map(|op| op.raw.ptr)));
    if let Some(place) = ops.iter().position(|&op| !is_valid(op)) {
        ops[place..].iter().copied().for_each(add);
        panic!("'{}' is malformed", ops[place].name());
    }
}
