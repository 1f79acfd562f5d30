//! One tile: its reduction, and the ops before and after that.

use skewer_framework::{NewOp, Type, Value, Values};
use skewer_upstream::{arith, vector};

use super::{Emitter, Pass};
use crate::graph::algebra;
use crate::graph::body::{Kind, NodeId, Operation};
use crate::graph::polynomial::Polynomial;
use crate::graph::stage::Role;

/// Inner loops of a reduction are unrolled while they come to at most so many ops.
const MOST_UNROLLED_OPS: i64 = 240;

impl<'ir> Emitter<'_, 'ir> {
    pub(super) fn tile(&mut self) {
        let shape = (self.lanes, self.columns);
        if let Some(reduction) = self.stage.reduction() {
            match self.tiling.lane.filter(|_| self.tiling.parallel_lane(self.stage).is_none()) {
                Some(lane) => self.reduce_along(lane, reduction),
                None => self.reduce(reduction),
            }
        }
        if matches!(self.place.pass, Pass::Whole | Pass::Finish) {
            self.store();
        }
        (self.lanes, self.columns) = shape;
    }

    /// The rows and columns of the tile, row by row.
    fn places(&self) -> Vec<(usize, usize)> {
        (0..self.place.rows.len()).flat_map(|row| (0..self.columns).map(move |column| (row, column))).collect()
    }

    /// Each lane has a sum of its own, and takes its terms in the program's order.
    fn reduce(&mut self, [id, start, step]: [NodeId; 3]) {
        let places = self.places();
        let (pass, ty) = (self.place.pass.clone(), self.vector_of(self.stage.body.nodes[id].ty));
        let first = |(row, column)| match pass {
            Pass::Whole | Pass::Start => self.spread(start, row, column),
            Pass::Chunk(_) | Pass::Finish => {
                let (buffer, place) = self.place_of_sum(row, column);
                vector::load(self.b, buffer, &[place], ty)
            }
        };
        let mut sums: Values<'ir> = places.iter().copied().map(first).collect();
        if matches!(pass, Pass::Whole | Pass::Chunk(_)) {
            let loops: Vec<usize> = self.stage.loops_with(Role::Reduction).collect();
            sums = self.nest(&loops, self.ops_in_a_step(), sums, &mut |this, sums| {
                this.prefetch();
                this.step(step, sums)
            });
        }
        for ((row, column), sum) in places.into_iter().zip(sums) {
            if matches!(pass, Pass::Whole | Pass::Finish) {
                self.cells.insert((id, row, column, false), sum);
            } else {
                let (buffer, place) = self.place_of_sum(row, column);
                vector::store(self.b, sum, buffer, &[place]);
            }
        }
    }

    /// Where a sum is between chunks.
    fn place_of_sum(&mut self, row: usize, column: usize) -> (Value<'ir>, Value<'ir>) {
        let (buffer, [down, across]) =
            self.scratch.sums.zip(self.place.in_block.as_ref()).expect("chunks run by columns");
        let tile = &(across * self.tiling.block_height) + down;
        let place =
            &(&tile * (self.tiling.height * self.tiling.width())) + ((row * self.columns + column) * self.lanes) as i64;
        (buffer, self.index(&place))
    }

    /// The iterations of one of the reduction's loops that this pass is to run, if not all.
    pub(super) fn chunk_of(&self, place: usize) -> Option<[Polynomial; 2]> {
        let Pass::Chunk(range) = &self.place.pass else { return None };
        (self.stage.loops_with(Role::Reduction).next() == Some(place)).then(|| range.clone())
    }

    /// Each lane of each column has a part of its row's sum. What is left of the loop goes in vectors, and then in scalars.
    fn reduce_along(&mut self, lane: usize, [id, start, step]: [NodeId; 3]) {
        let (stage, height, (lanes, columns)) = (self.stage, self.place.rows.len(), (self.lanes, self.columns));
        let operation = stage.body.nodes[step].as_operation().expect("the step is a fold");
        let identity = algebra::identity(operation, stage.body.nodes[step].ty).map(|it| arith::constant(self.b, it));
        let starts: Values<'ir> = (0..height).map(|row| self.cell(start, row, 0)).collect();
        let mut carried = starts.clone();
        for start in starts {
            let first = self.broadcast(identity.unwrap_or(start));
            carried.extend(std::iter::repeat_n(first, columns));
        }
        let extent = &stage.loops[lane].extent;
        let [tiled, whole] =
            [lanes * columns, lanes].map(|it| &self.indices.quotient(self.b, extent, &(it as i64).into()) * it as i64);
        let runs = [([&0.into(), &tiled], lanes, columns), ([&tiled, &whole], lanes, 1), ([&whole, extent], 1, 1)];
        let others: Vec<usize> = stage.loops_with(Role::Reduction).filter(|&place| place != lane).collect();
        let sums = self.nest(&others, i64::MAX, carried, &mut |this, mut carried| {
            for (index, (range, run_lanes, run_columns)) in runs.into_iter().enumerate() {
                (this.lanes, this.columns) = (run_lanes, run_columns);
                let slot = |(row, column)| if index == 2 { row } else { height + row * columns + column };
                let slots: Vec<usize> = this.places().into_iter().map(slot).collect();
                let sums = slots.iter().map(|&slot| carried[slot]).collect();
                let sums = this.repeat(range, (run_lanes * run_columns) as i64, sums, |this, counter, sums| {
                    this.counters[lane] = counter;
                    this.step(step, sums)
                });
                slots.into_iter().zip(sums).for_each(|(slot, sum)| carried[slot] = sum);
            }
            carried
        });
        (self.lanes, self.columns) = (lanes, columns);
        for (row, parts) in sums[height..].chunks(columns).enumerate() {
            let folded = self.fold(operation, parts.to_vec());
            let sum = self.apply(operation, &[sums[row], folded], folded.ty());
            self.cells.insert((id, row, 0, false), sum);
        }
    }

    /// Combines all lanes of `parts`, by halves.
    fn fold(&mut self, operation: &Operation<'ir>, mut parts: Vec<Value<'ir>>) -> Value<'ir> {
        while parts.len() > 1 {
            let join =
                |pair: &[Value<'ir>]| if pair.len() == 2 { self.apply(operation, pair, pair[0].ty()) } else { pair[0] };
            parts = parts.chunks(2).map(join).collect();
        }
        let (mut all, element) = (parts[0], parts[0].ty().element());
        for half in (0..self.lanes.ilog2()).rev().map(|power| 1i64 << power) {
            let halves = [0, half].map(|first| match half {
                1 => vector::extract(self.b, all, &[], vec![first], element),
                _ => vector::shuffle(self.b, all, all, (first..first + half).collect(), element.vector(&[half])),
            });
            all = self.apply(operation, &halves, halves[0].ty());
        }
        all
    }

    fn ops_in_a_step(&self) -> i64 {
        let times = |set: u64, count: usize, id: NodeId| if self.sets[id] & set == 0 { 1 } else { count as i64 };
        let copies = |id| {
            times(self.tiling.row_set(), self.place.rows.len(), id) * times(self.tiling.lane_set(), self.columns, id)
        };
        let nodes = self.stage.body.nodes.iter().zip(self.stage.in_steps()).enumerate();
        let counted = nodes
            .filter(|(_, (node, is_in_step))| *is_in_step && matches!(node.kind, Kind::Load(_) | Kind::Operation(_)));
        counted.map(|(id, _)| copies(id)).sum::<i64>().max(1)
    }

    /// Runs `body`, which has about `ops` ops, in each iteration of `loops`.
    pub(super) fn nest(
        &mut self,
        loops: &[usize],
        ops: i64,
        carried: Values<'ir>,
        body: &mut dyn FnMut(&mut Self, Values<'ir>) -> Values<'ir>,
    ) -> Values<'ir> {
        let Some((&place, inner)) = loops.split_first() else { return self.scoped(|this| body(this, carried)) };
        let (extent, iterations) =
            (&self.stage.loops[place].extent, self.stage.volume(loops.iter().map(|it| 1 << it).sum()));
        let mut iteration = |this: &mut Self, counter: Polynomial, carried| {
            this.counters[place] = counter;
            this.nest(inner, ops, carried, body)
        };
        if let Some([from, to]) = self.chunk_of(place) {
            return self.repeat([&from, &to], 1, carried, iteration);
        }
        match extent
            .known()
            .filter(|_| iterations.known().is_some_and(|it| it.saturating_mul(ops) <= MOST_UNROLLED_OPS))
        {
            Some(extent) => (0..extent).fold(carried, |carried, counter| iteration(self, counter.into(), carried)),
            None => self.repeat([&0.into(), extent], 1, carried, iteration),
        }
    }

    fn step(&mut self, step: NodeId, sums: Values<'ir>) -> Values<'ir> {
        if let Some(accumulator) = self.stage.body.nodes.iter().position(|node| node.kind == Kind::Accumulator) {
            for ((row, column), sum) in self.places().into_iter().zip(sums) {
                self.cells.insert((accumulator, row, column, false), sum);
            }
        }
        self.places().into_iter().map(|(row, column)| self.spread(step, row, column)).collect()
    }

    pub(super) fn is_vector(&self, id: NodeId) -> bool {
        self.lanes > 1 && self.sets[id] & self.tiling.lane_set() != 0
    }

    pub(super) fn vector_of(&self, element: Type<'ir>) -> Type<'ir> {
        element.vector(&[self.lanes as i64])
    }

    pub(super) fn broadcast(&mut self, scalar: Value<'ir>) -> Value<'ir> {
        if self.lanes == 1 {
            scalar
        } else {
            vector::broadcast(self.b, scalar, scalar.ty().vector(&[self.lanes as i64]))
        }
    }

    /// The first row and column in which a node has the value that it has in this one.
    fn first_alike(&self, id: NodeId, row: usize, column: usize) -> (usize, usize) {
        let varies = |set| usize::from(self.sets[id] & set != 0);
        (row * varies(self.tiling.row_set()), column * varies(self.tiling.lane_set()))
    }

    /// A node's value in all lanes.
    pub(super) fn spread(&mut self, id: NodeId, row: usize, column: usize) -> Value<'ir> {
        let (value, (row, column)) = (self.cell(id, row, column), self.first_alike(id, row, column));
        if self.is_vector(id) {
            return value;
        }
        let spread = self.cells.get(&(id, row, column, true)).copied().unwrap_or_else(|| self.broadcast(value));
        self.cells.insert((id, row, column, true), spread);
        spread
    }

    /// A node's value: a vector if it differs from lane to lane.
    pub(super) fn cell(&mut self, id: NodeId, row: usize, column: usize) -> Value<'ir> {
        let (row, column) = self.first_alike(id, row, column);
        if let Some(&value) = self.cells.get(&(id, row, column, false)) {
            return value;
        }
        let node = &self.stage.body.nodes[id];
        let value = match &node.kind {
            Kind::Constant(value) => arith::constant(self.b, *value),
            Kind::Scalar(symbol) => self.indices.symbol(*symbol),
            Kind::Index(index) => self.index_in_lanes(id, index, row, column),
            Kind::Load(access) => self.load(id, access, row, column),
            Kind::Operation(operation) => {
                let is_vector = self.is_vector(id);
                let operand =
                    |&it: &NodeId| if is_vector { self.spread(it, row, column) } else { self.cell(it, row, column) };
                let operands: Values<'ir> = operation.operands.iter().map(operand).collect();
                self.apply(operation, &operands, if is_vector { self.vector_of(node.ty) } else { node.ty })
            }
            Kind::Accumulator | Kind::Reduce { .. } => unreachable!("the reduction has set these"),
        };
        self.cells.insert((id, row, column, false), value);
        value
    }

    fn apply(&mut self, operation: &Operation<'ir>, operands: &[Value<'ir>], ty: Type<'ir>) -> Value<'ir> {
        let Operation { name, attributes, .. } = operation;
        self.b.create(NewOp { name, operands, results: &[ty], attributes, ..NewOp::default() }).result(0)
    }
}
