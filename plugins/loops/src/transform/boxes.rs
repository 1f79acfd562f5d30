//! The pass that turns a register tile into loops over boxes, each of which runs a kernel.
//!
//! Where the iterations fill a rectangle, the last box along each side steps back until it ends at the edge. It computes
//! some sums a second time and drops them, so the edge runs at full speed in the same code, with no masks:
//!
//! ```text
//! iterations  0 1 2 3 4 5 6 7 8 9
//! boxes       [-----] [-----]
//!                         [. . ---]
//! ```
//!
//! In any other shape, a box runs its kernel at the depths where it is full, and the plain loops at the others.

use std::rc::Rc;

use skewer_poly::Tiling;
use skewer_polyhedral::Result;

use super::Transformer;
use super::tiles::Uncut;
use super::vectorize::{PREFETCH_DISTANCE, furthest};
use crate::constraints;
use crate::linear::{Linear, Test, Var};
use crate::loop_ir::window::{self, Window};
use crate::loop_ir::{Block, Boxes, Code, Context, Counted, Definition, Function, Held, Instance, Kernel, Node, Scope};
use crate::loop_ir::{Side, Steps, branch, compact, lift, touched_places};

/// Each kernel is a sizeable piece of code.
const MOST_KERNELS: usize = 2;
/// A kernel's innermost loop is unrolled if that gives at most this many instances.
const MOST_UNROLLED: i64 = 48;

struct Boxed<'a> {
    uncut: Uncut<'a>,
    boxes: Rc<Boxes>,
    /// The greatest value of each member.
    ends: Vec<Linear>,
    kernels: Vec<Rc<Kernel>>,
}

