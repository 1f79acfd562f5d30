//! The strategies for a band's innermost loops. Each proposes what is legal, and leaves the choice to the estimator.
//!
//! The main one is the register tile of Goto and van de Geijn, "Anatomy of high-performance matrix multiplication"
//! (2008), in the form of BLIS's micro-kernel (Van Zee and van de Geijn, 2015). It applies wherever two members carry
//! no dependence and each shares reads across the other:
//!
//! ```text
//! for i, j, k                             for j by 12, for i by 4
//!   c[i][j] += a[i][k] * b[k][j]    =>      load 4 x 12 elements of c into registers
//!                                           for k: 4 x 12 multiply-adds, from 4 of a and 12 of b
//!                                           store them
//! ```
//!
//! Each sum still takes its terms in the original order.

use super::estimate::kernel_cycles;
use super::profile::{Profile, bit};
use crate::machine::Machine;
use crate::model::Stride;

/// Independent sums enough to hide the latency of an addition.
const CHAINS: i64 = 8;
/// Recurrences along rows that run side by side. More would be more streams than the hardware prefetches.
const RECURRENCES: i64 = 4;
/// The reductions inside a register tile of one side take at most this many steps, but for the outermost.
const SHORT_REDUCTION: i64 = 64;
const MOST_ROWS: i64 = 8;
const MOST_VECTORS: i64 = 4;

/// Members are named by their places in the band.
#[derive(Clone, PartialEq)]
pub enum Inner {
    /// The band's own order.
    InOrder,
    /// One free member innermost.
    Sweep { along: usize, lanes: i64 },
    /// No member is free, so the last two run by diagonals, whose points are independent.
    Diagonals,
    /// Accumulators in registers.
    Registers(Registers),
}

#[derive(Clone, Default, PartialEq)]
pub struct Registers {
    /// The members that are unrolled. The first is the one in vectors, and the loop over its boxes is the outermost.
    pub strips: Vec<Strip>,
    pub lanes: i64,
    /// The loops that run inside a register tile, outermost first.
    pub depths: Vec<usize>,
    /// How many steps of the first of those keep the operands of a register tile in the first-level cache.
    pub cached_depth: i64,
    /// The bytes that the operands of one row of the last strip take for that depth.
    pub row_bytes: i64,
    /// Whether each step starts from what the one before stored, and does not add to one element.
    pub is_recurrence: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Strip {
    pub place: usize,
    pub size: i64,
    pub is_packed: bool,
}

fn strip(place: usize, size: i64) -> Strip {
    Strip { place, size, is_packed: false }
}

impl Inner {
    /// The members of a band of `count`, from the outermost loop to the innermost.
    pub fn order(&self, count: usize) -> Vec<usize> {
        let last: Vec<usize> = match self {
            Inner::InOrder | Inner::Diagonals => Vec::new(),
            Inner::Sweep { along, .. } => vec![*along],
            Inner::Registers(tile) => {
                tile.depths.iter().copied().chain(tile.strips.iter().rev().map(|strip| strip.place)).collect()
            }
        };
        (0..count).filter(|place| !last.contains(place)).chain(last.iter().copied()).collect()
    }

    pub fn lanes(&self) -> i64 {
        match self {
            Inner::Sweep { lanes, .. } => *lanes,
            Inner::Registers(tile) => tile.lanes,
            Inner::InOrder | Inner::Diagonals => 1,
        }
    }

    pub fn registers(&self) -> Option<&Registers> {
        if let Inner::Registers(tile) = self { Some(tile) } else { None }
    }

