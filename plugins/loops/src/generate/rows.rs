//! Runs a register tile's loops one row at a time, for a nest too small to repay whole tiles and their packing.

use super::code::{Code, Tile};
use super::emitter::Emitter;
use super::holding::Counted;
use super::instance::Lanes;
use super::kernel::Kernel;
use super::window::{self, Path};
use crate::linear::{Linear, Test, Var};

impl Emitter<'_, '_> {
    /// Keeps the sums of a piece of a row in registers if the loops of `body` form a box, and else runs them as they are.
    pub fn rows_of_sums(&mut self, tile: &Tile, body: &[Code]) {
        if let [Code::If { test, then, otherwise }] = body
            && otherwise.is_empty()
        {
            return self.when(test, |this| this.rows_of_sums(tile, then));
        }
        let paths = window::paths(body);
        let corner: Vec<Var> = tile.members[1..].iter().map(|_| self.fresh()).collect();
        match self.row_kernels(tile, &corner, &paths).filter(|_| is_box(body, &[])) {
            Some(kernels) => self.run_rows(&kernels, &corner, &paths[0]),
            None => self.block(body),
        }
    }

    /// A kernel for each width of a piece: the tile's own, one vector, and one element.
    fn row_kernels<'code>(&mut self, tile: &Tile, corner: &[Var], paths: &[Path<'code>]) -> Option<Vec<Kernel<'code>>> {
        let path = paths.first()?;
        let lanes = Some(path.loops.last()?.lanes).filter(|&lanes| lanes > 1)?;
        let first: Vec<Linear> = corner.iter().map(|&var| var.into()).collect();
        // Each width divides the one before it.
        let mut widths = vec![(tile.sizes[0] / lanes).max(1) * lanes, lanes, 1];
        widths.dedup();
        let kernel = |width: i64| {
            let mut sizes = vec![1; corner.len()];
            sizes[0] = width;
            self.kernel((&tile.members, &sizes), &first, path, paths)
                .filter(|kernel| kernel.strips.last().is_some_and(|strip| strip.member == 0))
        };
        widths.into_iter().map(kernel).collect()
    }

    fn run_rows(&mut self, kernels: &[Kernel<'_>], corner: &[Var], path: &Path<'_>) {
        let ranges: Vec<(Linear, Linear)> = path.loops.iter().map(|the_loop| the_loop.range()).collect();
        let ranges: Vec<(Linear, Linear)> =
            ranges.into_iter().map(|(low, high)| (self.settle(low), self.settle(high))).collect();
        let (sums, sides) = ranges.split_at(ranges.len() - corner.len());
        let counted =
            |var: Var, (low, high): &(Linear, Linear)| Counted { var, low: low.clone(), high: high.clone(), step: 1 };
        let depths: Vec<Counted> = path.vars().into_iter().zip(sums).map(|(var, range)| counted(var, range)).collect();
        // The loops over boxes count the members, which the loops' own counters may be ahead of.
        let side = |(strip, (low, high)): (&super::kernel::Strip, &(Linear, Linear))| {
            let shift = &strip.first - &corner[strip.member].into();
            counted(corner[strip.member], &(low - &shift, high - &shift))
        };
        let mut across: Vec<Counted> = kernels[0].strips.iter().zip(sides).map(side).collect();
        let along = across.pop().expect("a kernel has a strip");
        self.when(&Test::all(ranges.iter().map(|(low, high)| high - low)), |this| {
            let mut start = along.low.clone();
            for kernel in kernels {
                let width = kernel.strips[across.len()].size;
                let end = this.settle((&along.high + 1 - &along.low).floor_div(width) * width + &along.low);
                let pieces = Counted { var: along.var, low: start, high: &end - 1, step: width };
                let instances: Vec<Lanes> = kernel.instances().into_iter().map(|(.., lanes)| lanes).collect();
                let held = this.fixed_places(&instances, &kernel.loop_vars());
                this.nest(&[&[pieces], &across[..]].concat(), &[], &mut |this, _| {
                    this.holding(&depths, &held, &mut |this, registers| {
                        instances.iter().for_each(|lanes| this.instance(lanes, registers))
                    });
                    Default::default()
                });
                start = end;
            }
        });
    }
}

/// Whether `block` is a perfect nest in which no loop's bounds depend on another's counter.
fn is_box(block: &[Code], outer: &[Var]) -> bool {
    let [Code::Loop(the_loop)] = block else { return block.iter().all(|code| matches!(code, Code::Call(_))) };
    let is_fixed = |bound: &Linear| !bound.mentions(&|var| outer.contains(&var));
    the_loop.lower.iter().chain(&the_loop.upper).all(is_fixed)
        && is_box(&the_loop.body, &[outer, &[the_loop.var]].concat())
}
