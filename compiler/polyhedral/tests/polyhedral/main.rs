//! The engine against known answers, and against enumerating points.

mod calc;
mod flow;
mod formula;
mod loops;
mod mutations;
mod notation;
mod scheduling;
mod sets;
mod solver;

use std::panic::{AssertUnwindSafe, catch_unwind};

/// Runs `check` on seeded random inputs. `SKEWER_TEST_SCALE=100` runs a hundred times as many.
fn for_seeds(count: u64, check: impl Fn(&mut fastrand::Rng)) {
    let scale: u64 = std::env::var("SKEWER_TEST_SCALE").map_or(1, |scale| scale.parse().expect("a whole number"));
    let fails = |seed: &u64| catch_unwind(AssertUnwindSafe(|| check(&mut fastrand::Rng::with_seed(*seed)))).is_err();
    let failed: Vec<u64> = (0..count * scale).filter(fails).take(10).collect();
    assert!(failed.is_empty(), "these seeds fail: {failed:?}");
}
