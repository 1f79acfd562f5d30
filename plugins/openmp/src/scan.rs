//! The tree of contexts: one for each OpenMP construct, with the construct around it.

use skewer_framework::{Op, match_op};
use skewer_omp::omp::{self, Binding, Cancelled};

use crate::{Result, nesting, support};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Parallel,
    Teams,
    /// A worksharing loop.
    Loop,
    Simd,
    Distribute,
    Taskloop,
    /// An `omp.loop` that one thread runs.
    ThreadLoop,
    Sections,
    Section,
    Single,
    Masked,
    Critical,
    OrderedRegion,
    Ordered,
    Task,
    Taskgroup,
    Taskwait,
    Taskyield,
    Atomic,
    Barrier,
    Flush,
    Cancel(Cancelled),
    CancellationPoint(Cancelled),
}

impl Kind {
    /// Whether the construct wraps an `omp.loop_nest`.
    pub fn is_loop(self) -> bool {
        matches!(self, Self::Loop | Self::Simd | Self::Distribute | Self::Taskloop | Self::ThreadLoop)
    }
}

pub struct Construct<'ir> {
    pub op: Op<'ir>,
    pub kind: Kind,
    /// The number of the construct around this one.
    pub outer: Option<usize>,
    pub depth: usize,
    /// Whether an `omp.parallel` is somewhere around it.
    pub nested: bool,
    /// Whether anything in it can make a thread leave it early.
    pub cancellable: bool,
    /// Whether it is lowered as a part of the outer one: a section, the `simd` of a loop, half of a capture.
    pub is_part: bool,
}

/// The constructs of a module, each before those in it.
#[derive(Default)]
pub struct Tree<'ir> {
    pub constructs: Vec<Construct<'ir>>,
}

/// Whether `op` only describes something for constructs to refer to.
pub fn is_declaration(op: Op<'_>) -> bool {
    op.is::<omp::Private>() || op.is::<omp::DeclareReduction>() || op.is::<omp::CriticalDeclare>()
}

pub fn makes_tasks(op: Op<'_>) -> bool {
    op.is::<omp::Task>() || op.is::<omp::Taskloop>()
}

impl<'ir> Tree<'ir> {
    /// Scans `module`, and reports every construct that is misplaced or not supported.
    pub fn of(module: Op<'ir>) -> Result<Self> {
        let mut tree = Self::default();
        let mut outcome = tree.visit_children(module, None);
        for number in 0..tree.constructs.len() {
            outcome = outcome.and(support::check(&tree.constructs[number])).and(nesting::check(&tree, number));
            if let Some(left) = tree.cancelled_by(number) {
                // A cancellation point has nothing to find unless a `cancel` is there too, but that of a
                // taskgroup may be in any other task.
                let matters =
                    !matches!(tree.constructs[number].kind, Kind::CancellationPoint(of) if of != Cancelled::Taskgroup);
                tree.constructs[left].cancellable |= matters;
            }
        }
        outcome.map(|()| tree)
    }

    fn visit_children(&mut self, op: Op<'ir>, outer: Option<usize>) -> Result {
        let children = op.regions().flat_map(|region| region.blocks()).flat_map(|block| block.ops());
        let mut outcome = Ok(());
        for child in children {
            outcome = self.visit(child, outer).and(outcome);
        }
        outcome
    }

    fn visit(&mut self, op: Op<'ir>, outer: Option<usize>) -> Result {
        if op.dialect() != "omp" {
            return self.visit_children(op, outer);
        }
        if is_declaration(op) {
            return Ok(());
        }
        let around = outer.map(|number| &self.constructs[number]);
        let Some(kind) = classify(op, around.map(|it| it.kind))? else { return self.visit_children(op, outer) };
        let is_part = around.is_some_and(|it| {
            Some(it.op) == op.parent()
                && (it.kind.is_loop() || it.kind == Kind::Sections || it.op.is::<omp::AtomicCapture>())
        });
        let depth = around.map_or(0, |it| it.depth + 1);
        let nested = around.is_some_and(|it| it.nested || it.kind == Kind::Parallel);
        self.constructs.push(Construct { op, kind, outer, depth, nested, cancellable: false, is_part });
        self.visit_children(op, Some(self.constructs.len() - 1))
    }

