//! Chooses how a stage runs. Every choice gives a right result; only the estimate in `cost` tells them apart.
//!
//! A *tile* is what is held in registers: `height` iterations of the *rows'* loops, by `columns` vectors along the
//! *lanes'* loop. If that loop is one of the reduction, the columns are partial sums. Tiles are dealt to threads in
//! *blocks*, for each iteration of the remaining loops.
//!
//! For a matrix product this is the scheme of Goto and van de Geijn, "Anatomy of High-Performance Matrix Multiplication": a
//! tile is their micro-kernel, and a panel their packed operand. Here it is derived for any stage, from which loads vary with
//! which loops. Each choice of lanes, rows and shape is priced, and the cheapest is taken.
//!
//! ```text
//! for i, j:                                 for each 6 of i, 16 of j:   sums = 0
//!   c[i][j] = sum of a[i][k] * b[k][j]  ->    for k: sums[0..6][0..16] += a[i..][k] * panel[k][0..16]
//!                                             c[i..][j..] = sums
//! ```

mod blocks;
mod cost;

use skewer_framework::Type;

use self::cost::Tally;
use super::body::{Access, NodeId};
use super::polynomial::{Polynomial, Var};
use super::stage::{LoopSet, Role, Stage};
use super::{Graph, Settings, algebra, bytes_of, pack};

/// What it costs to start a team and wait for it.
pub const TEAM_CYCLES: f64 = 4000.0;
/// A panel is made for at least so many tiles, if there are that many.
const TILES_FOR_A_PANEL: f64 = 16.0;
const TALLEST_TILE: i64 = 16;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Tiling {
    pub lane: Option<usize>,
    pub lanes: i64,
    pub columns: i64,
    /// The rows are the iterations of these loops, counted as one.
    pub rows: Vec<usize>,
    pub height: i64,
    /// The loads that read a panel: a copy of all that one column of tiles needs, in the order in which it is needed.
    pub packed: Vec<NodeId>,
    /// Whether a block runs one column of tiles after another, and not one row.
    pub by_columns: bool,
    /// The most tiles in a block, along the rows and along the lanes.
    pub block_height: i64,
    pub block_width: i64,
    /// The blocks along the lanes are a multiple of this, where there are that many tiles.
    pub even_blocks: Option<i64>,
    /// If the reduction's first loop is cut, its iterations in a chunk. All tiles of a block then finish one chunk before
    /// the next begins, and keep their sums in memory in between.
    pub chunk: Option<i64>,
    /// The estimate for one thread.
    pub cycles: u64,
}

/// How an access moves from one lane to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Walk {
    Still,
    Contiguous,
    EverySecond,
    /// It jumps, but is contiguous from one row to the next.
    Across,
    Scattered,
}

impl Tiling {
    pub fn width(&self) -> i64 {
        self.lanes * self.columns
    }

    pub fn lane_set(&self) -> LoopSet {
        self.lane.map_or(0, |lane| 1 << lane)
    }

    pub fn row_set(&self) -> LoopSet {
        self.rows.iter().map(|row| 1 << row).sum()
    }

    /// The lanes' loop, if it is parallel.
    pub fn parallel_lane(&self, stage: &Stage<'_>) -> Option<usize> {
        self.lane.filter(|&lane| stage.loops[lane].role == Role::Parallel)
    }

    /// Whether a tile's rows are always neighbours in the last of their loops.
    pub fn has_straight_rows(&self, stage: &Stage<'_>) -> bool {
        let Some(&last) = self.rows.last().filter(|_| self.height > 1) else { return true };
        let fits = |extent: i64| extent % self.height == 0 || self.rows.len() == 1 && extent > self.height;
        stage.loops[last].extent.known().is_some_and(fits)
    }

    /// The elements of the panel of a load that varies with the loops in `set`.
    pub fn panel_size(&self, stage: &Stage<'_>, set: LoopSet) -> Polynomial {
        let cut = stage.loops_with(Role::Reduction).next().zip(self.chunk);
        let extent = |place: usize| match cut {
            Some((first, chunk)) if first == place => chunk.into(),
            _ => stage.loops[place].extent.clone(),
        };
        let loops = stage.loops_with(Role::Reduction).filter(|place| set >> place & 1 == 1);
        loops.fold(self.width().into(), |size, place| &size * &extent(place))
    }

