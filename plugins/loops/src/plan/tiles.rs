//! Chooses the tiles that keep a band's data in cache, and that threads share out.

use skewer_poly::Tiling;

use super::inner::{Inner, Registers};
use super::profile::{GUESSED_EXTENT, Profile};
use crate::machine::Machine;
use crate::model::Model;

/// A parallel member with fewer iterations than this shares the work with the next one.
const FEW_ITERATIONS: i64 = 32;
/// The side of a tile in a wavefront of two members: long enough for full speed, short enough for many tiles at once.
const WAVEFRONT_SIDE: i64 = 128;
/// How many bytes of a row a tile takes, so that the hardware's prefetcher gets going.
const ROW_BYTES: i64 = 4096;

/// Members by their place in the band, outermost first, each with a size; 0 sets no limit.
pub struct Cuts {
    pub tiling: Tiling,
    pub strips: Vec<(usize, i64)>,
    pub parallel: usize,
}

pub struct Band<'a, 'ir> {
    pub profile: &'a Profile<'a, 'ir>,
    /// For each member, whether no dependence moves along it.
    pub is_parallel: &'a [bool],
    /// The members from the outermost loop in a tile to the innermost.
    pub order: &'a [usize],
    pub uses_threads: bool,
    pub ignore_cost: bool,
}

impl Band<'_, '_> {
    /// Only the first `permutable` members are cut.
    pub fn cuts(&self, inner: &Inner, permutable: usize, machine: &Machine, model: &Model<'_>) -> Option<Cuts> {
        let is_sequential = !self.is_parallel.contains(&true);
        let mut sizes = vec![0; self.order.len()];
        match inner {
            Inner::Registers(registers) if registers.strips.len() == 2 => {
                self.size_contraction(&mut sizes, registers, machine)
            }
            _ if is_sequential && (sizes.len() < 2 || (self.fits_in_cache(machine, model) && !self.ignore_cost)) => {
                return None;
            }
            _ if is_sequential => self.size_stencil(&mut sizes, inner, machine, model),
            Inner::Sweep { along, is_strided: true, .. } if sizes.len() > 1 => {
                sizes[*along] = 128 / self.profile.widest_bytes.max(4)
            }
            Inner::Diagonals => sizes[self.order[self.order.len() - 2]] = 16,
            _ => {}
        }
        sizes[permutable..].fill(0);
        let mut leading: Vec<usize> = Vec::new();
        let tiling = if !self.uses_threads {
            Tiling::Serial
        } else if is_sequential {
            let free_first =
                |axis: &usize| matches!(inner, Inner::Registers(registers) if registers.reductions.contains(axis));
            leading = (0..sizes.len()).collect();
            leading.sort_by_key(free_first);
            leading.truncate(2);
            for &axis in &leading {
                sizes[axis] = if sizes[axis] > 0 { sizes[axis] } else { self.limited(axis, WAVEFRONT_SIDE, 1) };
            }
            Tiling::Wavefront
        } else {
            let mut shares = 1;
            for &axis in self.order.iter().filter(|&&axis| self.is_parallel[axis] && self.length(axis) > 1) {
                if shares < FEW_ITERATIONS || sizes[axis] > 0 {
                    sizes[axis] =
                        if sizes[axis] == 0 && self.length(axis) < FEW_ITERATIONS && Some(&axis) != self.order.last() {
                            1
                        } else {
                            sizes[axis]
                        };
                    shares = shares.saturating_mul(self.length(axis));
                    leading.push(axis);
                }
            }
            if leading.is_empty() { Tiling::Serial } else { Tiling::Parallel }
        };
        let covers_all = |axis: usize| self.extent(axis).is_some_and(|extent| extent <= sizes[axis]) && !is_sequential;
        let is_batch = |axis: usize| sizes[axis] == 1;
        let rest = (0..sizes.len())
            .filter(|&axis| sizes[axis] > 0 && !leading.contains(&axis) && (!covers_all(axis) || is_batch(axis)));
        let mut rest: Vec<usize> = rest.collect();
        // The pieces of a reduction come last, so that what they add to stays in cache.
        rest.sort_by_key(|axis| matches!(inner, Inner::Registers(registers) if registers.reductions.contains(axis)));
        let strips: Vec<(usize, i64)> = leading.iter().chain(&rest).map(|&axis| (axis, sizes[axis])).collect();
        (!strips.is_empty()).then_some(Cuts { tiling, strips, parallel: leading.len() })
    }

