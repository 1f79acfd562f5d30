//! The passes that apply the lowerings of every plugin, and run the passes that they have added to the pipeline.
//!
//! This crate is internal to Skewer, and may change in any release.

#![forbid(unsafe_code)]

use skewer_framework::{Pass, Registry};

/// Adds `skewer-convert` and `skewer-extend` to `registry`.
pub fn register(registry: &mut Registry) {
    let pass = Pass::new("skewer-convert", "Apply the lowerings of every plugin", |ir, options| {
        let simplify = options.flag("simplify", ir)?;
        if options.flag("early", ir)? { ir.apply_early_lowerings(simplify) } else { ir.apply_lowerings(simplify) }
    });
    let pass = pass.option("simplify", "false", "First run the folders and canonicalizers of the lowered dialects");
    registry.pass(pass.option("early", "false", "Leave elementwise ops whole, for the optimiser"));
    let pass = Pass::new("skewer-extend", "Run the passes that plugins have added at a point", |ir, options| {
        ir.run_passes_at(options.get("point", ir)?)
    });
    registry.pass(pass.option("point", "source", "One of source, buffers and optimized"));
}
