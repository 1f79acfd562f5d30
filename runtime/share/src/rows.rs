//! Tests a loop iteration by iteration, where no one formula gives its footprints: row pointers, index tables and
//! triangles. Each access becomes one span of bytes for each iteration, and a sweep over all finds any that meet.

use crate::interpret::{Access, Machine, Totals, Unroll};
use crate::memory::{List, Outcome};
use crate::plan::{Code, Loop, Verdict};

/// What sorting and sweeping cost for each row, in the units of a loop's work.
const ROW_COST: u64 = 600;
const EVERY_ITERATION: u64 = u64::MAX;

#[derive(Clone, Copy, Debug)]
pub struct Row {
    pub span: [i64; 2],
    /// The iteration that touches it.
    pub owner: u64,
    pub is_write: bool,
}

/// Lists what the first so many `iterations` touch.
pub fn gather(
    machine: &mut Machine<'_>,
    the_loop: &Loop<'_>,
    iterations: u32,
    rows: &mut List<Row>,
) -> Outcome<Totals> {
    rows.truncate(0);
    let mut add = |access: &Access<'_>, owner: u64| {
        let row = Row { span: access.span()?, owner, is_write: access.step.code == Code::Write };
        match rows.last_mut() {
            Some(last)
                if (last.owner, last.is_write) == (owner, row.is_write)
                    && last.span[0] <= row.span[1]
                    && row.span[0] <= last.span[1] =>
            {
                crate::footprint::widen(&mut last.span, row.span);
                Ok(())
            }
            _ => rows.push(row),
        }
    };
    let totals =
        machine.run(the_loop.moving, Unroll::Shared(iterations), &mut |access| add(access, access.iteration))?;
    if totals.count <= iterations.into() {
        machine.run(the_loop.fixed, Unroll::Marked, &mut |access| add(access, EVERY_ITERATION))?;
    }
    Ok(totals)
}

/// Tests `rows`, and that none writes what the machine has loaded or touches one of `reserved`.
pub fn check(machine: &mut Machine<'_>, rows: &mut List<Row>, reserved: &[[i64; 2]]) -> Outcome {
    for loaded in machine.loaded.iter() {
        let span = [loaded.address, loaded.address + i64::from(loaded.bytes)];
        rows.push(Row { span, owner: EVERY_ITERATION, is_write: false })?;
    }
    for &span in reserved.iter().filter(|span| span[0] < span[1]) {
        rows.push(Row { span, owner: EVERY_ITERATION - 1, is_write: true })?;
    }
    machine.spend(rows.len() as u64 * ROW_COST)?;
    if are_apart(rows) { Ok(()) } else { Err(Verdict::Overlap) }
}

/// How far the rows so far reach: the farthest, and the farthest that has another owner.
#[derive(Default)]
struct Reach {
    end: Option<(i64, u64)>,
    others_end: Option<i64>,
}

impl Reach {
    fn covers(&self, row: &Row) -> bool {
        let Some((end, owner)) = self.end else { return false };
        let is_own = owner == row.owner && owner != EVERY_ITERATION;
        (if is_own { self.others_end } else { Some(end) }) > Some(row.span[0])
    }

    fn add(&mut self, row: &Row) {
        let new = (row.span[1], row.owner);
        let old = self.end.unwrap_or(new);
        let (far, near) = if new.0 > old.0 { (new, old) } else { (old, new) };
        self.end = Some(far);
        if far.1 != near.1 {
            self.others_end = self.others_end.max(Some(near.0));
        }
    }
}

fn are_apart(rows: &mut [Row]) -> bool {
    sort(rows);
    let (mut reads, mut writes) = (Reach::default(), Reach::default());
    rows.iter().all(|row| {
        let meets = writes.covers(row) || row.is_write && (row.owner == EVERY_ITERATION || reads.covers(row));
        if row.is_write { &mut writes } else { &mut reads }.add(row);
        !meets
    })
}

/// A heap sort, since every object carries this and the library's is ten times as long.
fn sort(rows: &mut [Row]) {
    let count = rows.len();
    for round in (0..count + count / 2).rev() {
        let (mut parent, end) = if round >= count { (round - count, count) } else { (0, round) };
        if round < count {
            rows.swap(0, round);
        }
        while let Some(mut child) = Some(2 * parent + 1).filter(|&child| child < end) {
            child += usize::from(child + 1 < end && rows[child].span[0] < rows[child + 1].span[0]);
            if rows[parent].span[0] >= rows[child].span[0] {
                break;
            }
            rows.swap(parent, child);
            parent = child;
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), cases: 4000, ..Default::default() })]
        #[test]
        fn the_sweep_agrees_with_trying_each_pair(rows in prop::collection::vec((0..60i64, 1..12i64, 0..4u64, any::<bool>()), 0..8)) {
            let row = |(start, bytes, owner, is_write): (i64, i64, u64, bool)| {
                Row { span: [start, start + bytes], owner: owner.wrapping_sub(1), is_write: is_write && owner > 0 }
            };
            let mut rows: Vec<Row> = rows.into_iter().map(row).collect();
            let meet = |a: &Row, b: &Row| a.is_write && a.owner != b.owner && crate::footprint::intersect(a.span, b.span);
            let expected = !rows.iter().any(|a| rows.iter().any(|b| meet(a, b)));
            prop_assert_eq!(are_apart(&mut rows), expected);
        }
    }
}
