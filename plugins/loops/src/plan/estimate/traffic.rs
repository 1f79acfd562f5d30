//! The bytes that a plan moves into each cache.
//!
//! Going outward loop by loop, a cache serves the reuse along a loop if it holds what one iteration of that loop touches.
//! So it takes in the footprint of the first loop for which that fails, once for each iteration of the loops around it.
//!
//! For `c[i][j] += a[i][k] * b[k][j]` in the order `i, k, j`, one `i` touches all of `b`. If `b` does not fit, it is
//! read again for each `i`. This is the footprint model of Ferrante, Sarkar and Thrash, "On estimating and enhancing
//! cache effectiveness" (1991).

use skewer_poly::Tiling;

use super::Loops;
use crate::model::ArrayId;
use crate::plan::amount::Amount;
use crate::plan::candidates::{Inner, Strip};
use crate::plan::profile::{Mask, Reference, bit};

/// The share of a cache that a loop can fill before it evicts its own data.
const USABLE: f64 = 0.75;

/// References further apart than this are taken to touch different lines, and to be few.
const LONGEST_HALO: i64 = 16;

/// The references to one array that differ only in constants.
pub struct Footprint {
    array: ArrayId,
    bytes: f64,
    moves: Mask,
    /// For each member, and then each outer one, how the subscripts change.
    changes: Vec<Vec<i64>>,
    /// For each subscript, the least and the greatest constant.
    offsets: Vec<(i64, i64)>,
}

/// A loop, after which a member has covered `span` iterations.
struct Level<'f> {
    place: usize,
    span: Amount<'f>,
    trips: Amount<'f>,
}

pub fn footprints(references: &[Reference<'_, '_>]) -> Vec<Footprint> {
    let mut all: Vec<Footprint> = Vec::new();
    for reference in references {
        let Some(changes) = reference.changes.iter().cloned().collect::<Option<Vec<_>>>() else { continue };
        let array = reference.access.array;
        let constants = reference.access.subscripts.each().map(|it| it.map_or(0, |it| it.constant));
        match all.iter_mut().find(|known| known.array == array && known.changes == changes) {
            Some(known) => {
                for ((least, greatest), constant) in known.offsets.iter_mut().zip(constants) {
                    (*least, *greatest) = (constant.min(*least), constant.max(*greatest));
                }
            }
            None => {
                let offsets = constants.map(|constant| (constant, constant)).collect();
                all.push(Footprint { array, bytes: reference.bytes as f64, moves: reference.moves, changes, offsets });
            }
        }
    }
    all
}

impl Footprint {
    fn span<'f>(&self, subscript: usize, spans: &[Amount<'f>]) -> Amount<'f> {
        let (least, greatest) = self.offsets[subscript];
        let mut total = Amount::from((greatest - least).min(LONGEST_HALO) + 1);
        for (changes, &span) in self.changes.iter().zip(spans) {
            if changes[subscript] != 0 {
                total += (span - 1.0) * changes[subscript].abs();
            }
        }
        total
    }

    /// Rows that are not touched whole take a part of a line more.
    fn size<'f>(&self, spans: &[Amount<'f>], whole: &[Amount<'f>], line: f64) -> Amount<'f> {
        let Some(last) = self.offsets.len().checked_sub(1) else { return 0.0.into() };
        let rows: Amount = (0..last).map(|subscript| self.span(subscript, spans)).product();
        let row = (self.span(last, spans) * self.bytes + (line - self.bytes)).min(self.span(last, whole) * self.bytes);
        let is_sparse = self.changes.iter().any(|changes| changes[last].abs() as f64 * self.bytes > line);
        if !is_sparse {
            return rows * row;
        }
        let moving = spans.iter().enumerate().filter(|(place, _)| self.moves & bit(*place) != 0);
        (rows * row).min(moving.map(|(_, &span)| span).product::<Amount>() * line)
    }
}

impl<'f> Loops<'_, '_, 'f> {
    /// The loops of the plan from the innermost outward, and how many of them run within one tile.
    fn levels(&self) -> (Vec<Level<'f>>, usize) {
        let mut levels = Vec::new();
        let within_tile = |place: usize| Level { place, span: self.tiles[place], trips: self.tiles[place] };
        let mut order = self.order.iter().rev().copied();
        if let Inner::Registers(tile) = &self.plan.inner {
            let sides = tile.strips.iter().filter(|strip| strip.size > 1);
            levels.extend(sides.map(|it| Level { place: it.place, span: it.size.into(), trips: it.size.into() }));
            levels.extend(order.by_ref().skip(tile.strips.len()).take(tile.depths.len()).map(within_tile));
            let boxes = |it: &Strip| Level { trips: self.tiles[it.place] / it.size, ..within_tile(it.place) };
            levels.extend(tile.strips.iter().rev().map(boxes));
        }
        levels.extend(order.map(within_tile));
        levels.retain(|level| level.trips.known() != Some(1.0));
        let in_tile = levels.len();
        let mut seen = Vec::new();
        for cut in self.plan.cuts.iter().rev().filter(|cut| cut.size > 0) {
            if !seen.contains(&cut.place) {
                let span = self.shares[cut.place];
                levels.push(Level { place: cut.place, span, trips: span.ceil_div(cut.size) });
            }
            seen.push(cut.place);
        }
        levels.extend((self.profile.members..self.lengths.len()).rev().map(within_tile));
        (levels, in_tile)
    }

    /// The bytes that come from beyond the first and beyond the second level, over all threads.
    pub(super) fn traffic(&self) -> [Amount<'f>; 2] {
        let (footprints, (levels, in_tile)) = (&self.profile.footprints, self.levels());
        let mut around: Vec<Amount> = vec![1.0.into(); levels.len() + 1];
        for (at, level) in levels.iter().enumerate().rev() {
            around[at] = around[at + 1] * level.trips;
        }
        let (line, mut spans) = (self.machine.line_bytes as f64, vec![Amount::from(1.0); self.lengths.len()]);
        let mut sizes: Vec<Amount> = footprints.iter().map(|it| it.size(&spans, &self.lengths, line)).collect();
        let mut inside: Amount = sizes.iter().copied().sum();
        let capacities = [self.machine.l1_bytes, self.machine.l2_bytes].map(|bytes| bytes as f64 * USABLE);
        let mut traffic = [inside * around[0]; 2];
        // The tiles of a wavefront pass from one core to another.
        let kept = if self.plan.tiling == Tiling::Wavefront { in_tile } else { levels.len() };
        for (at, level) in levels[..kept].iter().enumerate() {
            spans[level.place] = level.span;
            for (size, footprint) in sizes.iter_mut().zip(footprints) {
                if footprint.moves & bit(level.place) != 0 {
                    *size = footprint.size(&spans, &self.lengths, line);
                }
            }
            let total: Amount = sizes.iter().copied().sum();
            for (bytes, capacity) in traffic.iter_mut().zip(capacities) {
                *bytes = if at == 0 {
                    total * around[1]
                } else {
                    inside.if_at_most(capacity, total * around[at + 1], *bytes)
                };
            }
            inside = total;
        }
        let threads = if self.plan.tiling == Tiling::Parallel { 2.0 } else { 1.0 };
        // What fits whole is taken to be there from the last call.
        let is_warm = |cache: usize| if kept == levels.len() { capacities[cache] / USABLE } else { 0.0 };
        [0, 1].map(|cache| inside.if_at_most(is_warm(cache), 0.0, traffic[cache] * (threads * self.profile.density)))
    }
}
