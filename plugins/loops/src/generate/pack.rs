//! Packs what a kernel computes the same way for many boxes into contiguous panels.
//!
//! A value that varies with the depth and with one strip alone is the same for every box along the other strips. It
//! is computed once, in the order that the kernel reads it. Panels fill on demand, over just the depths that a kernel
//! is about to run, so packing reads nothing that the program would not, and reads it no earlier.

use rustc_hash::{FxHashMap, FxHashSet};
use skewer_framework::{Op, Value};
use skewer_upstream::vector;

use super::code::Function;
use super::emitter::Emitter;
use super::holding::Counted;
use super::instance::Registers;
use super::kernel::Kernel;
use super::window::{self, Path};
use crate::linear::{Linear, Test, Var};
use crate::model::{Access, element_bytes};
use crate::plan::Stride;

/// The most bytes that the panels of one value may take.
const LARGEST_BUFFER: i64 = 4 << 20;
/// With fewer uses than this, a plain copy costs more than it saves.
const FEWEST_USES: i64 = 6;
/// Marks a panel as empty: no depth is as large.
const NOWHERE: i64 = 1 << 60;

/// In a set of what a value varies with, the bits after those of the strips.
const DEPTH: u32 = 1 << 30;
const UNSTABLE: u32 = 1 << 31;

#[derive(Default)]
pub struct Packing<'ir> {
    sides: Vec<Side<'ir>>,
    /// For each call, the ops that the kernel still runs.
    pub remaining: Vec<Vec<Op<'ir>>>,
}

/// The values that vary with one strip.
struct Side<'ir> {
    strip: usize,
    member: usize,
    panels: i64,
    /// How many steps of the kernel a panel has room for.
    steps: i64,
    /// For each panel, the first and the last depth that it holds.
    filled: Value<'ir>,
    packs: Vec<Pack<'ir>>,
}

struct Pack<'ir> {
    call: usize,
    value: Value<'ir>,
    /// The ops that compute it.
    slice: Vec<Op<'ir>>,
    buffer: Value<'ir>,
}

/// The ops of `body` that `wanted` need, if `given` are at hand.
fn slice<'ir>(body: &[Op<'ir>], is_wanted: impl Fn(Op<'ir>) -> bool, given: &[Value<'ir>]) -> Vec<Op<'ir>> {
    let mut needed: FxHashSet<Value> = FxHashSet::default();
    let is_kept = |op: &Op<'ir>| {
        let is_kept = is_wanted(*op) || op.results().any(|result| needed.contains(&result) && !given.contains(&result));
        needed.extend(op.operands().filter(|_| is_kept));
        is_kept
    };
    let mut kept: Vec<Op> = body.iter().copied().rev().filter(is_kept).collect();
    kept.reverse();
    kept
}

