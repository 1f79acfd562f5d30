//! What the lowering refuses, so that no clause is ever ignored.

use skewer_framework::{AttrValue, Failed, Op};
use skewer_omp::gomp::{DEFAULT_ATTRIBUTE, DefaultSharing};
use skewer_omp::omp::{self, ReductionModifier, ScheduleKind};

use crate::Result;
use crate::clauses::DataClauses;
use crate::scan::{Construct, Kind};

/// Reports an `omp` op that has no lowering.
pub fn refuse_op(op: Op<'_>) -> Failed {
    let offloads = ["omp.target", "omp.map.", "omp.declare_mapper"].iter().any(|start| op.name().starts_with(start));
    op.error(if offloads { "is not supported: Skewer does not offload" } else { "is not supported" })
}

pub fn check(construct: &Construct<'_>) -> Result {
    let op = construct.op;
    if let Some(default) = op.attr(DEFAULT_ATTRIBUTE) {
        if DefaultSharing::from_attr(default).is_none() {
            return Err(op.error(format!("needs a #gomp.default as its '{DEFAULT_ATTRIBUTE}', not {default}")));
        }
        if !matches!(construct.kind, Kind::Parallel | Kind::Teams | Kind::Task | Kind::Taskloop) {
            return Err(
                op.error(format!("cannot have a '{DEFAULT_ATTRIBUTE}': only parallel, teams, task and taskloop do"))
            );
        }
    }
    unsupported_clause(op).map_or(Ok(()), |clause| Err(op.error(format!("has {clause}, which is not supported"))))
}

fn unsupported_clause(op: Op<'_>) -> Option<&'static str> {
    let data = DataClauses::of(op);
    let in_tasks = data.task_reductions.iter().chain(data.reductions.iter().filter(|_| op.is::<omp::Taskloop>()));
    let schedule = op.cast::<omp::Wsloop>().and_then(|shared| shared.schedule_kind);
    match data.reduction_modifier {
        _ if data.allocates => Some("an 'allocate' clause"),
        Some(ReductionModifier::InScan) => Some("an 'inscan' reduction"),
        Some(ReductionModifier::Task) => Some("a reduction with the 'task' modifier"),
        _ if in_tasks.clone().any(|item| item.by_reference) => Some("a task reduction by reference"),
        _ if in_tasks.clone().any(|item| item.original.ty().as_memref().is_some()) => {
            Some("a task reduction of a memref")
        }
        _ if schedule == Some(ScheduleKind::Distribute) => Some("the schedule 'distribute'"),
        _ => None,
    }
}
