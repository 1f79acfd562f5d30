//! Chooses the blocks of tiles that threads take, and the order within them.

use super::{Planner, TILES_FOR_A_PANEL, Tiling, Walk};
use crate::graph::body::{Access, NodeId};
use crate::graph::polynomial::Var;
use crate::graph::stage::Role;
use crate::graph::{bytes_of, pack};

/// A block takes at least so long, if there is that much work.
const BLOCK_CYCLES: f64 = 3000.0;
/// How many runs through memory a processor follows at once, and how long each should be.
const STREAMS: f64 = 8.0;
const SHORTEST_STREAM_BYTES: f64 = 2048.0;
const LONGEST_STREAM_BYTES: f64 = 8192.0;
/// The columns of tiles that share the rows' part of a chunk.
const COLUMNS_FOR_A_CHUNK: f64 = 8.0;

/// A stage's tiles, and so many of them as make a block.
struct Grid {
    outer: f64,
    rows: f64,
    columns: f64,
    height: f64,
    width: f64,
}

impl Grid {
    fn is_even(&self, cores: f64) -> bool {
        let blocks = self.outer * (self.rows / self.height).ceil() * (self.columns / self.width).ceil();
        blocks >= 8.0 * cores || blocks % cores == 0.0
    }
}

impl Planner<'_, '_> {
    /// If what the rows share is too large for the cache, a column of tiles is finished before the next begins, over as
    /// many rows as the cache holds. Otherwise blocks are as small as repays dealing them out.
    pub(super) fn cut_into_blocks(&self, tiling: &mut Tiling) {
        let (stage, settings) = (self.stage, self.settings);
        let (lane_set, reduced) =
            (tiling.parallel_lane(stage).map_or(0, |lane| 1 << lane), stage.set_of(Role::Reduction));
        let rows = (stage.volume(tiling.row_set()).guess() / tiling.height as f64).ceil().max(1.0);
        let columns = (stage.volume(lane_set).guess() / tiling.width() as f64).ceil().max(1.0);
        let outer = stage.volume(!(tiling.row_set() | lane_set | reduced)).guess().max(1.0);
        let least_cycles = if settings.ignore_cost { 1.0 } else { BLOCK_CYCLES };
        let fewest = (least_cycles * outer * rows * columns / tiling.cycles.max(1) as f64).ceil().max(1.0);
        let mut grid = Grid { outer, rows, columns, height: (fewest / columns).ceil(), width: fewest };
        let bytes = |of_rows: bool| -> f64 {
            let loads = self.step_loads().filter(|&(id, _)| (self.sets[id] & tiling.row_set() != 0) == of_rows);
            let bytes = |(id, load): (NodeId, &Access)| {
                let touched = stage.volume(self.sets[id] & (tiling.row_set() | lane_set | reduced)).guess();
                touched.min(self.graph.tensors[load.tensor].count().guess()) * bytes_of(stage.body.nodes[id].ty) as f64
            };
            loads.map(bytes).sum()
        };
        let is_panel =
            |(id, load): (NodeId, &Access)| tiling.packed.contains(&id) && !pack::is_possible(stage, load, self.graph);
        let makes_panels = self.step_loads().any(is_panel);
        let mut by_columns = makes_panels || lane_set != 0 && rows > 1.0 && bytes(false) > settings.l2_bytes / 3.0;
        let step_bytes = (tiling.width() * bytes_of(stage.element())) as f64;
        let chunk = match makes_panels {
            true => self.chunk(tiling, settings.l1_bytes / 2.0 / step_bytes, settings.l2_bytes / 4.0 / step_bytes),
            false if self.walks_down_columns(tiling) => self.chunk(tiling, STREAMS, 8.0 * STREAMS),
            false => None,
        };
        if chunk.is_some() && !makes_panels {
            by_columns = true;
            (grid.height, grid.width) = (rows.min(TILES_FOR_A_PANEL), (LONGEST_STREAM_BYTES / step_bytes).ceil());
            tiling.even_blocks = Some(settings.cores);
        } else if by_columns {
            let share = chunk.zip(stage.loops_with(Role::Reduction).next());
            let share = share.map_or(1.0, |(chunk, first)| chunk as f64 / stage.loops[first].extent.guess());
            let room = settings.l2_bytes / if chunk.is_some() { 4.0 } else { 2.0 };
            grid.height = (room * rows / (bytes(true) * share).max(1.0)).clamp(TILES_FOR_A_PANEL, 1e6).floor();
            grid.width = (fewest / grid.height.min(rows)).ceil();
            if chunk.is_some() {
                grid.height = grid.height.clamp(2.0 * TILES_FOR_A_PANEL, 4.0 * TILES_FOR_A_PANEL);
                grid.width = (columns / settings.cores as f64).floor().clamp(1.0, COLUMNS_FOR_A_CHUNK);
            }
            while stage.set_of(Role::Shared) == 0
                && stage.volume(tiling.row_set() | lane_set).known().is_some()
                && !grid.is_even(settings.cores as f64)
                && grid.height.min(rows) > TILES_FOR_A_PANEL / 4.0
            {
                grid.height = (grid.height.min(rows) / 2.0).ceil();
            }
        }
        (tiling.by_columns, tiling.chunk) = (by_columns, chunk);
        (tiling.block_height, tiling.block_width) = (grid.height as i64, grid.width as i64);
    }

