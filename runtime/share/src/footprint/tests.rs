use std::collections::BTreeSet;

use proptest::prelude::*;

use super::*;
use crate::plan::Step;
use crate::value::{Form, Value};

const COUNT: i64 = 3;

/// A footprint, and the bytes of each of its iterations, column by column.
fn footprints(is_pipeline: bool) -> impl Strategy<Value = (Footprint, Vec<Vec<BTreeSet<i64>>>)> {
    let columns = if is_pipeline { [4..6i64, 2..3] } else { [-25..25, 0..3] };
    (0..60i64, 1..4i64, -2..3i64, [columns[0].clone(), -6..6], [columns[1].clone(), 0..3]).prop_map(
        move |(base, bytes, stride, inner, last)| {
            let form = Form { base, slopes: [stride * 12, inner[0], inner[1], 0, 0, 0, 0, 0], step: 0, width: 0 };
            let step = &Step { code: Code::Write, bits: 64, tag: 0, operands: [0; 3], number: 0 };
            let lasts = &[COUNT - 1, last[0], last[1], 0, 0, 0, 0, 0];
            let access = Access { step, address: &Value::Linear(form), bytes, is_sure: true, lasts, iteration: 0 };
            let mut footprint = Footprint::of(&access, is_pipeline).unwrap();
            footprint.compact();
            let touched = |i: i64| {
                let starts = |x| (0..=last[1]).map(move |y| base + stride * 12 * i + inner[0] * x + inner[1] * y);
                (0..=last[0]).map(|x| starts(x).flat_map(|start| start..start + bytes).collect()).collect()
            };
            (footprint, (0..COUNT).map(touched).collect())
        },
    )
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), cases: 5000, ..Default::default() })]

    #[test]
    fn iterations_meet_as_their_bytes_do((a, own) in footprints(false), (b, others) in footprints(false)) {
        let pairs = (0..COUNT as usize).flat_map(|i| (0..COUNT as usize).map(move |j| (i, j)));
        // With unequal strides, the test does not tell an iteration from another.
        let expected = pairs.filter(|(i, j)| i != j || a.stride != b.stride).any(|(i, j)| {
            own[i].iter().any(|own| others[j].iter().any(|other| !own.is_disjoint(other)))
        });
        prop_assert_eq!(a.meets(&b, COUNT), expected);
    }

    #[test]
    fn a_pipeline_is_held_by_what_lies_above_and_to_the_right((a, own) in footprints(true), (b, others) in footprints(true)) {
        let cells = || (0..COUNT as usize).flat_map(|row| (0..3).map(move |column| (row, column)));
        let is_unordered = |(i, x): (usize, usize), (j, y): (usize, usize)| {
            (a.stride, a.column) != (b.stride, b.column) || i < j && x > y || i > j && x < y
        };
        let expected = cells().any(|p| cells().any(|q| is_unordered(p, q) && !own[p.0][p.1].is_disjoint(&others[q.0][q.1])));
        prop_assert_eq!(a.meets(&b, COUNT), expected);
    }
}
