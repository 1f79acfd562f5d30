//! Drops the barriers that separate nothing.

use rustc_hash::FxHashSet;
use skewer_framework::{Block, Op, Rewrite, Value, match_op, pattern};
use skewer_omp::{gomp, omp};
use skewer_upstream::{affine, llvm, memref, scf};

use super::effects::Effects;
use crate::clauses::DataClauses;
use crate::emit::is_alloca;
use crate::holds;
use crate::scan::makes_tasks;

/// Drops the barriers of a region that separate nothing.
#[pattern]
pub fn drop_needless_barriers(region: omp::Parallel<'_>) -> Option<Rewrite<'_>> {
    // There a barrier is also a way out. Nor may a cancelled loop be `nowait`.
    if holds(region.op, &|op| op.is::<omp::Cancel>() || op.is::<omp::CancellationPoint>()) {
        return None;
    }
    let has_copies = DataClauses::of(region.op).makes_copies() || region.op.attr(gomp::DEFAULT_ATTRIBUTE).is_some();
    // A thread's frame ends before the barrier that ends the region, so another thread must not be using it.
    let ends_quietly =
        !has_copies && !holds(region.op, &|op| is_alloca(op) && escapes(op.result(0)) || makes_tasks(op));
    let mut needless = FxHashSet::default();
    for block in region.body.blocks() {
        let starts = Some(block) == region.body.entry() && !has_copies;
        let ends = ends_quietly && block.last().is_some_and(|end| end.is::<omp::Terminator>());
        thin_out(block, starts, ends, &mut needless);
    }
    if needless.is_empty() {
        return None;
    }
    Some(Rewrite::edit(move |b| {
        for op in needless {
            if op.is::<omp::Barrier>() {
                b.erase(op);
            } else {
                b.set_attr(op, "nowait", Some(op.context().unit_attr()));
            }
        }
    }))
}

fn escapes(variable: Value<'_>) -> bool {
    variable.uses().iter().any(|place| {
        let is_load = place.op.is::<llvm::Load>() || place.op.is::<memref::Load>() || place.op.is::<affine::Load>();
        let is_store = place.op.is::<llvm::Store>() || place.op.is::<memref::Store>() || place.op.is::<affine::Store>();
        !(is_load || is_store && place.index == 1)
    })
}

/// Whether `op` is a barrier, or ends in one that `nowait` takes away.
fn has_barrier(op: Op<'_>) -> bool {
    match_op!(op {
        omp::Barrier as _ => true,
        omp::Wsloop as shared => !shared.nowait,
        omp::Sections as sections => !sections.nowait,
        omp::Single as single => !single.nowait && single.copyprivate_vars.is_empty(),
        else => false,
    })
}

/// Adds to `needless` the barriers of `block` that can go. `starts` and `ends` say whether the team meets just
/// before and just after it.
///
/// A barrier goes if what ran since the last one that stays is independent of what runs until the next one.
fn thin_out<'ir>(block: Block<'ir>, starts: bool, ends: bool, needless: &mut FxHashSet<Op<'ir>>) {
    let edge = |meets: bool| if meets { Effects::default() } else { Effects::opaque() };
    let (mut stretches, mut barriers, mut current) = (Vec::new(), Vec::new(), edge(starts));
    for op in block.ops() {
        if op.is::<scf::For>() || op.is::<affine::For>() || op.is::<memref::AllocaScope>() {
            thin_out(op.region(0).block(), false, false, needless);
        }
        if !op.is::<omp::Barrier>() {
            current.add(op, needless);
        }
        if has_barrier(op) {
            barriers.push(op);
            stretches.push(std::mem::take(&mut current));
        }
    }
    current.absorb(edge(ends));
    stretches.push(current);

    let mut stretches = stretches.into_iter();
    let mut before = stretches.next().unwrap_or_default();
    for (op, after) in barriers.into_iter().zip(stretches) {
        if !before.is_independent_of(&after) {
            before = after;
            continue;
        }
        before.absorb(after);
        needless.insert(op);
    }
}