    /// Whether each step reads a few vectors of a row that is far from the last, in a tensor too large for the cache.
    fn walks_down_columns(&self, tiling: &Tiling) -> bool {
        let (stage, settings) = (self.stage, self.settings);
        let Some(last) = stage.loops_with(Role::Reduction).next_back() else { return false };
        let is_long = stage.volume(tiling.lane_set()).known().is_none_or(|extent| extent > 4 * tiling.width());
        let jumps = |(id, load): (NodeId, &Access)| {
            let (element, count) = (stage.body.nodes[id].ty, self.graph.tensors[load.tensor].count().known());
            let stride = load.address().slope(Var::Loop(last)).known().map(|stride| stride.abs() * bytes_of(element));
            !tiling.packed.contains(&id)
                && tiling.walk(load, element, &self.sets) == Walk::Contiguous
                && stride.is_none_or(|stride| stride as f64 >= SHORTEST_STREAM_BYTES / 2.0)
                && count.is_none_or(|count| (count * bytes_of(element)) as f64 > settings.l2_bytes)
        };
        let is_low = stage.volume(tiling.row_set()).guess() < 3.0 * TILES_FOR_A_PANEL || tiling.height == 1;
        settings.ignore_cost && tiling.packed.is_empty() || is_long && is_low && self.step_loads().any(jumps)
    }

    /// The iterations of the reduction's first loop that make about `steps` steps, if it may have over `threshold`.
    fn chunk(&self, tiling: &Tiling, steps: f64, threshold: f64) -> Option<i64> {
        let (stage, reduced) = (self.stage, self.stage.set_of(Role::Reduction));
        let ([sum, ..], first) = (stage.reduction()?, stage.loops_with(Role::Reduction).next()?);
        let is_possible =
            tiling.lanes > 1 && tiling.parallel_lane(stage).is_some() && stage.body.nodes[sum].ty.bits() != Some(1);
        // Packed constants are read in one run.
        let has_constants = self
            .step_loads()
            .any(|(id, load)| tiling.packed.contains(&id) && pack::is_possible(stage, load, self.graph));
        if !is_possible || has_constants || stage.set_of(Role::Shared) != 0 {
            return None;
        }
        let (inner, all) = (stage.volume(reduced & !(1 << first)).known()? as f64, stage.volume(reduced).known());
        if self.settings.ignore_cost {
            return all.is_none_or(|all| all > 8).then_some(3);
        }
        let chunk = (steps / inner).round().max(1.0) as i64;
        let is_cut = stage.loops[first].extent.known().is_none_or(|extent| extent > chunk);
        (is_cut && inner <= threshold && all.is_none_or(|all| all as f64 > threshold)).then_some(chunk)
    }
}
