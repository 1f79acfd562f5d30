//! What the planner knows of a group of statements along each member of a band.

use skewer_framework::Value;
use skewer_polyhedral::Result;

use super::Planner;
use super::axis::{Axis, changes};
use super::estimate::{Footprint, footprints};
use super::sizes::Extent;
use super::work::Work;
use crate::model::{Access, Array, ArrayId, Reduction, Statement, StatementId, Stride, element_bytes};

/// A set of band members, by their places.
pub type Mask = u64;

pub fn bit(place: usize) -> Mask {
    1 << place.min(63)
}

/// How the main statement moves along a member.
#[derive(Clone)]
pub struct Movement {
    /// The source loop that moves the most.
    pub dim: usize,
    pub direction: Vec<i64>,
    pub extent: Extent,
    pub is_coupled: bool,
    /// Whether its loop may go innermost, and would there carry no dependence of the statement on itself.
    pub is_free: bool,
}

/// An element that each instance touches.
pub struct Reference<'a, 'ir> {
    pub access: &'a Access<'ir>,
    pub bytes: i64,
    pub reads: bool,
    pub writes: bool,
    /// For each member, and then each outer one, how the subscripts change; `None` where that is not constant.
    pub changes: Vec<Option<Vec<i64>>>,
    pub strides: Vec<Stride>,
    /// In elements, where the array's type says.
    pub distances: Vec<Option<i64>>,
    pub moves: Mask,
}

pub struct Profile<'a, 'ir> {
    /// The statement with the most work.
    pub main: StatementId,
    pub statement: &'a Statement<'ir>,
    /// The statements that move as the main one does, which the rest of the profile describes together.
    pub alike: Vec<StatementId>,
    /// For each member, and then each outer one; `None` if the statement does not move along it.
    pub movements: Vec<Option<Movement>>,
    /// How many members the band has, and how many of those lead that may be permuted and cut.
    pub members: usize,
    pub permutable: usize,
    /// For each member, whether no dependence of the group moves along it.
    pub is_parallel: Vec<bool>,
    pub references: Vec<Reference<'a, 'ir>>,
    pub footprints: Vec<Footprint>,
    pub work: Work,
    /// The share of the box of all extents that has instances.
    pub density: f64,
    pub lanes: i64,
    pub is_plain: bool,
    /// Whether the statement has its innermost loop to itself, and folds terms in an order that does not matter.
    pub may_regroup: bool,
}

/// A band, and what is known of its members.
#[derive(Clone, Copy)]
pub struct Members<'a> {
    pub axes: &'a [Axis],
    pub outer: &'a [Axis],
    /// The first `permutable` may be permuted and cut. If there are more, only those that are parallel may move.
    pub permutable: usize,
    pub is_parallel: &'a [bool],
}

impl<'a, 'ir> Planner<'a, 'ir> {
    /// `is_free` says whether the member at a place carries no dependence of a statement, if it goes innermost.
    /// The `transposed` access of the main statement is taken to read a transposed copy.
    pub(super) fn profile(
        &self,
        group: &[StatementId],
        members: Members<'_>,
        transposed: Option<usize>,
        mut is_free: impl FnMut(StatementId, usize) -> Result<bool>,
    ) -> Result<Profile<'a, 'ir>> {
        let (model, main) = (self.model, self.main_statement(group));
        let (statement, shape) = (&model.statements[main], &self.shapes.of[main]);
        let all: Vec<&Axis> = members.axes.iter().chain(members.outer).collect();
        let mut movements = Vec::new();
        for (place, axis) in all.iter().enumerate() {
            let others = all.iter().enumerate().filter(|(other, _)| *other != place).map(|(_, other)| *other);
            let direction = axis.direction(main, others, &shape.fixed, model);
            let dim = direction.iter().flatten().position(|&step| step != 0);
            let (Some(direction), Some(dim)) = (direction, dim) else {
                movements.push(None);
                continue;
            };
            let may_move =
                members.is_parallel.get(place).is_some_and(|&it| it || members.permutable == members.axes.len());
            let is_free = may_move && is_free(main, place)?;
            let (extent, is_coupled) = (shape.extents[dim], shape.is_coupled[dim]);
            movements.push(Some(Movement { dim, direction, extent, is_coupled, is_free }));
        }

        let is_alike = |&id: &StatementId| {
            let same_scale = |(one, other): (&Extent, &Extent)| match (one.known(), other.known()) {
                (Some(one), Some(other)) => one <= 2 * other && other <= 2 * one,
                (one, other) => one == other,
            };
            model.statements[id].depth() == statement.depth()
                && all.iter().all(|axis| axis.coefficients(id, model) == axis.coefficients(main, model))
                && self.shapes.of[id].extents.iter().zip(&shape.extents).all(same_scale)
        };
        let alike: Vec<StatementId> = group.iter().copied().filter(is_alike).collect();
        // Statements with one position are pieces of one original.
        let is_piece = |id: &&StatementId| model.statements[**id].position == statement.position;
        let density: f64 = alike.iter().filter(is_piece).map(|&id| self.shapes.of[id].density).sum();
        let mut distinct: Vec<&Statement> = alike.iter().map(|&id| &model.statements[id]).collect();
        distinct.dedup_by_key(|statement| &statement.position);
        let copied = transposed.map(|access| &statement.accesses[access]);
        let references = self.references(&distinct, &movements, copied);
        let is_deep = |&&id: &&StatementId| model.statements[id].depth() >= statement.depth();
        Ok(Profile {
            main,
            statement,
            work: Work::of(&distinct, &movements, &self.settings),
            alike,
            movements,
            members: members.axes.len(),
            permutable: members.permutable,
            is_parallel: members.is_parallel.to_vec(),
            footprints: footprints(&references),
            references,
            density: density.min(1.0),
            lanes: statement.lanes(self.settings.machine.vector_bytes),
            is_plain: statement.is_plain,
            may_regroup: group.iter().filter(is_deep).count() == 1
                && Reduction::of(statement, self.settings.fast_math).is_some(),
        })
    }

