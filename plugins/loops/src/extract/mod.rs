//! `poly-extract`: finds the loop nests that the model can describe, and wraps each in a `poly.nest`.

mod cells;
mod directives;
mod draft;
mod folds;
mod narrow;
mod privatize;
mod reload;
mod scan;
mod selects;
mod split;
mod unroll;
mod values;
mod write;

use rustc_hash::FxHashSet;
use skewer_framework::{Block, Builder, Failed, Op, Position, Value};
use skewer_upstream::{affine, memref, scf};

use crate::memory;
use draft::Draft;

/// Scheduling grows faster than linearly, so neighbouring loops join one nest only up to this many statements.
const MOST_STATEMENTS: usize = 16;
/// A nest of fewer instances than this gains less than it costs to compile.
const FEWEST_INSTANCES: f64 = 256.0;

/// Marks an op whose loops are already tiled, vectorised and shared out, such as a kernel of tensor ops.
const SCHEDULED: &str = "skewer.scheduled";

/// Why a loop stays as it is.
pub struct Refusal<'ir> {
    pub culprit: Op<'ir>,
    /// Finishes "the 'op' at 3:5 ...".
    pub reason: &'static str,
}

pub struct Extractor {
    pub remarks: bool,
    pub ignore_cost: bool,
}

fn is_loop(op: Op<'_>) -> bool {
    op.is::<affine::For>() || op.is::<scf::For>()
}

pub fn nests_in(root: Op<'_>) -> Vec<Op<'_>> {
    root.find_all::<skewer_poly::Nest>()
        .into_iter()
        .map(|nest| nest.op)
        .filter(|op| op.attr(DEFERRED).is_none())
        .collect()
}

/// On a nest that is left for a later run of the passes, which may be for another back end.
pub const DEFERRED: &str = "poly.deferred";

impl Extractor {
    pub fn visit<'ir>(&self, op: Op<'ir>, b: &mut Builder<'ir>) -> Result<(), Failed> {
        let regions = op.regions().filter(|_| !op.is::<skewer_poly::Nest>() && op.attr(SCHEDULED).is_none());
        regions.flat_map(|region| region.blocks()).try_for_each(|block| self.visit_block(block, b))
    }

    /// Makes smaller nests of `ops`, which were too hard as one: of each loop, or of what is inside the only one.
    pub fn parts<'ir>(&self, ops: &[Op<'ir>], b: &mut Builder<'ir>) -> Result<Vec<Op<'ir>>, Failed> {
        let loops: Vec<Op> = ops.iter().copied().filter(|&op| is_loop(op)).collect();
        if let [only] = loops[..] {
            self.visit(only, b)?;
            return Ok(nests_in(only));
        }
        let mut nests = Vec::new();
        for op in loops {
            if let Ok(draft) = scan::scan(&[op]) {
                write::write(&[op], draft, b)?;
                nests.extend(op.parent());
            }
        }
        Ok(nests)
    }

    fn visit_block<'ir>(&self, block: Block<'ir>, b: &mut Builder<'ir>) -> Result<(), Failed> {
        let mut run = Run::default();
        for op in block.ops().collect::<Vec<Op>>() {
            if !is_loop(op) {
                if !run.absorb(op, b) {
                    run.finish(b)?;
                    self.visit(op, b)?;
                }
                continue;
            }
            unroll::short_reductions(op, b);
            hoist_invariants(op, b, &mut run);
            reload::stored_values(op, b);
            match scan::scan(&[op]) {
                Ok(draft)
                    if self.ignore_cost
                        || run.is_steered()
                        || !draft.steered.is_empty()
                        || draft.instances() >= FEWEST_INSTANCES =>
                {
                    run.add_loop(op, draft, b)?
                }
                outcome => {
                    run.finish(b)?;
                    if let (Err(refusal), Some(_)) = (&outcome, op.attr(directives::ATTRIBUTE)) {
                        op.location().warning(format!("the directives are ignored, and the loop {}", explain(refusal)));
                    } else if self.remarks {
                        op.location().remark(
                            outcome
                                .as_ref()
                                .map_or_else(explain, |_| "left as it is: too few iterations to gain".into()),
                        );
                    }
                    if outcome.is_err() {
                        self.visit(op, b)?;
                    }
                }
            }
        }
        run.finish(b)
    }
}

/// Tells of each directive under `root`, when no loop is to be extracted.
pub fn remark_ignored_directives(root: Op<'_>) {
    root.walk(&mut |op| {
        if op.attr(directives::ATTRIBUTE).is_some() {
            op.location().remark("the directives are ignored: the loop optimiser runs from -O2, without bounds checks");
        }
    });
}

