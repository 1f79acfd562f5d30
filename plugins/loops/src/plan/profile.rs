//! What the cost model knows of a group's main statement along each member of a band.

use rustc_hash::FxHashMap;
use skewer_framework::Op;
use skewer_polyhedral::{Budget, Int, Optimum, Result, row};

use super::axis::{Axis, Edge, Stride, changes};
use crate::model::{Access, Model, Statement};

/// What an extent that is known only at run time is taken to be.
pub const GUESSED_EXTENT: i64 = 1024;

/// For each coordinate of `statement`, how many values it takes, where the parameters do not decide that.
pub fn extents(statement: &Statement<'_>, budget: &Budget) -> Result<Vec<Option<i64>>> {
    let extent = |dim: usize| {
        let mut widest = Some(1);
        for part in statement.domain.parts() {
            let counter = row::unit(part.width(), part.space().out_column(dim));
            let span = match (part.minimize(&counter, budget)?, part.maximize(&counter, budget)?) {
                (Optimum::Finite(low), Optimum::Finite(high)) => (high - low + Int::ONE).to_i64(),
                (Optimum::Empty, _) => Some(1),
                _ => None,
            };
            widest = widest.zip(span).map(|(widest, span)| widest.max(span));
        }
        Ok(widest)
    };
    (0..statement.depth()).map(extent).collect()
}

/// A member along which the main statement moves.
pub struct Motion {
    /// The member's place in the band.
    pub axis: usize,
    /// The statement's loop that it moves the most.
    pub dim: usize,
    pub extent: Option<i64>,
    /// Whether its loop would carry no dependence of the statement on itself if it were innermost.
    pub is_free: bool,
    /// One for each of [`Profile::accesses`].
    pub strides: Vec<Stride>,
    /// For each, whether it only skips a few elements, so that it stays within a cache line.
    pub skips: Vec<bool>,
}

impl Motion {
    pub fn length(&self) -> i64 {
        self.extent.unwrap_or(GUESSED_EXTENT)
    }

    /// Whether some access reaches another cache line with each step.
    pub fn jumps(&self) -> bool {
        self.count(Stride::Far) > self.skips.iter().filter(|&&skips| skips).count()
    }

    pub fn count(&self, stride: Stride) -> usize {
        self.strides.iter().filter(|&&own| own == stride).count()
    }
}

pub struct Profile<'model, 'ir> {
    pub statement: &'model Statement<'ir>,
    /// Each place that is touched, once; as a write if it is written.
    pub accesses: Vec<&'model Access<'ir>>,
    pub motions: Vec<Motion>,
    /// The size of the widest value, which decides how many lanes a vector has.
    pub widest_bytes: i64,
    /// Whether the members that accumulate may move past the others that carry dependences.
    pub may_sink_reductions: bool,
    pub is_permutable: bool,
    /// The last member that must keep its place, even if the statement does not move along it.
    last_pinned: Option<usize>,
    /// Whether the statement has its innermost loop to itself, and folds terms in an order that does not matter.
    pub may_regroup: bool,
}

