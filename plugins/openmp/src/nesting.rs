//! OpenMP's rules on which construct may stand in which.

use skewer_omp::omp;

use crate::Result;
use crate::scan::{Construct, Kind, Tree};

/// Checks the place of the construct `number`, and shows both constructs if it is wrong.
pub fn check(tree: &Tree<'_>, number: usize) -> Result {
    let inner = &tree.constructs[number];
    if inner.is_part {
        return Ok(());
    }
    let (mut directly, mut closely) = (true, true);
    for outer in tree.outward(number).map(|outer| &tree.constructs[outer]) {
        let broken = at_any_depth(inner, outer)
            .or_else(|| closely.then(|| in_same_team(inner, outer)).flatten())
            .or_else(|| directly.then(|| as_child(tree, number, outer)).flatten());
        if let Some(reason) = broken {
            return Err(inner.op.location().error_with_notes(
                format!("'{}' cannot be nested in this '{}': {reason}", inner.op.name(), outer.op.name()),
                &[(outer.op.location(), &format!("the enclosing '{}' is here", outer.op.name()))],
            ));
        }
        // Neither a taskgroup nor the `simd` of a loop hides what is around it from an `ordered`.
        let is_ordered = matches!(inner.kind, Kind::Ordered | Kind::OrderedRegion) && !is_simd_ordered(inner);
        directly &= is_ordered && matches!(outer.kind, Kind::Taskgroup | Kind::Simd);
        closely &= outer.kind != Kind::Parallel;
    }
    match (inner.kind, inner.outer) {
        (Kind::Ordered | Kind::Cancel(_) | Kind::CancellationPoint(_), None) => {
            Err(inner.op.error("must be inside the construct that it refers to"))
        }
        _ => Ok(()),
    }
}

fn is_simd_ordered(construct: &Construct<'_>) -> bool {
    construct.op.cast::<omp::OrderedRegion>().is_some_and(|region| region.par_level_simd)
}

fn at_any_depth<'ir>(inner: &Construct<'ir>, outer: &Construct<'ir>) -> Option<&'static str> {
    let name = |construct: &Construct<'ir>| construct.op.cast::<omp::Critical>().map(|critical| critical.name);
    match (inner.kind, outer.kind) {
        (Kind::Critical, Kind::Critical) if name(inner) == name(outer) => {
            Some("the thread would wait for its own lock")
        }
        (Kind::Teams, _) => Some("a league starts outside all other constructs"),
        _ => None,
    }
}

/// The rules that hold until a parallel region starts a new team.
fn in_same_team(inner: &Construct<'_>, outer: &Construct<'_>) -> Option<&'static str> {
    use Kind::*;
    let shares_work = matches!(outer.kind, Loop | ThreadLoop | Sections | Section | Single | Task | Taskloop);
    let excludes_threads = matches!(outer.kind, Critical | OrderedRegion | Masked);
    match inner.kind {
        Loop | Sections | Single | Barrier if shares_work || excludes_threads => {
            Some("not every thread of the team would reach it")
        }
        Masked if shares_work => Some("the chosen thread might not reach it"),
        Ordered | OrderedRegion if matches!(outer.kind, Critical | OrderedRegion | Task) => {
            Some("the earlier iterations might never finish")
        }
        _ => None,
    }
}

/// The rules on the construct that is immediately around.
fn as_child(tree: &Tree<'_>, number: usize, outer: &Construct<'_>) -> Option<&'static str> {
    use Kind::*;
    let inner = &tree.constructs[number];
    let ordered = outer.op.cast::<omp::Wsloop>().and_then(|shared| shared.ordered);
    match (inner.kind, outer.kind) {
        (_, Atomic) => Some("an atomic region holds no construct"),
        (Atomic | Simd | ThreadLoop, Simd) => None,
        (OrderedRegion, Simd) if is_simd_ordered(inner) => None,
        (_, Simd) => Some("a simd loop holds only atomic, simd, loop and ordered simd constructs"),
        (Distribute | Parallel | ThreadLoop | Atomic, Teams) => None,
        (_, Teams) => Some("a league holds only distribute, parallel, loop and atomic constructs"),
        (Distribute, Parallel) if tree.with_parts(number).any(|part| tree.constructs[part].kind == Loop) => None,
        (Distribute, _) => Some("it must stand directly in a league"),
        (Ordered | OrderedRegion, Taskgroup) => None,
        (OrderedRegion, _) if ordered != Some(0) && !is_simd_ordered(inner) => {
            Some("it needs a worksharing loop with the clause ordered(0)")
        }
        (Ordered, _) if ordered.unwrap_or(0) == 0 => Some("it needs a worksharing loop with the clause ordered(N)"),
        (Cancel(_) | CancellationPoint(_), _) if tree.cancelled_by(number).is_none() => {
            Some("it must stand directly in a construct of the kind that it cancels")
        }
        _ => None,
    }
}
