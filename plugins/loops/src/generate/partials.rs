//! Shares a reduction among threads: each piece of the outermost loop folds into an element of its own.
//!
//! The pieces do not depend on the number of threads, and are combined in order, so neither does the result.

use skewer_upstream::arith::IntOp;

use super::code::{Code, Tile};
use super::emitter::Emitter;
use super::instance::{Lanes, Place};
use super::reduction::Reduction;
use super::window::{self, Path};
use crate::linear::{Linear, Test};
use crate::plan::Stride;

const PIECES: i64 = 64;
/// The elements from one partial result to the next, which keeps them in different cache lines.
const SPACING: i64 = 64;

impl<'ir> Emitter<'_, 'ir> {
    /// Runs `body` on threads if it is one reduction into elements that stay the same throughout, and else as it is.
    pub fn partial_results(&mut self, tile: &Tile, body: &[Code], paths: &[Path<'_>]) {
        let Some((reduction, targets)) = self.shared_reduction(paths) else { return self.block(body) };
        let (statement, member) = (paths[0].call.statement, &tile.members[0]);
        let shared = |this: &mut Self| {
            let mut grid = this.grid(paths, member, 0);
            grid.size = this.settle(Linear::greatest([grid.size.ceil_div(PIECES), 1.into()]));
            let count = this.compute(IntOp::DivUI, &(&grid.high - &grid.low + &grid.size), &grid.size);
            let before = this.load(&targets[0]);
            let start = reduction.start(before, this);
            let partials = this.buffer(before.ty(), PIECES * SPACING);
            this.arrays.push(partials);
            let array = this.arrays.len() - 1;
            let partial =
                |piece: &Linear| Place { array, stride: Stride::Still, subscripts: vec![vec![piece * SPACING]] };
            this.share(&count, super::tiles::growth(&paths[0], member) != 0, |this, piece| {
                this.store(start, &partial(&piece));
                let window = this.window(member, &grid, &piece);
                this.partial = Some((statement, partial(&piece)));
                this.block(&window::confine(body, &[window]));
                this.partial = None;
            });
            let piece = this.fresh();
            let total = this.carry(piece, (&0.into(), &(count - 1)), 1, &[before], |this, total| {
                let part = this.load(&partial(&piece.into()));
                [reduction.combine(total[0], part, this.b)].into_iter().collect()
            });
            targets.iter().for_each(|target| this.store(total[0], target));
        };
        // If no instance runs, the elements need not even exist.
        let runs = Test::Any(
            paths
                .iter()
                .filter(|path| path.is_exact)
                .flat_map(|path| [-1, 1].map(|end| corner_runs(path, end)))
                .collect(),
        );
        self.branch(&runs, shared, Some(|this: &mut Self| this.coldly(|this| this.block(body))));
    }

    /// The reduction that all of `paths` run, and the elements that it writes, starting with the one that it reads.
    fn shared_reduction(&self, paths: &[Path<'_>]) -> Option<(Reduction<'ir>, Vec<Place>)> {
        let first = paths.first()?.call.statement;
        let statement = &self.model.statements[first];
        let reduction =
            Reduction::of(statement, self.settings.fast_math).filter(|_| Reduction::stands_apart(statement))?;
        let targets = |path: &Path<'_>| {
            let writes = statement.accesses.iter().filter(|access| access.writes && path.call.statement == first);
            let place =
                |write| self.place(write, &Lanes::of(path.call, &[], 1)).filter(|place| !place.mentions(&path.vars()));
            writes.map(place).collect::<Option<Vec<Place>>>()
        };
        let places = targets(&paths[0])?;
        (self.partial.is_none() && paths.iter().all(|path| targets(path).as_ref() == Some(&places)))
            .then_some((reduction, places))
    }
}

/// Whether `path` has an instance where every loop is at its upper bound; with `end` -1, at its lower one.
fn corner_runs(path: &Path<'_>, end: i64) -> Test {
    let at_corner = |constraint: &Linear| {
        path.loops.iter().rev().fold(constraint.clone(), |value, the_loop| {
            let (low, high) = the_loop.range();
            value.with(the_loop.var, if end < 0 { &low } else { &high })
        })
    };
    Test::all(path.constraints.iter().map(at_corner))
}
