//! The pass that packs what a kernel computes the same way for many boxes into contiguous panels.
//!
//! This is the packing of Goto and van de Geijn's matrix product, for any value that varies with the depth and with one
//! strip alone. Such a value is the same for every box along the other strips, so it is computed once, in the order that
//! the kernel reads it. Panels fill on demand, over just the depths that a kernel is about to run, so packing reads
//! nothing that the program would not, and reads it no earlier. A load from an array that the nest writes is packed
//! only if the dependences show that every instance sees the same value. With no memory for panels, no kernel runs.
//!
//! ```text
//! for j by 12, for i by 4           for j by 12
//!   for k: ... b[k][j..j+12]  =>      for k: panel[k] = b[k][j..j+12]
//!                                     for i by 4, for k: ... panel[k]
//! ```

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use skewer_framework::{Op, Value};
use skewer_polyhedral::Result;

use super::Transformer;
use crate::linear::{Linear, Test, Var};
use crate::loop_ir::{Block, Boxes, BufferId, Context, Counted, Definition, For, Instance, Kernel, Node, Place, Scope};
use crate::loop_ir::{Source, Steps, branch};
use crate::model::{Access, Stride, element_bytes};

/// The most bytes that the panels of one value may take.
const LARGEST_BUFFER: i64 = 4 << 20;
/// Marks a panel as empty: no depth is as large.
const NOWHERE: i64 = 1 << 60;

/// In a set of what a value varies with, the bits after those of the strips.
const DEPTH: u32 = 1 << 30;
const UNSTABLE: u32 = 1 << 31;

/// The panels of the values that vary with one strip. The outermost member has one at a time, and the others keep all.
struct Panels<'ir> {
    strip: usize,
    member: usize,
    count: i64,
    /// How many steps of the kernel a panel has room for.
    steps: i64,
    /// For each panel, the first and the last depth that it holds.
    filled: BufferId,
    packs: Vec<Pack<'ir>>,
}

struct Pack<'ir> {
    call: usize,
    value: Value<'ir>,
    /// The ops that compute it.
    slice: Rc<[Op<'ir>]>,
    buffer: BufferId,
}

/// The ops of `body` that the wanted ones need, if `given` are at hand.
fn slice<'ir>(body: &[Op<'ir>], is_wanted: impl Fn(Op<'ir>) -> bool, given: &[Value<'ir>]) -> Rc<[Op<'ir>]> {
    let (mut needed, mut kept) = (FxHashSet::default(), Vec::new());
    for &op in body.iter().rev() {
        if is_wanted(op) || op.results().any(|result| needed.contains(&result) && !given.contains(&result)) {
            needed.extend(op.operands());
            kept.push(op);
        }
    }
    kept.into_iter().rev().collect()
}

