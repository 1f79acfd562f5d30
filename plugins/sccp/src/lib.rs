//! Propagates constants and integer ranges, inlines calls and specialises functions.
//!
//! `program` reads the IR into the solver's graph, `constants` and `ranges` are the solver's clients, and `rewrite`
//! applies what either has found.
//!
//! This crate is internal to Skewer, and may change in any release.

#![forbid(unsafe_code)]

mod constants;
mod control;
mod inline;
mod interval;
mod materialize;
mod program;
mod ranges;
mod rewrite;
mod specialize;
mod symbols;

use skewer_dataflow::{Solution, solve, solve_densely};
use skewer_framework::{Failed, Ir, Op, Options, Pass, Registry};

use constants::Constants;
use program::{Program, Purpose};
use ranges::Ranges;
use rewrite::rewrite;

type Result<T = ()> = std::result::Result<T, Failed>;

/// Adds the scalar passes to `registry`.
pub fn register(registry: &mut Registry) {
    registry
        .pass(
            Pass::new("skewer-sccp", "Propagate constants through branches, regions and calls", propagate_constants)
                .option("libm", "true", "Fold math functions; the code must run on this process's math library")
                .option("fast-math", "false", "Treat every float op as if it had all fast-math flags")
                .option("check", "false", "Fail unless a dense iteration finds the same, and every step was monotone")
                .uses(&["arith"]),
        )
        .pass(
            Pass::new(
                "skewer-ranges",
                "Simplify comparisons, bounds and divisions by integer ranges",
                propagate_ranges,
            )
            .option("check", "false", "Fail unless every step was monotone")
            .uses(&["arith"]),
        )
        .pass(
            Pass::new("skewer-inline", "Inline small functions, and private ones that are called once", inline).option(
                "small",
                "40",
                "The most ops that a function may have, to be copied into several callers",
            ),
        )
        .pass(
            Pass::new("skewer-specialize", "Compile functions for given values of their arguments", specialize)
                .option("arguments", "", "What to make constant, as FUNC:ARG=VALUE with commas between")
                .uses(&["arith", "cf", "memref"]),
        );
}

fn propagate_constants(ir: &mut Ir<'_>, options: &Options<'_>) -> Result {
    let (libm, check) = (options.flag("libm", ir)?, options.flag("check", ir)?);
    let fast_math = options.flag("fast-math", ir)?;
    ir.edit(|root, builder| {
        let program = Program::of(root, Purpose::Constants { libm, fast_math });
        let mut constants = Constants::new(&program);
        let solution = solve(&program.graph, &mut constants);
        if check {
            check_monotone(root, &program, &solution)?;
            if solution != solve_densely(&program.graph, &mut Constants::new(&program)) {
                return Err(root.location().error("the sparse and the dense solution differ"));
            }
        }
        rewrite(&program, &constants, &solution, builder);
        Ok(())
    })
}

fn propagate_ranges(ir: &mut Ir<'_>, options: &Options<'_>) -> Result {
    let check = options.flag("check", ir)?;
    ir.edit(|root, builder| {
        let program = Program::of(root, Purpose::Ranges);
        let solution = solve(&program.graph, &mut Ranges(&program));
        if check {
            check_monotone(root, &program, &solution)?;
        }
        rewrite(&program, &Ranges(&program), &solution, builder);
        Ok(())
    })
}

fn inline(ir: &mut Ir<'_>, options: &Options<'_>) -> Result {
    let small = options.get("small", ir)?;
    ir.edit(|root, builder| {
        inline::run(root, builder, small);
        Ok(())
    })
}

fn specialize(ir: &mut Ir<'_>, options: &Options<'_>) -> Result {
    let mut requests = options.text("arguments").split(',').filter(|request| !request.is_empty());
    ir.edit(|root, builder| requests.try_for_each(|request| specialize::apply(root, builder, request)))
}

fn check_monotone<'ir, Fact: Clone>(root: Op<'ir>, program: &Program<'ir>, solution: &Solution<Fact>) -> Result {
    let Some(at) = solution.not_monotone() else { return Ok(()) };
    Err(program.instructions[at.index()].op.unwrap_or(root).error("gave a stronger fact for weaker operands"))
}
