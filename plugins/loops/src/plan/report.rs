//! Says what was done to a group of statements, or why nothing was.

use skewer_framework::{Location, Op};
use skewer_poly::Tiling;

use super::axis::{Axis, Stride};
use super::inner::Inner;
use super::profile::{Motion, Profile};
use super::tiles::Cuts;
use crate::model::{Access, Model};

/// A shorter column stays in the cache and its translation buffer.
const LONG_COLUMN: i64 = 64;

pub struct Report {
    /// The group's main statement.
    statement: usize,
    deeds: Vec<String>,
    /// Whether threads were allowed and none are used.
    is_serial: bool,
    /// The source and sink of a dependence that the outermost loop carries, if no loop is parallel.
    obstacle: Option<(usize, usize)>,
    /// Whether the innermost loop must stay there, and jumps through memory.
    is_pinned_to_columns: bool,
}

impl Report {
    pub(super) fn new(statement: usize, may_use_threads: bool, obstacle: Option<(usize, usize)>) -> Self {
        Self { statement, deeds: Vec::new(), is_serial: may_use_threads, obstacle, is_pinned_to_columns: false }
    }

    pub fn did_something(&self) -> bool {
        !self.deeds.is_empty()
    }

    pub(super) fn note_inner(&mut self, inner: &Inner, profile: &Profile<'_, '_>) {
        let name =
            |axis: usize| profile.motions.iter().find(|motion| motion.axis == axis).map_or(0, |motion| motion.dim) + 1;
        let innermost = match inner {
            Inner::AsScheduled => return,
            Inner::Diagonals => return self.deeds.push("run by diagonals".into()),
            Inner::Sweep { along, .. } => name(*along),
            Inner::Registers(tile) => {
                let sizes: Vec<String> = tile.strips.iter().rev().map(|(_, size)| size.to_string()).collect();
                self.deeds.push(format!(
                    "{} {} in registers",
                    sizes.join("x"),
                    if tile.is_recurrence { "recurrences" } else { "sums" }
                ));
                name(tile.strips[0].0)
            }
        };
        if inner.lanes() > 1 {
            self.deeds.push(format!("vectorised along loop {innermost}"));
        } else if innermost != profile.statement.depth() && matches!(inner, Inner::Sweep { .. }) {
            self.deeds.push(format!("loop {innermost} moved innermost"));
        }
    }

    /// The statement, if a transposed copy would serve it.
    pub fn wants_mirror(&self) -> Option<usize> {
        self.is_pinned_to_columns.then_some(self.statement)
    }

    /// Notes that `innermost`, if any, accumulates and cannot move.
    pub(super) fn note_serial_sum(&mut self, innermost: Option<&Motion>, may_regroup: bool) {
        let Some(motion) = innermost else { return };
        self.is_pinned_to_columns = motion.count(Stride::Far) > 0 && motion.length() >= LONG_COLUMN;
        if may_regroup && motion.count(Stride::Far) == 0 {
            self.deeds.push(format!("reduction vectorised along loop {}", motion.dim + 1));
        }
    }

    pub(super) fn note_cuts(&mut self, cuts: &Cuts, axes: &[Axis], model: &Model<'_>) {
        let sizes: Vec<String> =
            cuts.strips.iter().filter(|(_, size)| *size > 1).map(|(_, size)| size.to_string()).collect();
        if !sizes.is_empty() {
            self.deeds.insert(0, format!("tiled {}", sizes.join("x")));
        }
        let name = |&(axis, _): &(usize, i64)| {
            axes[axis]
                .coefficients(self.statement, model)
                .iter()
                .rposition(|&factor| factor != 0)
                .map_or(1, |dim| dim + 1)
        };
        let names: Vec<String> = cuts.strips[..cuts.parallel].iter().map(|strip| name(strip).to_string()).collect();
        let loops = format!("loop{} {}", if names.len() > 1 { "s" } else { "" }, names.join(" and "));
        match cuts.tiling {
            Tiling::Parallel => self.deeds.push(format!("parallel along {loops}")),
            Tiling::Wavefront => self.deeds.push(format!("parallel by wavefronts over {loops}")),
            Tiling::Reduction => self.deeds.push(format!("parallel by partial results along {loops}")),
            Tiling::Serial | Tiling::Registers => return,
        }
        self.is_serial = false;
    }

    /// Loops are numbered from 1, outermost first, as they stand around the statement in the source.
    pub fn remark(&self, model: &Model<'_>) {
        let mut text = self.deeds.join(", ");
        if self.is_serial {
            let reason = self.obstacle.and_then(|(source, sink)| describe(source, sink, model));
            text += if text.is_empty() { "" } else { "; " };
            text += &format!("left serial: {}", reason.as_deref().unwrap_or("too little work for threads"));
        }
        if !text.is_empty() {
            outermost_loop(self.statement, model).remark(text);
        }
    }
}

fn describe(source: usize, sink: usize, model: &Model<'_>) -> Option<String> {
    let (earlier, later) = (&model.statements[source].accesses, &model.statements[sink].accesses);
    let pairs = earlier.iter().flat_map(|first| later.iter().map(move |second| (first, second)));
    let clashes = pairs.filter(|(first, second)| first.array == second.array && (first.writes || second.writes));
    let likelihood = |(first, second): &(&Access<'_>, &Access<'_>)| {
        (first.subscripts == second.subscripts, !first.writes, second.writes)
    };
    let (first, second) = clashes.min_by_key(likelihood)?;
    let name = |access: &Access<'_>| {
        format!("the {}{}", if access.writes { "store" } else { "load" }, crate::place(access.op))
    };
    Some(match (first.writes && !second.writes, model.arrays[first.array].producer::<skewer_poly::Temporary>()) {
        (_, Some(_)) => format!("the value{} is carried from one iteration to the next", crate::place(first.op)),
        (true, None) => format!("{} feeds {} in a later iteration", name(first), name(second)),
        (false, None) => format!("{} must come before {} of a later iteration", name(first), name(second)),
    })
}

/// The place of the outermost source loop around `statement`.
fn outermost_loop<'ir>(statement: usize, model: &Model<'ir>) -> Location<'ir> {
    let places: Vec<Location> =
        model.statements[statement].accesses.iter().map(|access| access.op.location()).collect();
    let holds_statement = |outer: &Op<'ir>| {
        let mut found = false;
        outer.walk(&mut |op| found |= places.contains(&op.location()));
        found && outer.regions().len() > 0
    };
    model.nest.original.block().ops().find(holds_statement).unwrap_or(model.nest.op).location()
}
