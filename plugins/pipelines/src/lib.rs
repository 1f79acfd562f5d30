//! The order of Skewer's passes, and the target that they compile for.
//!
//! Passes are named, not linked: the plugins that provide them must be loaded too.
//!
//! This crate is internal to Skewer, and may change in any release.

#![forbid(unsafe_code)]

mod stages;
mod target;

use skewer_framework::{Options, Pipeline, Registry};
pub use stages::{Level, Settings, Stage, lower, optimize};
pub use target::{Backend, Target, TargetError};

/// Adds the pipelines `skewer-optimize` and `skewer-lower` to `registry`.
pub fn register(registry: &mut Registry) {
    let optimizing = Pipeline::new("skewer-optimize", "Tile, vectorise and parallelise loop nests", |options| {
        expand(options, optimize)
    });
    let lowering = Pipeline::new("skewer-lower", "Lower a module to the ssa dialect", |options| expand(options, lower));
    for pipeline in [optimizing, lowering] {
        registry.pipeline(
            pipeline
                .option("level", "2", "0 only lowers, 1 adds scalar passes, 2 adds the loop optimiser")
                .option("target", "host", "The triple to compile for")
                .option("cpu", "", "The processor; by default this one, or the oldest of another target")
                .option("backend", "cranelift", "The back end, which decides the width of vectors")
                .option("fast-math", "false", "Treat every float op as if it had all fast-math flags")
                .option(
                    "relaxed-math",
                    "false",
                    "Fuse, regroup and approximate float ops, but keep infinities and NaNs",
                )
                .option("ignore-cost", "false", "Apply every legal transformation, however small the loop")
                .option("remarks", "false", "Say what was done to each loop nest, or why nothing was")
                .option("serial", "false", "Keep the loop optimiser from using threads")
                .option("check-bounds", "false", "Trap on a memref access that is out of range")
                .option("specialize", "", "Arguments to make constant, as FUNC:ARG=VALUE with commas between"),
        );
    }
}

fn settings(options: &Options<'_>) -> Result<Settings, Box<dyn std::error::Error>> {
    let flag = |name: &str| match options.text(name) {
        "" | "1" | "true" => Ok(true),
        "0" | "false" => Ok(false),
        other => Err(format!("{name} is true or false, not '{other}'")),
    };
    let cpu = Some(options.text("cpu")).filter(|cpu| !cpu.is_empty());
    let settings = Settings {
        level: options.text("level").parse()?,
        target: Target::new(options.text("target"), cpu)?.with_backend(options.text("backend").parse()?),
        fast_math: flag("fast-math")?,
        relaxed_math: flag("relaxed-math")?,
        ignore_cost: flag("ignore-cost")?,
        remarks: flag("remarks")?,
        serial: flag("serial")?,
        check_bounds: flag("check-bounds")?,
        specialize: options.text("specialize").split(',').filter(|text| !text.is_empty()).map(String::from).collect(),
        estimates: false,
        catch_traps: false,
        source_lines: false,
    };
    settings.check()?;
    Ok(settings)
}

fn expand(options: &Options<'_>, stages: fn(&Settings) -> Vec<Stage>) -> String {
    match settings(options) {
        Ok(settings) => stages(&settings).iter().map(Stage::to_string).collect::<Vec<_>>().join(","),
        // A pipeline has no context to report to, but MLIR quotes a pass name that it does not know.
        Err(error) => format!("bad option: {error}").replace([',', '(', ')', '{', '}'], ""),
    }
}