    /// The numbers of the constructs around `number`, innermost first.
    pub fn outward(&self, number: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.constructs[number].outer, |&outer| self.constructs[outer].outer)
    }

    /// The construct `number` and the chain of parts in it: for a loop, all its wrappers.
    pub fn with_parts(&self, number: usize) -> impl Iterator<Item = usize> {
        let parts = (number + 1..self.constructs.len())
            .take_while(|&next| self.constructs[next].is_part && self.constructs[next].outer == Some(next - 1));
        std::iter::once(number).chain(parts)
    }

    /// The construct that the `cancel` or cancellation point `number` leaves; `None` if it is misplaced.
    pub fn cancelled_by(&self, number: usize) -> Option<usize> {
        let (Kind::Cancel(what) | Kind::CancellationPoint(what)) = self.constructs[number].kind else { return None };
        let outer = self.constructs[number].outer?;
        match (what, self.constructs[outer].kind) {
            (Cancelled::Sections, Kind::Section) => self.constructs[outer].outer,
            (Cancelled::Parallel, Kind::Parallel)
            | (Cancelled::Loop, Kind::Loop)
            | (Cancelled::Taskgroup, Kind::Task | Kind::Taskloop) => Some(outer),
            _ => None,
        }
    }

    /// The parallel region whose team meets at a barrier of `number`, if it is in sight and can be cancelled.
    pub fn cancellable_team(&self, number: usize) -> Option<usize> {
        let team = self.outward(number).find(|&outer| self.constructs[outer].kind == Kind::Parallel);
        team.filter(|&team| self.constructs[team].cancellable)
    }

    pub fn describe(&self) {
        for Construct { op, depth, nested, cancellable, .. } in &self.constructs {
            let nested = if *nested { ", in a parallel region" } else { "" };
            let cancellable = if *cancellable { ", cancellable" } else { "" };
            op.location().remark(format!("'{}' at depth {depth}{nested}{cancellable}", op.name()));
        }
    }
}

/// `None` for an op that is no construct of its own.
fn classify(op: Op<'_>, around: Option<Kind>) -> Result<Option<Kind>> {
    Ok(Some(match_op!(op {
        omp::Terminator as _ => return Ok(None),
        omp::Yield as _ => return Ok(None),
        omp::LoopNest as _ => return Ok(None),
        omp::Parallel as _ => Kind::Parallel,
        omp::Wsloop as _ => Kind::Loop,
        omp::Barrier as _ => Kind::Barrier,
        omp::Teams as _ => Kind::Teams,
        omp::Simd as _ => Kind::Simd,
        omp::Distribute as _ => Kind::Distribute,
        omp::Taskloop as _ => Kind::Taskloop,
        omp::GenericLoop as generic => match (generic.bind_kind, around) {
            (Some(Binding::Parallel), _) | (None, Some(Kind::Parallel)) => Kind::Loop,
            (Some(Binding::Teams), _) | (None, Some(Kind::Teams)) => Kind::Distribute,
            _ => Kind::ThreadLoop,
        },
        omp::Sections as _ => Kind::Sections,
        omp::Section as _ => Kind::Section,
        omp::Single as _ => Kind::Single,
        omp::Master as _ => Kind::Masked,
        omp::Masked as _ => Kind::Masked,
        omp::Critical as _ => Kind::Critical,
        omp::OrderedRegion as _ => Kind::OrderedRegion,
        omp::Ordered as _ => Kind::Ordered,
        omp::Task as _ => Kind::Task,
        omp::Taskgroup as _ => Kind::Taskgroup,
        omp::Taskwait as _ => Kind::Taskwait,
        omp::Taskyield as _ => Kind::Taskyield,
        omp::AtomicRead as _ => Kind::Atomic,
        omp::AtomicWrite as _ => Kind::Atomic,
        omp::AtomicUpdate as _ => Kind::Atomic,
        omp::AtomicCapture as _ => Kind::Atomic,
        omp::Flush as _ => Kind::Flush,
        omp::Cancel as cancel => Kind::Cancel(cancel.cancel_directive),
        omp::CancellationPoint as point => Kind::CancellationPoint(point.cancel_directive),
        omp::Threadprivate as _ => return Ok(None),
        omp::NewCli as _ => return Ok(None),
        omp::CanonicalLoop as _ => return Ok(None),
        omp::UnrollHeuristic as _ => return Ok(None),
        omp::Tile as _ => return Ok(None),
        else => return Err(support::refuse_op(op)),
    })))
}