impl<'ir> Emitter<'_, 'ir> {
    /// The range of `member` in `paths`, and a constant bound on its number of values if there is one.
    pub fn bounded_range(&mut self, paths: &[Path<'_>], member: &Function) -> ((Linear, Linear), Option<i64>) {
        let (low, high) = window::range(paths, member, &[]);
        let cut = self.cuts.iter().rev().find(|(window, _)| member.is_part_of(&window.member));
        let most =
            (&high - &low).as_constant().map(|span| span + 1).into_iter().chain(cut.map(|(_, size)| *size)).min();
        let (low, high) = match cut {
            Some((window, _)) => {
                (Linear::greatest([low, window.low.clone()]), Linear::least([high, window.high.clone()]))
            }
            None => (low, high),
        };
        ((self.settle(low), self.settle(high)), most)
    }

    /// Chooses what to pack. `most` bounds the number of values of each member of the tile.
    pub fn packing(&mut self, kernel: &Kernel<'_>, most: &[Option<i64>]) -> Packing<'ir> {
        let inner_steps = kernel
            .inner
            .iter()
            .try_fold(1i64, |steps, inner| steps.checked_mul((&inner.high - &inner.low).as_constant()? + 1));
        let steps = most[most.len() - 1]
            .zip(inner_steps)
            .and_then(|(depths, inner)| depths.checked_mul(inner))
            .filter(|&steps| steps > 0);
        let mut packing = Packing::default();
        for (call, source) in kernel.calls.iter().enumerate() {
            let statement = &self.model.statements[source.statement];
            let body: Vec<Op> = statement.body.ops().collect();
            let varies =
                if kernel.strips.len() == 2 { self.variation(kernel, call, &body) } else { FxHashMap::default() };
            let mut packed = Vec::new();
            for value in body.iter().flat_map(|op| op.results()) {
                let Some(strip) =
                    (0..kernel.strips.len()).find(|strip| varies.get(&value) == Some(&(DEPTH | 1 << strip)))
                else {
                    continue;
                };
                let (own, other) = (&kernel.strips[strip], &kernel.strips[1 - strip]);
                let goes_further =
                    |user: Op<'ir>| user.results().next().is_none_or(|result| varies[&result] != varies[&value]);
                let uses = most[other.member].map_or(i64::MAX, |count| count / other.size);
                let panels = if own.member == 0 { Some(1) } else { most[own.member].map(|count| count / own.size + 1) };
                let bytes = element_bytes(value)
                    .zip(panels)
                    .zip(steps)
                    .map(|((bytes, panels), steps)| (bytes * own.size).saturating_mul(panels).saturating_mul(steps));
                let (Some(panels), Some(steps), Some(..=LARGEST_BUFFER)) = (panels, steps, bytes) else { continue };
                let load = value.defining_op().and_then(|op| statement.access(op));
                if uses < 2
                    || !value.uses().iter().any(|used| goes_further(used.op))
                    || load.is_some_and(|load| !self.is_worth_copying(kernel, (call, strip), load, uses))
                {
                    continue;
                }
                let at = packing.sides.iter().position(|side| side.strip == strip).unwrap_or_else(|| {
                    let filled = self.buffer(self.b.context().index(), 2 * panels);
                    packing.sides.push(Side { strip, member: own.member, panels, steps, filled, packs: Vec::new() });
                    packing.sides.len() - 1
                });
                let buffer = self.buffer(value.ty(), panels * steps * own.size);
                packing.sides[at].packs.push(Pack {
                    call,
                    value,
                    slice: slice(&body, |op| Some(op) == value.defining_op(), &[]),
                    buffer,
                });
                packed.push(value);
            }
            packing.remaining.push(slice(&body, |op| op.result_count() == 0, &packed));
        }
        packing
    }

    /// For each value of a call, the set of strips that it varies with, and [`DEPTH`] and [`UNSTABLE`].
    fn variation(&self, kernel: &Kernel<'_>, call: usize, body: &[Op<'ir>]) -> FxHashMap<Value<'ir>, u32> {
        let (source, loop_vars) = (kernel.calls[call], kernel.loop_vars());
        let statement = &self.model.statements[source.statement];
        let of_functions = |functions: &[Linear]| {
            let uses = |var: Var| functions.iter().any(|function| function.at(&source.coordinates).uses(var));
            let strips = kernel
                .strips
                .iter()
                .enumerate()
                .filter(|(_, strip)| uses(strip.var))
                .map(|(at, _)| 1 << at)
                .sum::<u32>();
            strips | if loop_vars.iter().any(|&var| uses(var)) { DEPTH } else { 0 }
        };
        // What the kernel keeps in registers is apart from every other access; what it stores as it goes may not be.
        let is_streamed_to = |array: usize| {
            let is_streamed = |write: &Access<'ir>, at: &[Linear]| {
                write
                    .subscripts
                    .iter()
                    .flatten()
                    .any(|subscript| subscript.at(at).mentions(&|var| loop_vars.contains(&var)))
            };
            kernel.calls.iter().any(|call| {
                self.model.statements[call.statement]
                    .accesses
                    .iter()
                    .any(|write| write.writes && write.array == array && is_streamed(write, &call.coordinates))
            })
        };
        let mut varies: FxHashMap<Value, u32> = FxHashMap::default();
        for &op in body {
            let own = match (statement.access(op), op.cast::<skewer_poly::Apply>()) {
                (Some(read), _) if !read.writes => {
                    let own = of_functions(read.subscripts.as_deref().unwrap_or_default());
                    let is_stable = || {
                        !is_streamed_to(read.array)
                            && self.model.is_stable(statement, read, self.budget).unwrap_or(false)
                    };
                    own | if self.model.is_written(read.array) && (own & DEPTH == 0 || !is_stable()) {
                        UNSTABLE
                    } else {
                        0
                    }
                }
                (_, Some(apply)) => of_functions(&crate::affine_map::read_all(apply.function).unwrap_or_default()),
                _ => op.operands().filter_map(|operand| varies.get(&operand)).fold(0, |all, one| all | one),
            };
            varies.extend(op.results().map(|result| (result, own)));
        }
        varies
    }

    /// Whether a plain load gains from a copy: one that gathers its lanes, or that jumps from one step to the next.
    fn is_worth_copying(
        &self,
        kernel: &Kernel<'_>,
        (call, strip): (usize, usize),
        load: &Access<'ir>,
        uses: i64,
    ) -> bool {
        let gathers = kernel.strips[strip].lanes > 1
            && self
                .place(load, &kernel.lanes(call, &[0, 0], true))
                .is_some_and(|place| place.stride != Stride::Forward);
        let step = kernel.inner.last().map_or(kernel.depth, |inner| inner.var);
        let steps = super::instance::Lanes::of(kernel.calls[call], &[(step, step.into())], 2);
        gathers || (uses >= FEWEST_USES && self.place(load, &steps).is_some_and(|place| place.stride == Stride::Far))
    }

    /// Marks the panels of the members that `is_picked` as empty.
    pub fn forget_panels(&mut self, packing: &Packing<'ir>, is_picked: impl Fn(usize) -> bool) {
        for side in packing.sides.iter().filter(|side| is_picked(side.member)) {
            let (slot, nowhere) = (self.fresh(), self.index(&NOWHERE.into()));
            self.repeat(slot, (&0.into(), &(2 * side.panels - 1).into()), 1, |this| {
                this.store_element(nowhere, side.filled, &[slot.into()])
            });
        }
    }

    /// Makes the panels of the box at `corner` hold the depths from `first` to `last`. `origin` has the least value of
    /// each member. Returns, for each side, where the values for the kernel's current step start.
    pub fn fill_panels(
        &mut self,
        kernel: &Kernel<'_>,
        packing: &Packing<'ir>,
        (corner, origin): (&[Var], &[Linear]),
        (first, last): (&Linear, &Linear),
    ) -> Vec<Linear> {
        let depth = Linear::from(kernel.depth) - &kernel.depth_shift - &origin[corner.len()];
        let within = |outer: Linear, inner: &Counted| {
            outer * (&inner.high - &inner.low + 1).constant + &inner.var.into() - &inner.low
        };
        let step = if packing.sides.is_empty() { depth } else { kernel.inner.iter().fold(depth, within) };
        let fill = |side: &Side<'ir>| {
            let strip = &kernel.strips[side.strip];
            let offset =
                if side.member == 0 { 0.into() } else { Linear::from(corner[side.member]) - &origin[side.member] };
            let panel = self.settle(offset.floor_div(strip.size));
            let start = offset * side.steps + &(&step * strip.size);
            let slots = [&panel * 2, &panel * 2 + 1];
            let [from, to] = slots.clone().map(|slot| {
                let value = self.load_element(side.filled, &[slot]);
                self.name(value)
            });
            self.when(&Test::all([first - &from, &to - last]).negated(), |this| {
                let extends = || Test::all([first - &from, &to + 1 - first]);
                let missing = this.settle(Linear::select(extends(), &to + 1, first.clone()));
                for (slot, value) in
                    slots.into_iter().zip([Linear::select(extends(), from.clone(), first.clone()), last.clone()])
                {
                    let value = this.index(&value);
                    this.store_element(value, side.filled, &[slot]);
                }
                let depth = Counted {
                    var: kernel.depth,
                    low: missing + &kernel.depth_shift,
                    high: last + &kernel.depth_shift,
                    step: 1,
                };
                this.holding(&[&[depth], &kernel.inner[..]].concat(), &[], &mut |this, registers| {
                    this.fill_step(kernel, side, &start, registers);
                    // Each step reads from another row, and the next panel reads on from there.
                    let copied = registers
                        .loaded()
                        .filter(|place| side.member == 0 && place.stride == Stride::Forward)
                        .last()
                        .cloned();
                    copied.iter().for_each(|place| this.prefetch(place, corner[0], strip.size));
                });
            });
            start
        };
        packing.sides.iter().map(fill).collect()
    }

    fn fill_step(&mut self, kernel: &Kernel<'_>, side: &Side<'ir>, start: &Linear, registers: &mut Registers<'ir>) {
        let strip = &kernel.strips[side.strip];
        for pack in &side.packs {
            for offset in (0..strip.size).step_by(strip.lanes as usize) {
                let offsets = if side.strip == 0 { [offset, 0] } else { [0, offset] };
                let mut values = FxHashMap::default();
                self.run(&pack.slice, &kernel.lanes(pack.call, &offsets, strip.lanes > 1), &mut values, registers);
                let (value, index) =
                    (self.widen(values[&pack.value], strip.lanes, registers), self.index(&(start + offset)));
                if strip.lanes > 1 {
                    vector::store(self.b, value, pack.buffer, &[index]);
                } else {
                    self.store_element(value, pack.buffer, &[start + offset]);
                }
            }
        }
    }

    /// The packed values of `call` at `offsets` into the box. `loaded` has those that this step has read already.
    pub fn packed_values(
        &mut self,
        kernel: &Kernel<'_>,
        packing: &Packing<'ir>,
        starts: &[Linear],
        (call, offsets): (usize, &[i64]),
        loaded: &mut FxHashMap<(Value<'ir>, i64), Value<'ir>>,
    ) -> FxHashMap<Value<'ir>, Value<'ir>> {
        let mut values = FxHashMap::default();
        for (side, start) in packing.sides.iter().zip(starts) {
            let (lanes, offset) = (kernel.strips[side.strip].lanes, offsets[side.strip]);
            for pack in side.packs.iter().filter(|pack| pack.call == call) {
                let value = *loaded.entry((pack.buffer, offset)).or_insert_with(|| {
                    let index = self.index(&(start + offset));
                    if lanes > 1 {
                        vector::load(self.b, pack.buffer, &[index], pack.value.ty().vector(&[lanes]))
                    } else {
                        self.load_element(pack.buffer, &[start + offset])
                    }
                });
                values.insert(pack.value, value);
            }
        }
        values
    }
}
