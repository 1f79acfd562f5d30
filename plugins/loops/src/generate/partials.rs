//! Shares a reduction among threads: each piece of the outermost loop folds into an element of its own.
//!
//! The pieces do not depend on the number of threads, and are combined in order, so neither does the result.

use skewer_framework::Values;
use skewer_upstream::arith::IntOp;

use super::code::{Code, Tile};
use super::emitter::Emitter;
use super::instance::Place;
use super::window::{self, Path};
use crate::linear::{Linear, Test};
use crate::model::{Fold, Reduction};
use crate::plan::Stride;

const PIECES: i64 = 64;
/// The elements from one partial result to the next, which keeps them in different cache lines.
const SPACING: i64 = 64;

impl<'ir> Emitter<'_, 'ir> {
    /// Runs `body` on threads if it is one reduction into elements that stay the same throughout, and else as it is.
    pub fn partial_results(&mut self, tile: &Tile, body: &[Code], paths: &[Path<'_>]) {
        let Some((folds, targets)) = self.shared_folds(paths) else { return self.block(body) };
        let member = &tile.members[0];
        let shared = |this: &mut Self| {
            let mut grid = this.grid(paths, member, 0);
            grid.size = this.settle(Linear::greatest([grid.size.ceil_div(PIECES), 1.into()]));
            let count = this.compute(IntOp::DivUI, &(&grid.high - &grid.low + &grid.size), &grid.size);
            let before: Values = targets.iter().map(|places| this.load(&places[0])).collect();
            let first_buffer = this.arrays.len();
            for value in &before {
                let partials = this.buffer(value.ty(), PIECES * SPACING);
                this.arrays.push(partials);
            }
            let partial = |fold: usize, piece: &Linear| Place {
                array: first_buffer + fold,
                stride: Stride::Still,
                subscripts: vec![vec![piece * SPACING]],
            };
            this.share(&count, super::tiles::growth(&paths[0], member) != 0, |this, piece| {
                for (at, fold) in folds.iter().enumerate() {
                    let start = fold.identity.map_or(before[at], |identity| this.constant(identity));
                    this.store(start, &partial(at, &piece));
                    this.partials.extend(fold.stores.iter().chain([&fold.load]).map(|&op| (op, partial(at, &piece))));
                }
                let window = this.window(member, &grid, &piece);
                this.block(&window::confine(body, &[window]));
                this.partials.clear();
            });
            let piece = this.fresh();
            let totals = this.carry(piece, (&0.into(), &(count - 1)), 1, &before, |this, totals| {
                let add = |(at, fold): (usize, &Fold<'ir>)| {
                    let part = this.load(&partial(at, &piece.into()));
                    fold.combine(totals[at], part, this.b)
                };
                folds.iter().enumerate().map(add).collect()
            });
            for (places, total) in targets.iter().zip(totals) {
                places.iter().for_each(|place| this.store(total, place));
            }
            this.arrays.truncate(first_buffer);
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

    /// The folds that all of `paths` run, and the elements that each writes throughout.
    fn shared_folds(&self, paths: &[Path<'_>]) -> Option<(Vec<Fold<'ir>>, Vec<Vec<Place>>)> {
        let first = paths.first()?.call.statement;
        let statement = &self.model.statements[first];
        let folds = Reduction::of(statement, self.settings.fast_math).filter(|it| it.stands_apart(statement))?.folds;
        let targets = |path: &Path<'_>| {
            let stay = |places: &Vec<Place>| places.iter().all(|place| !place.mentions(&path.vars()));
            folds.iter().map(|fold| self.fold_places(fold, path.call).filter(stay)).collect::<Option<Vec<_>>>()
        };
        let places = targets(&paths[0]).filter(|_| self.partials.is_empty())?;
        let is_alike = |path: &Path<'_>| path.call.statement == first && targets(path).as_ref() == Some(&places);
        paths.iter().all(is_alike).then_some((folds, places))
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
