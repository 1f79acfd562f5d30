//! `Backend::Auto`: everything starts on Cranelift, and LLVM takes over what proves hot.
//!
//! The *unit* that moves up is a function with loops. `outline` makes one of each long nest that may never be reached by
//! another call, and of each step of a time loop. All calls of a unit jump through a slot of the `switchboard`, which
//! first leads to a `probe` around Cranelift's code. That reports to `profile`, which asks the `worker` for a `job`.
//!
//! A nest is planned for one width of vectors, so a job does not start from `ssa`. It starts from a snapshot of the
//! module in which nests have been found but not yet planned, and runs the rest of the pipeline for LLVM.
//!
//! Two invariants let either tier's code run at any call:
//! - Both round alike. `rounding` sees to that.
//! - A module has one copy of its state. LLVM's code imports every variable and constant, and each other function.

mod count;
mod destructors;
mod estimate;
mod job;
mod outline;
mod probe;
mod profile;
mod rounding;
mod state;
mod switchboard;
mod worker;

use rustc_hash::FxHashSet;
use skewer_framework::{Failed, Op, SourcePosition};
use skewer_pipelines::{Backend, Settings, Stage};
use skewer_ssa::{PIECE_INFIX as INFIX, source_name};

pub use self::state::Promotion;
pub(crate) use self::state::Tiers;
use crate::artifact::record;
use crate::pipeline::Stages;
use crate::session::Session;
use crate::signature::{symbol_name, top_level};
use crate::surroundings;

/// All that a job needs. It is a part of the artefact.
#[derive(Clone)]
pub(crate) struct Recipe {
    /// The module as bytecode, without its weights.
    snapshot: Box<[u8]>,
    /// The passes that plan its nests, and all others that look at the whole module.
    plan: Vec<String>,
    /// The passes from there to `ssa`.
    lower: Vec<String>,
    cpu: String,
    units: Vec<Unit>,
}

#[derive(Clone)]
struct Unit {
    name: String,
    position: Option<SourcePosition>,
    is_exported: bool,
    /// How many `ssa` ops it has, with its parallel regions. LLVM's time follows that.
    ops: u64,
}

/// What one job has compiled.
#[derive(Clone)]
pub(crate) struct Promoted {
    /// Their numbers in the recipe.
    units: Vec<usize>,
    objects: Vec<Box<[u8]>>,
}

record!(Recipe { snapshot, plan, lower, cpu, units });
record!(Unit { name, position, is_exported, ops });
record!(Promoted { units, objects });

/// A module that has reached `ssa` for Cranelift, and does not have its probes yet.
pub(crate) struct Split {
    /// It has no units yet.
    recipe: Recipe,
    /// The functions with loops.
    candidates: FxHashSet<String>,
    /// The symbols of the snapshot. Each tier's lowering adds others of its own.
    shared: FxHashSet<String>,
}

/// The settings of the upper tier.
pub(crate) fn upper(settings: &Settings) -> Settings {
    Settings { target: settings.target.clone().with_backend(Backend::Llvm), ..settings.clone() }
}

fn symbol_names(module: Op<'_>) -> FxHashSet<String> {
    top_level(module).filter_map(symbol_name).map(String::from).collect()
}

/// The functions that `module` defines.
fn definitions(module: Op<'_>) -> impl Iterator<Item = (&str, Op<'_>)> {
    let is_defined = |op: &Op<'_>| matches!(op.name(), "func.func" | "llvm.func") && op.region(0).entry().is_some();
    top_level(module).filter(is_defined).filter_map(|op| Some((symbol_name(op)?, op)))
}

/// Takes a module from loops on buffers to `ssa` for Cranelift. `None` if nothing in it could gain from LLVM. With
/// `is_eager`, every nest and step becomes a unit, however small.
pub(crate) fn split(session: &mut Session<'_>, settings: &Settings, is_eager: bool) -> Result<Option<Split>, Failed> {
    let (lower, upper) = (Stages::of(settings), Stages::of(&upper(settings)));
    if settings.target.has_fma() && !settings.may_regroup() {
        session.edit(rounding::fuse)?;
    }
    session.run(&upper.extract)?;
    session.edit(|module, builder| outline::outline(module, builder, is_eager))?;
    let candidates: FxHashSet<String> = session.ir.read(|module| {
        definitions(module).filter(|&(_, function)| outline::has_loop(function)).map(|(name, _)| name.into()).collect()
    });
    if candidates.is_empty() {
        session.run(&[lower.plan, lower.lower].concat())?;
        return Ok(None);
    }

    session.edit(|module, builder| count::write_estimates(module, builder, surroundings::processors()))?;
    let nests = session.edit(|module, builder| rounding::defer_exact(module, builder, settings.may_regroup()))?;
    if nests.are_any_inexact {
        session.run(&estimate::requested(&upper.plan))?;
        session.edit(estimate::weigh_as_wide)?;
    }
    session.edit(rounding::release)?;
    let start = std::time::Instant::now();
    let (snapshot, shared) = (session.bytecode().into(), session.ir.read(symbol_names));
    session.report.phases.push(("keep the loops for LLVM", start.elapsed()));
    if nests.are_any_exact {
        session.run(&estimate::requested(&lower.plan))?;
    }
    session.edit(|module, builder| estimate::gather(module, builder, &shared))?;
    session.run(&lower.lower)?;

    let texts = |stages: &[Stage]| stages.iter().map(Stage::to_string).collect();
    let stages = [upper.plan, upper.lower].concat();
    let first_to_lower = stages.iter().position(|stage| stage.name == "skewer-lower-omp").expect("every level has it");
    let (plan, lower) = (texts(&stages[..first_to_lower]), texts(&stages[first_to_lower..]));
    let cpu = settings.target.cpu().into();
    Ok(Some(Split { recipe: Recipe { snapshot, plan, lower, cpu, units: Vec::new() }, candidates, shared }))
}
