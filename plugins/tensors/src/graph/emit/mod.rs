//! Writes a kernel as a function of `scf`, `omp` and `vector` ops on flat buffers.

mod access;
mod blocks;
mod indices;
mod tile;

use rustc_hash::FxHashMap;
use skewer_framework::{Builder, Position, Type, Value, Values};
use skewer_upstream::arith::{self, IntPredicate};
use skewer_upstream::memref::{self, AllocOp};
use skewer_upstream::{func, scf};

pub use self::indices::Indices;
use super::body::NodeId;
use super::kernel::{Kernel, Team};
use super::plan::Tiling;
use super::polynomial::Polynomial;
use super::stage::{LoopSet, Role, Stage};
use super::{bytes_of, memory};
use crate::support::types_of;

/// Tells the loop optimiser that a function's loops are as they should be.
const SCHEDULED: &str = "skewer.scheduled";
/// A kernel keeps at most so much on a thread's stack.
const MOST_STACK_BYTES: i64 = 16 << 10;

/// A node's value in one row and column of a tile, and whether it has been spread over the lanes.
type Cell = (NodeId, usize, usize, bool);

/// What is written for each tile of a block. A reduction in chunks takes the last three passes.
#[derive(Clone, Default, PartialEq)]
enum Pass {
    #[default]
    Whole,
    Start,
    /// These iterations of the reduction's first loop.
    Chunk([Polynomial; 2]),
    Finish,
}

/// A thread's own memory for one stage.
#[derive(Clone, Default)]
struct Scratch<'ir> {
    /// One for each packed load.
    panels: Vec<Value<'ir>>,
    /// Where a block's sums are between chunks.
    sums: Option<Value<'ir>>,
}

/// Where the tile that is being written lies.
#[derive(Default)]
struct Place {
    pass: Pass,
    /// For each row, the counters of the rows' loops.
    rows: Vec<Vec<Polynomial>>,
    /// Its number along the lanes' loop.
    lane_tile: Polynomial,
    /// Its row and its column among the tiles of a block that runs by columns.
    in_block: Option<[Polynomial; 2]>,
    has_panels: bool,
}

struct Emitter<'a, 'ir> {
    b: &'a mut Builder<'ir>,
    indices: Indices<'ir>,
    buffers: Vec<Value<'ir>>,
    stage: &'a Stage<'ir>,
    tiling: &'a Tiling,
    /// The stage's dependences.
    sets: Vec<LoopSet>,
    scratch: Scratch<'ir>,
    /// The shape of the tile being written, which is smaller than the tiling's where its loop is too short.
    lanes: usize,
    columns: usize,
    place: Place,
    /// For each loop its counter, which for the lanes' loop is that of the first lane.
    counters: Vec<Polynomial>,
    cells: FxHashMap<Cell, Value<'ir>>,
}

pub fn function<'ir>(b: &mut Builder<'ir>, name: &str, kernel: &Kernel<'ir>) {
    let (context, given) = (b.context(), kernel.buffers.iter().filter(|buffer| buffer.private.is_none()));
    let types: Vec<Type<'ir>> =
        given.map(|buffer| buffer.element.memref(&[None])).chain(kernel.scalars.iter().copied()).collect();
    let function = func::func(b, name, context.function(&types, &[]), Some("private"));
    for flag in ["no_inline", SCHEDULED] {
        b.set_attr(function.op, flag, Some(context.unit_attr()));
    }
    b.build_block(function.body, &types, |b, parameters| {
        let (given, scalars) = parameters.split_at(parameters.len() - kernel.scalars.len());
        let (mut indices, (stage, tiling)) = (Indices::default(), &kernel.stages[0]);
        scalars.iter().for_each(|&scalar| _ = indices.name(scalar));
        let end = func::return_(b, &[]);
        b.set_position(Position::Before(end));
        let (buffers, sets, scratch, place, counters, cells) = Default::default();
        let (lanes, columns) = (1, 1);
        Emitter { b, indices, buffers, stage, tiling, sets, scratch, lanes, columns, place, counters, cells }
            .kernel(kernel, given);
    });
}

