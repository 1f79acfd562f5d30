//! Runs the passes, one at a time, and keeps account of them.

use std::time::{Duration, Instant};

use skewer_framework::{Diagnostic, Failed, Ir, Registry};
use skewer_pipelines::Settings;

use crate::signature::{Signatures, Tensors};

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

/// Runs the pipeline up to where each loop nest has its schedule.
pub(crate) fn schedule(ir: &mut Ir<'_>, settings: &Settings, report: &mut Report) -> Result<(), Failed> {
    let stages = skewer_pipelines::optimize(&Settings { remarks: true, estimates: true, ..settings.clone() });
    let mut early = stages.iter().take_while(|stage| stage.name != "poly-generate");
    early.try_for_each(|stage| report.time(stage.name, || ir.run_pipeline(&stage.to_string())))
}

/// Takes a module to `ssa`, and gives the types that its functions had once their tensors were buffers.
pub(crate) fn lower(ir: &mut Ir<'_>, settings: &Settings, report: &mut Report) -> Result<Signatures, Failed> {
    let mut signatures = Signatures::default();
    let settings = &Settings { remarks: true, ..settings.clone() };
    let stages = skewer_pipelines::optimize(settings).into_iter().chain(skewer_pipelines::lower(settings));
    for stage in stages {
        let tensors = (stage.name == "skewer-prepare").then(|| ir.read(Tensors::of));
        report.time(stage.name, || ir.run_pipeline(&stage.to_string()))?;
        if cfg!(debug_assertions) {
            ir.verify()?;
        }
        if let Some(tensors) = tensors {
            ir.read(|module| signatures.add_from(module));
            tensors.mark(&mut signatures);
        }
    }
    ir.read(|module| signatures.add_from(module));
    Ok(signatures)
}
