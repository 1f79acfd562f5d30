//! Writes the loops over cache tiles, and hands them to threads.

use skewer_framework::{Op, Position};
use skewer_poly::Tiling;
use skewer_upstream::arith::{self, CastOp, IntOp};
use skewer_upstream::func;

use super::code::{Code, Function, Tile};
use super::emitter::Emitter;
use super::window::{self, Path, Window};
use crate::linear::{Linear, Test};

pub const MAX_THREADS: &str = skewer_omp::NEST_THREADS;
/// How many tiles a thread gets where their work differs, so that the last ones even out the rest.
const UNEVEN_SHARES: i64 = 4;
/// Stands for the number of threads where the program has its own meaning for [`MAX_THREADS`].
const ASSUMED_THREADS: i64 = 64;
/// Threads visit every tile of a grid, empty or not, which takes about as long as this many instances.
const INSTANCES_PER_TILE: i64 = 256;
/// Counts are clamped to this before they are multiplied.
const LARGE_COUNT: i64 = 1 << 30;

/// One member's range, cut into `count` pieces of `size`.
pub struct Grid {
    pub low: Linear,
    pub high: Linear,
    pub size: Linear,
    count: Linear,
}

impl<'ir> Emitter<'_, 'ir> {
    pub fn tiles(&mut self, tile: &Tile, body: &[Code]) {
        let paths = window::paths(body);
        let Some(main) = paths.iter().rev().max_by_key(|path| path.loops.len()) else { return };
        let is_enough = self.has_work(tile, &paths, main);
        let tiled = |this: &mut Self| match tile.tiling {
            Tiling::Parallel => this.parallel_tiles(tile, body, &paths, main),
            Tiling::Wavefront => this.wavefronts(tile, body, &paths),
            Tiling::Reduction => this.partial_results(tile, body, &paths),
            Tiling::Serial | Tiling::Registers => this.serial_tiles(tile, body, &paths, Vec::new()),
        };
        let whole = |this: &mut Self| match is_enough.decided() {
            Some(_) => this.serial_tiles(tile, body, &paths, Vec::new()),
            None if tile.tiling == Tiling::Reduction => this.block(body),
            None => this.coldly(|this| this.block(body)),
        };
        self.branch(&is_enough, tiled, Some(whole));
    }

    pub fn coldly(&mut self, build: impl FnOnce(&mut Self)) {
        let was_cold = std::mem::replace(&mut self.is_cold, true);
        build(self);
        self.is_cold = was_cold;
    }

    /// Whether the loops of `main`, as one statement for each path, come to the tile's threshold and fill its grid.
    fn has_work(&mut self, tile: &Tile, paths: &[Path<'_>], main: &Path<'_>) -> Test {
        let cost = self.model.statements[main.call.statement].cost * paths.len() as u64;
        let needed = (tile.threshold / cost.max(1)).min(LARGE_COUNT as u64) as i64;
        if needed == 0 {
            return Test::All(Vec::new());
        }
        let instances = self.product(main.loops.iter().map(|the_loop| main.iterations(the_loop)), LARGE_COUNT);
        let instances = self.settle(instances);
        let mut tests = vec![&instances - needed];
        // A narrow band that runs across a grid leaves nearly all of its tiles empty.
        let sides = tile.members.iter().zip(&tile.sizes);
        let sides: Vec<_> = match tile.tiling {
            Tiling::Wavefront => sides.take(2).collect(),
            _ => sides.take(tile.parallel).filter(|(_, size)| **size > 1).collect(),
        };
        if sides.len() > 1 {
            let counts: Vec<Linear> =
                sides.iter().map(|&(member, &size)| self.grid(paths, member, size).count).collect();
            tests.push(instances - &self.product([INSTANCES_PER_TILE.into()].into_iter().chain(counts), LARGE_COUNT));
        }
        Test::all(tests)
    }

    /// The product of `counts`, or if that passes `limit`, a number from there to its square.
    pub fn product(&mut self, counts: impl IntoIterator<Item = Linear>, limit: i64) -> Linear {
        let clamped = |count: Linear| Linear::least([Linear::greatest([count, 0.into()]), limit.into()]);
        counts
            .into_iter()
            .fold(1.into(), |product, count| self.compute(IntOp::MulI, &clamped(product), &clamped(count)))
    }

    pub fn grid(&mut self, paths: &[Path<'_>], member: &Function, size: i64) -> Grid {
        let (low, high) = window::range(paths, member, &[]);
        let (low, high) = (self.settle(low), self.settle(high));
        let extent = Linear::greatest([&high - &low + 1, 0.into()]);
        let (size, count) = if size > 0 { (size.into(), extent.ceil_div(size)) } else { (extent, 1.into()) };
        Grid { low, high, size: self.settle(size), count: self.settle(count) }
    }

    /// Shrinks the pieces of `grid`, in multiples of `grain`, until their count is a multiple of `shares`.
    fn balance(&mut self, grid: &mut Grid, shares: &Linear, grain: i64) {
        let ceil_div = |this: &mut Self, dividend: &Linear, divisor: &Linear| {
            this.compute(IntOp::DivUI, &(dividend + divisor - 1), divisor)
        };
        let at_least_one = |value: Linear| Linear::greatest([value, 1.into()]);
        let extent = self.settle(Linear::greatest([&grid.high - &grid.low + 1, 0.into()]));
        let rounds = ceil_div(self, &at_least_one(grid.count.clone()), shares);
        let count = self.compute(IntOp::MulI, &rounds, shares);
        let size = ceil_div(self, &extent, &count).ceil_div(grain) * grain;
        grid.size = self.settle(at_least_one(Linear::least([size, grid.size.clone()])));
        grid.count = ceil_div(self, &extent, &grid.size);
    }

    pub fn window(&mut self, member: &Function, grid: &Grid, piece: &Linear) -> Window {
        let offset = self.compute(IntOp::MulI, piece, &grid.size);
        let low = self.settle(&grid.low + &offset);
        let high = if grid.size == 1.into() {
            low.clone()
        } else {
            self.settle(Linear::least([&low + &grid.size - 1, grid.high.clone()]))
        };
        Window { member: member.clone(), low, high }
    }

    fn thread_count(&mut self) -> Linear {
        let (int, index) = (self.b.context().int(32), self.b.context().index());
        let ty = self.b.context().function(&[], &[int]);
        let is_ours =
            |op: Op<'ir>| op.cast::<func::Func>().is_some_and(|it| it.function_type == ty && it.body.entry().is_none());
        let module = self.model.nest.op.ancestors().find(|op| op.dialect() == "builtin");
        if module.and_then(thread_count_symbol).is_some_and(|op| !is_ours(op)) {
            return ASSUMED_THREADS.into();
        }
        let threads = func::call(self.b, MAX_THREADS, &[], &[int]).results[0];
        let threads = arith::cast(self.b, CastOp::IndexCast, threads, index);
        self.name(threads)
    }

    /// Runs `task` on the numbers below `count`, on threads.
    pub fn share(&mut self, count: &Linear, is_dynamic: bool, task: impl FnOnce(&mut Self, Linear)) {
        let count = self.index(count);
        let region = skewer_omp::build_parallel(self.b);
        self.inside(region, |this| {
            this.with_buffers(|this| {
                let (body, number): (Position, _) = skewer_omp::build_worksharing_loop(this.b, count, is_dynamic);
                this.inside(body, |this| {
                    let number = this.name(number);
                    task(this, number);
                });
            });
        });
    }

    fn parallel_tiles(&mut self, tile: &Tile, body: &[Code], paths: &[Path<'_>], main: &Path<'_>) {
        let leading = tile.members.iter().zip(&tile.sizes).take(tile.parallel);
        let mut grids: Vec<Grid> = leading.map(|(member, &size)| self.grid(paths, member, size)).collect();
        let growth = growth(main, &tile.members[0]);
        let balanced =
            tile.sizes[..tile.parallel].iter().enumerate().position(|(at, &size)| size == 0 || (at == 0 && size > 1));
        if let Some(at) = balanced {
            let shares = self.thread_count() * if growth == 0 { 1 } else { UNEVEN_SHARES };
            self.balance(&mut grids[at], &shares, register_size(body, &tile.members[at]).unwrap_or(1));
        }
        let count = grids.iter().fold(Linear::from(1), |count, grid| self.compute(IntOp::MulI, &count, &grid.count));
        // An even share stays with its thread, and so in its cache, from one region to the next.
        self.share(
            &count,
            growth != 0 || (tile.sizes[0] > 0 && register_size(body, &tile.members[0]).is_some()) || tile.sizes[0] == 1,
            |this, number| {
                let mut rest = if growth > 0 { &count - &number - 1 } else { number };
                let mut windows = Vec::new();
                for (at, grid) in grids.iter().enumerate().rev() {
                    let outer = if at == 0 { 0.into() } else { this.compute(IntOp::DivUI, &rest, &grid.count) };
                    let piece = rest - &this.compute(IntOp::MulI, &outer, &grid.count);
                    windows.insert(0, this.window(&tile.members[at], grid, &piece));
                    rest = outer;
                }
                this.serial_tiles(tile, body, paths, windows);
            },
        );
    }

    /// Each thread takes a row of tiles, and stays behind the thread that has the row before it. Empty tiles wait
    /// too, so a tile starts only after all that lie no further on in either member.
    fn wavefronts(&mut self, tile: &Tile, body: &[Code], paths: &[Path<'_>]) {
        let [rows, columns] = [0, 1].map(|at| self.grid(paths, &tile.members[at], tile.sizes[at]));
        let counts = [&rows.count, &columns.count].map(|count| self.index(count));
        let region = skewer_omp::build_parallel(self.b);
        self.inside(region, |this| {
            this.with_buffers(|this| {
                let (inside, [row, column]) = skewer_omp::build_pipeline(this.b, counts);
                this.inside(inside, |this| {
                    let (row, column) = (this.name(row), this.name(column));
                    let windows = vec![
                        this.window(&tile.members[0], &rows, &row),
                        this.window(&tile.members[1], &columns, &column),
                    ];
                    let (low, high) = window::range(paths, &tile.members[1], &windows[..1]);
                    this.when(&Test::all([high - &windows[1].low, &windows[1].high - &low]), |this| {
                        this.serial_tiles(tile, body, paths, windows)
                    });
                });
            });
        });
    }

    /// Loops over the members that `windows` do not yet cover.
    fn serial_tiles(&mut self, tile: &Tile, body: &[Code], paths: &[Path<'_>], mut windows: Vec<Window>) {
        let Some(member) = tile.members.get(windows.len()) else {
            let outer = self.cuts.len();
            self.cuts.extend(windows.iter().cloned().zip(tile.sizes.iter().copied()).filter(|(_, size)| *size > 0));
            self.block(&window::confine(body, &windows));
            return self.cuts.truncate(outer);
        };
        let size = tile.sizes[windows.len()];
        let (low, high) = window::range(paths, member, &windows);
        let (low, high) = (self.settle(low), self.settle(high));
        if size == 0 {
            windows.push(Window { member: member.clone(), low, high });
            return self.serial_tiles(tile, body, paths, windows);
        }
        let start = self.fresh();
        self.repeat(start, (&low, &high), size, |this| {
            windows.push(Window { member: member.clone(), low: start.into(), high: Linear::from(start) + (size - 1) });
            this.serial_tiles(tile, body, paths, windows);
        });
    }
}

/// Positive if the inner loops of `path` grow with `member`, negative if they shrink, and 0 if neither.
pub fn growth(path: &Path<'_>, member: &Function) -> i64 {
    let (value, vars) = (member.at(path.call), path.vars());
    let Some(&var) = vars.iter().find(|&&var| value.coefficient(var) != 0) else { return 0 };
    let coupled = path
        .constraints
        .iter()
        .filter(|constraint| constraint.mentions(&|other| other != var && vars.contains(&other)));
    coupled.map(|constraint| constraint.coefficient(var).signum()).sum::<i64>() * value.coefficient(var).signum()
}

/// The size of the register tiles in `block` along `member`.
fn register_size(block: &[Code], member: &Function) -> Option<i64> {
    block.iter().find_map(|code| match code {
        Code::Call(_) => None,
        Code::Loop(the_loop) => register_size(&the_loop.body, member),
        Code::If { then, .. } => register_size(then, member),
        Code::Tile(tile, _) => tile
            .members
            .iter()
            .zip(&tile.sizes)
            .find(|(own, size)| own.is_part_of(member) && **size > 0)
            .map(|(_, size)| *size),
    })
}

fn thread_count_symbol(module: Op<'_>) -> Option<Op<'_>> {
    module.region(0).block().ops().find(|op| op.attr("sym_name").and_then(|name| name.as_str()) == Some(MAX_THREADS))
}

/// Declares the runtime function that sizes tiles, if `module` lacks it.
pub fn declare_thread_count<'ir>(module: Op<'ir>, b: &mut skewer_framework::Builder<'ir>) {
    if thread_count_symbol(module).is_none() {
        let ty = b.context().function(&[], &[b.context().int(32)]);
        b.at(Position::End(module.region(0).block()), |b| func::func(b, MAX_THREADS, ty, Some("private")));
    }
}
