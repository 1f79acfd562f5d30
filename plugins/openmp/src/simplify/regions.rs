//! Merges parallel regions that follow each other, and hoists them out of serial loops.
//!
//! Both replace a join and a fork with a barrier. That is right if the team would have been the same, no thread can
//! tell one region from two, and what ran between the regions can run on every thread, or earlier.

use skewer_framework::{Builder, Op, Position, Rewrite, Value, pattern};
use skewer_omp::{NEST_ATTRIBUTE, gomp, omp};
use skewer_upstream::{affine, llvm, memref, scf};

use crate::clauses::DataClauses;
use crate::emit::{callee, inline_region, is_alloca};
use crate::holds;

/// The dialects whose ops, calls aside, cannot reach the runtime.
const SELF_CONTAINED: &[&str] =
    &["affine", "arith", "builtin", "cf", "complex", "index", "llvm", "math", "memref", "omp", "scf", "ub", "vector"];

/// A call could change a setting of its thread, such as the size of nested teams, that a new region would reset.
fn is_self_contained(op: Op<'_>) -> bool {
    match callee(op) {
        Some(callee) => matches!(callee, "omp_get_thread_num" | "omp_get_num_threads"),
        None if op.dialect() == "llvm" => {
            !(op.is::<llvm::AnyCall>() || op.is::<llvm::Invoke>() || op.is::<llvm::InlineAsm>())
        }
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
fn single_end<'ir>(b: &mut Builder<'ir>, region: &omp::Parallel<'ir>) -> Op<'ir> {
    let entry = region.body.block();
    if let Some(end) = entry.last().filter(|end| end.is::<omp::Terminator>() && entry.next().is_none()) {
        return end;
    }
    inline_region(b.before(region.op), region.body, &[]);
    let holder = region.op.previous().expect("the body was just put here");
    b.build_block(region.body, &[], |b, _| {
        b.move_here(holder);
        omp::terminator(b)
    })
}

/// A region that can join the one before it.
struct Follower<'ir> {
    /// The pure ops that stand between the two.
    between: Vec<Op<'ir>>,
    region: omp::Parallel<'ir>,
}

fn followers<'ir>(first: &omp::Parallel<'ir>) -> Vec<Follower<'ir>> {
    let (mut found, mut between) = (Vec::new(), Vec::new());
    for op in std::iter::successors(first.op.next(), |op| op.next()) {
        match plain_region(op) {
            Some(region) if same_team(first, &region) => {
                found.push(Follower { between: std::mem::take(&mut between), region });
            }
            None if !op.is_terminator() && op.is_pure() => between.push(op),
            _ => break,
        }
    }
    found
}

/// Joins to a parallel region those that follow it, with barriers between them.
#[pattern(uses("scf"))]
pub fn merge_regions(first: omp::Parallel<'_>) -> Option<Rewrite<'_>> {
    let followers = followers(&plain_region(first.op)?);
    if followers.is_empty() {
        return None;
    }
    Some(Rewrite::edit(move |b| {
        for Follower { between, region } in followers {
            let end = single_end(b, &first);
            b.at(Position::Before(first.op), |b| between.into_iter().for_each(|op| b.move_here(op)));
            omp::barrier(b.before(end));
            inline_region(b, region.body, &[]);
            b.erase(region.op);
        }
    }))
}

/// Adds the regions in `op` to `found`, and says whether every thread could run the rest of it.
fn gather<'ir>(op: Op<'ir>, found: &mut Vec<omp::Parallel<'ir>>) -> bool {
    if op.is::<scf::For>() || op.is::<affine::For>() || op.is::<scf::If>() || op.is::<affine::If>() {
        let mut inner = op.regions().flat_map(|region| region.blocks()).flat_map(|block| block.ops());
        return inner.all(|op| gather(op, found));
    }
    plain_region(op).map(|region| found.push(region)).is_some() || is_uniform(op)
}

/// Puts one parallel region around an `scf.for`, in place of those in it.
#[pattern(uses("memref"))]
pub fn hoist_from_scf_loop(serial: scf::For<'_>) -> Option<Rewrite<'_>> {
    hoist(serial.op)
}

/// Puts one parallel region around an `affine.for`, in place of those in it.
#[pattern(uses("memref", "scf"))]
pub fn hoist_from_affine_loop(serial: affine::For<'_>) -> Option<Rewrite<'_>> {
    hoist(serial.op)
}

fn hoist(serial: Op<'_>) -> Option<Rewrite<'_>> {
    let mut regions = Vec::new();
    if serial.result_count() > 0 || !gather(serial, &mut regions) {
        return None;
    }
    let first = regions.first()?.clone();
    let varies = first.if_expr.iter().chain(&first.num_threads).any(|value| value.is_defined_inside(serial));
    if varies || !regions.iter().all(|region| same_team(&first, region)) {
        return None;
    }
    Some(Rewrite::edit(move |b| {
        for region in &regions {
            b.before(region.op);
            if holds(region.op, &is_alloca) {
                // The region's frame ended once in each iteration.
                let scope = memref::alloca_scope(b, &[]);
                let end = b.build_block(scope.body, &[], |b, _| memref::alloca_scope_return(b, &[]));
                b.set_position(Position::Before(end));
            }
            inline_region(b, region.body, &[]);
            omp::barrier(b);
        }
        b.before(serial);
        regions[1..].iter().for_each(|region| b.erase(region.op));
        b.move_here(first.op);
        let end = b.build_block(first.body, &[], |b, _| omp::terminator(b));
        b.before(end).move_here(serial);
    }))
}