    /// How many tiles a block is likely to have along the rows.
    pub fn likely_block_height(&self, stage: &Stage<'_>) -> i64 {
        let tiles = (stage.volume(self.row_set()).guess() / self.height as f64).ceil().max(1.0);
        match stage.volume(self.row_set()).known() {
            Some(_) => (tiles / (tiles / self.block_height as f64).ceil()) as i64,
            None => self.block_height.min(TILES_FOR_A_PANEL as i64),
        }
    }

    /// Whether accesses that walk across are transposed in registers.
    pub fn transposes(&self, stage: &Stage<'_>) -> bool {
        self.height > 1 && self.height.count_ones() == 1 && self.has_straight_rows(stage)
    }

    /// `sets` are the stage's dependences.
    pub fn walk(&self, access: &Access, element: Type<'_>, sets: &[LoopSet]) -> Walk {
        let Some(lane) = self.lane else { return Walk::Still };
        let address = access.address();
        let is_gathered = address.vars().any(|var| matches!(var, Var::Node(id) if sets[id] & self.lane_set() != 0));
        let is_across = |&row: &usize| address.slope(Var::Loop(row)).is(1) && !access.depends_on_data();
        match address.slope(Var::Loop(lane)).known() {
            _ if is_gathered => Walk::Scattered,
            Some(0) => Walk::Still,
            // In a vector these take a bit each, and in memory a byte.
            _ if element.bits() == Some(1) => Walk::Scattered,
            Some(1) => Walk::Contiguous,
            Some(2) => Walk::EverySecond,
            _ if self.rows.last().is_some_and(is_across) => Walk::Across,
            _ => Walk::Scattered,
        }
    }
}

struct Planner<'a, 'ir> {
    stage: &'a Stage<'ir>,
    graph: &'a Graph<'ir>,
    settings: &'a Settings,
    sets: Vec<LoopSet>,
    in_steps: Vec<bool>,
}

pub fn plan<'ir>(stage: &Stage<'ir>, graph: &Graph<'ir>, settings: &Settings) -> Tiling {
    let planner = Planner { stage, graph, settings, sets: stage.dependences(), in_steps: stage.in_steps() };
    let may_fold = algebra::is_fold(stage, settings);
    let folded = stage.loops_with(Role::Reduction).filter(|_| may_fold).rev();
    let mut lanes: Vec<Option<usize>> = stage.loops_with(Role::Parallel).rev().chain(folded).map(Some).collect();
    if stage.set_of(Role::Parallel) == 0 {
        lanes.push(None);
    }
    let mut best: Option<(f64, Tiling)> = None;
    for lane in lanes {
        for rows in planner.row_choices(lane) {
            for lanes in planner.lane_counts(lane) {
                let mut tiling = Tiling { lane, lanes, rows: rows.clone(), ..Tiling::default() };
                tiling.packed = planner.worth_packing(&tiling);
                planner.try_shapes(tiling, &mut best);
            }
        }
    }
    let (_, mut tiling) = best.expect("a tile of one element always fits");
    planner.cut_into_blocks(&mut tiling);
    tiling
}

impl Planner<'_, '_> {
    fn step_loads(&self) -> impl Iterator<Item = (NodeId, &Access)> {
        self.stage.loads().filter(|&(id, _)| self.in_steps[id])
    }

    /// Rows should share a vector that the reduction loads, or else follow an access that the lanes do not.
    fn row_choices(&self, lane: Option<usize>) -> Vec<Vec<usize>> {
        let others = || self.stage.loops_with(Role::Parallel).filter(|&place| Some(place) != lane);
        let vectors = self.step_loads().filter(|&(id, _)| lane.is_some_and(|lane| self.sets[id] >> lane & 1 == 1));
        let sharing = vectors.map(|(id, _)| others().filter(|place| self.sets[id] >> place & 1 == 0).collect());
        let is_followed = |&place: &usize| self.stage.accesses().any(|it| it.address().slope(Var::Loop(place)).is(1));
        let single = others().next_back().into_iter().chain(others().filter(is_followed));
        let mut choices: Vec<Vec<usize>> = Vec::new();
        for rows in sharing.chain(single.map(|place| vec![place])) {
            if !rows.is_empty() && !choices.contains(&rows) {
                choices.push(rows);
            }
        }
        if choices.is_empty() { vec![Vec::new()] } else { choices }
    }

