//! Decides whether a loop's iterations may run in any order, and whether that is worth it.

use crate::footprint::{Footprint, intersect, widen};
use crate::interpret::{Access, Machine, Totals, Unroll, bit};
use crate::memory::{List, Outcome};
use crate::plan::{Code, LEAST_WORK, Loop, MOST_ARRAYS, Plan, Role, Verdict, WORK_FOR_A_TERM};
use crate::private::{self, Extent};
use crate::rows::{self, Row};

/// How many footprints can be saved for a loop that may stop halfway.
const MOST_SAVED: usize = 8;
/// The most bytes of bins.
const MOST_BINS: i64 = 4 << 20;
/// How many of the latest footprints a new one is tried against, to join it.
const RECENT: usize = 48;
/// In the units of a loop's work: testing two footprints that lie across each other, and loading a word again.
const MEETING_COST: u64 = 1000;
const RELOAD_COST: u64 = 8;
/// A test by rows first tries this many iterations. Most that fail do so there, and the rest show what they will cost.
const SAMPLE: u32 = 64;
/// What a test by rows may cost beyond the loop's savings: a few milliseconds.
const ADVANCE: u64 = 20_000_000;

/// What is known of a loop that may be shared.
#[derive(Clone, Copy, Default)]
pub struct Decision {
    pub totals: Totals,
    /// For each array that is written.
    pub extents: [Extent; MOST_ARRAYS],
    /// All the bytes that the loop writes in shared arrays, if it may stop halfway.
    pub saved: [Footprint; MOST_SAVED],
    /// If not zero, the loop was refused only until it has such savings.
    pub awaited_savings: u64,
}

pub struct Lists {
    pub footprints: List<Footprint>,
    pub rows: List<Row>,
}

/// What a run of a loop adds to its savings, which pay for tests.
pub fn savings_of(totals: &Totals) -> u64 {
    totals.work / 8
}

/// `errno` is the address of the caller's, which math functions write. The machine's fuel grows with the loop's work.
pub fn decide(
    machine: &mut Machine<'_>,
    the_loop: &Loop<'_>,
    lists: &mut Lists,
    errno: i64,
    savings: u64,
    decision: &mut Decision,
) -> Outcome {
    *decision = Decision::default();
    let errno = [errno, errno + 4];
    choose_private_arrays(machine, the_loop);
    let verdict = match by_formula(machine, the_loop, &mut lists.footprints, errno, decision) {
        Err(verdict @ (Verdict::Overlap | Verdict::Unbounded | Verdict::Leaves | Verdict::NoSummary)) => verdict,
        outcome => return outcome,
    };
    let has = |role: Role| the_loop.plan.arrays.iter().any(|array| array.role == role);
    if the_loop.plan.may_stop || the_loop.plan.is_pipeline || has(Role::Bins) || decision.totals.terms > 0 {
        return Err(verdict);
    }
    let outcome = by_sample(machine, the_loop, &mut lists.rows, savings, decision)
        .and_then(|()| by_rows(machine, the_loop, &mut lists.rows, errno, decision));
    lists.rows.release_above(1 << 20);
    outcome.map_err(|other| if other == Verdict::TooCostly && verdict != Verdict::Unbounded { verdict } else { other })
}

/// A write that this misses is tested as one to a shared array, so it may end early.
fn choose_private_arrays(machine: &mut Machine<'_>, the_loop: &Loop<'_>) {
    let Plan { arrays, undecided, .. } = the_loop.plan;
    let private = arrays.iter().rev().fold(0, |mask, array| mask << 1 | u32::from(array.role == Role::Private));
    machine.private = private & !undecided;
    if *undecided == 0 {
        return;
    }
    let mut written = 0;
    _ = machine.run(the_loop.moving, Unroll::None, &mut |access| {
        written |= if access.step.code == Code::Write { bit(access.step.tag) } else { 0 };
        Ok(())
    });
    machine.loaded.truncate(0);
    machine.private |= written & undecided;
}

