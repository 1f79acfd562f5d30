//! The estimator: the cycles that a plan takes, from the plan, the sizes and the machine.
//!
//! It counts eight things, and gives each a price:
//!
//! - `busy`: the cycles of the innermost loops, each step bound by its busiest unit or by the latency of its chain, as
//!   in a roofline model
//! - `instructions`, and `loop starts`, for what that leaves out
//! - `l2 bytes` and `memory bytes`: the traffic into the first and the second level of cache
//! - `jumps`: accesses that land on another page than the last, which no prefetcher follows
//! - `regions`: starts of a team, and `handovers`: cache lines or signals that pass between its threads
//!
//! All but the last two are divided among threads. For `a[j] += b[i][j]` with `j` in vectors of 8, `busy` is
//! `n * (m / 8 + m % 8)`, as one store bounds each step, and there are `n` loop starts. So for `m = 3` the loops are best
//! left alone. The same code gives numbers for known sizes, and a formula for unknown ones: see [`Amount`].

mod step;
mod traffic;

use skewer_poly::Tiling;
use step::{Body, Instructions};
pub use traffic::{Footprint, footprints};

use super::amount::Amount;
use super::candidates::{Inner, Registers};
use super::profile::{Profile, Reference, bit};
use super::sizes::Sizes;
use super::tiles::Plan;
use crate::machine::{Machine, Prices};
use crate::model::Stride;
use crate::transform::{FOLD_CHAINS, LONGEST_JOINED_ROW, UNEVEN_SHARES};

/// How many instructions the processor looks ahead, so that short chains of different rows overlap.
const WINDOW: f64 = 128.0;
/// The cycles that a value takes through a store and a load.
const FORWARDING: f64 = 6.0;
/// Rows that lie this many bytes apart, of which a loop passes this many, are all jumps.
const FAR_PITCH: f64 = 512.0;
const MANY_ROWS: f64 = 256.0;
/// Rows that lie a multiple of this many bytes apart compete for a few sets of the cache, so fewer are too many.
const ALIASING_PITCH: i64 = 1024;
const MANY_ALIASING_ROWS: f64 = 64.0;
/// A skewed tile starts anywhere in a cache line, so many of its vectors straddle two.
const STRADDLING: f64 = 1.25;
/// Prefetchers read about this many bytes past a thread's piece of a row, into the pieces of others.
const PREFETCHED_BYTES: f64 = 1024.0;
/// The weight of the time on two cores, beside that on all. A plan should gain even where it gets few.
const TWO_CORES: f64 = 0.75;

#[derive(Clone, Copy)]
pub struct Terms<'f> {
    pub busy: Amount<'f>,
    pub instructions: Amount<'f>,
    pub loop_starts: Amount<'f>,
    pub l2_bytes: Amount<'f>,
    pub memory_bytes: Amount<'f>,
    pub jumps: Amount<'f>,
    /// The share of all those that the slowest thread has.
    pub share: Amount<'f>,
    pub regions: Amount<'f>,
    pub handovers: Amount<'f>,
}

impl<'f> Terms<'f> {
    pub fn cycles(&self, prices: &Prices) -> Amount<'f> {
        let divided = self.busy * prices.busy_cycle
            + self.instructions * prices.instruction
            + self.loop_starts * prices.loop_start
            + self.l2_bytes * prices.l2_byte
            + self.memory_bytes * prices.memory_byte
            + self.jumps * prices.jump;
        divided * self.share + self.regions * prices.region + self.handovers * prices.handover
    }

    /// What each price is multiplied by.
    pub fn named(&self) -> [(&'static str, Amount<'f>); 8] {
        [
            ("busy_cycle", self.busy * self.share),
            ("instruction", self.instructions * self.share),
            ("loop_start", self.loop_starts * self.share),
            ("l2_byte", self.l2_bytes * self.share),
            ("memory_byte", self.memory_bytes * self.share),
            ("jump", self.jumps * self.share),
            ("region", self.regions),
            ("handover", self.handovers),
        ]
    }

    fn run(&mut self, times: Amount<'f>, instructions: &Instructions, least_cycles: f64, machine: &Machine) {
        self.busy += times * instructions.cycles(machine).max(least_cycles);
        self.instructions += times * instructions.count();
    }
}

/// The loops of a plan, with their lengths.
struct Loops<'a, 'ir, 'f> {
    profile: &'a Profile<'a, 'ir>,
    plan: &'a Plan,
    machine: &'a Machine,
    /// The band's members from the outermost loop of a tile to the innermost.
    order: Vec<usize>,
    /// For each member, and then each outer one: its iterations in all, for one of two threads, and in one tile.
    lengths: Vec<Amount<'f>>,
    shares: Vec<Amount<'f>>,
    tiles: Vec<Amount<'f>>,
    /// How many tiles lie along it.
    pieces: Vec<Amount<'f>>,
}

