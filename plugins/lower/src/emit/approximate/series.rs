//! Computes the constants of the approximations, with exactly rounded arithmetic alone, so that every host agrees.

/// The coefficients, lowest first, of a polynomial that is within `tolerance` of `series` from `low` to `high`.
///
/// This is Chebyshev economisation. Of all polynomials that start with x^n, the interval's Chebyshev polynomial strays
/// least from zero, by 2 (width / 4)^n. Subtracting a multiple of it removes the highest term at that known price.
pub fn economize(mut series: Vec<f64>, [low, high]: [f64; 2], tolerance: f64) -> Vec<f64> {
    let (middle, quarter) = ((low + high) / 2.0, (high - low) / 4.0);
    let mut chebyshev = vec![vec![2.0], vec![-middle, 1.0]];
    let mut peaks = vec![2.0, 2.0 * quarter];
    for degree in 2..series.len() {
        let at = |back: usize, power: usize| chebyshev[degree - back].get(power).copied().unwrap_or(0.0);
        let raised = |power: usize| power.checked_sub(1).map_or(0.0, |lower| at(1, lower));
        let next = (0..=degree).map(|power| raised(power) - middle * at(1, power) - quarter * quarter * at(2, power));
        chebyshev.push(next.collect());
        peaks.push(peaks[degree - 1] * quarter);
    }
    let mut error = 0.0;
    for degree in (1..series.len()).rev() {
        let top = series[degree];
        error += top.abs() * peaks[degree];
        if error > tolerance {
            break;
        }
        series.pop();
        series.iter_mut().zip(&chebyshev[degree]).for_each(|(term, removed)| *term -= top * removed);
    }
    series
}

/// The first terms of a series, from its `term` for each power. The rest are negligible for a variable up to 1.
pub fn taylor(term: impl Fn(u32) -> f64) -> Vec<f64> {
    (0..20).map(term).collect()
}

pub fn factorial(number: u32) -> f64 {
    (1..=number).map(f64::from).product()
}

/// -1 to the `power`.
pub fn alternating(power: u32) -> f64 {
    if power.is_multiple_of(2) { 1.0 } else { -1.0 }
}

/// Cuts the sum of `words`, each below the last bit of the one before, into `count` pieces.
///
/// All but the last piece have at most `bits` significant bits, so that their products with small integers are exact.
pub fn pieces(words: [f64; 3], bits: u32, count: usize) -> Vec<f64> {
    let sum_and_error = |large: f64, small: f64| (large + small, small - ((large + small) - large));
    let [mut high, mut middle, mut low] = words;
    let mut pieces = Vec::new();
    for _ in 1..count {
        let piece = f64::from_bits(high.to_bits() & (u64::MAX << (f64::MANTISSA_DIGITS - bits)));
        pieces.push(piece);
        (high, middle) = sum_and_error(high - piece, middle);
        (middle, low) = sum_and_error(middle, low);
    }
    pieces.push(high);
    pieces
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn at(coefficients: &[f64], x: f64) -> f64 {
        coefficients.iter().rev().fold(0.0, |sum, coefficient| sum * x + coefficient)
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn economizing_keeps_to_the_tolerance(low in -1.0..0.0, high in 0.1..1.0, digits in 2..13, share in 0.0..=1.0) {
            let (series, tolerance) = (taylor(|power| 1.0 / factorial(power)), 0.1f64.powi(digits));
            let short = economize(series.clone(), [low, high], tolerance);
            let x: f64 = low + share * (high - low);
            prop_assert!(short.len() <= 13);
            prop_assert!((at(&short, x) - at(&series, x)).abs() <= tolerance + 1e-14);
        }

        #[test]
        fn pieces_are_short_and_add_up(number in 1i128 << 119..1 << 120, bits in 24u32..34) {
            let high = number as f64;
            let middle = (number - high as i128) as f64;
            let cut = pieces([high, middle, (number - high as i128 - middle as i128) as f64], bits, 4);
            prop_assert!(cut[..3].iter().all(|piece| piece.to_bits().trailing_zeros() >= 53 - bits));
            prop_assert_eq!(cut.iter().map(|&piece| piece as i128).sum::<i128>(), number);
        }
    }
}