    fn references(
        &self,
        statements: &[&'a Statement<'ir>],
        movements: &[Option<Movement>],
        transposed: Option<&Access<'ir>>,
    ) -> Vec<Reference<'a, 'ir>> {
        let mut references: Vec<Reference> = Vec::new();
        for access in statements.iter().flat_map(|statement| &statement.accesses) {
            if let Some(known) = references.iter_mut().find(|known| known.access.is_same_element(access)) {
                known.writes |= access.writes;
                continue;
            }
            let array = &self.model.arrays[access.array];
            let copy = transposed.filter(|it| it.op == access.op).map(|_| transposed_layout(array.value));
            let change = |movement: &Option<Movement>| {
                let Some(movement) = movement else { return Some(vec![0; array.strides.len()]) };
                let mut changes = changes(access, &movement.direction)?;
                if copy.is_some() {
                    changes.reverse();
                }
                Some(changes)
            };
            let (changes, array): (Vec<Option<Vec<i64>>>, _) =
                (movements.iter().map(change).collect(), copy.as_ref().unwrap_or(array));
            let strides: Vec<Stride> =
                changes.iter().map(|it| it.as_ref().map_or(Stride::Far, |it| array.stride(it))).collect();
            references.push(Reference {
                access,
                bytes: element_bytes(array.value).unwrap_or(8),
                reads: !access.writes,
                writes: access.writes,
                distances: changes.iter().map(|it| array.distance(it.as_ref()?)).collect(),
                moves: (0..strides.len())
                    .filter(|&place| strides[place] != Stride::Still)
                    .fold(0, |all, it| all | bit(it)),
                strides,
                changes,
            });
        }
        references
    }
}

fn transposed_layout(value: Value<'_>) -> Array<'_> {
    Array { value, strides: vec![value.ty().shape().and_then(|shape| shape[0]), Some(1)], is_written: true }
}

impl Profile<'_, '_> {
    /// The members along which the main statement moves, with their places.
    pub fn loops(&self) -> impl DoubleEndedIterator<Item = (usize, &Movement)> {
        self.movements[..self.members].iter().enumerate().filter_map(|(place, it)| Some((place, it.as_ref()?)))
    }

    pub fn extent(&self, place: usize) -> Extent {
        self.movements[place].as_ref().map_or(Extent::Known(1), |movement| movement.extent)
    }

    pub fn is_free(&self, place: usize) -> bool {
        self.movements[place].as_ref().is_none_or(|movement| movement.is_free)
    }

    pub fn is_coupled(&self, place: usize) -> bool {
        self.movements[place].as_ref().is_some_and(|movement| movement.is_coupled)
    }

    pub fn is_permutable(&self) -> bool {
        self.permutable == self.members
    }

    pub fn may_move(&self, place: usize) -> bool {
        self.is_parallel[place] || self.is_permutable()
    }

    /// Whether the main statement updates one element again and again along the member.
    pub fn accumulates(&self, place: usize) -> bool {
        let stays = |it: &Reference<'_, '_>| {
            it.writes && it.strides[place] == Stride::Still && self.statement.writes_to(it.access.array)
        };
        !self.is_free(place) && self.references.iter().any(stays)
    }

    /// How many accesses reach another cache line with each step along the member.
    pub fn far_count(&self, place: usize) -> usize {
        let is_far = |it: &&Reference<'_, '_>| it.changes[place].is_some() && it.strides[place] == Stride::Far;
        self.references.iter().filter(is_far).count()
    }

    /// How many reads move along `along` and stay still along `across`, so that a register can serve several iterations.
    pub fn shared_reads(&self, along: usize, across: usize) -> i64 {
        let is_shared = |it: &&Reference<'_, '_>| !it.writes && it.moves & (bit(along) | bit(across)) == bit(along);
        self.references.iter().filter(is_shared).count() as i64
    }

    pub fn write_count(&self) -> i64 {
        self.references.iter().filter(|reference| reference.writes).count().max(1) as i64
    }

    /// The bytes that an instance adds to the footprint of a sweep.
    pub fn bytes_per_point(&self) -> i64 {
        let mut arrays: Vec<(ArrayId, i64)> = self.references.iter().map(|it| (it.access.array, it.bytes)).collect();
        arrays.sort_unstable();
        arrays.dedup();
        arrays.into_iter().map(|(_, bytes)| bytes).sum::<i64>().max(1)
    }
}