fn require(holds: bool, otherwise: Verdict) -> Outcome {
    if holds { Ok(()) } else { Err(otherwise) }
}

fn require_work(totals: &mut Totals, the_loop: &Loop<'_>) -> Outcome {
    if the_loop.plan.ignores_cost {
        totals.work = totals.work.max(LEAST_WORK * 64);
    }
    require(totals.count >= 2 && totals.work >= LEAST_WORK, Verdict::TooSmall)
}

fn by_formula(
    machine: &mut Machine<'_>,
    the_loop: &Loop<'_>,
    all: &mut List<Footprint>,
    errno: [i64; 2],
    decision: &mut Decision,
) -> Outcome {
    let Decision { totals, extents, saved, .. } = decision;
    let role = |array: u16| the_loop.plan.arrays.get(usize::from(array)).map(|array| array.role);
    let (mut is_open, mut is_bounded) = ([false; MOST_ARRAYS], true);
    all.truncate(0);
    let mut record = |access: &Access<'_>| {
        // The work is still wanted, to weigh a test by rows.
        let Ok(footprint) = Footprint::of(access, the_loop.plan.is_pipeline) else {
            is_bounded = false;
            return Ok(());
        };
        let array = usize::from(footprint.array);
        if role(footprint.array).is_some_and(|role| footprint.is_write || role == Role::Bins) {
            widen(&mut extents[array].span, footprint.span);
            is_open[array] |= access.step.code == Code::OpenBins;
        }
        if role(footprint.array) == Some(Role::Bins) { Ok(()) } else { add(all, footprint) }
    };
    *totals = machine.run(the_loop.moving, Unroll::None, &mut record)?;
    require_work(totals, the_loop)?;
    require(!the_loop.plan.is_pipeline || totals.columns >= 2, Verdict::TooSmall)?;
    machine.fuel = machine.fuel.saturating_add(totals.work / 8);
    machine.run(the_loop.fixed, Unroll::None, &mut record)?;
    require(is_bounded, Verdict::Unbounded)?;
    all.iter_mut().for_each(Footprint::compact);
    require_apart(machine, all, 0, totals.count)?;

    private::trace(machine, the_loop.private, extents)?;
    let known = all.len();
    for loaded in machine.loaded.iter() {
        add(all, Footprint::read_of([loaded.address, loaded.address + i64::from(loaded.bytes)]))?;
    }
    require_apart(machine, all, known, totals.count)?;
    all.push(Footprint::read_of(errno))?;
    require(all.iter().filter(|each| intersect(each.span, errno)).count() == 1, Verdict::Overlap)?;
    let mut unshared = extents.iter().enumerate().filter(|&(array, _)| role(array as u16) != Some(Role::Shared));
    unshared.try_for_each(|(_, extent)| all.push(Footprint::read_of(extent.span)))?;
    for array in (0..MOST_ARRAYS).filter(|&array| role(array as u16) != Some(Role::Shared)) {
        let span = &mut extents[array].span;
        require(all.iter().filter(|each| intersect(each.span, *span)).count() <= 1, Verdict::Overlap)?;
        if is_open[array] {
            // Open bins reach as far as nothing else is touched, and as merging them is cheap.
            let end = span[0] + (totals.work / 8).min(MOST_BINS as u64) as i64;
            span[1] = all.iter().map(|each| each.span[0]).filter(|&start| start > span[0]).fold(end, i64::min);
        }
    }
    if the_loop.plan.may_stop {
        // Work arrays are put back whole, since the address that stopped the loop may lead into one.
        require(!extents.iter().any(|extent| extent.has_gaps), Verdict::Unbounded)?;
        let mut slots = saved.iter_mut();
        for write in all.iter().filter(|each| each.is_write) {
            // Putting back a byte that the loop did not write could undo the write of another of the program's threads.
            *slots.next().filter(|_| write.is_sure).ok_or(Verdict::Unbounded)? = *write;
        }
    }
    require_cheap(machine, the_loop, decision)
}

