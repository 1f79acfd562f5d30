//! Proposes the tiles that keep a band's data in cache, and that threads share out.
//!
//! A band is permutable, so it may be cut into boxes of any size (Irigoin and Triolet, "Supernode partitioning", 1988),
//! and sizes only affect speed. Around a register tile they follow Goto and BLIS: the depth is cut so that a packed
//! panel stays in the first-level cache, and the rows are sized by the second.
//!
//! ```text
//! for i, j, k    =>    for i by 512, on threads:  for k by 128:  the register tiles of that box
//! ```

use skewer_poly::Tiling;

use super::candidates::{Inner, Registers};
use super::profile::{Profile, bit};
use crate::machine::Machine;
use crate::model::Stride;

/// A parallel member with fewer iterations than this may share the work with the next one.
pub const FEW_ITERATIONS: i64 = 32;
/// The side of a tile in a wavefront of two members: long enough for full speed, short enough for many tiles at once.
pub const WAVEFRONT_SIDE: i64 = 128;
/// The same along a short member.
const SHORT_WAVEFRONT_SIDE: i64 = 16;
/// How many bytes of a row a tile takes, so that the hardware's prefetcher gets going.
const ROW_BYTES: i64 = 4096;
/// How many rows the prefetcher follows at once.
const STREAMS: i64 = 8;
/// The most columns and rows in the cache tile of a contraction.
const MOST_COLUMNS: i64 = 2048;
const MOST_ROWS: i64 = 512;

/// One way to run a band.
#[derive(Clone, PartialEq)]
pub struct Plan {
    pub inner: Inner,
    pub tiling: Tiling,
    /// Outermost first. With none, the band is not tiled.
    pub cuts: Vec<Cut>,
    /// How many of them lead, and go to threads.
    pub shared: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Cut {
    pub place: usize,
    /// 0 sets no limit.
    pub size: i64,
    pub grain: i64,
}

/// What the tiles of a plan are for.
#[derive(Clone, Copy, PartialEq)]
pub enum Blocking {
    None,
    Contraction,
    /// Tiles of skewed loops, in which one step reuses what the last one touched.
    TimeSteps,
    /// A narrow strip of a loop that crosses rows.
    NarrowStrip,
    /// A piece of a row, which the loops around it pass over again.
    RowPiece,
    /// A few rows of a sum at a time.
    FewRows,
    Diagonals,
}

impl Plan {
    pub fn untiled(inner: Inner) -> Self {
        Self { inner, tiling: Tiling::Serial, cuts: Vec::new(), shared: 0 }
    }

    /// The least size that the member is cut to.
    pub fn cut_size(&self, place: usize) -> Option<i64> {
        self.cuts.iter().filter(|cut| cut.place == place && cut.size > 0).map(|cut| cut.size).min()
    }
}

pub struct Tiler<'a, 'ir> {
    pub profile: &'a Profile<'a, 'ir>,
    pub machine: &'a Machine,
    pub ignore_cost: bool,
}

impl Tiler<'_, '_> {
    fn is_sequential(&self) -> bool {
        !self.profile.is_parallel.contains(&true)
    }

    /// `inner` with each way to block it and to pack its operands.
    pub fn blockings(&self, inner: &Inner) -> Vec<(Inner, Blocking)> {
        let profile = self.profile;
        let mut all = vec![(inner.clone(), Blocking::None)];
        let blocking = match inner {
            Inner::Registers(tile) if tile.strips.len() > 1 => {
                all.extend(packings(tile).map(|tile| (Inner::Registers(tile), Blocking::Contraction)));
                return all;
            }
            _ if profile.members < 2 => return all,
            _ if self.is_sequential() => Blocking::TimeSteps,
            Inner::Sweep { along, .. } if profile.far_count(*along) > 0 => Blocking::NarrowStrip,
            Inner::Sweep { along, .. } => {
                let around = (0..profile.members).filter(|place| place != along && profile.movements[*place].is_some());
                let around = around.fold(0, |all, place| all | bit(place));
                if profile.references.iter().all(|it| it.moves & bit(*along) == 0 || it.moves & around == around) {
                    return all;
                }
                Blocking::RowPiece
            }
            Inner::Registers(tile) if profile.far_count(tile.depths[0]) > 0 && !tile.is_recurrence => Blocking::FewRows,
            Inner::Diagonals => Blocking::Diagonals,
            Inner::InOrder | Inner::Registers(_) => return all,
        };
        all.push((inner.clone(), blocking));
        all
    }

    pub fn serial(&self, inner: &Inner, blocking: Blocking) -> Plan {
        self.plan(inner, &self.sizes(inner, blocking, false), Tiling::Serial, &[])
    }