impl<'model, 'ir> Profile<'model, 'ir> {
    pub fn of(
        (index, extents): (usize, &[Option<i64>]),
        (outer, axes): (&[Axis], &[Axis]),
        edges: &[Edge],
        model: &'model Model<'ir>,
        budget: &Budget,
    ) -> Result<Self> {
        let statement = &model.statements[index];
        let mut accesses: Vec<&Access> = Vec::new();
        for access in statement.accesses.iter().filter(|access| access.writes).chain(&statement.accesses) {
            if !accesses.iter().any(|known| known.array == access.array && known.subscripts == access.subscripts) {
                accesses.push(access);
            }
        }
        let own_edges = Edge::within(edges, &[index]);
        let mut motions = Vec::new();
        for (place, axis) in axes.iter().enumerate() {
            let others = axes.iter().enumerate().filter(|(other, _)| *other != place).map(|(_, other)| other);
            let Some(direction) = axis.direction(index, outer.iter().chain(others.clone()), model) else { continue };
            let dim = direction.iter().position(|&step| step != 0).unwrap_or_default();
            let is_free = Edge::level(&own_edges, others, budget)?.is_empty();
            let movement = |access: &&Access<'ir>| {
                changes(access, &direction).map_or((Stride::Far, false), |changes| {
                    (
                        Stride::of(&changes, model.has_unit_stride(access.array)),
                        model.skip(access.array, &changes).is_some(),
                    )
                })
            };
            let (strides, skips) = accesses.iter().map(movement).unzip();
            motions.push(Motion { axis: place, dim, extent: extents[dim], is_free, strides, skips });
        }
        let widest_bytes = statement.widest_bytes();
        Ok(Self {
            statement,
            accesses,
            motions,
            widest_bytes,
            may_sink_reductions: true,
            is_permutable: true,
            last_pinned: None,
            may_regroup: false,
        })
    }

    /// Lets only the `movable` members change their order.
    pub fn restrict(&mut self, movable: &[bool]) {
        self.motions.iter_mut().for_each(|motion| motion.is_free &= movable[motion.axis]);
        let accumulates =
            |axis: usize| self.motions.iter().any(|motion| motion.axis == axis && self.accumulates(motion));
        self.may_sink_reductions = (0..movable.len()).all(|axis| movable[axis] || accumulates(axis));
        self.is_permutable = !movable.contains(&false);
        self.last_pinned = movable.iter().rposition(|&movable| !movable);
    }

    /// Whether the statement updates one element again and again along `motion`.
    pub fn accumulates(&self, motion: &Motion) -> bool {
        !motion.is_free
            && self
                .accesses
                .iter()
                .zip(&motion.strides)
                .any(|(access, &stride)| access.writes && stride == Stride::Still)
    }

    /// Whether `motion` is the band's last member but for the free ones, and carries a chain that is no accumulation.
    pub fn recurs_along_rows(&self, motion: &Motion) -> bool {
        let is_last = self.motions.iter().all(|other| other.axis <= motion.axis || other.is_free);
        is_last
            && Some(motion.axis) >= self.last_pinned
            && !motion.is_free
            && !self.accumulates(motion)
            && motion.count(Stride::Far) < motion.strides.len()
    }

    /// What it costs to make `motion` the innermost loop.
    pub fn awkwardness(&self, motion: &Motion) -> usize {
        let cost = |at: usize| match motion.strides[at] {
            Stride::Still | Stride::Forward => 0,
            Stride::Backward => 1,
            Stride::Far if self.accesses[at].writes => 6,
            Stride::Far if motion.skips[at] => 1,
            Stride::Far => 4,
        };
        (0..self.accesses.len()).map(cost).sum::<usize>() + if motion.length() < 8 { 5 } else { 0 }
    }

    /// How many accesses a vector along `motion` must make lane by lane.
    pub fn gathers(&self, motion: &Motion) -> usize {
        let is_shuffled = |at: &usize| motion.skips[*at] && !self.accesses[*at].writes;
        motion.count(Stride::Far) - (0..self.accesses.len()).filter(is_shuffled).count()
    }

    /// Whether an instance's arithmetic takes so long that one which waits for the last leaves the processor idle.
    pub fn is_slow(&self) -> bool {
        let is_float =
            |op: &Op<'ir>| self.statement.access(*op).is_none() && op.results().any(|result| result.ty().is_float());
        self.statement.body.ops().filter(is_float).map(crate::machine::cost_of).sum::<u64>() >= 3
    }

    /// How many reads move along `along` and stay still along `across`, so that a register can serve several iterations.
    pub fn shared_reads(&self, along: &Motion, across: &Motion) -> i64 {
        let is_shared = |&index: &usize| {
            !self.accesses[index].writes
                && along.strides[index] != Stride::Still
                && across.strides[index] == Stride::Still
        };
        (0..self.accesses.len()).filter(is_shared).count() as i64
    }

    /// The cost of an instance without its loads and stores.
    pub fn arithmetic(&self) -> usize {
        self.statement.cost as usize - self.statement.accesses.len()
    }

    /// The ops whose results change along both motions, so that packing cannot take them out of a register tile.
    pub fn joint_arithmetic(&self, along: &Motion, across: &Motion) -> Vec<Op<'ir>> {
        let (mut changes, mut joint) = (FxHashMap::default(), Vec::new());
        for op in self.statement.body.ops() {
            let is_same = |own: &Access<'ir>| {
                self.accesses.iter().position(|known| known.array == own.array && known.subscripts == own.subscripts)
            };
            let moves = match self.statement.access(op).and_then(is_same) {
                Some(at) => [along, across].map(|motion| motion.strides[at] != Stride::Still),
                None => [0, 1].map(|side| {
                    op.operands().any(|operand| changes.get(&operand).is_some_and(|moves: &[bool; 2]| moves[side]))
                }),
            };
            changes.extend(op.results().map(|result| (result, moves)));
            joint.extend((moves == [true; 2] && self.statement.access(op).is_none()).then_some(op));
        }
        joint
    }

    /// The bytes that an instance adds to the footprint of a sweep.
    pub fn bytes_per_point(&self, model: &Model<'_>) -> i64 {
        let mut arrays: Vec<usize> = self.accesses.iter().map(|access| access.array).collect();
        arrays.sort_unstable();
        arrays.dedup();
        arrays.into_iter().map(|array| crate::model::element_bytes(model.arrays[array]).unwrap_or(8)).sum()
    }
}
