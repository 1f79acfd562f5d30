//! The passes that are linked in, their order, and the account that is kept of them.

use std::time::{Duration, Instant};

use skewer_framework::{Diagnostic, Registry};
use skewer_pipelines::{Settings, Stage};

/// The plugins that are linked in.
#[rustfmt::skip]
const PLUGINS: &[fn(&mut Registry)] = &[
    skewer_ssa::register,
    skewer_omp::register,
    skewer_poly::register,
    skewer_loops::register,
    skewer_convert::register,
    skewer_tensors::register,
    skewer_tm_tensor::register,
    skewer_lower::register,
    skewer_openmp::register,
    skewer_sccp::register,
    skewer_pipelines::register,
];

pub(crate) fn registry() -> Registry {
    let mut registry = Registry::default();
    PLUGINS.iter().for_each(|register| register(&mut registry));
    registry.trust();
    registry
}

/// What happened during a compilation that succeeded.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Report {
    /// Warnings, and remarks on what was done to each loop nest.
    pub diagnostics: Vec<Diagnostic>,
    /// How long each phase took, in order.
    pub phases: Vec<(&'static str, Duration)>,
}

impl Report {
    pub(crate) fn time<R>(&mut self, phase: &'static str, run: impl FnOnce() -> R) -> R {
        let start = Instant::now();
        let result = run();
        self.phases.push((phase, start.elapsed()));
        result
    }
}

/// The pipeline, cut where the JIT has work of its own to do.
pub(crate) struct Stages {
    /// Up to loops on buffers. Only these read the values of constants.
    pub shared: Vec<Stage>,
    /// Finds the nests.
    pub extract: Vec<Stage>,
    /// Schedules them, and writes their loops.
    pub plan: Vec<Stage>,
    /// From there to `ssa`.
    pub lower: Vec<Stage>,
}

impl Stages {
    /// `settings` ask for remarks, so that no level lacks a stage that is cut at.
    pub(crate) fn of(settings: &Settings) -> Self {
        let for_jit = |stage: Stage| if stage.name == "skewer-prepare" { stage.with("jit", true) } else { stage };
        let mut shared: Vec<Stage> = skewer_pipelines::optimize(settings).into_iter().map(for_jit).collect();
        let place = |name: &str| shared.iter().position(|stage| stage.name == name).expect("every level has it");
        let (first, last) = (place("poly-extract"), place("poly-generate"));
        let lower = [shared.split_off(last + 1), skewer_pipelines::lower(settings)].concat();
        let plan = shared.split_off(first + 1);
        Self { extract: shared.split_off(first), shared, plan, lower }
    }
}
