//! Exclusive access to a piece of IR, and the guards around every call from C++ into Rust.

use std::cell::{Cell, RefCell};
use std::ffi::c_void;
use std::marker::PhantomData;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use crate::ffi::{self, mlir};
use crate::plugin::export::plugin_name;
use crate::{Builder, Failed, Location, Op, unverified};

/// Ends the name of the attribute that says a hook has failed. The bridge's dialects refuse it.
const HOOK_FAILED: &str = ".hook_failed";

/// How far outward handles may lead on this thread.
#[derive(Clone, Copy)]
pub(crate) enum Fence {
    /// To this op.
    At(*mut c_void),
    /// To the nearest isolated op around this one, which is as far as any pass that holds it reaches.
    Around(*mut c_void),
}

thread_local! {
    static FENCE: Cell<Fence> = const { Cell::new(Fence::At(std::ptr::null_mut())) };
    static HAS_ERASED: Cell<bool> = const { Cell::new(false) };
    static GUARDED: Cell<bool> = const { Cell::new(false) };
    static PANIC_TEXT: RefCell<Option<String>> = const { RefCell::new(None) };
}

/// Whether what surrounds `op` may belong to another thread.
pub(crate) fn is_outermost(op: Op<'_>) -> bool {
    match FENCE.get() {
        Fence::At(root) => op.raw.ptr == root,
        Fence::Around(start) => op.is_isolated() && isolated_parent(Op::wrap(ffi::MlirOperation { ptr: start })) == op,
    }
}

/// The nearest isolated op around `op`, or else the outermost one.
pub(crate) fn isolated_parent(op: Op<'_>) -> Op<'_> {
    let mut current = op;
    while let Some(parent) = unfenced_parent(current) {
        current = parent;
        if parent.is_isolated() {
            break;
        }
    }
    current
}

/// Whether no hook is running on this thread, and no erased op waits to be freed.
pub(crate) fn is_at_rest() -> bool {
    matches!(FENCE.get(), Fence::At(_)) && !HAS_ERASED.get()
}

/// Whether a pass, a pattern or another hook is running on this thread.
pub(crate) fn is_in_hook() -> bool {
    GUARDED.get()
}

pub(crate) fn has_erased() -> bool {
    HAS_ERASED.get()
}

pub(crate) fn set_has_erased(has_erased: bool) {
    HAS_ERASED.set(has_erased);
}

pub(crate) fn fence() -> Fence {
    FENCE.get()
}

/// Runs `run` with access to `root` and all that it holds.
pub(crate) fn within<R>(root: Op<'_>, run: impl FnOnce() -> R) -> R {
    fenced(Fence::At(root.raw.ptr), run)
}

/// Runs `run` with access to as much around `op` as any pass that holds it has.
pub(crate) fn around<R>(op: Op<'_>, run: impl FnOnce() -> R) -> R {
    fenced(Fence::Around(op.raw.ptr), run)
}

pub(crate) fn fenced<R>(fence: Fence, run: impl FnOnce() -> R) -> R {
    struct Restore(Fence);
    impl Drop for Restore {
        fn drop(&mut self) {
            FENCE.set(self.0);
        }
    }
    let _restore = Restore(FENCE.replace(fence));
    run()
}

/// Runs a hook of `op` that C++ called, such as its verifier or folder.
pub(crate) fn guard_hook<R>(op: Op<'_>, hook: &str, run: impl FnOnce() -> R) -> Result<R, Failed> {
    guard(op.location(), || hook_name(op, hook), || around(op, run))
}

/// Runs a hook that has no way to fail the pass that calls it. After a mistake, the verifier that follows fails.
///
/// `op` may be gone by then, so the mark goes on the ops around it.
pub(crate) fn guard_silent_hook<R>(op: Op<'_>, hook: &str, run: impl FnOnce() -> Result<R, String>) -> Option<R> {
    let blame = |mistake| op.location().error(format!("{} {mistake}", in_plugin(&hook_name(op, hook))));
    let outcome = guard_hook(op, hook, run).and_then(|outcome| outcome.map_err(blame));
    if outcome.is_err() {
        let (name, mark) = (format!("{}{HOOK_FAILED}", op.dialect()), op.context().unit_attr());
        let nearest = if op.is_isolated() { op } else { isolated_parent(op) };
        let reach = if mlir!(skewerIsThreaded(op.context().raw)) { 1 } else { usize::MAX };
        for outer in std::iter::successors(Some(nearest), |&inner| unfenced_parent(inner)).take(reach) {
            mlir!(mlirOperationSetAttributeByName(outer.raw, ffi::text(&name), mark.raw));
        }
    }
    outcome.ok()
}

fn hook_name(op: Op<'_>, hook: &str) -> String {
    format!("the {hook} of '{}'", op.name())
}

/// The op around `op`, even if another thread may hold it.
pub(crate) fn unfenced_parent(op: Op<'_>) -> Option<Op<'_>> {
    Op::maybe(mlir!(mlirOperationGetParentOperation(op.raw)))
}

/// Runs `run`, and turns a panic into an error that names `culprit`, so that none unwinds into C++.
pub(crate) fn guard<R>(
    location: Location<'_>,
    culprit: impl FnOnce() -> String,
    run: impl FnOnce() -> R,
) -> Result<R, Failed> {
    catch(run).map_err(|message| location.error(format!("{} panicked: {message}", in_plugin(&culprit()))))
}

/// Adds the name of the plugin that `culprit` belongs to.
pub(crate) fn in_plugin(culprit: &str) -> String {
    plugin_name().map_or_else(|| culprit.into(), |plugin| format!("{culprit} in plugin '{plugin}'"))
}

/// Runs `run`, and gives the text of a panic in place of printing it.
pub(crate) fn catch<R>(run: impl FnOnce() -> R) -> Result<R, String> {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            // A line of the framework would not help the author.
            let place = info.location().filter(|place| !place.file().starts_with(file!().trim_end_matches("scope.rs")));
            let place = place.map(|place| format!(" (at {place})")).unwrap_or_default();
            PANIC_TEXT.set(Some(format!("{}{place}", info.payload_as_str().unwrap_or("no message"))));
            if !GUARDED.get() || std::env::var_os("SKEWER_BACKTRACE").is_some() {
                usual(info);
            }
        }));
    });
    let was_guarded = GUARDED.replace(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(run));
    GUARDED.set(was_guarded);
    // Dropping what a panic carries could panic again.
    outcome.map_err(std::mem::forget).map_err(|()| PANIC_TEXT.take().unwrap_or_default())
}

