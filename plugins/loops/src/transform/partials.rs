//! Shares a reduction among threads: each piece of the outermost loop folds into an element of its own.
//!
//! The pieces do not depend on the number of threads, and are combined in order, so neither does the result.

use super::Transformer;
use super::threads::growth;
use super::tiles::Uncut;
use crate::linear::{Linear, Test, Var};
use crate::loop_ir::window::{self, Path};
use crate::loop_ir::{Block, BufferId, Call, Combine, Context, Counted, Instance, Node, Place, Scope, Sharing};
use crate::loop_ir::{Source, Team, branch, compact, lift};
use crate::model::{Fold, Reduction};

const PIECES: i64 = 64;
/// The elements from one partial result to the next, which keeps them in different cache lines.
const SPACING: i64 = 64;

impl<'ir> Transformer<'_, 'ir> {
    /// Runs the loops on threads if they are one reduction into elements that stay the same, and else as they are.
    pub fn partial_results(&mut self, uncut: &Uncut<'_>, scope: &Scope<'ir>) -> Block<'ir> {
        let (Some((folds, targets)), []) = (self.shared_folds(&uncut.paths), &scope.redirected[..]) else {
            return lift(uncut.body);
        };
        let buffers: Vec<BufferId> =
            folds.iter().map(|fold| self.symbols.buffer(fold.term.ty(), PIECES * SPACING)).collect();
        // If no instance runs, the elements need not even exist.
        let exact = uncut.paths.iter().filter(|path| path.is_exact);
        let runs = Test::Any(exact.flat_map(|path| [-1, 1].map(|end| corner_runs(path, end))).collect());
        let shared = self.shared_reduction(uncut, folds, targets, &buffers);
        let shared = vec![Node::Within(Context::Tiled(uncut.tile.clone()), shared)];
        let can_share = Test::All(vec![runs, self.symbols.have_room(&buffers)]);
        let allocated = vec![Node::Allocate(buffers, branch(can_share, shared, compact(uncut.body)))];
        let mut out = Vec::new();
        let has_work = self.has_work(uncut, &mut out);
        out.extend(branch(has_work, allocated, lift(uncut.body)));
        out
    }

    fn shared_reduction(
        &mut self,
        uncut: &Uncut<'_>,
        folds: Vec<Fold<'ir>>,
        targets: Vec<Vec<Place>>,
        buffers: &[BufferId],
    ) -> Block<'ir> {
        let mut out = Vec::new();
        let mut grid = self.grid(uncut, 0, &mut out);
        grid.size = self.symbols.settle(Linear::greatest([grid.size.ceil_div(PIECES), 1.into()]), &mut out);
        let count = self.symbols.quotient(&(&grid.high - &grid.low + &grid.size), &grid.size, &mut out);
        let parts = |piece: Var| -> Vec<Place> {
            buffers.iter().map(|&buffer| Place::in_buffer(buffer, &(Linear::from(piece) * SPACING), 1)).collect()
        };

        let (var, mut body, mut redirected) = (self.symbols.fresh(), Vec::new(), Vec::new());
        for ((fold, targets), part) in folds.iter().zip(&targets).zip(parts(var)) {
            redirected.extend(fold.stores.iter().chain([&fold.load]).map(|&op| (op, part.clone())));
            body.push(Node::Store(fold.identity.map_or(Source::Load(targets[0].clone()), Source::Constant), part));
        }
        let side = self.piece(uncut.tile, &grid, &var.into(), &mut body);
        let piece = lift(&window::confine(uncut.body, &[side.window]));
        body.push(Node::Within(Context::Redirected(redirected.into()), piece));
        let is_dynamic = growth(&uncut.paths[0], &uncut.tile.members[0]) != 0;
        let sharing = Sharing::Loop { var, count: count.clone(), is_dynamic };
        out.push(Node::Team(Team { sharing, condition: Test::all([]), buffers: Vec::new(), body }));

        let counted = Counted::new(self.symbols.fresh(), 0.into(), count - 1);
        out.push(Node::Combine(Box::new(Combine { parts: parts(counted.var), counted, folds, targets })));
        out
    }

    /// The folds that all of `paths` run, and the elements that each writes throughout.
    fn shared_folds(&self, paths: &[Path<'_>]) -> Option<(Vec<Fold<'ir>>, Vec<Vec<Place>>)> {
        let first = paths.first()?.call.statement;
        let statement = &self.model.statements[first];
        let folds = Reduction::of(statement, self.settings.fast_math).filter(|it| it.stands_apart(statement))?.folds;
        let targets = |path: &Path<'_>| {
            let stay = |places: &Vec<Place>| places.iter().all(|place| !place.mentions(&path.vars()));
            let each = folds.iter().map(|fold| self.fold_places(fold, path.call, &Scope::default()).filter(stay));
            each.collect::<Option<Vec<_>>>()
        };
        let places = targets(&paths[0])?;
        let is_alike = |path: &Path<'_>| path.call.statement == first && targets(path).as_ref() == Some(&places);
        paths.iter().all(is_alike).then_some((folds, places))
    }

    /// The elements that `fold` writes in `call`, starting with the one that it reads.
    pub fn fold_places(&self, fold: &Fold<'ir>, call: &Call, scope: &Scope<'ir>) -> Option<Vec<Place>> {
        let (statement, instance) =
            (&self.model.statements[call.statement], Instance::scalar(call).with_redirects(&scope.redirected));
        fold.stores.iter().map(|&store| instance.place(statement.access(store)?, self.model)).collect()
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