pub fn estimate<'f>(profile: &Profile<'_, '_>, plan: &Plan, machine: &Machine, sizes: &Sizes<'f>) -> Terms<'f> {
    let lengths: Vec<Amount> = (0..profile.movements.len()).map(|place| sizes.of(profile.extent(place))).collect();
    let (mut shares, mut pieces) = (lengths.clone(), vec![Amount::from(1.0); lengths.len()]);
    let mut uneven = None;
    if let (Tiling::Parallel, Some(first)) = (plan.tiling, plan.cuts.first()) {
        (shares[first.place], pieces[first.place]) = (lengths[first.place].ceil_div(2), 2.0.into());
        if profile.is_coupled(first.place) {
            uneven = Some((first.place, shares[first.place].ceil_div(UNEVEN_SHARES).max(first.grain)));
        }
    }
    let mut tiles = shares.clone();
    for place in 0..profile.members {
        if let Some(size) = plan.cut_size(place) {
            (tiles[place], pieces[place]) = (shares[place].min(size), pieces[place] * shares[place].ceil_div(size));
        }
    }
    if let Some((place, size)) = uneven {
        (tiles[place], pieces[place]) = (tiles[place].min(size), pieces[place].max(2 * UNEVEN_SHARES));
    }
    let mut order = plan.inner.order(profile.members);
    order.retain(|&place| profile.movements[place].is_some());
    let loops = Loops { profile, plan, machine, order, lengths, shares, tiles, pieces };

    let (zero, [l2_bytes, memory_bytes]) = (Amount::from(0.0), loops.traffic());
    let (busy, instructions, loop_starts, jumps, regions, handovers) = (zero, zero, zero, zero, zero, zero);
    let share = 1.0.into();
    let mut terms = Terms { busy, instructions, loop_starts, l2_bytes, memory_bytes, jumps, share, regions, handovers };
    match (&plan.inner, loops.order.last()) {
        (Inner::Registers(tile), _) => loops.kernel(tile, &mut terms),
        (&Inner::Sweep { along, lanes }, _) => loops.sweep(along, lanes, &mut terms),
        (Inner::Diagonals, Some(&last)) => loops.diagonals(last, &mut terms),
        (_, Some(&last)) => loops.in_order(last, &mut terms),
        (_, None) => terms.busy = loops.except(&[]) * profile.statement.cost as f64,
    }
    loops.threads(&mut terms);
    terms
}

/// The cycles of a kernel for each of its points, with its operands packed. It ranks the shapes of one pair of members.
pub fn kernel_cycles(profile: &Profile<'_, '_>, tile: &Registers, machine: &Machine) -> f64 {
    let step = Body { packed: u64::MAX, ..Body::of_kernel(tile) }.counts(profile).step;
    let busy = step.cycles(machine).max(profile.work.latency);
    let mut cycles = busy * machine.prices.busy_cycle + step.count() * machine.prices.instruction;
    for strip in &tile.strips {
        let extent = profile.extent(strip.place).known().unwrap_or(512);
        cycles *= (extent as f64 / strip.size as f64).ceil() / extent as f64;
    }
    cycles
}

/// The share of `tasks` equal tasks that the slowest thread gets.
pub fn share_of<'f>(tasks: Amount<'f>, machine: &Machine) -> Amount<'f> {
    (tasks.ceil_div(2) * TWO_CORES + tasks.ceil_div(machine.cores) * (1.0 - TWO_CORES)) / tasks
}

/// The same for a grid of tiles in which each waits for the one above it. It starts and ends on one thread.
pub fn wavefront_share<'f>(rows: Amount<'f>, columns: Amount<'f>, machine: &Machine) -> Amount<'f> {
    let on = |cores: i64| Amount::from(1.0) / rows.min(columns).min(cores);
    (on(2) * TWO_CORES + on(machine.cores) * (1.0 - TWO_CORES) + Amount::from(0.5) / rows + Amount::from(0.5) / columns)
        .min(1.0)
}

