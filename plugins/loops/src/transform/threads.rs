//! Hands tiles to threads.
//!
//! Tiles that no dependence connects form a parallel loop. Otherwise they run as a pipelined wavefront (Lamport, "The
//! parallel execution of DO loops", 1974): each thread takes a row of tiles, and a tile waits for the one above it.
//!
//! ```text
//! thread 0:  1 2 3 4        the step at which each tile can start
//! thread 1:  2 3 4 5
//! ```
//!
//! No dependence goes backward in either member, so a tile needs only those above it and to its left.

use skewer_poly::Tiling;

use super::Transformer;
use super::tiles::{Grid, Uncut};
use crate::linear::{Linear, Test};
use crate::loop_ir::window::{self, Path, Window};
use crate::loop_ir::{Block, Context, Definition, Function, Node, Sharing, Team, branch, compact};

/// How many tiles a thread gets where their work differs, so that the last ones even out the rest.
pub const UNEVEN_SHARES: i64 = 4;
/// Threads visit every tile of a grid, empty or not, which takes about as long as this many instances.
const INSTANCES_PER_TILE: i64 = 256;
/// Counts are clamped to this before they are multiplied.
const LARGE_COUNT: i64 = 1 << 30;

impl<'a> Uncut<'a> {
    /// The statement with the most loops around it.
    pub fn main(&self) -> &Path<'a> {
        self.paths.iter().rev().max_by_key(|path| path.loops.len()).expect("there is a statement")
    }
}

