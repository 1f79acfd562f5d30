//! Estimates the cycles of a tiling.
//!
//! A core is taken to start two vector ops and two loads in a cycle. A step of the reduction takes as long as the busier
//! of those, or as the latency of the op that carries the sum. What comes before and after the reduction is priced in the
//! same way, once for each tile. Traffic beyond the first cache counts only as a bias against loads.

use skewer_framework::FastMath;

use super::{Planner, Tiling, Walk};
use crate::graph::algebra::allows;
use crate::graph::body::{Kind, Node, Operation};
use crate::graph::stage::Role;
use crate::graph::{Settings, bytes_of, pack};

const PORTS: f64 = 2.0;
const ISSUE_WIDTH: f64 = 4.5;
const LATENCY: f64 = 4.0;
const LINE_BYTES: f64 = 64.0;
/// What a line costs that comes from beyond the second cache.
const LINE_CYCLES: f64 = 6.0;
/// The ops of a division, of an approximated function, and of a call for one lane.
const DIVISION: f64 = 8.0;
const APPROXIMATION: f64 = 22.0;
const CALL: f64 = 60.0;
/// Each instruction of a tile must save this share of the time, since it has to be compiled and fetched.
const SHARE_FOR_AN_INSTRUCTION: f64 = 1e-4;
/// The most vectors in a tile that holds no sums and transposes nothing.
const LARGEST_PLAIN_TILE: i64 = 4;

/// Where no load serves several sums, more of them than hide the latency gain nothing.
const MOST_LONE_SUMS: f64 = 8.0;

/// Rows that are summed along their length each stream from memory, often through the same sets of the cache.
const MOST_STREAMING_ROWS: i64 = 4;

/// The work of some nodes, for one vector.
#[derive(Clone, Copy, Default)]
struct Work {
    ops: f64,
    transfers: f64,
    /// The vectors that are loaded, and stay in registers if rows share them.
    vectors: f64,
    /// The accesses that walk across, which are in none of the other counts.
    across: f64,
}

/// Work, by whether it differs from row to row, and then from column to column.
type Table = [[Work; 2]; 2];

/// All that the estimate needs to know of a stage, whatever the tile's height and columns.
#[derive(Default)]
pub struct Tally {
    step: Table,
    rest: Table,
    /// What it takes to put one vector into each panel.
    panel: Work,
    latency: f64,
    needs_spare_register: bool,
    rows: f64,
    lane_extent: f64,
    is_lane_extent_known: bool,
    is_row_count_known: bool,
    steps: f64,
    outer: f64,
    /// The size of an element, if the result may be too large for the second cache.
    far_element_bytes: Option<f64>,
}

pub struct Estimate {
    pub cycles: f64,
    /// Less is better.
    pub score: f64,
}

fn ops_of(operation: &Operation<'_>, lanes: f64, settings: &Settings) -> f64 {
    if let Some(cost) = operation.cost {
        return cost.into();
    }
    let (dialect, name) = operation.name.split_once('.').unwrap_or_default();
    match name {
        "divf" | "sqrt" => DIVISION,
        "rsqrt" => 2.0 * DIVISION,
        "divsi" | "divui" | "remsi" | "remui" | "ceildivsi" | "ceildivui" | "floordivsi" => 2.0 * DIVISION * lanes,
        "maximumf" | "minimumf" | "maxnumf" | "minnumf" => 4.0,
        "absf" | "absi" | "floor" | "ceil" | "trunc" | "roundeven" | "copysign" | "fma" => 1.0,
        "exp" | "exp2" | "expm1" | "tanh" | "log" | "log2" | "log10" | "log1p" | "sin" | "cos" | "erf"
            if allows(operation, FastMath::AFN, settings) =>
        {
            APPROXIMATION
        }
        _ if dialect == "math" || name == "remf" => CALL * lanes,
        _ => 1.0,
    }
}

impl Work {
    fn access(&mut self, walk: Walk, lanes: f64) {
        match walk {
            _ if lanes == 1.0 => self.transfers += 1.0,
            Walk::Still | Walk::Contiguous => self.transfers += 1.0,
            Walk::EverySecond => (self.transfers, self.ops) = (self.transfers + 2.0, self.ops + 2.0),
            Walk::Across => self.across += 1.0,
            Walk::Scattered => (self.transfers, self.ops) = (self.transfers + lanes, self.ops + lanes),
        }
    }

