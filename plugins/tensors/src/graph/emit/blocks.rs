//! The loops around a stage's tiles.
//!
//! No tile is partial. The last one along a loop steps back until it ends with the loop, and stores again what its
//! neighbour stores. Rows that cannot step back repeat the last row. A lanes' loop that turns out shorter than a tile
//! runs in single vectors, or in scalars.
//!
//! ```text
//! 10 elements in tiles of 4   ->   0..4, 4..8, 6..10
//! ```
//!
//! That is Halide's `ShiftInwards`. It is right because a stage never reads an element that it writes.

use skewer_framework::{Position, Values};
use skewer_upstream::scf;

use super::{Emitter, Pass, Place};
use crate::graph::body::Kind;
use crate::graph::polynomial::Polynomial;
use crate::graph::stage::Role;

/// The first tile of a block along one direction, and the one after its last.
type Span = [Polynomial; 2];

impl Emitter<'_, '_> {
    fn lane_extent(&self) -> Option<Polynomial> {
        self.tiling.parallel_lane(self.stage).map(|lane| self.stage.loops[lane].extent.clone())
    }

    pub(super) fn blocks(&mut self, has_team: bool) {
        let (stage, tiling) = (self.stage, self.tiling);
        let tiled = tiling.row_set() | tiling.lane_set();
        let outer: Vec<usize> = stage.loops_with(Role::Parallel).filter(|place| tiled >> place & 1 == 0).collect();
        let row_tiles = self.indices.runs(self.b, &stage.volume(tiling.row_set()), tiling.height);
        let lane_tiles =
            self.lane_extent().map_or(1.into(), |extent| self.indices.runs(self.b, &extent, tiling.width()));
        let mut lane_blocks = self.indices.runs(self.b, &lane_tiles, tiling.block_width);
        if let Some(multiple) = tiling.even_blocks {
            let rounded = &self.indices.runs(self.b, &lane_blocks, multiple) * multiple;
            lane_blocks = self.indices.least(self.b, &rounded, &lane_tiles);
        }
        let counts = [
            stage.volume(stage.set_of(Role::Parallel) & !tiled),
            self.indices.runs(self.b, &row_tiles, tiling.block_height),
            lane_blocks,
        ];
        self.share(&counts.iter().product(), has_team, |this, block| {
            let places = this.indices.subscripts(this.b, &block, &counts);
            this.set_counters(&outer, &places[0]);
            let rows = this.span(&places[1], &counts[1], &row_tiles);
            let lanes = this.span(&places[2], &counts[2], &lane_tiles);
            let mut shapes = vec![(tiling.lanes, tiling.columns), (tiling.lanes, 1), (1, 1)];
            shapes.dedup();
            let is_known = this.lane_extent().is_none_or(|extent| extent.known().is_some());
            this.widest_that_fits(&shapes[..if is_known { 1 } else { shapes.len() }], &rows, Some(&lanes));
        });
    }

    /// Blocks differ by at most one tile.
    fn span(&mut self, block: &Polynomial, blocks: &Polynomial, tiles: &Polynomial) -> Span {
        if blocks == tiles {
            return [block.clone(), block + 1];
        }
        [0, 1].map(|next| self.indices.quotient(self.b, &(&(block + next) * tiles), blocks))
    }

    /// A loop that is shorter than the tiling's own tile is one block, which has no `lanes`.
    fn widest_that_fits(&mut self, shapes: &[(i64, i64)], rows: &Span, lanes: Option<&Span>) {
        let ((lane_count, columns), narrower) = (shapes[0], &shapes[1..]);
        let extent = self.lane_extent().unwrap_or(1.into());
        let run = |this: &mut Self| {
            (this.lanes, this.columns) = (lane_count as usize, columns as usize);
            match lanes {
                Some(lanes) => this.block(rows, lanes, true),
                None => {
                    let tiles = this.indices.runs(this.b, &extent, lane_count * columns);
                    this.block(rows, &[0.into(), tiles], false);
                }
            }
        };
        if narrower.is_empty() {
            return run(self);
        }
        let fits = self.is_at_least(&extent, lane_count * columns);
        let branch = scf::if_(self.b, fits, &[]);
        let [wide, narrow] =
            [branch.then, branch.otherwise].map(|arm| self.b.build_block(arm, &[], |b, _| scf::yield_(b, &[])));
        self.inside(Position::Before(wide), run);
        self.inside(Position::Before(narrow), |this| this.widest_that_fits(narrower, rows, None));
    }