impl<'ir> Transformer<'_, 'ir> {
    pub fn shared_tiles(&mut self, uncut: &Uncut<'_>) -> Block<'ir> {
        let mut out = Vec::new();
        let (has_work, fills_grid) = (self.has_work(uncut, &mut out), self.fills_grid(uncut, &mut out));
        if has_work.decided() == Some(false) || fills_grid.decided() == Some(false) {
            return self.unshared_tiles(uncut);
        }
        let mut tiled = Vec::new();
        let (sharing, body) = match uncut.tile.tiling {
            Tiling::Wavefront => self.wavefronts(uncut, &mut tiled),
            _ => self.parallel_tiles(uncut, &mut tiled),
        };
        tiled.push(Node::Team(Team { sharing, condition: has_work, buffers: Vec::new(), body }));
        let tiled = vec![Node::Within(Context::Tiled(uncut.tile.clone()), tiled)];
        out.extend(branch(fills_grid, tiled, compact(uncut.body)));
        out
    }

    fn instances(&mut self, main: &Path<'_>, out: &mut Block<'ir>) -> Linear {
        let counts = main.loops.iter().map(|the_loop| main.iterations(the_loop)).collect();
        let instances = self.symbols.clamped_product(counts, LARGE_COUNT, out);
        self.symbols.settle(instances, out)
    }

    /// Whether the loops of the main statement, taken for each statement, come to the tile's threshold.
    pub fn has_work(&mut self, uncut: &Uncut<'_>, out: &mut Block<'ir>) -> Test {
        let mut statements: Vec<_> = uncut.paths.iter().map(|path| path.call.statement).collect();
        statements.sort_unstable();
        statements.dedup();
        let cost = self.model.statements[uncut.main().call.statement].cost * statements.len() as u64;
        match (uncut.tile.threshold.unwrap_or(0) / cost.max(1)).min(LARGE_COUNT as u64) {
            0 => Test::all([]),
            needed => Test::all([self.instances(uncut.main(), out) - needed as i64]),
        }
    }

    /// A narrow band that runs across a grid leaves nearly all of its tiles empty.
    fn fills_grid(&mut self, uncut: &Uncut<'_>, out: &mut Block<'ir>) -> Test {
        let tile = uncut.tile;
        let leading = if tile.tiling == Tiling::Wavefront { 2 } else { tile.parallel };
        let cut: Vec<usize> = (0..leading).filter(|&member| tile.sizes[member] > 0).collect();
        if tile.threshold.is_none() && cut.len() > 2 {
            // The tiles are numbered, so their count must not wrap around.
            let counts = cut.iter().map(|&member| self.grid(uncut, member, out).count).collect();
            return Test::all(
                [Linear::from(LARGE_COUNT - 1) - &self.symbols.clamped_product(counts, LARGE_COUNT, out)],
            );
        }
        let (Some(_), [first, later @ ..]) = (tile.threshold, &cut[..]) else { return Test::all([]) };
        let edge = self.symbols.fresh();
        let windows = [Window { member: tile.members[*first].clone(), low: edge.into(), high: edge.into() }];
        let is_coupled = |&member: &usize| {
            let (low, high) = window::range(&uncut.paths, &tile.members[member], &windows);
            low.uses(edge) || high.uses(edge)
        };
        if later.len() < 2 && !later.iter().any(is_coupled) {
            return Test::all([]);
        }
        let mut counts: Vec<Linear> = cut.iter().map(|&member| self.grid(uncut, member, out).count).collect();
        counts.push(INSTANCES_PER_TILE.into());
        let visits = self.symbols.clamped_product(counts, LARGE_COUNT, out);
        Test::all([self.instances(uncut.main(), out) - &visits])
    }

    fn ceil_quotient(&mut self, dividend: &Linear, divisor: &Linear, out: &mut Block<'ir>) -> Linear {
        self.symbols.quotient(&(dividend + divisor - 1), divisor, out)
    }

    /// Shrinks the pieces of `grid`, in multiples of `grain`, until their count is a multiple of `shares`.
    fn balance(&mut self, grid: &mut Grid, shares: &Linear, grain: i64, out: &mut Block<'ir>) {
        let at_least_one = |value: Linear| Linear::greatest([value, 1.into()]);
        let extent = self.symbols.settle(grid.extent(), out);
        let rounds = self.ceil_quotient(&at_least_one(grid.count.clone()), shares, out);
        let count = self.symbols.product(&rounds, shares, out);
        let size = self.ceil_quotient(&extent, &count, out).ceil_div(grain) * grain;
        grid.size = self.symbols.settle(at_least_one(Linear::least([size, grid.size.clone()])), out);
        let covered = Linear::greatest([&extent + &grid.size - grain, grid.size.clone()]);
        grid.count = self.symbols.quotient(&covered, &grid.size, out);
    }

    fn parallel_tiles(&mut self, uncut: &Uncut<'_>, out: &mut Block<'ir>) -> (Sharing, Block<'ir>) {
        let tile = uncut.tile;
        let mut grids: Vec<Grid> = (0..tile.parallel).map(|member| self.grid(uncut, member, out)).collect();
        let growth = growth(uncut.main(), &tile.members[0]);
        if let Some(at) = tile.sizes[..tile.parallel].iter().position(|&size| size != 1) {
            let mut shares = self.symbols.define(Definition::Threads, out);
            if growth != 0 {
                shares = shares * UNEVEN_SHARES;
            }
            if at > 0 {
                let counts = grids[..at].iter().map(|grid| grid.count.clone()).collect();
                let outer = Linear::greatest([self.symbols.clamped_product(counts, LARGE_COUNT, out), 1.into()]);
                shares = self.ceil_quotient(&(shares * 2), &outer, out);
            }
            self.balance(&mut grids[at], &shares, tile.grains[at], out);
        }
        let count = grids.iter().fold(Linear::from(1), |count, grid| self.symbols.product(&count, &grid.count, out));
        let (var, mut body, mut sides) = (self.symbols.fresh(), Vec::new(), Vec::new());
        // The largest pieces go first.
        let mut rest = if growth > 0 { &count - &var.into() - 1 } else { var.into() };
        for (at, grid) in grids.iter().enumerate().rev() {
            let outer = if at == 0 { 0.into() } else { self.symbols.quotient(&rest, &grid.count, &mut body) };
            let number = rest - &self.symbols.product(&outer, &grid.count, &mut body);
            sides.insert(0, self.piece(tile, grid, &number, &mut body));
            rest = outer;
        }
        body.extend(self.serial_tiles(uncut, sides));
        // An even share stays with its thread, and so in its cache, from one region to the next.
        let is_dynamic = growth != 0 || tile.parallel > 1;
        (Sharing::Loop { var, count, is_dynamic }, body)
    }

    /// Each thread takes a row of tiles, and stays behind the thread that has the row before it. Empty tiles wait
    /// too, so a tile starts only after all that lie no further on in either member.
    fn wavefronts(&mut self, uncut: &Uncut<'_>, out: &mut Block<'ir>) -> (Sharing, Block<'ir>) {
        let grids = [0, 1].map(|member| self.grid(uncut, member, out));
        let (vars, mut body) = ([self.symbols.fresh(), self.symbols.fresh()], Vec::new());
        let [row, column] = [0, 1].map(|at| self.piece(uncut.tile, &grids[at], &vars[at].into(), &mut body));
        let (low, high) = window::range(&uncut.paths, &uncut.tile.members[1], std::slice::from_ref(&row.window));
        let is_reached = Test::all([high - &column.window.low, &column.window.high - &low]);
        body.extend(branch(is_reached, self.serial_tiles(uncut, vec![row, column]), Vec::new()));
        (Sharing::Pipeline { vars, counts: grids.map(|grid| grid.count) }, body)
    }
}

/// Positive if the inner loops of `path` grow with `member`, negative if they shrink, and 0 if neither.
pub fn growth(path: &Path<'_>, member: &Function) -> i64 {
    let (value, vars) = (member.at(path.call), path.vars());
    let Some(&var) = vars.iter().find(|&&var| value.coefficient(var) != 0) else { return 0 };
    let is_coupled = |constraint: &&Linear| constraint.mentions(&|other| other != var && vars.contains(&other));
    let coupled = path.constraints.iter().filter(is_coupled);
    coupled.map(|constraint| constraint.coefficient(var).signum()).sum::<i64>() * value.coefficient(var).signum()
}
