//! Simplifies OpenMP regions, and lowers them to calls of the GOMP runtime.
//!
//! `scan` builds the tree of constructs, and `nesting` and `support` check it. `outline` then lowers the constructs,
//! outermost first, and leaves a `gomp` op where a region became a function. `launch` turns those into records
//! and calls.
//!
//! This crate is internal to Skewer, and may change in any release.

#![forbid(unsafe_code)]

mod clauses;
mod emit;
mod launch;
mod lower_affine;
mod nesting;
mod outline;
mod parallel_loops;
mod scan;
mod simplify;
mod space;
mod support;

use skewer_framework::{Failed, Ir, Op, Options, Pass, Registry};
use skewer_omp::{gomp, omp};

type Result<T = ()> = std::result::Result<T, Failed>;

/// Adds the OpenMP passes and patterns to `registry`. They need the `gomp` dialect.
pub fn register(registry: &mut Registry) {
    registry
        .pass(Pass::new("skewer-check-omp", "Check OpenMP constructs as they were written", check))
        .pass(Pass::new("skewer-expand-simd", "Turn omp.simd into scf.for, for the vectoriser", expand_simd))
        .pass(
            Pass::new("skewer-parallel-to-omp", "Run scf and affine parallel loops on a team", parallel_loops::run)
                .option("ignore-cost", "false", "Convert a loop however little work it has")
                .option("remarks", "false", "Say what was done to each loop"),
        )
        .pass(Pass::new("skewer-simplify-omp", "Merge and hoist parallel regions, and drop barriers", simplify::run))
        .pass(Pass::new("skewer-outline-omp", "Lower the omp dialect to functions and gomp ops", outline_only).option(
            "describe",
            "false",
            "Say where each construct stands in the tree of contexts",
        ))
        .pass(Pass::new("skewer-lower-omp", "Lower the omp and gomp dialects to calls of the runtime", lower))
        .pass(Pass::new(LOAD_DIALECTS, "Load the dialects that the OpenMP passes create", |_, _| Ok(())).uses(CREATED));
    for pattern in simplify::PATTERNS {
        registry.canonicalizer(pattern);
    }
}

/// Naming these in each pass would load them for every module, with OpenMP or without.
const CREATED: &[&str] = &["arith", "cf", "func", "gomp", "llvm", "memref", "omp", "scf"];
const LOAD_DIALECTS: &str = "skewer-load-omp-dialects";

/// Whether any op of the module passes `test`; if so, the dialects in [`CREATED`] get loaded.
fn has_work(ir: &mut Ir<'_>, test: impl Fn(Op<'_>) -> bool) -> Result<bool> {
    let found = ir.read(|root| holds(root, &test));
    if found {
        ir.run_pipeline(LOAD_DIALECTS)?;
    }
    Ok(found)
}

/// Whether `root` or an op nested in it passes `test`.
fn holds<'ir>(root: Op<'ir>, test: &impl Fn(Op<'ir>) -> bool) -> bool {
    test(root) || root.regions().any(|region| region.blocks().any(|block| block.ops().any(|op| holds(op, test))))
}

fn is_openmp(op: Op<'_>) -> bool {
    matches!(op.dialect(), "omp" | "gomp")
}

/// Which values a region uses, and so what its `default` clause applies to, changes as code is optimised. A module
/// with such a clause is therefore lowered at once.
fn check(ir: &mut Ir<'_>, options: &Options<'_>) -> Result {
    let has_default = ir.read(|module| {
        let tree = scan::Tree::of(module)?;
        Ok(tree.constructs.iter().any(|construct| construct.op.attr(gomp::DEFAULT_ATTRIBUTE).is_some()))
    })?;
    if has_default { lower(ir, options) } else { Ok(()) }
}

fn expand_simd(ir: &mut Ir<'_>, _: &Options<'_>) -> Result {
    if has_work(ir, |op| op.is::<omp::Simd>())? { ir.edit(outline::expand_simd) } else { Ok(()) }
}

fn outline_only(ir: &mut Ir<'_>, options: &Options<'_>) -> Result {
    let describe = options.flag("describe", ir)?;
    if has_work(ir, is_openmp)? { outline::run(ir, describe) } else { Ok(()) }
}

fn lower(ir: &mut Ir<'_>, _: &Options<'_>) -> Result {
    if has_work(ir, is_openmp)? {
        outline::run(ir, false)?;
        ir.edit(launch::lower_all)?;
    }
    Ok(())
}