    pub fn on_threads(&self, inner: &Inner, blocking: Blocking) -> Vec<Plan> {
        let profile = self.profile;
        let mut sizes = self.sizes(inner, blocking, self.is_sequential());
        if self.is_sequential() {
            let mut places: Vec<usize> = (0..profile.permutable).collect();
            places.sort_by_key(|&place| is_depth(inner, place));
            let (Some(leading), true) = (places.get(..2), blocking != Blocking::None) else { return Vec::new() };
            for &place in leading.iter().filter(|&&place| sizes[place] == 0).collect::<Vec<_>>() {
                sizes[place] = self.limited(place, WAVEFRONT_SIDE, 1);
            }
            let mut finer = sizes.clone();
            for &place in leading {
                // A member that is one tile long leaves a wavefront nothing to run at once.
                if profile.extent(place).known().is_some_and(|extent| extent < 2 * sizes[place]) {
                    finer[place] = sizes[place].min(SHORT_WAVEFRONT_SIDE);
                }
            }
            let mut choices = vec![sizes, finer];
            choices.dedup();
            let wavefront = |sizes: Vec<i64>| {
                let leading: Vec<(usize, i64)> = leading.iter().map(|&place| (place, sizes[place])).collect();
                self.plan(inner, &sizes, Tiling::Wavefront, &leading)
            };
            return choices.into_iter().map(wavefront).collect();
        }
        let order = inner.order(profile.members);
        let is_shareable = |&place: &usize| profile.is_parallel[place] && profile.extent(place).known() != Some(1);
        let parallel: Vec<usize> = order.iter().copied().filter(is_shareable).collect();
        let alone = |&place: &usize| vec![(place, if sizes[place] == 1 { 0 } else { sizes[place] })];
        let mut choices: Vec<Vec<(usize, i64)>> = parallel.iter().map(alone).collect();
        let (mut together, mut shares) = (Vec::new(), 1i64);
        for &place in &parallel {
            let extent = profile.extent(place).known().unwrap_or(i64::MAX);
            let is_taken_singly =
                extent < FEW_ITERATIONS && sizes[place] <= 1 && inner.step(place) == 1 && Some(&place) != order.last();
            if shares < FEW_ITERATIONS || sizes[place] > 1 {
                together.push((place, if is_taken_singly { 1 } else { alone(&place)[0].1 }));
                shares = shares.saturating_mul(extent);
            }
        }
        choices.extend((together.len() > 1).then_some(together));
        choices.iter().map(|leading| self.plan(inner, &sizes, Tiling::Parallel, leading)).collect()
    }

    /// `leading` are the members for threads, each with its size.
    fn plan(&self, inner: &Inner, sizes: &[i64], tiling: Tiling, leading: &[(usize, i64)]) -> Plan {
        let cut = |place: usize, size: i64, is_shared: bool| {
            let grain = match self.is_sequential() || size == 1 {
                true => 1,
                false if is_shared => self.shared_grain(inner, place),
                false if inner.registers().is_some() => inner.step(place),
                false => 1,
            };
            Cut { place, size: if size > 0 { (size / grain).max(1) * grain } else { 0 }, grain }
        };
        let covers_all = |place: usize| {
            !self.is_sequential() && self.profile.extent(place).known().is_some_and(|extent| extent <= sizes[place])
        };
        let is_led = |place: usize| leading.iter().any(|&(own, size)| own == place && size > 0);
        let mut rest: Vec<usize> =
            (0..sizes.len()).filter(|&it| sizes[it] > 0 && !is_led(it) && !covers_all(it)).collect();
        // A member of size 1 is cut only to stay outside the other cuts.
        if !self.is_sequential() && rest.iter().all(|&place| sizes[place] == 1) {
            rest.clear();
        }
        // The pieces of a reduction come last, so that what they add to stays in cache.
        rest.sort_by_key(|&place| is_depth(inner, place));
        let shared = leading.iter().map(|&(place, size)| cut(place, size, true));
        let cuts = shared.chain(rest.into_iter().map(|place| cut(place, sizes[place], false))).collect();
        Plan { inner: inner.clone(), tiling, cuts, shared: leading.len() }
    }

    /// Threads get whole steps of a member, and whole cache lines of what they write along it.
    fn shared_grain(&self, inner: &Inner, place: usize) -> i64 {
        let step = inner.step(place);
        let writes = self.profile.references.iter().filter(|it| it.writes && it.strides[place] != Stride::Far);
        let nearest = writes
            .filter_map(|it| it.distances[place]?.checked_abs()?.checked_mul(it.bytes))
            .filter(|&it| it > 0)
            .min();
        let per_line =
            nearest.filter(|_| !self.ignore_cost).map_or(1, |bytes| (self.machine.line_bytes / bytes).max(1));
        num_integer::lcm(step, per_line).min((per_line + step - 1) / step * step * 4)
    }