    /// How many iterations of a member one step takes.
    pub fn step(&self, place: usize) -> i64 {
        match self {
            Inner::Sweep { along, lanes } if *along == place => *lanes,
            Inner::Registers(tile) => tile.strips.iter().find(|it| it.place == place).map_or(1, |strip| strip.size),
            _ => 1,
        }
    }
}

pub fn propose(profile: &Profile<'_, '_>, machine: &Machine) -> Vec<Inner> {
    let free: Vec<usize> = profile.loops().filter(|(_, it)| it.is_free).map(|(place, _)| place).collect();
    let sums: Vec<usize> = profile.loops().map(|(place, _)| place).filter(|&it| profile.accumulates(it)).collect();
    let mut all = vec![Inner::InOrder];
    if free.is_empty() && sums.is_empty() && profile.loops().count() >= 2 && profile.is_plain && profile.is_permutable()
    {
        all.push(Inner::Diagonals);
    }
    let may_sink_sums = (0..profile.members).all(|place| profile.may_move(place) || sums.contains(&place));
    for &along in &free {
        all.extend(sweeps(profile, along));
        if !profile.is_plain {
            continue;
        }
        all.extend(recurrences(profile, along).map(Inner::Registers));
        if !sums.is_empty() && may_sink_sums {
            all.extend(rows_of_sums(profile, along, &sums, machine).map(Inner::Registers));
            for &across in free.iter().filter(|&&across| across != along && profile.shared_reads(along, across) > 0) {
                all.extend(contractions(profile, [along, across], &free, &sums, machine).map(Inner::Registers));
            }
        }
    }
    all
}

/// The most lanes that the member can fill.
fn lanes_along(profile: &Profile<'_, '_>, place: usize) -> i64 {
    profile.extent(place).known().map_or(profile.lanes, |extent| profile.lanes.min(1 << extent.max(1).ilog2()))
}

fn fits(profile: &Profile<'_, '_>, place: usize, size: i64) -> bool {
    profile.extent(place).known().is_none_or(|extent| size <= extent)
}

fn sweeps(profile: &Profile<'_, '_>, along: usize) -> impl Iterator<Item = Inner> {
    // A store under a condition has a vector form only if it runs forward.
    let is_maskable =
        profile.references.iter().all(|it| !it.writes || it.access.certain || it.strides[along] == Stride::Forward);
    let in_vectors = (profile.lanes > 1 && is_maskable).then_some(profile.lanes);
    let is_last = profile.loops().next_back().is_some_and(|(last, _)| last == along);
    in_vectors.into_iter().chain((!is_last).then_some(1)).map(move |lanes| Inner::Sweep { along, lanes })
}

/// Several rows at a time, where the last member but for the free ones carries a chain that is no accumulation.
fn recurrences(profile: &Profile<'_, '_>, along: usize) -> impl Iterator<Item = Registers> {
    let recurs = |&place: &usize| {
        let is_last = (place + 1..profile.members).all(|later| profile.may_move(later) && profile.is_free(later));
        is_last && !profile.is_free(place) && !profile.accumulates(place)
    };
    let around = profile.loops().map(|(place, _)| place).rfind(|&place| place != along).filter(recurs);
    let mut widths = vec![1, lanes_along(profile, along)];
    widths.dedup();
    widths.retain(|&lanes| around.is_some() && fits(profile, along, RECURRENCES.max(lanes)));
    widths.into_iter().map(move |lanes| Registers {
        strips: vec![strip(along, RECURRENCES.max(lanes))],
        lanes,
        depths: around.into_iter().collect(),
        is_recurrence: true,
        ..Registers::default()
    })
}

/// A register tile along one member: vectors of sums, or scalar sums of a few rows at a time.
fn rows_of_sums(
    profile: &Profile<'_, '_>,
    along: usize,
    sums: &[usize],
    machine: &Machine,
) -> impl Iterator<Item = Registers> {
    let (lanes, most) =
        (lanes_along(profile, along), ((machine.registers - 4) / profile.write_count()).clamp(1, CHAINS));
    let mut shapes = Vec::new();
    // Half vectors may fill a short row with no overlap.
    let is_short = profile.extent(along).known().is_some_and(|extent| extent < 4 * lanes && extent % lanes != 0);
    let mut widths = vec![lanes, if is_short { (lanes / 2).max(1) } else { 1 }, 1];
    widths.dedup();
    for lanes in widths {
        let counts = match profile.extent(along).known() {
            // As few boxes as can be, and all of one size.
            Some(extent) => {
                let vectors = (extent + lanes - 1) / lanes;
                let even = |most: i64| (vectors as u64).div_ceil((vectors as u64).div_ceil(most as u64)) as i64;
                vec![even(most).min(extent / lanes), even(most.min(4)).min(extent / lanes)]
            }
            None if lanes > 1 => vec![1, most.min(2), most.min(4)],
            None => vec![most.min(3), 1 << most.ilog2()],
        };
        shapes.extend(counts.into_iter().map(|count| (count * lanes, lanes)).filter(|&(size, _)| size > 1));
    }
    shapes.dedup();
    let depths = innermost_sums(profile, sums, SHORT_REDUCTION).places;
    let tile = move |(size, lanes)| Registers {
        strips: vec![strip(along, size)],
        lanes,
        depths: depths.clone(),
        ..<_>::default()
    };
    shapes.into_iter().map(tile)
}

/// Register tiles over two free members, each of which shares reads across the other, as in Goto's matrix product.
fn contractions(
    profile: &Profile<'_, '_>,
    [along, across]: [usize; 2],
    free: &[usize],
    sums: &[usize],
    machine: &Machine,
) -> impl Iterator<Item = Registers> {
    let (lanes, bytes) = (lanes_along(profile, along), profile.statement.widest_bytes);
    let (vector_reads, scalar_reads) = (profile.shared_reads(along, across), profile.shared_reads(across, along));
    // A multiply-add needs no register for its product.
    let joint = profile.work.joint(bit(along) | bit(across));
    let spare = i64::from(joint > 1.0) + i64::from(joint > 3.0);
    let has_room = |&(rows, vectors): &(i64, i64)| {
        rows * vectors * profile.write_count() + vectors * vector_reads + scalar_reads + spare <= machine.registers
            && fits(profile, across, rows)
            && fits(profile, along, vectors * lanes)
    };
    // Further members that share the vector operand can share its packed panel too.
    let shares_panel = |&&place: &&usize| {
        let is_vector_operand = |moves: u64| moves & (bit(along) | bit(across)) == bit(along);
        let mut operands = profile.references.iter().filter(|it| !it.writes && is_vector_operand(it.moves));
        place != along && place != across && profile.is_parallel[place] && operands.all(|it| it.moves & bit(place) == 0)
    };
    let further: Vec<Strip> = free.iter().filter(shares_panel).map(|&place| strip(place, 1)).collect();
    let tile = |(rows, vectors): (i64, i64)| {
        let steps = (machine.l1_bytes / 2 / (vectors * lanes * bytes * vector_reads)).clamp(32, 2048 / bytes.max(4));
        let Sums { places, inner_steps, outer_steps } = innermost_sums(profile, sums, steps);
        Registers {
            strips: [&[strip(along, vectors * lanes)], &further[..], &[strip(across, rows)]].concat(),
            lanes,
            depths: places,
            cached_depth: outer_steps,
            row_bytes: outer_steps * inner_steps * bytes * scalar_reads.max(1),
            is_recurrence: false,
        }
    };
    let shapes = (2..=MOST_ROWS).flat_map(|rows| (1..=MOST_VECTORS).map(move |vectors| (rows, vectors)));
    let mut ranked: Vec<(f64, Registers)> =
        shapes.filter(has_room).map(tile).map(|tile| (kernel_cycles(profile, &tile, machine), tile)).collect();
    ranked.sort_by(|one, other| one.0.total_cmp(&other.0));
    let mut best: Vec<Registers> = ranked.into_iter().take(2).map(|(_, tile)| tile).collect();
    // A smaller tile serves skinny sizes.
    if [along, across].iter().any(|&place| profile.extent(place).known().is_none()) {
        best.truncate(1);
        best.extend(Some((4, 1)).filter(has_room).map(tile));
        best.dedup();
    }
    best.into_iter()
}

/// The loops that run inside a register tile.
struct Sums {
    places: Vec<usize>,
    /// How many steps all but the outermost take together.
    inner_steps: i64,
    /// How many of the outermost fit beside those, in equal pieces.
    outer_steps: i64,
}

/// The innermost of `sums` that fit whole in `steps`, and the one around them.
fn innermost_sums(profile: &Profile<'_, '_>, sums: &[usize], steps: i64) -> Sums {
    let (mut first, mut inner_steps) = (sums.len() - 1, 1);
    while let Some(extent) = profile.extent(sums[first]).known()
        && first > 0
        && extent.saturating_mul(inner_steps) <= steps
    {
        (first, inner_steps) = (first - 1, inner_steps * extent);
    }
    let most = (steps / inner_steps).max(1);
    let in_equal_pieces = |extent: i64| (extent as u64).div_ceil((extent as u64).div_ceil(most as u64)) as i64;
    Sums {
        places: sums[first..].to_vec(),
        inner_steps,
        outer_steps: profile.extent(sums[first]).known().map_or(most, in_equal_pieces),
    }
}