fn explain(refusal: &Refusal<'_>) -> String {
    format!("left as it is: the '{}'{} {}", refusal.culprit.name(), crate::place(refusal.culprit), refusal.reason)
}

/// Neighbouring loops, and the simple ops between them, that will form one nest.
#[derive(Default)]
struct Run<'ir> {
    ops: Vec<Op<'ir>>,
    members: FxHashSet<Op<'ir>>,
    loops: Vec<(Op<'ir>, Draft<'ir>)>,
}

impl<'ir> Run<'ir> {
    fn defines(&self, value: Value<'ir>) -> bool {
        value.defining_op().is_some_and(|op| self.members.contains(&op))
    }

    /// Takes in an op that may stand between two loops of a nest, or moves it out of the way.
    fn absorb(&mut self, op: Op<'ir>, b: &mut Builder<'ir>) -> bool {
        let Some(&first) = self.ops.first().filter(|_| op.regions().len() == 0 && !op.is_terminator()) else {
            return false;
        };
        if is_movable(op) && !op.operands().any(|operand| self.defines(operand)) {
            b.at(Position::Before(first), |b| b.move_here(op));
            return true;
        }
        let fits = op.is_effectless() || memory::touch(op).is_some();
        if fits {
            self.ops.push(op);
            self.members.insert(op);
        }
        fits
    }

    fn add_loop(&mut self, op: Op<'ir>, draft: Draft<'ir>, b: &mut Builder<'ir>) -> Result<(), Failed> {
        let statements: usize = self.loops.iter().map(|(_, draft)| draft.statements.len()).sum();
        // A nest is either steered or automatic, so only a loop that asks to fuse takes in the next one.
        let must_fuse = self
            .loops
            .last()
            .and_then(|(op, _)| op.attr(directives::ATTRIBUTE)?.as_str())
            .is_some_and(|text| text.contains("fuse"));
        let stands_alone = !draft.steered.is_empty() || self.loops.iter().any(|(_, draft)| !draft.steered.is_empty());
        if (!must_fuse && (stands_alone || statements + draft.statements.len() > MOST_STATEMENTS))
            || draft.parameters.iter().any(|&value| self.defines(value))
        {
            self.finish(b)?;
            // Finishing replaces the values that the earlier loops gave, which this draft may name.
            let Ok(draft) = scan::scan(&[op]) else { return Ok(()) };
            self.loops.push((op, draft));
        } else {
            self.loops.push((op, draft));
        }
        self.ops.push(op);
        self.members.insert(op);
        Ok(())
    }

    fn is_steered(&self) -> bool {
        self.loops.last().is_some_and(|(op, _)| op.attr(directives::ATTRIBUTE).is_some())
    }

    fn finish(&mut self, b: &mut Builder<'ir>) -> Result<(), Failed> {
        let Self { mut ops, mut loops, .. } = std::mem::take(self);
        while ops.last().is_some_and(|&op| !is_loop(op)) {
            ops.pop();
        }
        let whole = if loops.len() > 1 { scan::scan(&ops).ok() } else { loops.pop().map(|(_, draft)| draft) };
        match whole {
            Some(draft) => write::write(&ops, draft, b),
            None => loops
                .into_iter()
                .try_for_each(|(op, _)| scan::scan(&[op]).map_or(Ok(()), |draft| write::write(&[op], draft, b))),
        }
    }
}

fn is_movable(op: Op<'_>) -> bool {
    let is_safe_dim = |dim: memref::Dim<'_>| dim.dimension.constant().is_some() && dim.memref.ty().shape().is_some();
    op.regions().len() == 0 && !op.is_terminator() && (op.is_pure() || op.cast().is_some_and(is_safe_dim))
}

/// Moves out of `nest` what it computes the same way in every iteration, so that sizes and views become its inputs.
fn hoist_invariants<'ir>(nest: Op<'ir>, b: &mut Builder<'ir>, run: &mut Run<'ir>) {
    let mut inner = Vec::new();
    nest.walk(&mut |op| inner.push(op));
    for op in inner.into_iter().skip(1) {
        let stays_within = |outer: Op<'ir>| is_loop(outer) || outer.is::<scf::If>() || outer.is::<affine::If>();
        if op.operands().all(|operand| !operand.is_defined_inside(nest))
            && is_movable(op)
            && op.ancestors().take_while(|&outer| outer != nest).all(stays_within)
        {
            b.at(Position::Before(nest), |b| b.move_here(op));
            run.absorb(op, b);
        }
    }
}