    /// For each member, the size of a tile; 0 if it is not cut.
    fn sizes(&self, inner: &Inner, blocking: Blocking, is_wavefront: bool) -> Vec<i64> {
        let (order, bytes) = (inner.order(self.profile.members), self.profile.statement.widest_bytes);
        let (mut sizes, last) = (vec![0; order.len()], order[order.len() - 1]);
        match (blocking, inner) {
            (Blocking::Contraction, Inner::Registers(tile)) => self.size_contraction(&mut sizes, tile, is_wavefront),
            (Blocking::TimeSteps, _) => self.size_time_steps(&mut sizes, &order, *inner == Inner::Diagonals),
            (Blocking::NarrowStrip, _) => sizes[last] = self.limited(last, 128 / bytes.max(4), 1),
            (Blocking::RowPiece, _) => sizes[last] = self.limited(last, ROW_BYTES / bytes, 1),
            (Blocking::FewRows, Inner::Registers(tile)) => {
                sizes[tile.depths[0]] = self.limited(tile.depths[0], STREAMS, 1)
            }
            (Blocking::Diagonals, _) => sizes[order[order.len() - 2]] = 16,
            _ => {}
        }
        sizes[self.profile.permutable..].fill(0);
        sizes
    }

    /// `size`; but where cost is ignored, small enough that even a small loop has several tiles.
    fn limited(&self, place: usize, size: i64, grain: i64) -> i64 {
        let size = if self.ignore_cost { size.min(self.profile.extent(place).known().unwrap_or(48) / 3) } else { size };
        (size / grain).max(1) * grain
    }

    /// Each packed panel of columns passes over all the packed rows. Those are read in order, so they may spill out of
    /// the second-level cache; and the more there are, the rarer the packing of columns, which waits for memory.
    fn size_contraction(&self, sizes: &mut [i64], tile: &Registers, is_wavefront: bool) {
        let [along, further @ .., across] = &tile.strips[..] else { return };
        let (columns, mut rows) = match is_wavefront {
            true => (WAVEFRONT_SIDE, WAVEFRONT_SIDE),
            false => (MOST_COLUMNS, (2 * self.machine.l2_bytes / tile.row_bytes).min(MOST_ROWS)),
        };
        sizes.fill(1);
        tile.depths.iter().for_each(|&place| sizes[place] = 0);
        sizes[along.place] = self.limited(along.place, columns, along.size);
        for strip in [across].into_iter().chain(further.iter().rev()) {
            sizes[strip.place] = self.limited(strip.place, rows, strip.size);
            rows /= self.profile.extent(strip.place).known().unwrap_or(FEW_ITERATIONS).clamp(1, sizes[strip.place]);
        }
        sizes[tile.depths[0]] = self.limited(tile.depths[0], tile.cached_depth, 1);
    }

    /// One step of the first member over a tile fills half of the second-level cache, and the next step reuses it.
    fn size_time_steps(&self, sizes: &mut [i64], order: &[usize], by_diagonals: bool) {
        let [first, middle @ .., last] = order else { return };
        let (row, extent) = (ROW_BYTES / self.profile.statement.widest_bytes, self.profile.extent(*last).known());
        let is_whole_row = !middle.is_empty() && extent.is_some_and(|extent| extent <= row);
        let rows = self.machine.l2_bytes / 2 / (extent.unwrap_or(row).min(row) * self.profile.bytes_per_point());
        let side = ((rows as f64).powf(1.0 / middle.len().max(1) as f64) as i64).clamp(16, 64);
        let side = if by_diagonals { 16 } else { side };
        middle.iter().for_each(|&place| sizes[place] = self.limited(place, side, 1));
        sizes[*last] = if is_whole_row { 0 } else { self.limited(*last, row, 1) };
        let steps = match (middle.is_empty(), by_diagonals) {
            (true, true) => side,
            (true, false) => 2 * WAVEFRONT_SIDE,
            (false, _) => side / 2,
        };
        sizes[*first] = self.limited(*first, steps, 1);
    }
}

fn is_depth(inner: &Inner, place: usize) -> bool {
    inner.registers().is_some_and(|tile| tile.depths.contains(&place))
}

/// `tile` with neither, one or both of its sides packed.
fn packings(tile: &Registers) -> impl Iterator<Item = Registers> {
    [[true, false], [true, true], [false, false], [false, true]].into_iter().map(|[along, across]| {
        let (mut tile, last) = (tile.clone(), tile.strips.len() - 1);
        (tile.strips[0].is_packed, tile.strips[last].is_packed) = (along, across);
        tile
    })
}