/// The members that become one vector loop with `along`, innermost first, since their rows follow each other in memory.
pub fn joined(profile: &Profile<'_, '_>, plan: &Plan) -> Vec<usize> {
    let Inner::Sweep { along, lanes: 2.. } = plan.inner else { return Vec::new() };
    let (mut places, mut length) = (vec![along], 1i64);
    let order = plan.inner.order(profile.members);
    for &outer in order.iter().rev().skip(1).filter(|&&place| profile.movements[place].is_some()) {
        let inner = places[places.len() - 1];
        let Some(extent) = profile.extent(inner).known().filter(|_| !profile.is_coupled(inner)) else { break };
        length = length.saturating_mul(extent);
        let keeps_pace = |it: &Reference<'_, '_>| {
            it.distances[outer].is_some()
                && it.distances[outer] == it.distances[along].and_then(|step| step.checked_mul(length))
        };
        let is_whole = plan.cuts.iter().all(|cut| cut.place != inner) && length <= LONGEST_JOINED_ROW;
        if !is_whole || !profile.is_parallel[outer] || !profile.references.iter().all(keeps_pace) {
            break;
        }
        places.push(outer);
    }
    places
}

impl<'f> Loops<'_, '_, 'f> {
    /// How many iterations all loops but those of `places` have together.
    fn except(&self, places: &[usize]) -> Amount<'f> {
        let others = (0..self.lengths.len()).filter(|place| !places.contains(place));
        others.map(|place| self.lengths[place]).product::<Amount>() * self.profile.density
    }

    /// The loop around the innermost `count`.
    fn around(&self, count: usize) -> Option<usize> {
        self.order.len().checked_sub(count + 1).map(|at| self.order[at])
    }

    /// How much a loop of `length` costs to start. A short one of known length is written out.
    fn start_of(&self, place: usize, longest_unrolled: i64, stages: f64) -> f64 {
        let each = match self.profile.extent(place).known() {
            _ if self.profile.is_coupled(place) || self.plan.cuts.iter().any(|cut| cut.place == place) => stages,
            Some(extent) if extent <= longest_unrolled => 0.25,
            Some(_) => 1.0,
            None => stages,
        };
        each * self.profile.work.bodies as f64
    }

    fn sweep(&self, along: usize, lanes: i64, terms: &mut Terms<'f>) {
        let (profile, machine) = (self.profile, self.machine);
        let places = if lanes > 1 { joined(profile, self.plan) } else { vec![along] };
        let (outermost, rows) = (places[places.len() - 1], self.except(&places));
        let length: Amount = places.iter().map(|&place| self.lengths[place]).product();
        let [vector, scalar] = [lanes, 1].map(|lanes| Body::of_loop(along, lanes).counts(profile));
        let (mut vectors, mut singles) = (length.floor_div(lanes), Amount::from(0.0));
        let is_known =
            places.iter().all(|&place| profile.extent(place).known().is_some() && !profile.is_coupled(place));
        match (length - vectors * lanes, length.known()) {
            _ if lanes == 1 => {}
            // Skewed tiles end anywhere in a vector.
            _ if self.plan.cut_size(along).is_some() && !profile.is_parallel.contains(&true) => {
                (vectors, singles) = (vectors * STRADDLING, length.min(self.pieces[along] * (lanes.min(8) / 2)));
            }
            (_, Some(length)) if is_known => vectors += (length as i64 % lanes).count_ones() as f64,
            _ if profile.is_coupled(along) => singles = length.min(lanes.min(8) / 2),
            (rest, _) => singles = rest.min(7.0),
        }
        let mut row = vectors * vector.step.cycles(machine) + singles * scalar.step.cycles(machine);
        if self.around(places.len()).is_some_and(|around| !profile.is_free(around)) {
            row = row.max(profile.work.latency + FORWARDING);
        }
        terms.busy += rows * row;
        terms.instructions += rows * (vectors * (vector.step.count() + 1.0) + singles * (scalar.step.count() + 2.0));
        if self.plan.cut_size(along).is_some() && profile.far_count(along) > 0 {
            // Such a strip prefetches each row that it crosses.
            terms.instructions += rows * length * profile.far_count(along) as i64;
        }
        let runs = rows * self.pieces[outermost];
        terms.run(runs, &vector.around, 0.0, machine);
        terms.loop_starts += runs * self.start_of(outermost, 4 * lanes, if lanes > 1 { 2.0 } else { 1.0 });
        terms.jumps += self.jumps_of_loop(along);
    }

    fn in_order(&self, last: usize, terms: &mut Terms<'f>) {
        let (profile, machine) = (self.profile, self.machine);
        let (rows, scalar) = (self.except(&[last]), Body::of_loop(last, 1).counts(profile));
        let (mut length, runs) = (self.lengths[last], rows * self.pieces[last]);
        if profile.may_regroup && profile.accumulates(last) && profile.far_count(last) == 0 && profile.lanes > 1 {
            let vector = Body::of_loop(last, profile.lanes).counts(profile).step;
            let chains =
                profile.extent(last).known().map_or(FOLD_CHAINS, |it| (it / profile.lanes).clamp(1, FOLD_CHAINS));
            let width = profile.lanes * chains;
            let steps = length.floor_div(width);
            // Processors multiply and add two pairs of narrow integers in each lane.
            let are_narrow = profile.references.iter().filter(|it| !it.writes && it.bytes <= 2).count() >= 2;
            terms.run(
                rows * steps * chains / if are_narrow { 2.0 } else { 1.0 },
                &vector,
                profile.work.latency / chains as f64,
                machine,
            );
            terms.loop_starts += runs * steps.min(1.0) * 2.0;
            length = if profile.is_coupled(last) { length.min(width / 2) } else { length - steps * width };
        }
        let mut step = Amount::from(scalar.step.cycles(machine));
        if !profile.is_free(last) {
            let mut latency = Amount::from(profile.work.latency + if profile.is_plain { 0.0 } else { FORWARDING });
            if self.around(1).is_some_and(|around| profile.is_free(around)) {
                latency = latency * (length * (scalar.step.count() + 2.0) / WINDOW).min(1.0);
            }
            step = step.max(latency);
        }
        terms.busy += rows * length * step;
        terms.instructions += rows * length * (scalar.step.count() + 2.0);
        terms.run(runs, &scalar.around, 0.0, machine);
        terms.loop_starts += runs * self.start_of(last, 1, 1.0);
        terms.jumps += self.jumps_of_loop(last);
    }

    fn diagonals(&self, last: usize, terms: &mut Terms<'f>) {
        let (points, step) = (self.except(&[]), Body::of_loop(last, 1).counts(self.profile).step);
        let row = self.around(1).unwrap_or(last);
        let across = self.tiles[row].min(self.lengths[last]);
        terms.run(points, &step, 0.0, self.machine);
        terms.busy += points * (self.profile.work.latency + FORWARDING) / across;
        terms.loop_starts += points * 2.0 / across;
        terms.jumps += self.jumps_of_loop(row);
    }

    fn kernel(&self, tile: &Registers, terms: &mut Terms<'f>) {
        let (profile, machine, body) = (self.profile, self.machine, Body::of_kernel(tile));
        let counts = body.counts(profile);
        let inside: Vec<usize> =
            tile.strips.iter().map(|strip| strip.place).chain(tile.depths.iter().copied()).collect();
        let is_rectangle = !tile.is_recurrence && inside.iter().all(|&place| !profile.is_coupled(place));
        // The share of the points that kernels run, and how many boxes they take.
        let (mut covered, mut boxes) = (Amount::from(1.0), self.except(&inside));
        for strip in tile.strips.iter() {
            let length = self.lengths[strip.place];
            let (own, count) = match strip.size {
                1 => (1.0.into(), length),
                size if is_rectangle => (length.if_at_most(size - 1, 0.0, 1.0), length.ceil_div(size)),
                size if profile.is_coupled(strip.place) => ((length - size).max(0.0) / length, length / size),
                size => (length.floor_div(size) * size / length, length / size),
            };
            (covered, boxes) = (covered * own, boxes * count);
        }
        boxes = boxes * covered;
        let steps = boxes * tile.depths.iter().map(|&place| self.lengths[place]).product::<Amount>();
        terms.run(steps, &counts.step, profile.work.latency, machine);
        let runs = boxes * self.pieces[tile.depths[0]];
        terms.run(runs, &counts.around, 0.0, machine);
        terms.loop_starts += runs * if is_rectangle && body.packed == 0 { 1.5 } else { 4.0 };
        terms.loop_starts += self.except(&inside) * 4.0;
        // How many boxes read each panel.
        let uses = |place: usize| {
            let others = tile.strips.iter().filter(|strip| strip.place != place);
            others.map(|strip| self.tiles[strip.place].ceil_div(strip.size)).product::<Amount>()
        };
        for (place, instructions) in &counts.packing {
            terms.run(steps / uses(*place), instructions, 0.0, machine);
        }
        if body.packed != 0 {
            // Panels are allocated for each run of the band.
            terms.loop_starts += 100.0;
        }
        for (at, &depth) in tile.depths.iter().enumerate() {
            let times = boxes * tile.depths[..=at].iter().map(|&place| self.lengths[place]).product::<Amount>();
            for reference in &profile.references {
                let jumps = times * self.jump_rate(reference, depth) * self.lines_of(reference, &body);
                terms.jumps += body.panel_of(reference.moves).map_or(jumps, |place| jumps / uses(place));
            }
        }
        // From one box to the next, the sums may move down a column.
        let last = tile.strips[tile.strips.len() - 1].place;
        for sums in profile.references.iter().filter(|it| it.moves & body.stepping == 0 && tile.strips.len() > 1) {
            terms.jumps += runs * self.jump_rate(sums, last) * self.lines_of(sums, &body);
        }
        let plain = Body::of_loop(body.along, 1).counts(profile).step;
        let rest = self.except(&[]) * (Amount::from(1.0) - covered);
        terms.run(rest, &plain, 0.0, machine);
        terms.loop_starts += rest * 2.0 / self.lengths[body.along].min(tile.strips[0].size);
    }

    /// How many cache lines `reference` touches in one step of a kernel.
    fn lines_of(&self, reference: &Reference<'_, '_>, body: &Body) -> f64 {
        let mut lines = 1.0;
        for &(place, copies) in body.copies.iter().filter(|(place, _)| reference.moves & bit(*place) != 0) {
            let elements = (copies * if place == body.along { body.lanes } else { 1 }) as f64;
            let per_line =
                if reference.strides[place] == Stride::Far { 1 } else { self.machine.line_bytes / reference.bytes };
            lines *= (elements / per_line as f64).ceil();
        }
        lines
    }

    fn jumps_of_loop(&self, place: usize) -> Amount<'f> {
        self.except(&[]) * self.profile.references.iter().map(|it| self.jump_rate(it, place)).sum::<Amount>()
    }

    /// From 0 to 1: how much of a jump a step of `reference` along a member is.
    fn jump_rate(&self, reference: &Reference<'_, '_>, place: usize) -> Amount<'f> {
        if reference.strides[place] != Stride::Far || reference.changes[place].is_none() {
            return 0.0.into();
        }
        let pitch =
            reference.distances[place].map(|distance| Amount::from((distance as f64).abs())).unwrap_or_else(|| {
                // The rows are taken to be as long as the loops that run along them.
                let runs_along = |at: &usize| reference.changes[*at].as_ref().is_some_and(|it| it.last() != Some(&0));
                (0..self.lengths.len())
                    .filter(runs_along)
                    .map(|at| self.lengths[at])
                    .reduce(Amount::max)
                    .unwrap_or(FAR_PITCH.into())
            });
        let rows =
            match reference.distances[place].map(|distance| distance.wrapping_mul(reference.bytes) % ALIASING_PITCH) {
                Some(0) => MANY_ALIASING_ROWS,
                Some(_) => MANY_ROWS,
                None => (MANY_ALIASING_ROWS * MANY_ROWS).sqrt(),
            };
        (pitch * (reference.bytes as f64 / FAR_PITCH)).min(1.0) * (self.tiles[place] / rows).min(1.0)
    }

    fn threads(&self, terms: &mut Terms<'f>) {
        let (leading, members) = (&self.plan.cuts[..self.plan.shared], self.profile.members);
        let Some(first) = leading.first() else { return };
        terms.regions = self.lengths[members..].iter().copied().product();
        if let (Tiling::Wavefront, [rows, columns]) = (self.plan.tiling, leading) {
            let (rows, columns) = (self.pieces[rows.place], self.pieces[columns.place]);
            terms.share = wavefront_share(rows, columns, self.machine);
            terms.handovers = terms.regions * rows * columns;
            return;
        }
        let tasks = leading.iter().map(|cut| self.lengths[cut.place].floor_div(cut.grain).max(1.0)).product();
        terms.share = share_of(tasks, self.machine);
        let is_streamed = |it: &&Reference<'_, '_>| {
            it.strides[first.place] == Stride::Forward && self.order.iter().all(|&place| it.moves & bit(place) != 0)
        };
        if let Some(stream) = self.profile.references.iter().find(is_streamed) {
            let piece = self.shares[first.place] * (stream.bytes as f64 / PREFETCHED_BYTES);
            terms.share = terms.share.max(Amount::from(1.0) - piece);
        }
        // The line at the border between two threads' pieces passes back and forth each time that both write it.
        if self.profile.references.iter().any(|it| it.writes && it.strides[first.place] != Stride::Far) {
            let depths = self.plan.inner.registers().map_or(&[][..], |tile| &tile.depths);
            let innermost_sums = self.order.iter().rev().take_while(|&&place| self.profile.accumulates(place));
            let held: Vec<usize> = depths.iter().chain(innermost_sums).copied().collect();
            let times = self.except(&[&held[..], &[first.place]].concat())
                * depths.first().map_or(1.0.into(), |&it| self.pieces[it]);
            terms.handovers = times;
        }
    }
}
