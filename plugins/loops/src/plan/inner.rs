//! Chooses the order of a band's loops inside a tile, and what becomes of the innermost ones.

use skewer_framework::{FastMath, Op};
use skewer_upstream::arith::{FloatBinary, FloatOp};

use super::axis::Stride;
use super::profile::{Motion, Profile};
use crate::machine::Machine;

/// How much slower an instance runs outside the full register tiles.
const EDGE_SLOWDOWN: f64 = 5.0;
/// Independent sums enough to hide the latency of an addition.
const CHAINS: i64 = 8;
/// Recurrences along rows that run side by side. More would be more streams than the hardware prefetches.
const RECURRENCES: i64 = 4;
/// A reduction of at most this many steps is not worth a trip through memory for each.
const SHORT_REDUCTION: i64 = 64;

/// The numbers are places in the band.
pub enum Inner {
    /// The band's own order.
    AsScheduled,
    /// One free member innermost.
    Sweep { along: usize, lanes: i64, is_strided: bool },
    /// No member is free, so the last two run by diagonals, whose points are independent.
    Diagonals,
    /// Accumulators in registers.
    Registers(Registers),
}

#[derive(Default)]
pub struct Registers {
    /// The members that are unrolled, with their sizes. The first is innermost, and is the one in vectors.
    pub strips: Vec<(usize, i64)>,
    pub lanes: i64,
    /// The loops that run inside a register tile, outermost first.
    pub reductions: Vec<usize>,
    /// How many steps of the first reduction keep the operands of a register tile in the first-level cache; 0 for all.
    pub depth: i64,
    /// The bytes that the operands of one row of the second strip take for that depth.
    pub row_bytes: i64,
    /// Whether each step starts from what the one before stored, and does not add to one element.
    pub is_recurrence: bool,
}

pub fn choose(profile: &Profile<'_, '_>, machine: &Machine) -> Inner {
    let free: Vec<&Motion> = profile.motions.iter().filter(|motion| motion.is_free && motion.length() > 1).collect();
    let reductions: Vec<&Motion> = profile.motions.iter().filter(|motion| profile.accumulates(motion)).collect();
    let is_plain = profile.statement.is_plain();
    let lanes = if profile.statement.has_lanes() { profile.statement.lanes(machine.vector_bytes) } else { 1 };
    let Some(&best) = free.iter().rev().min_by_key(|motion| profile.awkwardness(motion)) else {
        return if profile.motions.len() >= 2
            && reductions.is_empty()
            && is_plain
            && profile.is_permutable
            && profile.is_slow()
        {
            Inner::Diagonals
        } else {
            Inner::AsScheduled
        };
    };
    let far = best.count(Stride::Far);
    if is_plain && !reductions.is_empty() && profile.may_sink_reductions {
        if let Some(registers) = contraction(profile, &free, &reductions, lanes, machine) {
            return Inner::Registers(registers);
        }
        let is_long_row = |motion: &Motion| {
            profile.accumulates(motion) && motion.count(Stride::Far) == 0 && motion.length() >= 2 * CHAINS * lanes
        };
        // Such a row is summed in vectors as it stands.
        if far > 0 && lanes > 1 && profile.may_regroup && profile.motions.last().is_some_and(is_long_row) {
            return Inner::AsScheduled;
        }
        let sums = profile.accesses.iter().filter(|access| access.writes).count() as i64;
        let steps: i64 = reductions.iter().fold(1, |steps, motion| steps.saturating_mul(motion.length()));
        let chains = |most: i64| 1 << most.clamp(1, CHAINS).ilog2();
        // Along the rows of a matrix, scalar sums of a few rows at a time beat vectors gathered from its columns.
        let (size, lanes) = match far {
            0 => (vectors_of_sums(best, lanes, (machine.registers - 4) / sums) * lanes, lanes),
            _ => (chains((machine.registers / 2 / sums).min(best.length())), 1),
        };
        if far > 0 || ((steps <= SHORT_REDUCTION || best.length() <= size) && best.length() >= lanes) {
            let ((reductions, _), _) = innermost_reductions(&reductions, SHORT_REDUCTION);
            return Inner::Registers(Registers {
                strips: vec![(best.axis, size)],
                lanes,
                reductions,
                ..Registers::default()
            });
        }
    }
    // Gathering a lane costs about two simple operations.
    let lanes = if profile.arithmetic() >= 2 * profile.gathers(best) && best.length() >= 2 {
        lanes.min(1 << best.length().ilog2())
    } else {
        1
    };
    let around = profile.motions.iter().rfind(|motion| motion.axis != best.axis);
    if let Some(around) = around.filter(|around| is_plain && best.jumps() && profile.recurs_along_rows(around)) {
        return Inner::Registers(Registers {
            strips: vec![(best.axis, RECURRENCES.max(lanes))],
            lanes,
            reductions: vec![around.axis],
            is_recurrence: true,
            ..Registers::default()
        });
    }
    Inner::Sweep { along: best.axis, lanes, is_strided: best.jumps() }
}

