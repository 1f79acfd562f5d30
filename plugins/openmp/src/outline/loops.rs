//! The loop constructs: a stack of wrappers around an `omp.loop_nest`. Each wrapper narrows the chunk of iterations.

use skewer_framework::{Op, Value, Values};
use skewer_omp::omp;

use super::Lowering;
use super::linear::Linear;
use crate::Result;
use crate::emit::Emitter;
use crate::scan::Kind;
use crate::space::{Chunk, Level};

/// The most iterations that may run as the lanes of one vector, on the `scf.for` that a `simd` becomes.
const SAFELEN_ATTRIBUTE: &str = "skewer.safelen";

/// The loops that run, outermost first: one over the tiles of each tiled level, and then one for each level.
#[derive(Clone)]
pub struct Nest<'ir> {
    pub levels: Vec<Level<'ir>>,
    tile_sizes: Vec<Value<'ir>>,
    /// The counts of the outer loops, which are collapsed and dealt out.
    pub dealt: Vec<Value<'ir>>,
    pub whole: Chunk<'ir>,
}

impl<'ir> Nest<'ir> {
    pub fn new(e: &Emitter<'_, 'ir>, nest: &omp::LoopNest<'ir>) -> Result<Self> {
        let levels =
            nest.ranges().map(|range| Level::new(e, range, nest.loop_inclusive)).collect::<Result<Vec<_>>>()?;
        let sizes = nest.tile_sizes.and_then(|sizes| sizes.as_ints()).unwrap_or_default();
        let collapsed = nest.collapse_num_loops.unwrap_or(1).max(1) as usize;
        if sizes.iter().any(|&size| size < 1) {
            return Err(nest.op.error("needs positive tile sizes"));
        }
        if collapsed > if sizes.is_empty() { levels.len() } else { sizes.len() } {
            return Err(nest.op.error("collapses loops inside its tiles, which is not supported"));
        }
        let tile_sizes = sizes.into_iter().map(|size| e.index(size)).collect();
        let mut nest = Self { levels, tile_sizes, dealt: Vec::new(), whole: Chunk::whole(e, &[]) };
        nest.dealt = (0..collapsed).map(|depth| nest.count(e, depth, &[])).collect();
        nest.whole = Chunk::whole(e, &nest.dealt);
        Ok(nest)
    }

    pub fn is_tiled(&self) -> bool {
        !self.tile_sizes.is_empty()
    }

    /// The count of the loop at `depth`. That of a loop within a tile depends on the `outer` counters.
    fn count(&self, e: &Emitter<'_, 'ir>, depth: usize, outer: &[Value<'ir>]) -> Value<'ir> {
        let Some(level) = depth.checked_sub(self.tile_sizes.len()) else {
            return e.div_ceil(self.levels[depth].count, self.tile_sizes[depth]);
        };
        let count = self.levels[level].count;
        self.tile_sizes.get(level).map_or(count, |&size| e.min(size, e.sub(count, e.mul(outer[level], size))))
    }

    /// Runs the loops inside those with the counters `outer`, and gives `body` the variable of each level.
    fn descend(&self, e: &Emitter<'_, 'ir>, outer: &[Value<'ir>], body: &dyn Fn(&[Value<'ir>]) -> Result) -> Result {
        let tiled = self.tile_sizes.len();
        if outer.len() < tiled + self.levels.len() {
            let range = [e.index(0), self.count(e, outer.len(), outer), e.index(1)];
            return e.count(range, |counter| self.descend(e, &[outer, &[counter]].concat(), body));
        }
        let variable = |(level, own): (usize, &Level<'ir>)| {
            let within = outer[tiled + level];
            own.variable(e, self.tile_sizes.get(level).map_or(within, |&size| e.add(e.mul(outer[level], size), within)))
        };
        body(&self.levels.iter().enumerate().map(variable).collect::<Values>())
    }
}

/// One loop construct, while it is lowered.
pub struct Wrapped<'ir> {
    /// The numbers of the wrappers, outermost first.
    wrappers: Vec<usize>,
    pub nest: Nest<'ir>,
    linear: Vec<Linear<'ir>>,
}

