//! Applies patterns until none matches.

use std::cell::{Cell, RefCell};
use std::ffi::c_void;

use super::Pattern;
use super::bridge::{Driver, Kind, Rule, Settings, bridge};
use super::budget::{Budget, trace};
use super::retype::Retyping;
use crate::ffi::{self, Slice};
use crate::{Failed, Ir, Op, scope};

/// How [`Ir::apply_patterns_with`] works.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Greedy {
    /// Whether to run folders too, and merge equal constants. True by default.
    pub fold: bool,
    /// Whether to remove unreachable blocks and unused block arguments. False by default.
    pub simplify_regions: bool,
    /// How many rewrites make an error that names the patterns. By default 10,000, and 100 more for each op.
    pub limit: Option<usize>,
    /// Whether each rewrite gives a remark, as it does when `SKEWER_TRACE_PATTERNS` is set.
    pub trace: bool,
}

impl Default for Greedy {
    fn default() -> Self {
        Self { fold: true, simplify_regions: false, limit: None, trace: false }
    }
}

impl Ir<'_> {
    /// Applies these patterns and the ops' folders, and erases dead ops, until nothing changes. Says whether anything did.
    ///
    /// Where several patterns match an op, the one with the highest benefit wins, and then the first.
    pub fn apply_patterns(&mut self, patterns: &[Pattern]) -> Result<bool, Failed> {
        self.apply_patterns_with(patterns, Greedy::default())
    }

    /// [`apply_patterns`](Self::apply_patterns), with other settings.
    pub fn apply_patterns_with(&mut self, patterns: &[Pattern], greedy: Greedy) -> Result<bool, Failed> {
        self.drive(&Rule::of_patterns(Kind::Canonicalizer, patterns), greedy, None, &|_| true)
    }

    /// Applies `rules` to the ops that are `wanted`. With `retyping`, this is a conversion.
    pub(super) fn drive(
        &mut self,
        rules: &[Rule],
        greedy: Greedy,
        retyping: Option<&Retyping>,
        wanted: &dyn Fn(Op<'_>) -> bool,
    ) -> Result<bool, Failed> {
        self.verify_edits()?;
        let budget = RefCell::new(Budget::new(greedy.limit));
        let run = Run { root: self.root, greedy, retyping, wanted, budget, failed: Cell::new(false) };
        let driver = Driver { state: (&raw const run).cast(), permit, fail, lower: retyping.and(Some(lower)) };
        let settings = Settings { fold: greedy.fold, simplify_regions: greedy.simplify_regions };
        let mut changed = false;
        let settled = bridge!(skewerApplyGreedily(self.root, Slice::new(rules), &driver, settings, &mut changed));
        self.note_edit(changed);
        match (run.failed.get(), settled) {
            (true, _) => Err(Failed::REPORTED),
            (false, false) => Err(self.read(|root| root.location().error("folders did not settle"))),
            (false, true) => self.check_hooks().map(|()| changed),
        }
    }
}

/// The state behind a [`Driver`].
struct Run<'run> {
    root: ffi::MlirOperation,
    greedy: Greedy,
    retyping: Option<&'run Retyping>,
    wanted: &'run dyn Fn(Op<'_>) -> bool,
    budget: RefCell<Budget>,
    failed: Cell<bool>,
}

fn run_of<'run>(state: *const c_void) -> &'run Run<'run> {
    // SAFETY: `drive` pairs the functions below with its `Run`, and they are called only while it waits.
    unsafe { &*state.cast() }
}

extern "C" fn permit(state: *const c_void, pattern: ffi::MlirStringRef, op: ffi::MlirOperation) -> bool {
    let (run, op) = (run_of(state), Op::wrap(op));
    let pattern = std::str::from_utf8(ffi::borrow(pattern)).unwrap_or_default();
    let decide = || {
        if run.failed.get() || !scope::guard_hook(op, "legality check", || (run.wanted)(op))? {
            return Ok(false);
        }
        run.budget.borrow_mut().spend(pattern, Op::wrap(run.root)).map_err(|message| op.location().error(message))?;
        trace(run.greedy.trace, pattern, op);
        Ok(true)
    };
    decide().inspect_err(|_: &Failed| run.failed.set(true)).unwrap_or(false)
}

extern "C" fn fail(state: *const c_void) {
    run_of(state).failed.set(true);
}

extern "C" fn lower(state: *const c_void, ty: ffi::MlirType) -> ffi::MlirType {
    let lowered = run_of(state).retyping.and_then(|retyping| retyping.ty(crate::Type::wrap(ty)));
    lowered.map_or(ffi::MlirType { ptr: std::ptr::null() }, |lowered| lowered.raw)
}