fn may_fuse(product: Op<'_>, sum: Op<'_>) -> bool {
    let kind =
        |op: Op<'_>| op.cast::<FloatBinary>().filter(|op| op.fastmath.contains(FastMath::CONTRACT)).map(|op| op.kind);
    kind(product) == Some(FloatOp::MulF) && matches!(kind(sum), Some(FloatOp::AddF | FloatOp::SubF))
}

/// How many vectors of sums along `motion`, up to `most`, best hide the latency and leave the least over.
fn vectors_of_sums(motion: &Motion, lanes: i64, most: i64) -> i64 {
    let time = |&vectors: &i64| {
        let full = covered(motion, vectors * lanes);
        CHAINS as f64 / vectors as f64 * full + (1.0 - full) * (CHAINS as f64 + EDGE_SLOWDOWN)
    };
    let most = most.clamp(1, if motion.extent.is_some() { CHAINS } else { CHAINS / 2 });
    (1..=most).min_by(|one, other| time(one).total_cmp(&time(other))).unwrap_or(1)
}

/// The share of `motion` that whole strips of `size` cover.
fn covered(motion: &Motion, size: i64) -> f64 {
    motion.extent.map_or(1.0 - size as f64 / 512.0, |extent| (extent - extent % size) as f64 / extent as f64)
}

/// A register tile over two free members, each of which shares reads across the other.
fn contraction(
    profile: &Profile<'_, '_>,
    free: &[&Motion],
    reductions: &[&Motion],
    lanes: i64,
    machine: &Machine,
) -> Option<Registers> {
    let pairs = free.iter().flat_map(|&along| free.iter().map(move |&across| (along, across)));
    let shares = |&(along, across): &(&Motion, &Motion)| {
        along.axis != across.axis && along.length() >= lanes && profile.shared_reads(along, across) > 0
    };
    let awkwardness = |(along, across): &(&Motion, &Motion)| {
        // A read that is shared gets packed, so its stride matters little.
        let cost = |index: usize| match (along.strides[index], across.strides[index]) {
            (Stride::Far, Stride::Still) => 1,
            (Stride::Far, _) if profile.accesses[index].writes => 3,
            (Stride::Far, _) => 16,
            _ => 0,
        };
        ((0..profile.accesses.len()).map(cost).sum::<usize>(), -across.length().min(256), usize::MAX - across.axis)
    };
    let (along, across) = pairs.filter(shares).min_by_key(awkwardness).filter(|pair| awkwardness(pair).0 < 16)?;
    let (vector_reads, scalar_reads) = (profile.shared_reads(along, across), profile.shared_reads(across, along));
    let sums = profile.accesses.iter().filter(|access| access.writes).count() as i64;
    let other_reads = profile.accesses.len() as i64 - sums - vector_reads - scalar_reads;
    // A multiply-add needs no register for its product.
    let spare = match profile.joint_arithmetic(along, across)[..] {
        [product, sum] if may_fuse(product, sum) => 0,
        ref ops => 1 + i64::from(ops.len() > 3),
    };
    let fits = |&(rows, vectors): &(i64, i64)| {
        rows * vectors * sums + vectors * vector_reads + scalar_reads + spare <= machine.registers
    };
    let time = |&(rows, vectors): &(i64, i64)| {
        let loads = (rows * scalar_reads + vectors * vector_reads + rows * vectors * other_reads) as f64;
        let per_sum = ((rows * vectors).max(CHAINS) as f64 + 0.5 * loads) / (rows * vectors) as f64;

        let full = covered(across, rows) * covered(along, vectors * lanes);
        per_sum * full + (1.0 - full) * EDGE_SLOWDOWN
    };
    let shapes = (2..=8).flat_map(|rows| (1..=4).map(move |vectors| (rows, vectors)));
    let (rows, vectors) = shapes.filter(fits).min_by(|one, other| time(one).total_cmp(&time(other)))?;
    let steps = (machine.l1_bytes / 2 / (vectors * lanes * profile.widest_bytes * vector_reads))
        .clamp(32, 2048 / profile.widest_bytes.max(4));
    let ((reductions, inner_steps), depth) = innermost_reductions(reductions, steps);
    let row_bytes = depth * inner_steps * profile.widest_bytes * scalar_reads.max(1);
    Some(Registers {
        strips: vec![(along.axis, vectors * lanes), (across.axis, rows)],
        lanes,
        reductions,
        depth,
        row_bytes,
        is_recurrence: false,
    })
}

/// The innermost reductions that fit whole in `steps` and the one around them, with how many steps the whole ones take;
/// and how much of the outer one fits, in equal pieces.
fn innermost_reductions(reductions: &[&Motion], steps: i64) -> ((Vec<usize>, i64), i64) {
    let (mut first, mut inner_steps) = (reductions.len() - 1, 1);
    while let Some(extent) =
        reductions[first].extent.filter(|extent| first > 0 && extent.saturating_mul(inner_steps) <= steps)
    {
        (first, inner_steps) = (first - 1, inner_steps * extent);
    }
    let most = (steps / inner_steps).max(1);
    let depth = reductions[first]
        .extent
        .map_or(most, |extent| (extent as u64).div_ceil((extent as u64).div_ceil(most as u64)) as i64);
    ((reductions[first..].iter().map(|motion| motion.axis).collect(), inner_steps), depth)
}