/// What a remark says of a kernel.
pub fn describe(kernel: &Kernel<'_>) -> String {
    let stages = kernel.stages.iter().map(|(stage, tiling)| {
        let extent = |place: usize| stage.loops[place].extent.known().map_or("?".into(), |it| it.to_string());
        let extents = |role| Vec::from_iter(stage.loops_with(role).map(extent)).join("x");
        let mut text = if stage.set_of(Role::Parallel) == 0 { "1".into() } else { extents(Role::Parallel) };
        if stage.reduction().is_some() {
            text += &format!(" sums of {}", extents(Role::Reduction));
        }
        text += &format!(" in tiles of {} x {}", tiling.height, tiling.columns);
        if let Some(lane) = tiling.lane.filter(|_| tiling.lanes > 1) {
            text += &format!(" vectors of {} along the {}", tiling.lanes, extent(lane));
        }
        text
    });
    let stages = Vec::from_iter(stages).join("; ");
    let threads = if kernel.team == Team::Never { "" } else { " on threads" };
    match kernel.shared.as_ref().filter(|count| !count.is(1)).map(Polynomial::known) {
        Some(count) => format!(
            "a kernel{threads}, for each of {} slabs: {stages}",
            count.map_or("its".into(), |it| it.to_string())
        ),
        None => format!("a kernel{threads}: {stages}"),
    }
}

impl<'a, 'ir> Emitter<'a, 'ir> {
    fn kernel(&mut self, kernel: &'a Kernel<'ir>, given: &[Value<'ir>]) {
        let has_team = kernel.team != Team::Never;
        if has_team {
            let condition = match &kernel.team {
                Team::From(iterations, fewest) => Some(self.is_at_least(iterations, *fewest)),
                _ => None,
            };
            let inside = skewer_omp::build_parallel_if(self.b, condition);
            self.b.set_position(inside);
        }
        let (mut given, mut heap, mut stack_bytes) = (given.iter().copied(), Vec::new(), 0);
        let mut private = |this: &mut Self, element: Type<'ir>, count: &Polynomial| match count.known() {
            Some(known) if known * bytes_of(element) <= MOST_STACK_BYTES - stack_bytes => {
                stack_bytes += known * bytes_of(element);
                memref::allocate(this.b, AllocOp::Alloca, &[], &[], Some(64), element.memref(&[Some(known)]))
            }
            _ => {
                let count = this.index(count);
                heap.push(memory::allocate(this.b, element, count));
                heap[heap.len() - 1]
            }
        };
        for buffer in &kernel.buffers {
            let memory = buffer.private.as_ref().map(|count| private(self, buffer.element, count));
            self.buffers.extend(memory.or_else(|| given.next()));
        }
        let mut scratches = Vec::new();
        for (stage, tiling) in &kernel.stages {
            let (sets, nodes) = (stage.dependences(), &stage.body.nodes);
            let panel = |&id: &NodeId| private(self, nodes[id].ty, &tiling.panel_size(stage, sets[id]));
            let panels = tiling.packed.iter().map(panel).collect();
            let count = Polynomial::from(tiling.height * tiling.width());
            let count = &(&count * tiling.block_height) * tiling.block_width;
            let sums = tiling.chunk.and(stage.reduction()).map(|[sum, ..]| private(self, nodes[sum].ty, &count));
            scratches.push(Scratch { panels, sums });
        }
        let run = |this: &mut Self, slab: Option<Polynomial>| {
            for ((stage, tiling), scratch) in kernel.stages.iter().zip(&scratches) {
                (this.stage, this.tiling, this.sets) = (stage, tiling, stage.dependences());
                this.scratch = scratch.clone();
                this.counters = vec![Polynomial::default(); stage.loops.len()];
                if let Some(slab) = &slab {
                    this.set_counters(&Vec::from_iter(stage.loops_with(Role::Shared)), slab);
                }
                this.scoped(|this| this.blocks(has_team && slab.is_none()));
            }
        };
        match &kernel.shared {
            Some(count) => self.share(count, has_team, |this, slab| run(this, Some(slab))),
            None => run(self, None),
        }
        heap.into_iter().for_each(|buffer| _ = memref::dealloc(self.b, buffer));
    }

