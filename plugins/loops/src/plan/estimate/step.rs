//! What one pass through the straight-line body of an innermost loop takes.

use crate::machine::Machine;
use crate::model::Stride;
use crate::plan::candidates::Registers;
use crate::plan::profile::{Mask, Profile, Reference, bit};
use crate::plan::work::Operations;

/// A body that holds several iterations.
#[derive(Default)]
pub struct Body {
    /// The members whose loops run around it. What none of them moves stays in a register.
    pub stepping: Mask,
    /// The member in vectors, and their lanes.
    pub along: usize,
    pub lanes: i64,
    /// The members that are unrolled, each with its number of copies.
    pub copies: Vec<(usize, i64)>,
    /// The members whose operands come from panels.
    pub packed: Mask,
}

#[derive(Clone, Copy, Default)]
pub struct Instructions {
    arithmetic: f64,
    /// Cycles that do not overlap with the other arithmetic.
    serial: f64,
    loads: f64,
    stores: f64,
    shuffles: f64,
}

#[derive(Default)]
pub struct Counts {
    pub step: Instructions,
    /// Before and after the loops.
    pub around: Instructions,
    /// For each packed member, what filling its panels for one step takes.
    pub packing: Vec<(usize, Instructions)>,
}

impl Instructions {
    pub fn count(&self) -> f64 {
        self.arithmetic + self.serial + self.loads + self.stores + self.shuffles
    }

    /// The cycles of the unit that is busiest.
    pub fn cycles(&self, machine: &Machine) -> f64 {
        let vector_units = (self.arithmetic / machine.fma_ports).max((self.arithmetic + self.shuffles) / 3.0);
        let memory = (self.loads / machine.load_ports).max(self.stores);
        (vector_units + self.serial).max(memory).max(self.shuffles * 0.75).max(self.count() / machine.issue_width)
    }

    fn compute(&mut self, operations: &Operations, copies: f64, lanes: f64) {
        self.arithmetic += operations.simple * copies;
        self.serial += (operations.dividing + operations.per_lane * lanes) * copies;
    }

    fn load(&mut self, stride: Stride, copies: f64, lanes: f64) {
        let (loads, shuffles) = match stride {
            Stride::Still | Stride::Forward => (1.0, 0.0),
            Stride::Backward => (1.0, 1.0),
            Stride::Skip(skip) => (skip as f64, 1.5 * (skip - 1) as f64),
            Stride::Far => (lanes, lanes),
        };
        self.loads += loads * copies;
        self.shuffles += shuffles * copies;
    }

    fn store(&mut self, stride: Stride, is_interleaved: bool, copies: f64, lanes: f64) {
        let (stores, shuffles) = match stride {
            Stride::Still | Stride::Forward => (1.0, 0.0),
            Stride::Backward => (1.0, 1.0),
            Stride::Skip(skip) if is_interleaved => (1.0, skip as f64),
            Stride::Skip(_) | Stride::Far => (lanes, lanes),
        };
        self.stores += stores * copies;
        self.shuffles += shuffles * copies;
    }
}

impl Body {
    pub fn of_loop(along: usize, lanes: i64) -> Self {
        Self { stepping: bit(along), along, lanes, ..Self::default() }
    }

    pub fn of_kernel(tile: &Registers) -> Self {
        let lanes_of = |at: usize| if at == 0 { tile.lanes } else { 1 };
        Self {
            stepping: tile.depths.iter().fold(0, |all, &place| all | bit(place)),
            along: tile.strips[0].place,
            lanes: tile.lanes,
            copies: tile.strips.iter().enumerate().map(|(at, it)| (it.place, it.size / lanes_of(at))).collect(),
            packed: tile.strips.iter().filter(|it| it.is_packed).fold(0, |all, it| all | bit(it.place)),
        }
    }

    /// How many times the body holds something that varies with `moves`.
    pub fn copies_of(&self, moves: Mask) -> f64 {
        self.copies.iter().filter(|(place, _)| moves & bit(*place) != 0).map(|(_, count)| *count as f64).product()
    }

    /// The member in whose panels something that varies with `moves` lies.
    pub fn panel_of(&self, moves: Mask) -> Option<usize> {
        let mut strips = self.copies.iter().map(|(place, _)| *place).filter(|&place| moves & bit(place) != 0);
        let (only, None) = (strips.next()?, strips.next()) else { return None };
        (self.packed & bit(only) != 0 && moves & self.stepping != 0).then_some(only)
    }

    fn lanes_of(&self, moves: Mask) -> f64 {
        if moves & bit(self.along) != 0 { self.lanes as f64 } else { 1.0 }
    }

    pub fn counts(&self, profile: &Profile<'_, '_>) -> Counts {
        let mut counts = Counts::default();
        for (moves, operations) in &profile.work.by_variation {
            let (copies, lanes) = (self.copies_of(*moves), self.lanes_of(*moves));
            counts.part(self, *moves).compute(operations, copies, lanes);
        }
        for reference in &profile.references {
            let moves = if profile.statement.has_lanes { reference.moves } else { Mask::MAX };
            let (copies, lanes) = (self.copies_of(moves), self.lanes_of(moves));
            let stride = if self.lanes > 1 { reference.strides[self.along] } else { Stride::Still };
            let part = counts.part(self, moves);
            if reference.reads {
                part.load(stride, copies, lanes);
            }
            if reference.writes {
                part.store(stride, self.is_interleaved(reference, profile), copies, lanes);
            }
            if self.panel_of(moves).is_some() {
                counts.part(self, moves).stores += copies;
                counts.step.loads += copies;
            }
        }
        counts
    }

    /// Whether other stores fill the gaps that `store` leaves.
    fn is_interleaved(&self, store: &Reference<'_, '_>, profile: &Profile<'_, '_>) -> bool {
        let Stride::Skip(skip) = store.strides[self.along] else { return false };
        let is_beside = |it: &&Reference<'_, '_>| it.writes && it.access.array == store.access.array;
        profile.references.iter().filter(is_beside).count() as i64 >= skip
    }
}

impl Counts {
    /// Where the instructions go for something that varies with `moves`.
    fn part(&mut self, body: &Body, moves: Mask) -> &mut Instructions {
        let Some(place) = body.panel_of(moves) else {
            return if moves & body.stepping == 0 { &mut self.around } else { &mut self.step };
        };
        let at = self.packing.iter().position(|(own, _)| *own == place).unwrap_or(self.packing.len());
        if at == self.packing.len() {
            self.packing.push((place, Instructions::default()));
        }
        &mut self.packing[at].1
    }
}