impl<'ir> Transformer<'_, 'ir> {
    pub fn form_kernels(&mut self, node: &mut Node<'ir>, scope: &Scope<'ir>) -> Result<Option<Block<'ir>>> {
        let Node::Tile(tile, body) = node else { return Ok(None) };
        if scope.is_compact || tile.tiling != Tiling::Registers || !scope.redirected.is_empty() {
            return Ok(Some(lift(body)));
        }
        if let [Code::If { test, then, otherwise }] = &body[..]
            && otherwise.is_empty()
        {
            return Ok(Some(branch(test.clone(), vec![Node::Tile(tile.clone(), then.clone())], Vec::new())));
        }
        let uncut = Uncut::new(tile, body);
        let corner: Vec<Var> = tile.members[1..].iter().map(|_| self.symbols.fresh()).collect();
        let mut kernels = Vec::new();
        for path in &uncut.paths {
            if kernels.len() < MOST_KERNELS {
                kernels.extend(self.kernel(&uncut, path, &corner, scope)?.map(Rc::new));
            }
        }
        self.budget.spend(kernels.iter().map(|kernel| 50 * kernel.points().len() as u64).sum())?;
        Ok(Some(match &kernels[..] {
            [] => lift(body),
            [kernel] if is_rectangle(body, &[]) && self.can_repeat(kernel) => {
                self.rectangle(&uncut, corner, kernel, scope)
            }
            _ => self.any_shape(uncut, corner, kernels, scope),
        }))
    }

    fn rectangle(
        &mut self,
        uncut: &Uncut<'_>,
        corner: Vec<Var>,
        kernel: &Rc<Kernel>,
        scope: &Scope<'ir>,
    ) -> Block<'ir> {
        let (tile, loops, mut out) = (uncut.tile, &uncut.paths[0].loops, Vec::new());
        let mut range_of = |var: Var, shift: &Linear| {
            let (low, high) = loops.iter().find(|it| it.var == var).expect("it is a loop of the kernel").range();
            (self.symbols.settle(low - shift, &mut out), self.symbols.settle(high - shift, &mut out))
        };
        let mut ranges = vec![range_of(kernel.depth, &kernel.depth_shift); tile.members.len()];
        for strip in &kernel.strips {
            ranges[strip.member] = range_of(strip.var, &(&strip.first - &corner[strip.member].into()));
        }
        let mut counters = corner.clone();
        for (member, counter) in counters.iter_mut().enumerate() {
            let (low, high) = &ranges[member];
            let length = (high - low).as_constant().map(|span| span + 1);
            let multiple = length.or(side_of(&tile.members[member], scope).map(|side| side.multiple)).unwrap_or(1);
            if multiple % tile.sizes[member] != 0 {
                *counter = self.symbols.fresh();
            }
        }
        let boxes = self.boxes(uncut, counters, corner, &ranges, scope);

        let mut fits = vec![boxes.can_run()];
        fits.extend(kernel.inner.iter().map(|inner| &inner.high - &inner.low));
        let (first, last) = &ranges[boxes.corner.len()];
        fits.push(last - first);
        let mut body = vec![self.kernel_steps(&boxes, kernel, first, last)];
        for (member, (&counter, &corner)) in boxes.counters.iter().zip(&boxes.corner).enumerate().rev() {
            let ((low, high), size) = (ranges[member].clone(), tile.sizes[member]);
            let length = &high - &low + 1;
            fits.push(&length - size);
            if counter == corner {
                fits.push(-length.modulo(size));
            } else {
                body.insert(0, Node::Let(corner, Definition::Sum(Linear::least([counter.into(), &high - (size - 1)]))));
            }
            body = vec![Node::repeat(Counted { var: counter, low, high, step: size }, body)];
        }
        out.push(enabled(boxes, branch(Test::all(fits), body, compact(uncut.body))));
        out
    }

    fn boxes(
        &mut self,
        uncut: &Uncut<'_>,
        counters: Vec<Var>,
        corner: Vec<Var>,
        ranges: &[(Linear, Linear)],
        scope: &Scope<'ir>,
    ) -> Rc<Boxes> {
        let most = |(member, (low, high)): (&Function, &(Linear, Linear))| {
            let (least, greatest) = window::range(&uncut.paths, member, &[]);
            let spans = [high - low, greatest - &least].into_iter().filter_map(|span| span.as_constant());
            spans.map(|span| span + 1).chain(side_of(member, scope).and_then(|side| side.most)).min()
        };
        Rc::new(Boxes {
            tile: uncut.tile.clone(),
            counters,
            corner,
            origin: ranges.iter().map(|(low, _)| low.clone()).collect(),
            most: uncut.tile.members.iter().zip(ranges).map(most).collect(),
            enabled: self.symbols.fresh(),
        })
    }

    fn any_shape(
        &mut self,
        uncut: Uncut<'_>,
        corner: Vec<Var>,
        kernels: Vec<Rc<Kernel>>,
        scope: &Scope<'ir>,
    ) -> Block<'ir> {
        let mut out = Vec::new();
        let range = |member: &Function| {
            let (mut low, mut high) = window::range(&uncut.paths, member, &[]);
            if let Some(Side { window, .. }) = side_of(member, scope) {
                (low, high) = (Linear::greatest([low, window.low.clone()]), Linear::least([high, window.high.clone()]));
            }
            (self.symbols.settle(low, &mut out), self.symbols.settle(high, &mut out))
        };
        let ranges: Vec<(Linear, Linear)> = uncut.tile.members.iter().map(range).collect();
        let boxes = self.boxes(&uncut, corner.clone(), corner, &ranges, scope);
        let boxed = Boxed { uncut, boxes, ends: ranges.into_iter().map(|(_, high)| high).collect(), kernels };
        let body = self.loops_over_boxes(&boxed, Vec::new());
        out.push(enabled(boxed.boxes, body));
        out
    }

    fn loops_over_boxes(&mut self, boxed: &Boxed<'_>, mut windows: Vec<Window>) -> Block<'ir> {
        let (at, Boxes { tile, corner, origin, .. }) = (windows.len(), &*boxed.boxes);
        let Some(&var) = corner.get(at) else { return self.one_box(boxed, windows) };
        let (member, size, mut out) = (&tile.members[at], tile.sizes[at], Vec::new());
        let (mut low, mut high) = (origin[at].clone(), boxed.ends[at].clone());
        // In a band or a triangle, this spares the empty boxes. Whole ones are skipped, so each panel keeps its place.
        if at > 0 {
            let (first, last) = window::range(&boxed.uncut.paths, member, &windows);
            let is_moved = |bound: &Linear| bound.mentions(&|var| corner.contains(&var));
            if is_moved(&first) {
                let skipped = Linear::greatest([&first - &low, 0.into()]).floor_div(size) * size;
                low = self.symbols.settle(low + &skipped, &mut out);
            }
            if is_moved(&last) {
                high = self.symbols.settle(Linear::least([last, high]), &mut out);
            }
        }
        windows.push(Window { member: member.clone(), low: var.into(), high: Linear::from(var) + (size - 1) });
        out.push(Node::repeat(Counted { var, low, high, step: size }, self.loops_over_boxes(boxed, windows)));
        out
    }

    fn one_box(&mut self, boxed: &Boxed<'_>, mut windows: Vec<Window>) -> Block<'ir> {
        let (member, mut out) = (&boxed.uncut.tile.members[windows.len()], Vec::new());
        let mut settle = |value: Linear| self.symbols.settle(value, &mut out);
        let (low, high) = window::range(&boxed.uncut.paths, member, &windows);
        let (low, high) = (settle(low), settle(high));
        // The depths from `first` to `last` go to kernel number `chosen`. With none, they are the empty range at the end.
        let (mut first, mut last, mut chosen) = (&high + 1, high.clone(), Linear::from(-1));
        for (number, kernel) in boxed.kernels.iter().enumerate().rev() {
            let (lower, upper) = constraints::bounds(&kernel.whole, kernel.depth);
            let from = settle(Linear::greatest(lower) - &kernel.depth_shift);
            let to = settle(Linear::least(upper) - &kernel.depth_shift);
            let of_box = kernel.whole.iter().filter(|constraint| !constraint.uses(kernel.depth)).cloned();
            let is_full = Test::all(of_box.chain([&to - &from, boxed.boxes.can_run()]));
            chosen = settle(Linear::select(is_full, (number as i64).into(), chosen));
            first = settle(Linear::select(equals(&chosen, number), from, first));
            last = settle(Linear::select(equals(&chosen, number), to, last));
        }
        // Two passes share one copy of the plain loops: the depths before the kernel's, and then those after.
        let (pass, mut body) = (self.symbols.fresh(), Vec::new());
        let is_first = || Test::NonNegative(-Linear::from(pass));
        let from = self.symbols.settle(Linear::select(is_first(), low, &last + 1), &mut body);
        let to = self.symbols.settle(Linear::select(is_first(), &first - 1, high), &mut body);
        let has_depths = Test::all([&to - &from]);
        windows.push(Window { member: member.clone(), low: from, high: to });
        body.extend(branch(has_depths, compact(&window::confine(boxed.uncut.body, &windows)), Vec::new()));
        for (number, kernel) in boxed.kernels.iter().enumerate() {
            let runs = Test::All(vec![is_first(), equals(&chosen, number)]);
            body.extend(branch(runs, vec![self.kernel_steps(&boxed.boxes, kernel, &first, &last)], Vec::new()));
        }
        out.push(Node::repeat(Counted::new(pass, 0.into(), 1.into()), body));
        out
    }

    /// Runs `kernel` at the depths from `first` to `last`.
    fn kernel_steps(&self, boxes: &Boxes, kernel: &Rc<Kernel>, first: &Linear, last: &Linear) -> Node<'ir> {
        let (points, loop_vars) = (kernel.points(), kernel.loop_vars());
        let instances: Vec<Instance> =
            points.iter().map(|(call, offsets)| kernel.instance(*call, offsets, kernel.lanes())).collect();
        let repeats = |member: usize| Linear::from(boxes.counters[member]) - &boxes.corner[member].into();
        let stepped_back: Vec<usize> = (0..kernel.strips.len())
            .filter(|&strip| repeats(kernel.strips[strip].member).as_constant().is_none())
            .collect();
        let mut held: Vec<Held> = touched_places(&instances, &loop_vars, self.model);
        for ((_, offsets), instance) in points.iter().zip(&instances).filter(|_| !stepped_back.is_empty()) {
            let repeated_lanes = |&strip: &usize| {
                let whole = if strip + 1 == kernel.strips.len() { 1 } else { kernel.lanes() };
                (repeats(kernel.strips[strip].member) - offsets[strip]) * whole
            };
            for own in touched_places(std::slice::from_ref(instance), &loop_vars, self.model) {
                if let (true, Some(held)) = (own.is_written, held.iter_mut().find(|held| held.place == own.place)) {
                    held.first_lane = Some(Linear::greatest(stepped_back.iter().map(repeated_lanes)));
                }
            }
        }
        let repeats_some = |&strip: &usize| Test::NonNegative(repeats(kernel.strips[strip].member) - 1);

        let depth = Counted::new(kernel.depth, first + &kernel.depth_shift, last + &kernel.depth_shift);
        let mut loops = [&[depth], &kernel.inner[..]].concat();
        let is_short = |inner: &mut Counted| {
            inner.length().is_some_and(|length| length.saturating_mul(instances.len() as i64) <= MOST_UNROLLED)
        };
        let unrolled = loops.pop_if(|inner| !kernel.inner.is_empty() && is_short(inner));
        let is_recurrence = kernel.inner.is_empty() && !held.iter().any(|held| held.is_written);
        let rolled = if is_recurrence { self.rolled_places(&instances, &loops[0]) } else { Vec::new() };
        // The hardware does not foresee a walk down the columns of a matrix.
        let all = if rolled.is_empty() { Vec::new() } else { touched_places(&instances, &[], self.model) };
        let columns = furthest(all.into_iter().map(|it| it.place).filter(|it| it.changes_row(kernel.depth)).collect());
        let fetched = columns.iter().map(|place| place.later(kernel.depth, PREFETCH_DISTANCE)).collect();
        // The first step of the next box would wait for its sums. One that fits no cache tile is too small to tell.
        let fetched_before = match (&boxes.corner[..], boxes.most.last()) {
            ([_, .., rows], Some(Some(64..))) => {
                let sums = held.iter().filter(|held| held.is_written);
                sums.map(|held| held.place.later(*rows, boxes.tile.sizes[boxes.corner.len() - 1])).collect()
            }
            _ => Vec::new(),
        };
        Node::Steps(Box::new(Steps {
            loops,
            unrolled,
            held,
            overlaps: (!stepped_back.is_empty()).then(|| Test::Any(stepped_back.iter().map(repeats_some).collect())),
            rolled,
            fetched_before,
            fetched,
            instances,
            unfused: None,
            kernel: Some(kernel.clone()),
        }))
    }
}

fn enabled<'ir>(boxes: Rc<Boxes>, mut body: Block<'ir>) -> Node<'ir> {
    body.insert(0, Node::Let(boxes.enabled, Definition::Sum(1.into())));
    Node::Within(Context::Boxes(boxes), body)
}

/// The innermost side of a cache tile along `member`.
fn side_of<'a>(member: &Function, scope: &'a Scope<'_>) -> Option<&'a Side> {
    scope.sides.iter().rev().find(|side| member.is_part_of(&side.window.member))
}

fn equals(value: &Linear, number: usize) -> Test {
    Test::all([value - number as i64, -value + number as i64])
}

/// Whether `block` is a perfect nest in which no loop's bounds depend on another's counter.
fn is_rectangle(block: &[Code], outer: &[Var]) -> bool {
    let [Code::Loop(the_loop)] = block else { return block.iter().all(|code| matches!(code, Code::Call(_))) };
    let is_fixed = |bound: &Linear| !bound.mentions(&|var| outer.contains(&var));
    the_loop.lower.iter().chain(&the_loop.upper).all(is_fixed)
        && is_rectangle(&the_loop.body, &[outer, &[the_loop.var]].concat())
}
