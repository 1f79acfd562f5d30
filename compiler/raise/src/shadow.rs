//! What constraints on counters imply for the parameters, by Fourier-Motzkin elimination.
//!
//! A constraint says that a polynomial is not negative; each monomial counts as an integer variable of its own. The
//! result holds wherever the input has an integer solution, and may hold elsewhere too. So a constraint can always be
//! dropped, which is how the work is bounded.

use std::collections::{BTreeMap, BTreeSet};

use crate::polynomial::{Atom, Monomial, Polynomial, is_counter};

const MOST_CONSTRAINTS: usize = 64;
const LARGEST_COEFFICIENT: i128 = 1 << 40;
const LARGEST_CONSTANT: i128 = 1 << 80;

fn gcd(a: i128, b: i128) -> i128 {
    if b == 0 { a.abs() } else { gcd(b, a % b) }
}

/// Tightens each constraint, and keeps the strongest of those that are parallel. `None` if one is plainly false.
fn normalised(constraints: impl IntoIterator<Item = Polynomial>) -> Option<Vec<Polynomial>> {
    let mut strongest: BTreeMap<Polynomial, i128> = BTreeMap::new();
    for constraint in constraints {
        let constant = constraint.constant();
        let divisor = constraint.variable_terms().map(|(_, coefficient)| coefficient).fold(0, gcd);
        if divisor == 0 {
            (constant >= 0).then_some(())?;
            continue;
        }
        let direction = (constraint + -constant).map_coefficients(|coefficient| coefficient / divisor);
        if constant.abs() <= LARGEST_CONSTANT && direction.terms().all(|(_, c)| c.abs() <= LARGEST_COEFFICIENT) {
            let least = strongest.entry(direction).or_insert(i128::MAX);
            *least = constant.div_euclid(divisor).min(*least);
        }
    }
    Some(strongest.into_iter().take(MOST_CONSTRAINTS).map(|(direction, constant)| direction + constant).collect())
}

fn eliminate(constraints: &[Polynomial], is_dropped: impl Fn(&Monomial) -> bool) -> Option<Vec<Polynomial>> {
    let monomials = constraints.iter().flat_map(Polynomial::variable_terms).map(|(monomial, _)| monomial);
    let dropped: BTreeSet<&Monomial> = monomials.filter(|monomial| is_dropped(monomial)).collect();
    let mut constraints = normalised(constraints.iter().cloned())?;
    for variable in dropped.into_iter().rev() {
        let with_sign = |sign: i128| constraints.iter().filter(move |each| each.coefficient(variable).signum() == sign);
        let pairs = with_sign(1).flat_map(|lower| with_sign(-1).map(move |upper| (lower, upper)));
        let combined =
            pairs.map(|(lower, upper)| lower * -upper.coefficient(variable) + &(upper * lower.coefficient(variable)));
        constraints = normalised(with_sign(0).cloned().chain(combined))?;
    }
    Some(constraints)
}

/// Constraints without counters that hold wherever these have a solution. `None` if they never have one.
pub fn shadow(constraints: &[Polynomial]) -> Option<Vec<Polynomial>> {
    let rest = eliminate(constraints, |monomial| monomial.iter().copied().any(is_counter))?;
    eliminate(&rest, |_| true).map(|_| rest)
}

/// A fraction with a positive denominator.
pub type Bound = (Polynomial, i128);

/// Lower and upper bounds without counters on an affine `value` where `domain` holds. `None` if it never does.
pub fn bounds(value: &Polynomial, domain: &[Polynomial]) -> Option<[Vec<Bound>; 2]> {
    let unknown = [Atom::Unknown(0)];
    let excess = value.clone() - &unknown[0].into();
    let rest = shadow(&[domain, &[-&excess, excess]].concat())?;
    Some([1, -1].map(|sign| {
        let bounding = rest.iter().map(|each| (each, each.coefficient(&unknown))).filter(|(_, c)| c.signum() == sign);
        let solved = bounding.map(|(each, c)| (&(each.clone() - &Polynomial::term(&unknown, c)) * -sign, c.abs()));
        solved.filter(|(numerator, _)| numerator.is_computable()).collect()
    }))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const ATOMS: [Atom; 3] = [Atom::Parameter(0), Atom::Counter(0), Atom::Counter(1)];

    fn affine() -> impl Strategy<Value = Polynomial> {
        ([-3i128..=3, -3..=3, -3..=3], -6i128..=6).prop_map(|(coefficients, constant)| {
            ATOMS.iter().zip(coefficients).map(|(&atom, c)| (vec![atom], c)).collect::<Polynomial>() + constant
        })
    }

    fn at(polynomial: &Polynomial, point: [i128; 3]) -> i128 {
        polynomial.constant() + (0..3).map(|at| polynomial.coefficient(&[ATOMS[at]]) * point[at]).sum::<i128>()
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(8), failure_persistence: None, ..Default::default() })]

        #[test]
        fn every_solution_is_within_the_shadow_and_the_bounds(
            domain in prop::collection::vec(affine(), 1..6),
            value in affine(),
        ) {
            let (cast, range) = (shadow(&domain), bounds(&value, &domain));
            let points = (0..729).map(|index| [index % 9 - 4, index / 9 % 9 - 4, index / 81 - 4]);
            for point in points.filter(|&point| domain.iter().all(|constraint| at(constraint, point) >= 0)) {
                let cast = cast.as_ref().expect("there is a solution");
                prop_assert!(cast.iter().all(|each| each.has_only_parameters() && at(each, point) >= 0));
                let [lower, upper] = range.as_ref().expect("there is a solution");
                prop_assert!(lower.iter().all(|(bound, scale)| at(bound, point) <= scale * at(&value, point)));
                prop_assert!(upper.iter().all(|(bound, scale)| at(bound, point) >= scale * at(&value, point)));
            }
        }
    }
}