    fn block(&mut self, rows: &Span, lanes: &Span, is_planned: bool) {
        let first = self.stage.loops_with(Role::Reduction).next();
        let Some((chunk, first)) = self.tiling.chunk.zip(first).filter(|_| is_planned) else {
            return self.pass(Pass::Whole, rows, lanes, is_planned);
        };
        let extent = &self.stage.loops[first].extent;
        self.pass(Pass::Start, rows, lanes, false);
        self.repeat([&0.into(), extent], chunk, Values::new(), |this, from, nothing| {
            let to = match extent.divide_exactly(&chunk.into()) {
                Some(_) => &from + chunk,
                None => this.indices.least(this.b, &(&from + chunk), extent),
            };
            this.pass(Pass::Chunk([from, to]), rows, lanes, true);
            nothing
        });
        self.pass(Pass::Finish, rows, lanes, false);
    }

    fn pass(&mut self, pass: Pass, rows: &Span, lanes: &Span, makes_panels: bool) {
        self.place = Place { pass, ..Place::default() };
        if self.tiling.by_columns {
            return self.each(&lanes[0], &lanes[1], |this, lane_tile| {
                this.set_lanes(lane_tile.clone());
                if makes_panels {
                    this.fill_panels();
                }
                this.each(&rows[0], &rows[1], |this, row_tile| {
                    this.place.in_block = Some([&row_tile - &rows[0], &lane_tile - &lanes[0]]);
                    this.set_rows(&row_tile);
                    this.tile();
                });
            });
        }
        self.each(&rows[0], &rows[1], |this, row_tile| {
            this.set_rows(&row_tile);
            if this.stage.reduction().is_none() {
                this.compute_for_whole_rows();
            }
            this.each(&lanes[0], &lanes[1], |this, lane_tile| {
                this.set_lanes(lane_tile);
                this.tile();
            });
        });
    }

    /// A block has at least one tile, so these values are needed.
    fn compute_for_whole_rows(&mut self) {
        for (id, node) in self.stage.body.nodes.iter().enumerate() {
            if self.sets[id] & self.tiling.lane_set() == 0 && matches!(node.kind, Kind::Load(_) | Kind::Operation(_)) {
                (0..self.place.rows.len()).for_each(|row| _ = self.cell(id, row, 0));
            }
        }
    }

    /// Where tile `number` starts, among tiles of `length` along a loop that is at least that long.
    fn start(&mut self, number: &Polynomial, length: i64, extent: &Polynomial) -> Polynomial {
        let start = number * length;
        match extent.divide_exactly(&length.into()) {
            Some(_) => start,
            None => self.indices.least(self.b, &start, &(extent + -length)),
        }
    }

    fn set_lanes(&mut self, number: Polynomial) {
        if let (Some(lane), Some(extent)) = (self.tiling.lane, self.lane_extent()) {
            self.counters[lane] = self.start(&number, (self.lanes * self.columns) as i64, &extent);
            self.place.lane_tile = number;
        }
    }

    fn set_rows(&mut self, number: &Polynomial) {
        let (tiling, count) = (self.tiling, self.stage.volume(self.tiling.row_set()));
        self.place.rows.clear();
        if tiling.has_straight_rows(self.stage) {
            let start = self.start(number, tiling.height, &count);
            let mut counters = self.counters_at(&tiling.rows, &start);
            for _ in 0..tiling.height {
                self.place.rows.push(counters.clone());
                counters.last_mut().into_iter().for_each(|last| *last = &*last + 1);
            }
            return;
        }
        for row in 0..tiling.height {
            let iteration = self.indices.least(self.b, &(&(number * tiling.height) + row), &(&count + -1));
            let counters = self.counters_at(&tiling.rows, &iteration);
            self.place.rows.push(counters);
        }
    }
}