    fn cycles(&self) -> f64 {
        (self.ops.max(self.transfers) / PORTS).max((self.ops + self.transfers + 2.0) / ISSUE_WIDTH)
            + 0.05 * self.transfers
    }
}

impl Tally {
    pub(super) fn of(planner: &Planner<'_, '_>, tiling: &Tiling) -> Self {
        let Planner { stage, settings, sets, in_steps, graph } = planner;
        let (nodes, lanes) = (&stage.body.nodes, tiling.lanes as f64);
        let (reduced, tiled) = (stage.set_of(Role::Reduction), tiling.row_set() | tiling.lane_set());
        let mut tally = Self {
            rows: stage.volume(tiling.row_set()).guess().max(1.0),
            lane_extent: stage.volume(tiling.lane_set()).guess().max(1.0),
            is_lane_extent_known: stage.volume(tiling.lane_set()).known().is_some(),
            is_row_count_known: stage.volume(tiling.row_set()).known().is_some(),
            steps: if reduced == 0 { 0.0 } else { stage.volume(reduced & !tiled).guess() },
            outer: stage.volume(!(reduced | tiled)).guess().max(1.0),
            ..Self::default()
        };
        let in_rest = stage.body.needed_by(stage.value, false);
        let step = stage.reduction().and_then(|[.., step]| nodes[step].as_operation());
        let is_fused = |id: usize, product: &Operation<'_>| {
            let takes = |sum: &Operation<'_>| sum.name == "arith.addf" && sum.operands.contains(&id);
            product.name == "arith.mulf"
                && settings.has_fma
                && allows(product, FastMath::CONTRACT, settings)
                && step.is_some_and(takes)
        };
        for (id, Node { kind, ty }) in nodes.iter().enumerate() {
            let (by_row, by_column) = (sets[id] & tiling.row_set() != 0, sets[id] & tiling.lane_set() != 0);
            let mut work = Work::default();
            match kind {
                Kind::Load(load) if tiling.packed.contains(&id) => {
                    // A packed copy costs memory, so a way that needs none is preferred. Where one row reads it, the
                    // time goes on waiting for it however it lies.
                    (work.transfers, work.vectors) = (if tally.rows == 1.0 { 2.0 } else { 1.01 }, 1.0);
                    if !pack::is_possible(stage, load, graph) {
                        let walk = tiling.walk(load, *ty, sets);
                        tally.panel.access(if walk == Walk::Across { Walk::Scattered } else { walk }, lanes);
                        tally.panel.transfers += PORTS;
                    }
                }
                Kind::Load(load) => {
                    work.access(tiling.walk(load, *ty, sets), lanes);
                    work.vectors = 1.0;
                    // Such a vector may straddle two lines.
                    work.transfers += if by_column && lanes > 1.0 { 0.005 } else { 0.0 };
                }
                Kind::Operation(operation) if !is_fused(id, operation) => {
                    work.ops = ops_of(operation, if by_column { lanes } else { 1.0 }, settings);
                    let is_carrier = step.is_some_and(|step| std::ptr::eq(step, operation));
                    tally.needs_spare_register |= in_steps[id] && (!is_carrier || work.ops > 1.0);
                }
                Kind::Index(_) => work.ops = 2.0,
                _ => {}
            }
            for (table, is_there) in [(&mut tally.step, in_steps[id]), (&mut tally.rest, in_rest[id])] {
                if is_there {
                    table[usize::from(by_row)][usize::from(by_column)].add(&work, 1.0);
                }
            }
        }
        let stores_vectors = tiling.parallel_lane(stage).is_some();
        let walk = match tiling.walk(&stage.target, stage.element(), sets) {
            Walk::EverySecond => Walk::Scattered,
            walk => walk,
        };
        // Only one store starts in a cycle.
        for _ in 0..2 {
            tally.rest[1][usize::from(stores_vectors)].access(walk, lanes);
        }
        tally.latency = step.map_or(1.0, |step| LATENCY + 2.0 * (ops_of(step, 1.0, settings) - 1.0));
        let element = bytes_of(stage.element()) as f64;
        let is_far = stage.volume(!reduced).known().is_none_or(|count| count as f64 * element > settings.l2_bytes);
        tally.far_element_bytes = is_far.then_some(element);
        tally
    }

    /// The work of a whole tile.
    fn total(table: &Table, tiling: &Tiling, transposes: bool) -> Work {
        let (mut total, lanes) = (Work::default(), tiling.lanes as f64);
        for (by_column, rows) in table.iter().zip([1, tiling.height]) {
            for (work, columns) in by_column.iter().zip([1, tiling.columns]) {
                total.add(work, (rows * columns) as f64);
            }
        }
        let side = if transposes { tiling.height.min(tiling.lanes) as f64 } else { 1.0 };
        total.transfers += total.across * lanes / side;
        total.ops += total.across * (lanes / side + side.log2());
        total
    }

    /// `None` if the tile does not fit in registers.
    pub(super) fn estimate(&self, planner: &Planner<'_, '_>, tiling: &Tiling) -> Option<Estimate> {
        let (stage, &Tiling { height, columns, lanes, .. }) = (planner.stage, tiling);
        let (transposes, sums) = (tiling.transposes(stage), (height * columns) as f64);
        let (step, rest) = (Self::total(&self.step, tiling, transposes), Self::total(&self.rest, tiling, transposes));
        let shared = if height > 1 { self.step[0][1].vectors * columns as f64 } else { 1.0 };
        let spare = 1.0 + f64::from(self.needs_spare_register) + step.across.min(1.0) * 3.0;
        let fits = match stage.reduction() {
            Some(_) if self.step[0][1].vectors + self.step[1][0].vectors == 0.0 && sums > MOST_LONE_SUMS => false,
            Some(_) if tiling.parallel_lane(stage).is_none() && height > MOST_STREAMING_ROWS => false,
            Some(_) => sums + shared + spare <= planner.settings.registers as f64,
            None => height * columns <= LARGEST_PLAIN_TILE || columns == 1 && transposes && rest.across > 0.0,
        };
        if !fits && sums > 1.0 {
            return None;
        }
        let width = tiling.width() as f64;
        // On average, half a tile of a loop whose length is not known is done twice.
        let lane_tiles =
            if self.is_lane_extent_known { (self.lane_extent / width).ceil() } else { self.lane_extent / width + 0.5 };
        let row_tiles = self.rows / height as f64;
        let row_tiles = if self.is_row_count_known { row_tiles.ceil() } else { row_tiles + 0.5 };
        let mut setup =
            4.0 + if tiling.has_straight_rows(stage) { 0.0 } else { (2 * height) as f64 * tiling.rows.len() as f64 };
        if let Some(element) = self.far_element_bytes {
            setup += rest.across * lanes as f64 * (element / LINE_BYTES).max(1.0 / height as f64) * LINE_CYCLES / 2.0;
        }
        // The vectors that rows share usually stream from the second cache.
        let step_cycles = step.cycles().max(self.latency) + 0.06 * self.step[0][1].vectors * columns as f64;
        let cycles = if tiling.lane.is_some() && tiling.parallel_lane(stage).is_none() {
            let (whole, left) = ((self.lane_extent / width).floor(), self.lane_extent % width);
            let leftovers = (left / lanes as f64).floor() + left % lanes as f64;
            let run = whole * step_cycles + leftovers * (step_cycles / columns as f64).max(self.latency);
            let folding =
                height as f64 * (columns as f64 + 2.0 * (lanes as f64).log2()) * self.latency / (PORTS * LATENCY);
            row_tiles * (self.steps * run + folding + rest.cycles() + setup)
        } else {
            let panels =
                if self.panel.transfers > 0.0 { self.steps * columns as f64 * self.panel.cycles() } else { 0.0 };
            let panels = panels * (row_tiles / (2.0 * super::TILES_FOR_A_PANEL)).max(1.0);
            lane_tiles * (row_tiles * (self.steps * step_cycles + rest.cycles() + setup) + panels)
        };
        let instructions = step.ops + step.transfers + rest.ops + rest.transfers;
        let cycles = cycles * self.outer;
        Some(Estimate { cycles, score: cycles * (1.0 + SHARE_FOR_AN_INSTRUCTION * instructions) })
    }
}

impl Work {
    fn add(&mut self, other: &Self, times: f64) {
        self.ops += other.ops * times;
        self.transfers += other.transfers * times;
        self.vectors += other.vectors * times;
        self.across += other.across * times;
    }
}
