//! Iteration spaces. Schedules count iterations from zero, so no bound near the end of its type can overflow them.

use core::ops::Range;

/// The values of a loop variable, as the bits of a `long` or an `unsigned long long`.
#[derive(Clone, Copy, PartialEq, Default, Debug)]
pub struct Space {
    start: u64,
    step: u64,
    end: u64,
    pub count: u64,
}

impl Space {
    pub fn signed(start: i64, end: i64, step: i64) -> Self {
        let runs = if step > 0 { start < end } else { start > end };
        let count = if runs && step != 0 { start.abs_diff(end).div_ceil(step.unsigned_abs()) } else { 0 };
        Self { start: start as u64, step: step as u64, end: end as u64, count }
    }

    /// A loop that counts down has a negated `step`.
    pub fn unsigned(up: bool, start: u64, end: u64, step: u64) -> Self {
        let (runs, stride) = if up { (start < end, step) } else { (start > end, step.wrapping_neg()) };
        Self { start, step, end, count: if runs && step != 0 { start.abs_diff(end).div_ceil(stride) } else { 0 } }
    }

    pub fn up_to(count: u64) -> Self {
        Self { start: 0, step: 1, end: count, count }
    }

    /// The first value of some `iterations`, and the bound to stop at. A step past the last one could overflow.
    #[inline]
    pub fn bounds(&self, iterations: Range<u64>) -> [u64; 2] {
        let value = |iteration: u64| self.start.wrapping_add(iteration.wrapping_mul(self.step));
        [value(iterations.start), if iterations.end == self.count { self.end } else { value(iterations.end) }]
    }
}

/// Share `index` of `total` items cut into `parts`, the larger shares first. GCC's inline static schedule is the same.
pub fn even_share(total: u64, parts: u64, index: u64) -> Range<u64> {
    let (size, larger) = (total / parts, total % parts);
    let start = index * size + index.min(larger);
    start..start + size + u64::from(index < larger)
}

/// The index of the [`even_share`] that holds `item`, which is below `total`.
pub fn share_holding(total: u64, parts: u64, item: u64) -> u64 {
    let (size, larger) = (total / parts, total % parts);
    if item < larger * size + larger { item / (size + 1) } else { (item - larger) / size }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    /// What the loop does in arithmetic that cannot overflow.
    fn plain(start: i128, end: i128, step: i128) -> Vec<u64> {
        let values = std::iter::successors(Some(start), |value| Some(value + step));
        values.take_while(|&value| if step > 0 { value < end } else { value > end }).map(|value| value as u64).collect()
    }

    fn values(space: Space) -> Vec<u64> {
        (0..space.count).map(|iteration| space.bounds(iteration..iteration + 1)[0]).collect()
    }

    fn near_an_end() -> impl Strategy<Value = u64> {
        (prop_oneof![Just(0u64), Just(1 << 63)], -40i64..40).prop_map(|(end, offset)| end.wrapping_add_signed(offset))
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default()
        })]

        #[test]
        fn spaces_match_wide_arithmetic(start in near_an_end(), end in near_an_end(), steps in 1u64..50, up: bool) {
            let stride = |distance: u64| (distance / steps).clamp(1, i64::MAX as u64) as i64 * if up { 1 } else { -1 };
            let step = stride(start.abs_diff(end));
            let space = Space::unsigned(up, start, end, step as u64);
            prop_assert_eq!(values(space), plain(start.into(), end.into(), step.into()));

            let (start, end) = (start as i64, end as i64);
            let step = stride(start.abs_diff(end));
            let space = Space::signed(start, end, step);
            prop_assert_eq!(values(space), plain(start.into(), end.into(), step.into()));
            prop_assert_eq!(space.bounds(0..space.count)[1], end as u64);
        }

        #[test]
        fn shares_tile_the_items(total in 0u64..200, parts in 1u64..20) {
            let owned = |index| even_share(total, parts, index).map(move |item| (item, index));
            let expected = (0..total).map(|item| (item, share_holding(total, parts, item)));
            prop_assert!((0..parts).flat_map(owned).eq(expected));
        }
    }
}