    fn index(&mut self, polynomial: &Polynomial) -> Value<'ir> {
        self.indices.value(self.b, polynomial)
    }

    fn is_at_least(&mut self, count: &Polynomial, least: i64) -> Value<'ir> {
        let (count, least) = (self.index(count), self.index(&least.into()));
        arith::cmpi(self.b, IntPredicate::Sge, count, least)
    }

    fn counters_at(&mut self, loops: &[usize], iteration: &Polynomial) -> Vec<Polynomial> {
        let extents: Vec<Polynomial> = loops.iter().map(|&place| self.stage.loops[place].extent.clone()).collect();
        self.indices.subscripts(self.b, iteration, &extents)
    }

    /// Gives some loops the counters of one of their joint iterations.
    fn set_counters(&mut self, loops: &[usize], iteration: &Polynomial) {
        for (&place, counter) in loops.iter().zip(self.counters_at(loops, iteration)) {
            self.counters[place] = counter;
        }
    }

    /// Runs `build`, and forgets the nodes' values that it made.
    fn scoped<R>(&mut self, build: impl FnOnce(&mut Self) -> R) -> R {
        let cells = self.cells.clone();
        let result = build(self);
        self.cells = cells;
        result
    }

    /// Runs `build` in a region.
    fn inside<R>(&mut self, position: Position<'ir>, build: impl FnOnce(&mut Self) -> R) -> R {
        let (outside, mark) = (self.b.position(), self.indices.mark());
        self.b.set_position(position);
        let result = self.scoped(build);
        self.indices.forget(mark);
        self.b.set_position(outside);
        result
    }

    /// A loop from 0 to `count`, whose iterations a team may divide.
    fn share(&mut self, count: &Polynomial, has_team: bool, body: impl FnOnce(&mut Self, Polynomial)) {
        if !has_team {
            return self.each(&0.into(), count, body);
        }
        let count = self.index(count);
        let (inside, counter) = skewer_omp::build_worksharing_loop(self.b, count, false);
        let counter = self.indices.name(counter);
        self.inside(inside, |this| body(this, counter));
    }

    fn each(&mut self, from: &Polynomial, to: &Polynomial, body: impl FnOnce(&mut Self, Polynomial)) {
        self.repeat([from, to], 1, Values::new(), |this, counter, nothing| {
            body(this, counter);
            nothing
        });
    }

    /// A loop that carries values. There is none where it is known to run at most once.
    fn repeat(
        &mut self,
        [from, to]: [&Polynomial; 2],
        step: i64,
        initial: Values<'ir>,
        body: impl FnOnce(&mut Self, Polynomial, Values<'ir>) -> Values<'ir>,
    ) -> Values<'ir> {
        match (to - from).known() {
            Some(..=0) => return initial,
            Some(length) if length <= step => return self.scoped(|this| body(this, from.clone(), initial)),
            _ => {}
        }
        let ([from, to, step], types) = ([from, to, &step.into()].map(|it| self.index(it)), types_of(&initial));
        let counted = scf::for_(self.b, from, to, step, &initial, false, &types);
        let block = self.b.append_block(counted.body, &[&[from.ty()], &types[..]].concat());
        let counter = self.indices.name(block.argument(0));
        self.inside(Position::End(block), |this| {
            let next = body(this, counter, block.arguments().skip(1).collect());
            scf::yield_(this.b, &next);
        });
        counted.results
    }
}