fn add(all: &mut List<Footprint>, footprint: Footprint) -> Outcome {
    if all.iter_mut().rev().take(RECENT).any(|other| other.absorb(&footprint)) { Ok(()) } else { all.push(footprint) }
}

/// Tests each write against the footprints from `first` on, and against itself.
fn require_apart(machine: &mut Machine<'_>, all: &[Footprint], first: usize, count: u64) -> Outcome {
    // A later footprint may have been joined to one of the last few.
    let others = &all[first.saturating_sub(RECENT)..];
    for write in all.iter().filter(|each| each.is_write) {
        machine.spend(others.len() as u64 * 4)?;
        for other in others.iter().filter(|other| intersect(write.span, other.span)) {
            machine.spend(MEETING_COST)?;
            require(!write.meets(other, count as i64), Verdict::Overlap)?;
        }
    }
    Ok(())
}

/// Whether a test by rows is worth trying.
fn by_sample(
    machine: &mut Machine<'_>,
    the_loop: &Loop<'_>,
    rows: &mut List<Row>,
    savings: u64,
    decision: &mut Decision,
) -> Outcome {
    let before = machine.spent;
    machine.loaded.truncate(0);
    let sample = rows::gather(machine, the_loop, SAMPLE, rows)?;
    rows::check(machine, rows, &[])?;
    let scaled = |number: u64| number.saturating_mul(sample.count.div_ceil(SAMPLE.into()));
    decision.totals.work = scaled(sample.work);
    let owed = scaled(machine.spent - before).saturating_sub(ADVANCE + savings_of(&decision.totals));
    if owed > savings && !the_loop.plan.ignores_cost {
        decision.awaited_savings = owed;
        return Err(Verdict::TooCostly);
    }
    machine.fuel = machine.fuel.saturating_add(savings);
    Ok(())
}

fn by_rows(
    machine: &mut Machine<'_>,
    the_loop: &Loop<'_>,
    rows: &mut List<Row>,
    errno: [i64; 2],
    decision: &mut Decision,
) -> Outcome {
    *decision = Decision::default();
    machine.loaded.truncate(0);
    decision.totals = rows::gather(machine, the_loop, u32::MAX, rows)?;
    require(decision.totals.count <= u32::MAX.into(), Verdict::TooCostly)?;
    require_work(&mut decision.totals, the_loop)?;
    require(decision.totals.terms == 0, Verdict::Unbounded)?;
    decision.totals.is_uneven = true;
    private::trace(machine, the_loop.private, &mut decision.extents)?;
    let mut reserved = [errno; MOST_ARRAYS + 1];
    for (array, extent) in decision.extents.iter().enumerate() {
        require(!reserved.iter().any(|&other| intersect(other, extent.span)), Verdict::Overlap)?;
        reserved[array] = extent.span;
    }
    rows::check(machine, rows, &reserved)?;
    require_cheap(machine, the_loop, decision)
}

/// Weighs what each run costs before and after its threads work.
fn require_cheap(machine: &Machine<'_>, the_loop: &Loop<'_>, decision: &Decision) -> Outcome {
    let mut cost = machine.loaded.len() as u64 * RELOAD_COST;
    for (array, Extent { span, inherited, .. }) in the_loop.plan.arrays.iter().zip(&decision.extents) {
        let bins = if array.role == Role::Bins { span[1] - span[0] } else { 0 };
        require(bins <= MOST_BINS, Verdict::TooCostly)?;
        cost += (bins + (inherited[1] - inherited[0]) / 8) as u64;
    }
    let Totals { count, work, terms, .. } = decision.totals;
    require(cost <= work / 4 && terms.saturating_mul(count) <= work / WORK_FOR_A_TERM, Verdict::TooCostly)
}