/// Exclusive access to an op and all that it holds: what a pass is given.
///
/// Handles exist only inside [`read`](Self::read) and [`edit`](Self::edit), so none is alive while other passes run.
pub struct Ir<'owner> {
    pub(crate) root: ffi::MlirOperation,
    /// Whether it has been edited since it was last verified.
    edited: Cell<bool>,
    /// Whether the code that holds it is Skewer's own, whose work is not checked.
    is_trusted: bool,
    owner: PhantomData<&'owner mut ()>,
}

impl<'owner> Ir<'owner> {
    /// Access to IR that has been verified.
    pub(crate) fn new(root: ffi::MlirOperation, is_trusted: bool) -> Self {
        Self { root, edited: Cell::new(false), is_trusted, owner: PhantomData }
    }

    /// Access to a melior module. It is verified before any pass or pattern runs on it.
    pub fn of(module: &'owner mut melior::ir::Module<'_>) -> Self {
        Self { edited: Cell::new(true), ..Self::new(mlir!(mlirModuleGetOperation(module.to_raw())), false) }
    }

    /// Does without the verifier, for the compiler's own pipeline. The passes that plugins add to it are still verified.
    #[doc(hidden)]
    pub fn trusted(self) -> Self {
        Self { is_trusted: true, ..self }
    }

    /// Looks at the IR, given its outermost op.
    pub fn read<R>(&self, read: impl for<'ir> FnOnce(Op<'ir>) -> R) -> R {
        let is_edited = self.edited.get() && !self.is_trusted;
        fenced(Fence::At(self.root.ptr), || unverified::suspecting(is_edited, || read(Op::wrap(self.root))))
    }

    /// Changes the IR, given its outermost op and a builder that starts at the end of that op's first block.
    pub fn edit<R>(
        &mut self,
        edit: impl for<'ir> FnOnce(Op<'ir>, &mut Builder<'ir>) -> Result<R, Failed>,
    ) -> Result<R, Failed> {
        self.read(|root| {
            self.edited.set(true);
            let mut builder = Builder::owning(root, !self.is_trusted);
            let edited = edit(root, &mut builder)?;
            builder.finish().map(|()| edited)
        })
    }

    /// Runs passes, ours or upstream's, named as in `--pass-pipeline`. The IR is verified after each.
    pub fn run_pipeline(&mut self, pipeline: &str) -> Result<(), Failed> {
        self.verify_edits()?;
        self.run_passes(pipeline, !self.is_trusted)
    }

    pub(crate) fn run_passes(&mut self, pipeline: &str, verify: bool) -> Result<(), Failed> {
        succeeded(mlir!(skewerRunPipeline(self.root, ffi::text(pipeline), verify)))?;
        self.check_hooks()
    }

    pub(crate) fn note_edit(&self, has_changed: bool) {
        self.edited.update(|edited| edited || has_changed);
    }

    /// Fails if a hook has, and has said so.
    pub(crate) fn check_hooks(&self) -> Result<(), Failed> {
        succeeded(self.read(|root| root.attrs().iter().all(|(name, _)| !name.ends_with(HOOK_FAILED))))
    }

    /// The IR as MLIR's bytecode, if it is valid.
    pub fn bytecode(&self) -> Result<Vec<u8>, Failed> {
        self.verify_edits()?;
        Ok(ffi::written(|write, data| mlir!(mlirOperationWriteBytecode(self.root, write, data))))
    }

    /// Runs MLIR's verifier.
    pub fn verify(&self) -> Result<(), Failed> {
        succeeded(mlir!(mlirOperationVerify(self.root))).inspect(|()| self.edited.set(false))
    }

    /// Keeps what has been built from C++ code, unless it is valid.
    pub(crate) fn verify_edits(&self) -> Result<(), Failed> {
        if self.edited.get() && !self.is_trusted { self.verify() } else { Ok(()) }
    }
}

fn succeeded(success: bool) -> Result<(), Failed> {
    success.then_some(()).ok_or(Failed::REPORTED)
}
