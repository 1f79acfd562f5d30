//! The pass that cuts loops into cache tiles.
//!
//! ```text
//! serial tiles of 32          for v1 = 0 to p0 - 1 by 32
//!   for c0 = 0 to p0 - 1  =>    for c0 = max(0, v1) to min(p0 - 1, v1 + 31)
//!     S0(c0)                      S0(c0)
//! ```

use std::rc::Rc;

use skewer_poly::Tiling;
use skewer_polyhedral::Result;

use super::Transformer;
use crate::linear::{Linear, Test};
use crate::loop_ir::window::{self, Path, Window};
use crate::loop_ir::{Block, Code, Context, Counted, Node, Scope, Side, Tile, lift};

/// The loops that a tile is to be cut from.
pub struct Uncut<'a> {
    pub tile: &'a Rc<Tile>,
    pub body: &'a [Code],
    pub paths: Vec<Path<'a>>,
}

impl<'a> Uncut<'a> {
    pub fn new(tile: &'a Rc<Tile>, body: &'a [Code]) -> Self {
        Self { tile, body, paths: window::paths(body) }
    }
}

/// One member's range, cut into `count` pieces of `size`. What is left over is a piece too, or with less than a grain,
/// part of the last one.
pub struct Grid {
    pub member: usize,
    pub low: Linear,
    pub high: Linear,
    pub size: Linear,
    pub count: Linear,
}

impl Grid {
    pub fn extent(&self) -> Linear {
        Linear::greatest([&self.high - &self.low + 1, 0.into()])
    }
}

impl<'ir> Transformer<'_, 'ir> {
    pub fn cut_tiles(&mut self, node: &mut Node<'ir>, scope: &Scope<'ir>) -> Result<Option<Block<'ir>>> {
        let Node::Tile(tile, body) = node else { return Ok(None) };
        if scope.is_compact {
            return Ok(Some(lift(body)));
        }
        if tile.tiling == Tiling::Registers {
            return Ok(None);
        }
        let uncut = Uncut::new(tile, body);
        self.budget.spend(100 * uncut.paths.len() as u64)?;
        Ok(Some(match tile.tiling {
            _ if uncut.paths.is_empty() => Vec::new(),
            Tiling::Reduction => self.partial_results(&uncut, scope),
            Tiling::Parallel | Tiling::Wavefront => self.shared_tiles(&uncut),
            Tiling::Serial | Tiling::Registers => self.unshared_tiles(&uncut),
        }))
    }

    pub fn unshared_tiles(&mut self, uncut: &Uncut<'_>) -> Block<'ir> {
        let serial = Tile { tiling: Tiling::Serial, ..Tile::clone(uncut.tile) };
        vec![Node::Within(Context::Tiled(Rc::new(serial)), self.serial_tiles(uncut, Vec::new()))]
    }

    /// The grid of a member, within the `outer` sides. Its count is not yet computed.
    fn grid_within(&mut self, uncut: &Uncut<'_>, member: usize, outer: &[Side], out: &mut Block<'ir>) -> Grid {
        let windows: Vec<Window> = outer.iter().map(|side| side.window.clone()).collect();
        let (low, high) = window::range(&uncut.paths, &uncut.tile.members[member], &windows);
        let (low, high) = (self.symbols.settle(low, out), self.symbols.settle(high, out));
        let mut grid = Grid { member, low, high, size: 0.into(), count: 1.into() };
        match (uncut.tile.sizes[member], uncut.tile.grains[member]) {
            (0, _) => grid.size = grid.extent(),
            (size, 1) => (grid.size, grid.count) = (size.into(), grid.extent().ceil_div(size)),
            (size, grain) => {
                grid.size = size.into();
                grid.count = Linear::greatest([(grid.extent() + (size - grain)).floor_div(size), 1.into()]);
            }
        }
        grid
    }

    pub fn grid(&mut self, uncut: &Uncut<'_>, member: usize, out: &mut Block<'ir>) -> Grid {
        let grid = self.grid_within(uncut, member, &[], out);
        Grid { size: self.symbols.settle(grid.size, out), count: self.symbols.settle(grid.count, out), ..grid }
    }

    /// The piece of `grid` with this number.
    pub fn piece(&mut self, tile: &Tile, grid: &Grid, number: &Linear, out: &mut Block<'ir>) -> Side {
        let offset = self.symbols.product(number, &grid.size, out);
        let low = self.symbols.settle(&grid.low + &offset, out);
        let mut side = self.piece_from(tile, grid, low, out);
        if grid.size != 1.into() {
            side.window.high = self.symbols.settle(Linear::least([side.window.high, grid.high.clone()]), out);
        }
        side
    }

    /// The piece of `grid` that starts at `low`. It may reach past the end.
    fn piece_from(&mut self, tile: &Tile, grid: &Grid, low: Linear, out: &mut Block<'ir>) -> Side {
        let (size, grain) = (tile.sizes[grid.member], tile.grains[grid.member]);
        let is_even = grain == 1 || grid.extent().as_constant().is_some_and(|extent| extent % grain == 0);
        let mut high = &low + &grid.size - 1;
        if !is_even {
            let leaves_a_grain = Test::all([&grid.high - &high - grain]);
            high = self.symbols.settle(Linear::select(leaves_a_grain, high, grid.high.clone()), out);
        }
        Side {
            window: Window { member: tile.members[grid.member].clone(), low, high },
            most: (size > 0).then_some(if is_even { size } else { size + grain - 1 }),
            multiple: if is_even { grain } else { 1 },
        }
    }

    /// Loops over the members that `sides` do not yet cover.
    pub fn serial_tiles(&mut self, uncut: &Uncut<'_>, mut sides: Vec<Side>) -> Block<'ir> {
        let (tile, member) = (uncut.tile, sides.len());
        if member == tile.members.len() {
            let windows: Vec<Window> = sides.iter().map(|side| side.window.clone()).collect();
            return vec![Node::Within(Context::Sides(sides), lift(&window::confine(uncut.body, &windows)))];
        }
        let mut out = Vec::new();
        let grid = self.grid_within(uncut, member, &sides, &mut out);
        if tile.sizes[member] == 0 {
            let window = Window { member: tile.members[member].clone(), low: grid.low, high: grid.high };
            sides.push(Side { window, most: None, multiple: 1 });
            out.extend(self.serial_tiles(uncut, sides));
            return out;
        }
        let (start, mut body) = (self.symbols.fresh(), Vec::new());
        sides.push(self.piece_from(tile, &grid, start.into(), &mut body));
        body.extend(self.serial_tiles(uncut, sides));
        let last_start = match tile.grains[member] {
            1 => grid.high,
            grain => Linear::greatest([grid.high - (grain - 1), grid.low.clone()]),
        };
        out.push(Node::repeat(Counted { var: start, low: grid.low, high: last_start, step: tile.sizes[member] }, body));
        out
    }
}