impl<'ir> Transformer<'_, 'ir> {
    pub fn pack_operands(&mut self, node: &mut Node<'ir>, _: &Scope<'ir>) -> Result<Option<Block<'ir>>> {
        let Node::Within(Context::Boxes(boxes), body) = node else { return Ok(None) };
        let mut all = Vec::new();
        self.pack_kernels(body, boxes, &mut all);
        if all.is_empty() {
            return Ok(None);
        }
        let buffers: Vec<BufferId> =
            all.iter().flat_map(|panels| panels.packs.iter().map(|pack| pack.buffer).chain([panels.filled])).collect();
        body[0] = Node::Let(
            boxes.enabled,
            Definition::Sum(Linear::select(self.symbols.have_room(&buffers), 1.into(), 0.into())),
        );
        let (outermost, others): (Vec<&Panels>, Vec<&Panels>) = all.iter().partition(|panels| panels.member == 0);
        body.splice(1..1, self.emptied(&others, boxes));
        if let Some(first_loop) = loop_over(boxes.counters[0], body) {
            first_loop.splice(0..0, self.emptied(&outermost, boxes));
        }
        *body = vec![Node::Allocate(buffers, std::mem::take(body))];
        Ok(None)
    }

    /// Has each kernel in `block` read from panels, which are added to `all`.
    fn pack_kernels(&mut self, block: &mut Block<'ir>, boxes: &Boxes, all: &mut Vec<Panels<'ir>>) {
        for mut node in std::mem::take(block) {
            if let Node::Steps(steps) = &mut node
                && let Some(kernel) = steps.kernel.clone()
            {
                let panels = self.choose_panels(&kernel, boxes);
                self.read_from_panels(steps, &kernel, &panels, boxes, block);
                all.extend(panels);
            }
            for inner in node.blocks_mut() {
                self.pack_kernels(inner, boxes, all);
            }
            block.push(node);
        }
    }

    fn choose_panels(&mut self, kernel: &Kernel, boxes: &Boxes) -> Vec<Panels<'ir>> {
        let mut lengths = kernel.inner.iter().map(Counted::length).chain([boxes.most[boxes.corner.len()]]);
        let steps = lengths.try_fold(1i64, |steps, length| steps.checked_mul(length?.max(0)));
        let is_wanted = kernel.strips.iter().any(|strip| !boxes.tile.in_place[strip.member]);
        let (Some(steps @ 1..), 2..=16, true) = (steps, kernel.strips.len(), is_wanted) else { return Vec::new() };
        let mut all: Vec<Panels> = Vec::new();
        for (call, source) in kernel.calls.iter().enumerate() {
            let body: Vec<Op> = self.model.statements[source.statement].body.ops().collect();
            let varies = self.variation(kernel, call, &body);
            for value in body.iter().flat_map(|op| op.results()) {
                let is_own = |strip: &usize| varies[&value] == DEPTH | 1 << strip;
                let Some(strip) = (0..kernel.strips.len()).find(is_own) else { continue };
                let (member, size) = (kernel.strips[strip].member, kernel.strips[strip].size);
                let differs =
                    |user: Op<'ir>| user.results().next().is_none_or(|result| varies[&result] != varies[&value]);
                // A fused product is never rounded, so its factors are packed in its place.
                let goes_further =
                    |user: Op<'ir>| differs(user) || self.settings.absorbers(user).into_iter().any(differs);
                let is_fused = value.defining_op().is_some_and(|op| !self.settings.absorbers(op).is_empty());
                let count = if member == 0 { Some(1) } else { boxes.most[member].map(|most| most / size + 1) };
                let (Some(count @ 1..), Some(bytes)) = (count, element_bytes(value)) else { continue };
                if boxes.tile.in_place[member]
                    || is_fused
                    || !value.uses().iter().any(|used| goes_further(used.op))
                    || (bytes * size).saturating_mul(count).saturating_mul(steps) > LARGEST_BUFFER
                {
                    continue;
                }
                let at = all.iter().position(|panels| panels.strip == strip).unwrap_or(all.len());
                if at == all.len() {
                    let filled = self.symbols.buffer(value.ty().context().index(), 2 * count);
                    all.push(Panels { strip, member, count, steps, filled, packs: Vec::new() });
                }
                let slice = slice(&body, |op| Some(op) == value.defining_op(), &[]);
                let buffer = self.symbols.buffer(value.ty(), count * steps * size);
                all[at].packs.push(Pack { call, value, slice, buffer });
            }
        }
        all
    }

    /// For each value of a call, the set of strips that it varies with, and [`DEPTH`] and [`UNSTABLE`].
    fn variation(&self, kernel: &Kernel, call: usize, body: &[Op<'ir>]) -> FxHashMap<Value<'ir>, u32> {
        let (source, loop_vars) = (&kernel.calls[call], kernel.loop_vars());
        let statement = &self.model.statements[source.statement];
        let of_functions = |functions: &[Linear], at: &[Linear]| {
            let uses = |var: Var| functions.iter().any(|function| function.at(at).uses(var));
            let strips = kernel.strips.iter().enumerate().filter(|(_, strip)| uses(strip.var));
            strips.map(|(at, _)| 1 << at).sum::<u32>() | if loop_vars.iter().any(|&var| uses(var)) { DEPTH } else { 0 }
        };
        let of_access =
            |access: &Access<'ir>, at: &[Linear]| of_functions(access.subscripts.affine().unwrap_or(&[]), at);
        // What the kernel keeps in registers is apart from every other access; what it stores as it goes may not be.
        let is_streamed_to = |read: &Access<'ir>| {
            kernel.calls.iter().any(|call| {
                let mut writes = self.model.statements[call.statement].accesses.iter().filter(|access| access.writes);
                writes.any(|write| write.array == read.array && of_access(write, &call.coordinates) & DEPTH != 0)
            })
        };
        let is_stable = |read: &Access<'ir>| {
            !is_streamed_to(read) && self.model.is_stable(statement, read, self.budget).unwrap_or(false)
        };
        let mut varies: FxHashMap<Value, u32> = FxHashMap::default();
        for &op in body {
            let own = match (statement.access(op), op.cast::<skewer_poly::Apply>()) {
                (Some(read), _) if !read.writes && read.subscripts.affine().is_some() => {
                    let own = of_access(read, &source.coordinates);
                    let may_change = self.model.arrays[read.array].is_written && (own & DEPTH == 0 || !is_stable(read));
                    own | if may_change { UNSTABLE } else { 0 }
                }
                (_, Some(apply)) => {
                    of_functions(&crate::affine_map::read_all(apply.function).unwrap_or_default(), &source.coordinates)
                }
                _ => op.operands().filter_map(|operand| varies.get(&operand)).fold(0, |all, one| all | one),
            };
            varies.extend(op.results().map(|result| (result, own)));
        }
        varies
    }

    /// Marks all of `panels` as empty.
    fn emptied(&mut self, panels: &[&Panels<'ir>], boxes: &Boxes) -> Block<'ir> {
        let each = |panels: &&Panels<'ir>| {
            let slot = self.symbols.fresh();
            let store = Node::Store(Source::Index(NOWHERE.into()), Place::in_buffer(panels.filled, &slot.into(), 1));
            Node::repeat(Counted::new(slot, 0.into(), (2 * panels.count - 1).into()), vec![store])
        };
        let loops: Block = panels.iter().map(each).collect();
        if loops.is_empty() { loops } else { branch(Test::all([boxes.can_run()]), loops, Vec::new()) }
    }

    /// Adds to `out` what fills the panels, and has the instances of `steps` load from them.
    fn read_from_panels(
        &mut self,
        steps: &mut Steps<'ir>,
        kernel: &Kernel,
        all: &[Panels<'ir>],
        boxes: &Boxes,
        out: &mut Block<'ir>,
    ) {
        let points = kernel.points();
        for panels in all {
            let strip = &kernel.strips[panels.strip];
            let depth = Linear::from(kernel.depth) - &kernel.depth_shift - &boxes.origin[boxes.corner.len()];
            let within =
                |outer: Linear, inner: &Counted| outer * inner.length().unwrap_or(0) + &inner.var.into() - &inner.low;
            let step = kernel.inner.iter().fold(depth, within);
            let offset = match panels.member {
                0 => 0.into(),
                member => Linear::from(boxes.counters[member]) - &boxes.origin[member],
            };
            let number = self.symbols.settle(offset.floor_div(strip.size), out);
            let start = offset * panels.steps + &(step * strip.size);
            let mut filling = self.filling(kernel, panels, &start, boxes);
            let slots = [&number * 2, &number * 2 + 1].map(|slot| Place::in_buffer(panels.filled, &slot, 1));
            let [from, to] = slots.clone().map(|slot| self.symbols.define(Definition::Load(slot), out));
            let (first, last) = (&steps.loops[0].low, &steps.loops[0].high);
            let (first, last) = (first - &kernel.depth_shift, last - &kernel.depth_shift);
            let extends = || Test::all([&first - &from, &to + 1 - &first]);
            let missing = Linear::select(extends(), &to + 1, first.clone()) + &kernel.depth_shift;
            filling.loops.insert(0, Counted::new(kernel.depth, missing, steps.loops[0].high.clone()));
            let [from_slot, to_slot] = slots;
            let fill = vec![
                Node::Store(Source::Index(Linear::select(extends(), from.clone(), first.clone())), from_slot),
                Node::Store(Source::Index(last.clone()), to_slot),
                Node::Steps(Box::new(filling)),
            ];
            out.extend(branch(Test::all([&first - &from, &to - &last]).negated(), fill, Vec::new()));

            for ((call, offsets), instance) in points.iter().zip(&mut steps.instances) {
                let place =
                    |pack: &Pack<'ir>| Place::in_buffer(pack.buffer, &(&start + offsets[panels.strip]), strip.lanes);
                let own = panels.packs.iter().filter(|pack| pack.call == *call);
                instance.given.extend(own.map(|pack| (pack.value, place(pack))));
            }
        }
        let mut remaining: FxHashMap<usize, Rc<[Op]>> = FxHashMap::default();
        for ((call, _), instance) in points.iter().zip(&mut steps.instances).filter(|(_, it)| !it.given.is_empty()) {
            let ops = remaining.entry(*call).or_insert_with(|| {
                let body: Vec<Op> = self.model.statements[instance.statement].body.ops().collect();
                let given: Vec<Value> = instance.given.iter().map(|(value, _)| *value).collect();
                slice(&body, |op| op.result_count() == 0, &given)
            });
            instance.ops = Some(ops.clone());
        }
    }

    /// What packs one depth of a panel that starts at `start`.
    fn filling(&self, kernel: &Kernel, panels: &Panels<'ir>, start: &Linear, boxes: &Boxes) -> Steps<'ir> {
        let (strip, mut instances) = (&kernel.strips[panels.strip], Vec::new());
        for pack in &panels.packs {
            for offset in (0..strip.size).step_by(strip.lanes as usize) {
                let mut offsets = vec![0; kernel.strips.len()];
                offsets[panels.strip] = offset;
                instances.push(Instance {
                    ops: Some(pack.slice.clone()),
                    saved: Some((pack.value, Place::in_buffer(pack.buffer, &(start + offset), strip.lanes))),
                    ..kernel.instance(pack.call, &offsets, strip.lanes)
                });
            }
        }
        // Each step reads from another row, and the next panel reads on from there.
        let mut fetched = Vec::new();
        if let (0, Some(last)) = (panels.member, instances.last()) {
            let statement = &self.model.statements[last.statement];
            let loads = last.ops.iter().flat_map(|ops| ops.iter()).filter_map(|&op| statement.access(op));
            let row = loads.filter_map(|load| last.place(load, self.model)).rfind(|it| it.stride == Stride::Forward);
            fetched.extend(row.map(|place| place.later(boxes.corner[0], strip.size)));
        }
        Steps { loops: kernel.inner.clone(), fetched, instances, ..Steps::default() }
    }
}

/// The body of the loop over `var`.
fn loop_over<'a, 'ir>(var: Var, block: &'a mut Block<'ir>) -> Option<&'a mut Block<'ir>> {
    block.iter_mut().find_map(|node| {
        let is_it = matches!(node, Node::For(For { counted, .. }) if counted.var == var);
        node.blocks_mut().find_map(|inner| if is_it { Some(inner) } else { loop_over(var, inner) })
    })
}