    fn extent(&self, axis: usize) -> Option<i64> {
        self.profile.motions.iter().find(|motion| motion.axis == axis).map_or(Some(1), |motion| motion.extent)
    }

    fn length(&self, axis: usize) -> i64 {
        self.extent(axis).unwrap_or(GUESSED_EXTENT)
    }

    /// `size`; but where cost is ignored, small enough that even a small loop has several tiles.
    fn limited(&self, axis: usize, size: i64, grain: i64) -> i64 {
        let size = if self.ignore_cost { size.min(self.extent(axis).unwrap_or(48) / 3) } else { size };
        (size / grain).max(1) * grain
    }

    fn fits_in_cache(&self, machine: &Machine, model: &Model<'_>) -> bool {
        let elements = |array: usize| {
            model.arrays[array].ty().shape()?.iter().try_fold(1i64, |count, size| count.checked_mul((*size)?))
        };
        let largest =
            self.profile.accesses.iter().map(|access| elements(access.array).unwrap_or(i64::MAX)).max().unwrap_or(0);
        largest.saturating_mul(self.profile.bytes_per_point(model)) <= machine.l2_bytes / 2
    }

    /// Each packed panel of columns passes over all the packed rows. Those are read in order, so they may spill out of
    /// the second-level cache; and the more there are, the rarer the packing of columns, which waits for memory.
    fn size_contraction(&self, sizes: &mut [i64], registers: &Registers, machine: &Machine) {
        let [(along, width), (across, rows)] = registers.strips[..] else { return };
        let is_wavefront = !self.is_parallel.contains(&true) && self.uses_threads;
        let (columns, block) = if is_wavefront {
            (WAVEFRONT_SIDE, WAVEFRONT_SIDE)
        } else {
            (2048, 2 * machine.l2_bytes / registers.row_bytes)
        };
        sizes.fill(1);
        registers.reductions.iter().for_each(|&axis| sizes[axis] = 0);
        sizes[along] = self.limited(along, columns, width);
        sizes[across] = self.limited(across, block.min(512), rows);
        sizes[registers.reductions[0]] = self.limited(registers.reductions[0], registers.depth, 1);
    }

    /// One step of the first member over a tile fills half of the second-level cache, and the next step reuses it.
    fn size_stencil(&self, sizes: &mut [i64], inner: &Inner, machine: &Machine, model: &Model<'_>) {
        let (first, last) = (self.order[0], self.order[self.order.len() - 1]);
        let row = ROW_BYTES / self.profile.widest_bytes;
        let middle = &self.order[1..self.order.len() - 1];
        let is_whole_row = !middle.is_empty() && self.length(last) <= row && self.extent(last).is_some();
        let rows = machine.l2_bytes / 2 / (row.min(self.length(last)) * self.profile.bytes_per_point(model));
        let side = ((rows as f64).powf(1.0 / middle.len().max(1) as f64) as i64).clamp(16, 64);
        let side = if matches!(inner, Inner::Diagonals) { 16 } else { side };
        middle.iter().for_each(|&axis| sizes[axis] = self.limited(axis, side, 1));
        sizes[last] = if is_whole_row { 0 } else { self.limited(last, row, 1) };
        sizes[first] = match inner {
            Inner::Diagonals if middle.is_empty() => self.limited(first, side, 1),
            _ if middle.is_empty() => self.limited(first, 2 * WAVEFRONT_SIDE, 1),
            _ => self.limited(first, side / 2, 1),
        };
    }
}

/// The tiles of a band that has more loops below it.
pub fn outer_cuts(is_parallel: &[bool], lengths: &[i64], ignore_cost: bool) -> Option<Cuts> {
    let mut parallel = (0..lengths.len()).filter(|&axis| is_parallel[axis] && lengths[axis] > 1);
    if let Some(first) = parallel.next() {
        let strips = match parallel.next().filter(|_| lengths[first] < FEW_ITERATIONS) {
            Some(second) => vec![(first, 1), (second, 0)],
            None => vec![(first, 0)],
        };
        return Some(Cuts { tiling: Tiling::Parallel, parallel: strips.len(), strips });
    }
    let side = |axis: usize| (axis, if ignore_cost { (lengths[axis] / 3).clamp(1, 16) } else { WAVEFRONT_SIDE / 4 });
    (lengths.len() >= 2).then(|| Cuts { tiling: Tiling::Wavefront, strips: vec![side(0), side(1)], parallel: 2 })
}