impl<'ir> Lowering<'_, '_, 'ir> {
    /// The nest inside the wrapper `number`.
    pub(super) fn loop_nest(&self, number: usize) -> Result<omp::LoopNest<'ir>> {
        let innermost = self.op(self.tree.with_parts(number).last().unwrap_or(number));
        let nest = innermost.region(0).entry().and_then(|entry| entry.first()).and_then(Op::cast);
        nest.ok_or_else(|| innermost.error("must hold an 'omp.loop_nest'"))
    }

    pub(super) fn loop_construct(&self, number: usize) -> Result {
        let (e, view) = (self.e, self.loop_nest(number)?);
        let wrappers: Vec<usize> = self.tree.with_parts(number).collect();
        if view.bounds.iter().any(|bound| bound.is_defined_inside(self.op(number))) {
            return Err(view.op.error("has a bound that is a private copy, which is not supported"));
        }
        let nest = Nest::new(e, &view)?;
        let linear = self.read_linear(&wrappers)?;
        let shared = wrappers.iter().copied().find(|&wrapper| self.kind(wrapper) == Kind::Loop);
        if let (Some(shared), false) = (shared, linear.is_empty()) {
            // The last iteration writes the variables, so every thread must have read them.
            self.barrier(shared)?;
        }
        let (whole, wrapped) = (nest.whole, Wrapped { wrappers, nest, linear });
        if self.kind(number) == Kind::Taskloop {
            return self.taskloop(number, whole.end, |chunk| self.wrap(&wrapped, 1, chunk));
        }
        self.wrap(&wrapped, 0, whole)?;
        match shared {
            Some(shared) if !self.op(shared).cast::<omp::Wsloop>().is_some_and(|it| it.nowait) => self.barrier(shared),
            _ => Ok(()),
        }
    }

    /// Runs `chunk` under the wrappers from `depth` on. Copies are made once, outside all dealing.
    fn wrap(&self, wrapped: &Wrapped<'ir>, depth: usize, chunk: Chunk<'ir>) -> Result {
        let wrappers = &wrapped.wrappers[depth..];
        let shared = wrappers.iter().copied().find(|&wrapper| self.kind(wrapper) == Kind::Loop);
        let mut needs_barrier = false;
        for &wrapper in wrappers {
            needs_barrier |= self.waits_for_copies(wrapper)?;
        }
        let copies = wrappers.iter().map(|&wrapper| self.make_copies(wrapper)).collect::<Result<Vec<_>>>()?;
        if let (Some(shared), true) = (shared, needs_barrier) {
            self.barrier(shared)?;
        }
        self.deal(wrapped, wrappers, chunk)?;
        for (&wrapper, copies) in wrappers.iter().zip(copies).rev() {
            // A variable that an outer wrapper has not copied is in common with other threads.
            let alone = matches!(self.kind(wrapper), Kind::Simd | Kind::ThreadLoop)
                && (wrapped.wrappers.len() == 1 || copies.combine_into_copies);
            self.finish_copies(copies, !alone)?;
        }
        Ok(())
    }

    fn deal(&self, wrapped: &Wrapped<'ir>, wrappers: &[usize], chunk: Chunk<'ir>) -> Result {
        let e = self.e;
        let Some((&wrapper, inner)) = wrappers.split_first() else { return self.iterate(wrapped, chunk) };
        let body: &dyn Fn(Chunk<'ir>) -> Result = &|part| self.deal(wrapped, inner, part);
        match self.kind(wrapper) {
            Kind::Distribute => {
                let size = self.op(wrapper).cast::<omp::Distribute>().and_then(|it| it.dist_schedule_chunk_size);
                chunk.deal_statically(e, [e.query("omp_get_team_num")?, e.query("omp_get_num_teams")?], size, body)
            }
            Kind::Loop => self.share_among_threads(wrapper, &wrapped.nest, chunk, body),
            _ => body(chunk),
        }
    }

    fn iterate(&self, wrapped: &Wrapped<'ir>, chunk: Chunk<'ir>) -> Result {
        let (e, nest, view) = (self.e, &wrapped.nest, self.loop_nest(wrapped.wrappers[0])?);
        let safelen = wrapped.wrappers.iter().find_map(|&wrapper| self.op(wrapper).cast::<omp::Simd>()?.safelen);
        let body = |variables: &[Value<'ir>]| {
            if let Some((safelen, innermost)) = safelen.zip(e.position().block().parent()) {
                e.build(|b| b.set_attr(innermost, SAFELEN_ATTRIBUTE, Some(e.i64.int_attr(safelen as i64))));
            }
            e.inline(view.body, variables);
            Ok(())
        };
        let ranges: Vec<[Value<'ir>; 3]> = view.ranges().collect();
        let is_serial =
            wrapped.wrappers.iter().all(|&wrapper| matches!(self.kind(wrapper), Kind::Simd | Kind::ThreadLoop));
        let counts_up = !view.loop_inclusive && ranges.iter().all(|&[_, _, step]| e.known(step) > Some(0));
        if is_serial && counts_up && wrapped.linear.is_empty() && !nest.is_tiled() {
            return count_as_written(e, &ranges, &[], &body);
        }
        let copies =
            wrapped.linear.iter().map(|linear| self.copy_linear(linear, view.op)).collect::<Result<Values>>()?;
        chunk.walk(e, &nest.dealt, &[], |counters: &[Value<'ir>], position: Value<'ir>, _: &[Value<'ir>]| {
            wrapped.linear.iter().zip(&copies).try_for_each(|(linear, &copy)| linear.set(e, copy, position))?;
            nest.descend(e, counters, &body).map(|()| Values::new())
        })?;
        self.write_back_linear(&wrapped.linear, &copies, chunk, nest.whole)
    }
}

/// Loops with the user's own bounds, which the loop optimiser can relate to those of the loops around.
fn count_as_written<'ir>(
    e: &Emitter<'_, 'ir>,
    ranges: &[[Value<'ir>; 3]],
    outer: &[Value<'ir>],
    body: &dyn Fn(&[Value<'ir>]) -> Result,
) -> Result {
    let Some((&range, inner)) = ranges.split_first() else { return body(outer) };
    e.count(range, |variable| count_as_written(e, inner, &[outer, &[variable]].concat(), body))
}