    /// As many as fill a register with the widest element that varies, if the loop has that many; or one.
    fn lane_counts(&self, lane: Option<usize>) -> Vec<i64> {
        let Some(lane) = lane else { return vec![1] };
        let nodes = self.stage.body.nodes.iter().enumerate().filter(|&(id, _)| self.sets[id] >> lane & 1 == 1);
        let counted = nodes.filter(|&(id, node)| match self.stage.reduction() {
            Some(_) => self.in_steps[id],
            None => node.ty.is_float() || id == self.stage.value,
        });
        let widest = counted.map(|(_, node)| bytes_of(node.ty)).max().unwrap_or(bytes_of(self.stage.element()));
        let room = self.stage.loops[lane].extent.known().map_or(i64::MAX, |extent| 1 << extent.max(1).ilog2());
        let lanes = (self.settings.vector_bytes / widest).min(room);
        if lanes > 1 { vec![lanes, 1] } else { vec![1] }
    }

    /// Constants are packed while compiling. Other panels are made as the kernel runs, so several tiles must share them.
    fn worth_packing(&self, tiling: &Tiling) -> Vec<NodeId> {
        let (stage, reduced) = (self.stage, self.stage.set_of(Role::Reduction));
        if tiling.parallel_lane(stage).is_none() || tiling.lanes == 1 {
            return Vec::new();
        }
        let rows = stage.volume(tiling.row_set()).guess();
        let is_worth = |&(id, load): &(NodeId, &Access)| {
            let (set, element) = (self.sets[id], stage.body.nodes[id].ty);
            let is_shared = set & tiling.lane_set() != 0 && set & reduced != 0 && set & tiling.row_set() == 0;
            if !is_shared || load.depends_on_data() || element.bits() == Some(1) {
                return false;
            }
            let reach =
                |place: usize| load.address().slope(Var::Loop(place)).guess() * stage.loops[place].extent.guess();
            let span = stage.loops_with(Role::Reduction).map(reach).sum::<f64>() * bytes_of(element) as f64;
            let is_ready = tiling.walk(load, element, &self.sets) == Walk::Contiguous;
            let is_known = stage.volume(set & reduced).known().is_some() || stage.set_of(Role::Shared) != 0;
            let is_near = is_known && span <= self.settings.l1_bytes && !self.settings.ignore_cost;
            if pack::is_possible(stage, load, self.graph) {
                return !(is_ready && is_near);
            }
            let inner = stage.loops_with(Role::Reduction).next().map_or(reduced, |first| reduced & !(1 << first));
            if stage.volume(set & inner).guess() * self.settings.vector_bytes as f64 > self.settings.l2_bytes {
                return false;
            }
            let fewest_rows = if is_ready { 3.0 * TILES_FOR_A_PANEL } else { TILES_FOR_A_PANEL / 2.0 };
            !(is_ready && is_near) && (rows >= fewest_rows || self.settings.ignore_cost && rows > 1.0)
        };
        self.step_loads().filter(is_worth).map(|(id, _)| id).collect()
    }

    fn try_shapes(&self, mut tiling: Tiling, best: &mut Option<(f64, Tiling)>) {
        let tally = Tally::of(self, &tiling);
        let extent = |set| self.stage.volume(set).known().unwrap_or(i64::MAX);
        let tallest = extent(tiling.row_set()).clamp(1, TALLEST_TILE);
        let widest = (extent(tiling.lane_set()) / tiling.lanes).clamp(1, self.settings.registers);
        for height in 1..=tallest {
            for columns in 1..=widest {
                (tiling.height, tiling.columns) = (height, columns);
                let Some(estimate) = tally.estimate(self, &tiling) else { break };
                if best.as_ref().is_none_or(|(least, _)| estimate.score < *least) {
                    *best = Some((estimate.score, Tiling { cycles: estimate.cycles as u64, ..tiling.clone() }));
                }
            }
        }
    }
}

/// The iterations of a stage, in all.
pub fn iterations(stage: &Stage<'_>) -> Polynomial {
    stage.volume(!0)
}
