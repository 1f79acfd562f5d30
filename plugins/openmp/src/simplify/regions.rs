//! Merges parallel regions that follow each other, and hoists them out of serial loops.
//!
//! Both replace a join and a fork with a barrier. That is right if the team would have been the same, no thread can
//! tell one region from two, and what ran between the regions can run on every thread, or earlier.

use skewer_framework::{Block, Op, Position, Value};
use skewer_omp::{NEST_ATTRIBUTE, gomp, omp};
use skewer_upstream::{affine, llvm, memref, scf};

use crate::clauses::DataClauses;
use crate::emit::{Emitter, callee, is_alloca};
use crate::holds;

/// The dialects whose ops, calls aside, cannot reach the runtime.
const SELF_CONTAINED: &[&str] =
    &["affine", "arith", "builtin", "cf", "complex", "index", "llvm", "math", "memref", "omp", "scf", "ub", "vector"];

pub fn widen<'ir>(e: &Emitter<'_, 'ir>, root: Op<'ir>) {
    for block in root.regions().flat_map(|region| region.blocks()) {
        for op in block.ops().filter(|op| op.regions().len() > 0) {
            if !hoist(e, op) {
                widen(e, op);
            }
        }
        merge(e, block);
    }
}

/// A call could change a setting of its thread, such as the size of nested teams, that a new region would reset.
fn is_self_contained(op: Op<'_>) -> bool {
    match callee(op) {
        Some(callee) => matches!(callee, "omp_get_thread_num" | "omp_get_num_threads"),
        None if op.dialect() == "llvm" => !matches!(op.name(), "llvm.call" | "llvm.invoke" | "llvm.inline_asm"),
        None => SELF_CONTAINED.contains(&op.dialect()) && !op.is::<omp::Cancel>(),
    }
}

/// The region that `op` is, if its start and end mean no more than a barrier does.
fn plain_region(op: Op<'_>) -> Option<omp::Parallel<'_>> {
    let region = op.cast::<omp::Parallel>()?;
    let has_data = DataClauses::of(op).makes_copies() || op.attr(gomp::DEFAULT_ATTRIBUTE).is_some();
    let is_composite = op.attr("omp.composite").is_some();
    (!has_data && !is_composite && region.body.entry().is_some() && !holds(op, &|inner| !is_self_contained(inner)))
        .then_some(region)
}

fn same_team<'ir>(first: &omp::Parallel<'ir>, second: &omp::Parallel<'ir>) -> bool {
    let meaning = |clause: Option<Value<'ir>>| clause.map(|value| value.constant().ok_or(value));
    let team =
        |region: &omp::Parallel<'ir>| (meaning(region.if_expr), meaning(region.num_threads), region.proc_bind_kind);
    team(first) == team(second) && first.op.attr(NEST_ATTRIBUTE) == second.op.attr(NEST_ATTRIBUTE)
}

/// Whether `op` gives the same on any thread and at any time. The address of a thread-local global does not.
fn is_uniform(op: Op<'_>) -> bool {
    op.is_effectless() && !holds(op, &|inner| inner.is::<llvm::AddressOf>() || inner.dialect() == "omp")
}

/// Gives `region` one block, and returns its terminator.
fn single_end<'ir>(e: &Emitter<'_, 'ir>, region: &omp::Parallel<'ir>) -> Op<'ir> {
    let entry = region.body.block();
    if let Some(end) = entry.last().filter(|end| end.is::<omp::Terminator>() && entry.next().is_none()) {
        return end;
    }
    e.before(region.op);
    e.inline(region.body, &[]);
    let holder = region.op.previous().expect("the body was just put here");
    e.build(|b| {
        b.build_block(region.body, &[], |b, _| {
            b.move_here(holder);
            omp::terminator(b)
        })
    })
}

fn merge<'ir>(e: &Emitter<'_, 'ir>, block: Block<'ir>) {
    let (mut open, mut between): (Option<omp::Parallel<'ir>>, Vec<Op<'ir>>) = (None, Vec::new());
    for op in block.ops() {
        match (&open, plain_region(op)) {
            (Some(first), Some(second)) if same_team(first, &second) => {
                let end = single_end(e, first);
                e.build(|b| b.at(Position::Before(first.op), |b| between.drain(..).for_each(|op| b.move_here(op))));
                e.before(end);
                e.build(omp::barrier);
                e.inline(second.body, &[]);
                e.erase(op);
            }
            (Some(_), None) if op.is_pure() && !op.is_terminator() => between.push(op),
            (_, region) => (open, between) = (region, Vec::new()),
        }
    }
}

/// Adds the regions in `op` to `found`, and says whether every thread could run the rest of it.
fn gather<'ir>(op: Op<'ir>, found: &mut Vec<omp::Parallel<'ir>>) -> bool {
    if op.is::<scf::For>() || op.is::<affine::For>() || op.is::<scf::If>() || op.is::<affine::If>() {
        let mut inner = op.regions().flat_map(|region| region.blocks()).flat_map(|block| block.ops());
        return inner.all(|op| gather(op, found));
    }
    plain_region(op).map(|region| found.push(region)).is_some() || is_uniform(op)
}

fn hoist<'ir>(e: &Emitter<'_, 'ir>, serial: Op<'ir>) -> bool {
    let mut regions = Vec::new();
    let is_loop = serial.is::<scf::For>() || serial.is::<affine::For>();
    if !is_loop || serial.result_count() > 0 || !gather(serial, &mut regions) {
        return false;
    }
    let Some(first) = regions.first() else { return false };
    let varies = first.if_expr.iter().chain(&first.num_threads).any(|value| value.is_defined_inside(serial));
    if varies || !regions.iter().all(|region| same_team(first, region)) {
        return false;
    }
    for region in &regions {
        e.before(region.op);
        let emit = || {
            e.inline(region.body, &[]);
            e.build(omp::barrier);
        };
        if holds(region.op, &is_alloca) {
            // The region's frame ended once in each iteration.
            let scope = e.build(|b| memref::alloca_scope(b, &[]));
            e.at(
                Position::Before(
                    e.build(|b| b.build_block(scope.body, &[], |b, _| memref::alloca_scope_return(b, &[]))),
                ),
                emit,
            );
        } else {
            emit();
        }
    }
    e.before(serial);
    e.build(|b| {
        regions[1..].iter().for_each(|region| b.erase(region.op));
        b.move_here(first.op);
        let end = b.build_block(first.body, &[], |b, _| omp::terminator(b));
        b.before(end).move_here(serial);
    });
    true
}
