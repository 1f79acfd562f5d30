//! Writes the loops over register tiles: kernels where the box is full, and the plain loops around them.

use super::code::{Code, Tile};
use super::emitter::Emitter;
use super::holding::Counted;
use super::instance::{Lanes, Place};
use super::kernel::Kernel;
use super::loops::{PREFETCH_DISTANCE, furthest};
use super::pack::Packing;
use super::window::{self, Path, Window};
use crate::constraints;
use crate::linear::{Linear, Test, Var};

/// Each kernel is a sizeable piece of code.
const MOST_KERNELS: usize = 2;
/// A kernel's innermost loop is unrolled if that gives at most this many instances.
const MOST_UNROLLED: i64 = 48;

struct Tiles<'a, 'ir> {
    tile: &'a Tile,
    body: &'a [Code],
    paths: &'a [Path<'a>],
    /// The counters of the loops over boxes, which are the box's first corner.
    corner: Vec<Var>,
    /// The range of every member over all boxes.
    ranges: Vec<(Linear, Linear)>,
    kernels: Vec<(Kernel<'a>, Packing<'ir>)>,
}

impl<'ir> Emitter<'_, 'ir> {
    pub fn register_tiles(&mut self, tile: &Tile, body: &[Code]) {
        let paths = window::paths(body);
        let corner: Vec<Var> = tile.members[1..].iter().map(|_| self.fresh()).collect();
        let first: Vec<Linear> = corner.iter().map(|&var| var.into()).collect();
        let kernels: Vec<Kernel> = paths
            .iter()
            .filter_map(|path| self.kernel((&tile.members, &tile.sizes), &first, path, &paths))
            .take(MOST_KERNELS)
            .collect();
        if kernels.is_empty() {
            return self.block(body);
        }
        let (ranges, most): (Vec<_>, Vec<_>) =
            tile.members.iter().map(|member| self.bounded_range(&paths, member)).unzip();
        let kernels = kernels.into_iter().map(|kernel| {
            let packing = self.packing(&kernel, &most);
            (kernel, packing)
        });
        let tiles = Tiles { tile, body, paths: &paths, corner, kernels: kernels.collect(), ranges };
        self.boxes(&tiles, Vec::new());
    }

    fn boxes(&mut self, tiles: &Tiles<'_, 'ir>, mut windows: Vec<Window>) {
        let at = windows.len();
        let Some(&start) = tiles.corner.get(at) else { return self.one_box(tiles, windows) };
        let (member, size) = (&tiles.tile.members[at], tiles.tile.sizes[at]);
        // The outermost strip packs one panel at a time, and the others keep all of theirs.
        tiles
            .kernels
            .iter()
            .filter(|_| at == 0)
            .for_each(|(_, packing)| self.forget_panels(packing, |member| member > 0));
        let (low, high) = self.reached(tiles, &windows);
        self.repeat(start, (&low, &high), size, |this| {
            tiles
                .kernels
                .iter()
                .filter(|_| at == 0)
                .for_each(|(_, packing)| this.forget_panels(packing, |member| member == 0));
            windows.push(Window { member: member.clone(), low: start.into(), high: Linear::from(start) + (size - 1) });
            this.boxes(tiles, windows);
        });
    }

    /// The range of the next member's corners within `windows`. In a band or a triangle, that spares the empty boxes.
    fn reached(&mut self, tiles: &Tiles<'_, 'ir>, windows: &[Window]) -> (Linear, Linear) {
        let at = windows.len();
        let (member, size, (low, high)) = (&tiles.tile.members[at], tiles.tile.sizes[at], tiles.ranges[at].clone());
        let is_moved = |bound: &Linear| bound.mentions(&|var| tiles.corner.contains(&var));
        let (first, last) = if at == 0 { return (low, high) } else { window::range(tiles.paths, member, windows) };
        // Whole boxes are skipped, so that each panel keeps its place.
        let skipped = Linear::greatest([&first - &low, 0.into()]).floor_div(size) * size;
        (
            if is_moved(&first) { self.settle(&low + &skipped) } else { low },
            if is_moved(&last) { self.settle(Linear::least([last, high])) } else { high },
        )
    }

    fn one_box(&mut self, tiles: &Tiles<'_, 'ir>, mut windows: Vec<Window>) {
        let member = &tiles.tile.members[windows.len()];
        let (low, high) = window::range(tiles.paths, member, &windows);
        let (low, high) = (self.settle(low), self.settle(high));
        // The depths from `first` to `last` go to kernel number `chosen`. With none, they are the empty range at the end.
        let (mut first, mut last, mut chosen) = (&high + 1, high.clone(), Linear::from(-1));
        for (number, (kernel, _)) in tiles.kernels.iter().enumerate().rev() {
            let (lower, upper) = constraints::bounds(&kernel.whole, kernel.depth);
            let from = self.settle(Linear::greatest(lower) - &kernel.depth_shift);
            let to = self.settle(Linear::least(upper) - &kernel.depth_shift);
            let is_full = Test::all(
                kernel.whole.iter().filter(|constraint| !constraint.uses(kernel.depth)).cloned().chain([&to - &from]),
            );
            chosen = self.settle(Linear::select(is_full, (number as i64).into(), chosen));
            let is_chosen = || equals(&chosen, number as i64);
            (first, last) = (
                self.settle(Linear::select(is_chosen(), from, first)),
                self.settle(Linear::select(is_chosen(), to, last)),
            );
        }
        // Two passes share one copy of the plain loops: the depths before the kernel's, and then those after.
        let pass = self.fresh();
        self.repeat(pass, (&0.into(), &1.into()), 1, |this| {
            let is_first = || Test::NonNegative(-Linear::from(pass));
            let from = this.settle(Linear::select(is_first(), low, &last + 1));
            let to = this.settle(Linear::select(is_first(), &first - 1, high));
            this.when(&Test::all([&to - &from]), |this| {
                windows.push(Window { member: member.clone(), low: from, high: to });
                this.coldly(|this| this.block(&window::confine(tiles.body, &windows)));
            });
            for (number, (kernel, packing)) in tiles.kernels.iter().enumerate() {
                let runs = Test::All(vec![is_first(), equals(&chosen, number as i64)]);
                this.when(&runs, |this| this.run_kernel(tiles, kernel, packing, (&first, &last)));
            }
        });
    }

    fn run_kernel(
        &mut self,
        tiles: &Tiles<'_, 'ir>,
        kernel: &Kernel<'_>,
        packing: &Packing<'ir>,
        (first, last): (&Linear, &Linear),
    ) {
        let origin: Vec<Linear> = tiles.ranges.iter().map(|(low, _)| low.clone()).collect();
        let panels = self.fill_panels(kernel, packing, (&tiles.corner, &origin), (first, last));
        let depth =
            Counted { var: kernel.depth, low: first + &kernel.depth_shift, high: last + &kernel.depth_shift, step: 1 };
        let instances = kernel.instances();
        let all: Vec<Lanes> = instances.iter().map(|(.., lanes)| lanes.clone()).collect();
        let held = self.fixed_places(&all, &kernel.loop_vars());
        // The first step of the next box would wait for its sums.
        if let [_, rows] = tiles.corner[..] {
            held.iter()
                .filter(|(_, is_written)| *is_written)
                .for_each(|(place, _)| self.prefetch(place, rows, tiles.tile.sizes[1]));
        }
        let mut loops = [&[depth], &kernel.inner[..]].concat();
        let is_short = |inner: &mut Counted| {
            (&inner.high - &inner.low)
                .as_constant()
                .is_some_and(|span| (span + 1).saturating_mul(all.len() as i64) <= MOST_UNROLLED)
        };
        let unrolled = loops.pop_if(|inner| !kernel.inner.is_empty() && is_short(inner));
        let rolled = if kernel.inner.is_empty() { self.rolled_places(&all, &loops[0]) } else { Vec::new() };
        // The hardware does not foresee a walk down the columns of a matrix.
        let walks_down = |place: &Place| !rolled.is_empty() && place.changes_row(kernel.depth);
        let columns =
            furthest(self.fixed_places(&all, &[]).into_iter().map(|(place, _)| place).filter(walks_down).collect());
        self.rolling(&loops, (&held, &rolled), &mut |this, registers| {
            columns.iter().for_each(|place| this.prefetch(place, kernel.depth, PREFETCH_DISTANCE));
            this.unrolled(unrolled.as_ref(), registers, |this, registers| {
                let mut loaded = Default::default();
                for (call, offsets, lanes) in &instances {
                    let mut values = this.packed_values(kernel, packing, &panels, (*call, offsets), &mut loaded);
                    this.run(&packing.remaining[*call], lanes, &mut values, registers);
                }
            });
        });
    }
}

fn equals(value: &Linear, number: i64) -> Test {
    Test::all([value - number, -value + number])
}
