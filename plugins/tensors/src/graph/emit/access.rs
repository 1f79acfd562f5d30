//! Loads and stores of a tile's vectors.

use rustc_hash::FxHashMap;
use skewer_framework::dialect::I32;
use skewer_framework::{Type, Value, Values};
use skewer_upstream::arith::{self, IntOp};
use skewer_upstream::{memref, vector};

use super::Emitter;
use crate::graph::body::{Access, NodeId};
use crate::graph::bytes_of;
use crate::graph::plan::Walk;
use crate::graph::polynomial::{Polynomial, Var, linearize};
use crate::graph::stage::Role;

const LINE_BYTES: i64 = 64;

impl<'ir> Emitter<'_, 'ir> {
    /// What `polynomial` is in one lane of the tile.
    fn at(&mut self, polynomial: &Polynomial, row: usize, column: usize, lane: usize) -> Polynomial {
        let mut computed = FxHashMap::default();
        for var in polynomial.vars() {
            let Var::Node(id) = var else { continue };
            let mut value = self.cell(id, row, column);
            if self.is_vector(id) {
                value = vector::extract(self.b, value, &[], vec![lane as i64], value.ty().element());
            }
            computed.insert(var, self.indices.name(value));
        }
        polynomial.substitute(|var| match var {
            Var::Loop(place) if Some(place) == self.tiling.lane => {
                Some(&self.counters[place] + (column * self.lanes + lane) as i64)
            }
            Var::Loop(place) => Some(match self.tiling.rows.iter().position(|&it| it == place) {
                Some(index) => self.place.rows[row][index].clone(),
                None => self.counters[place].clone(),
            }),
            Var::Tile => Some(self.place.lane_tile.clone()),
            Var::TileStart => self.tiling.lane.map(|lane| self.counters[lane].clone()),
            _ => computed.get(&var).cloned(),
        })
    }

    fn index_at(&mut self, polynomial: &Polynomial, row: usize, column: usize, lane: usize) -> Value<'ir> {
        let place = self.at(polynomial, row, column, lane);
        self.index(&place)
    }

    pub(super) fn index_in_lanes(&mut self, id: NodeId, index: &Polynomial, row: usize, column: usize) -> Value<'ir> {
        let first = self.index_at(index, row, column, 0);
        let Some(lane) = self.tiling.lane.filter(|_| self.is_vector(id)) else { return first };
        let ty = self.vector_of(first.ty());
        let is_computed = index.vars().any(|var| matches!(var, Var::Node(_)));
        let Some(step) = index.slope(Var::Loop(lane)).known().filter(|_| !is_computed) else {
            let elements: Values<'ir> = (0..self.lanes).map(|lane| self.index_at(index, row, column, lane)).collect();
            return vector::from_elements(self.b, &elements, ty);
        };
        let steps: Vec<_> = (0..self.lanes as i64).map(|lane| first.ty().int_attr(lane.wrapping_mul(step))).collect();
        let (first, steps) = (self.broadcast(first), arith::constant(self.b, ty.dense_attr(&steps)));
        arith::int_binary(self.b, IntOp::AddI, first, steps)
    }

    fn walk(&self, access: &Access, element: Type<'ir>) -> Walk {
        match self.tiling.walk(access, element, &self.sets) {
            _ if self.lanes == 1 => Walk::Still,
            Walk::Across if !self.tiling.transposes(self.stage) => Walk::Scattered,
            walk => walk,
        }
    }

    /// Where a packed load's vector lies in its panel.
    fn place_in_panel(&mut self, id: NodeId, column: usize) -> Value<'ir> {
        let loops = self.stage.loops_with(Role::Reduction).filter(|place| self.sets[id] >> place & 1 == 1);
        let within = |place: usize| {
            self.chunk_of(place).map_or(self.counters[place].clone(), |[from, _]| &self.counters[place] - &from)
        };
        let subscripts: Vec<_> = loops.map(|place| (within(place), &self.stage.loops[place].extent)).collect();
        let step = linearize(subscripts.iter().map(|(subscript, extent)| (subscript, *extent)));
        self.index(&(&(&step * self.tiling.width()) + (column * self.lanes) as i64))
    }

    /// Weights come from far away, and the first tile of a column would wait for all of their panel. So each step of each
    /// tile asks for its share of the next panel.
    pub(super) fn prefetch(&mut self) {
        let Some([place, _]) = self.place.in_block.clone() else { return };
        let height = self.tiling.likely_block_height(self.stage);
        let (stage, width) = (self.stage, self.tiling.width());
        for (id, load) in stage.loads().filter(|(_, load)| load.address().uses(Var::Tile)) {
            let is_reduced = |var| matches!(var, Var::Loop(place) if stage.loops[place].role == Role::Reduction);
            let panel = load.address().substitute(|var| is_reduced(var).then(Polynomial::default));
            let (step, size) = ((load.address() - &panel).divide(&width.into()).0, panel.slope(Var::Tile));
            let share = (width + height - 1) / height;
            let earlier = &(&place * &size.divide(&width.into()).0) * share;
            let wanted = &self.at(&(&(&panel + &size) + &(&step * share)), 0, 0, 0) + &earlier;
            let line = LINE_BYTES / bytes_of(stage.body.nodes[id].ty);
            for offset in (0..share).step_by(line as usize) {
                let (place, [no, yes]) =
                    (self.index(&(&wanted + offset)), [0, 1].map(|it| self.b.context().int(1).int_attr(it)));
                memref::prefetch(self.b, self.buffers[load.tensor], &[place], no, I32(2), yes);
            }
        }
    }

    pub(super) fn fill_panels(&mut self) {
        for (&id, panel) in self.tiling.packed.iter().zip(self.scratch.panels.clone()) {
            let loops = self.stage.loops_with(Role::Reduction).filter(|place| self.sets[id] >> place & 1 == 1);
            self.nest(&Vec::from_iter(loops), i64::MAX, Values::new(), &mut |this, nothing| {
                for column in 0..this.columns {
                    let (value, place) = (this.cell(id, 0, column), this.place_in_panel(id, column));
                    vector::store(this.b, value, panel, &[place]);
                }
                nothing
            });
        }
        self.place.has_panels = true;
    }

    pub(super) fn load(&mut self, id: NodeId, access: &Access, row: usize, column: usize) -> Value<'ir> {
        let (buffer, address, element) = (self.buffers[access.tensor], access.address(), self.stage.body.nodes[id].ty);
        let (ty, lanes) = (self.vector_of(element), self.lanes as i64);
        if let Some(panel) = self.tiling.packed.iter().position(|&it| it == id).filter(|_| self.place.has_panels) {
            let place = self.place_in_panel(id, column);
            return vector::load(self.b, self.scratch.panels[panel], &[place], ty);
        }
        let load_one = |this: &mut Self, lane| {
            let place = this.index_at(address, row, column, lane);
            memref::load(this.b, buffer, &[place])
        };
        match self.walk(access, element) {
            Walk::Still => load_one(self, 0),
            Walk::Contiguous => {
                let place = self.index_at(address, row, column, 0);
                vector::load(self.b, buffer, &[place], ty)
            }
            Walk::EverySecond => {
                // The second half ends with the last element that is wanted, since there may be none after it.
                let first = self.at(address, row, column, 0);
                let [low, high] = [0, lanes - 1].map(|offset| {
                    let place = self.index(&(&first + offset));
                    vector::load(self.b, buffer, &[place], ty)
                });
                let mask = (0..lanes).map(|lane| 2 * lane + i64::from(2 * lane >= lanes)).collect();
                vector::shuffle(self.b, low, high, mask, ty)
            }
            Walk::Across => {
                let side = self.place.rows.len().min(self.lanes);
                let top = row / side * side;
                let mut vectors = Vec::new();
                for first in 0..side {
                    let pieces = (first..self.lanes).step_by(side).map(|lane| {
                        let place = self.index_at(address, top, column, lane);
                        vector::load(self.b, buffer, &[place], element.vector(&[side as i64]))
                    });
                    let pieces = pieces.collect();
                    vectors.push(self.join(pieces));
                }
                self.transpose(&mut vectors);
                self.cells.extend(vectors.iter().zip(top..).map(|(&vector, row)| ((id, row, column, false), vector)));
                vectors[row - top]
            }
            Walk::Scattered => {
                let elements: Values<'ir> = (0..self.lanes).map(|lane| load_one(self, lane)).collect();
                vector::from_elements(self.b, &elements, ty)
            }
        }
    }

    /// Stores the stage's value in each place of the tile.
    pub(super) fn store(&mut self) {
        let (stage, height) = (self.stage, self.place.rows.len());
        if self.tiling.parallel_lane(stage).is_none() {
            (self.lanes, self.columns) = (1, 1);
        }
        let (buffer, address, element) = (self.buffers[stage.target.tensor], stage.target.address(), stage.element());
        let walk = self.walk(&stage.target, element);
        let side = if walk == Walk::Across { height.min(self.lanes) } else { 1 };
        for top in (0..height).step_by(side) {
            for column in 0..self.columns {
                let mut values: Vec<Value<'ir>> =
                    (top..top + side).map(|row| self.spread(stage.value, row, column)).collect();
                self.transpose(&mut values);
                let length = if walk == Walk::Contiguous { self.lanes } else { side };
                for (value, offset) in values.into_iter().zip(0..) {
                    for lane in (0..self.lanes).step_by(length) {
                        let (place, lane) = (self.index_at(address, top, column, lane + offset), lane as i64);
                        let part = match length {
                            _ if length == self.lanes => value,
                            1 => vector::extract(self.b, value, &[], vec![lane], element),
                            _ => vector::shuffle(
                                self.b,
                                value,
                                value,
                                (lane..).take(length).collect(),
                                element.vector(&[length as i64]),
                            ),
                        };
                        if length == 1 {
                            memref::store(self.b, part, buffer, &[place]);
                        } else {
                            vector::store(self.b, part, buffer, &[place]);
                        }
                    }
                }
            }
        }
    }

    /// The lanes of `pieces`, whose number is a power of two, as one vector.
    fn join(&mut self, mut pieces: Vec<Value<'ir>>) -> Value<'ir> {
        while pieces.len() > 1 {
            let lanes = 2 * i64::from(pieces[0].ty().lanes().unwrap_or(1));
            let ty = pieces[0].ty().element().vector(&[lanes]);
            pieces = pieces
                .chunks(2)
                .map(|pair| vector::shuffle(self.b, pair[0], pair[1], (0..lanes).collect(), ty))
                .collect();
        }
        pieces[0]
    }

    /// Transposes each square that n vectors and n of their lanes make. For each bit of the subscripts, it exchanges the
    /// elements in which that bit differs between the two.
    fn transpose(&mut self, vectors: &mut [Value<'ir>]) {
        let lanes = self.lanes as i64;
        for bit in (0..vectors.len().ilog2()).map(|power| 1usize << power) {
            for low in (0..vectors.len()).filter(|place| place & bit == 0) {
                let (pair, step) = ([vectors[low], vectors[low + bit]], bit as i64);
                for (place, shift) in [(low, 0), (low + bit, step)] {
                    let mask = (0..lanes)
                        .map(|lane| shift + if lane & step == 0 { lane } else { lanes + lane - step })
                        .collect();
                    vectors[place] = vector::shuffle(self.b, pair[0], pair[1], mask, pair[0].ty());
                }
            }
        }
    }
}
