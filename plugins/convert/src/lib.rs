//! The pass that applies the lowerings of every plugin.
//!
//! This crate is internal to Skewer, and may change in any release.

#![forbid(unsafe_code)]

use skewer_framework::{Pass, Registry};

/// Adds `skewer-convert` to `registry`.
pub fn register(registry: &mut Registry) {
    let pass = Pass::new("skewer-convert", "Apply the lowerings of every plugin", |ir, options| {
        ir.apply_lowerings(options.flag("simplify", ir)?)
    });
    registry.pass(pass.option("simplify", "false", "First run the folders and canonicalizers of the lowered dialects"));
}
