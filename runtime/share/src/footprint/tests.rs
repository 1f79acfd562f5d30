use std::collections::BTreeSet;

use proptest::prelude::*;

use super::*;
use crate::plan::Step;
use crate::value::{Form, Value};

const COUNT: i64 = 3;

/// A footprint, and the bytes of each of its iterations.
fn footprints() -> impl Strategy<Value = (Footprint, Vec<BTreeSet<i64>>)> {
    (0..60i64, 1..4i64, -2..3i64, [-25..25i64, -6..6i64], [0..3i64, 0..3i64]).prop_map(
        |(base, bytes, stride, inner, last)| {
            let form = Form { base, slopes: [stride * 12, inner[0], inner[1], 0, 0, 0, 0, 0], step: 0, width: 0 };
            let step = &Step { code: Code::Write, bits: 64, tag: 0, operands: [0; 3], number: 0 };
            let lasts = &[COUNT - 1, last[0], last[1], 0, 0, 0, 0, 0];
            let access = Access { step, address: &Value::Linear(form), bytes, is_sure: true, lasts, iteration: 0 };
            let mut footprint = Footprint::of(&access).unwrap();
            footprint.compact();
            let touched = |i: i64| {
                let starts = (0..=last[0])
                    .flat_map(|x| (0..=last[1]).map(move |y| base + stride * 12 * i + inner[0] * x + inner[1] * y));
                starts.flat_map(|start| start..start + bytes).collect()
            };
            (footprint, (0..COUNT).map(touched).collect())
        },
    )
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), cases: 5000, ..Default::default() })]

    #[test]
    fn iterations_meet_as_their_bytes_do((a, own) in footprints(), (b, others) in footprints()) {
        let pairs = (0..COUNT as usize).flat_map(|i| (0..COUNT as usize).map(move |j| (i, j)));
        // With unequal strides, the test does not tell an iteration from another.
        let expected = pairs.filter(|(i, j)| i != j || a.stride != b.stride).any(|(i, j)| !own[i].is_disjoint(&others[j]));
        prop_assert_eq!(a.meets(&b, COUNT), expected);
    }
}
