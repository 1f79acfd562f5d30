//! What constraints on counters imply for the parameters, by the engine's Fourier-Motzkin elimination.
//!
//! A constraint says that a polynomial is not negative; each monomial counts as an integer variable of its own. The
//! result holds wherever the input has an integer solution, and may hold elsewhere too. So a constraint can always be
//! dropped, which is how the work is bounded.

use std::collections::BTreeSet;

use skewer_polyhedral::{Budget, Int, System};

use crate::polynomial::{Atom, Monomial, Polynomial, is_counter};

const MOST_CONSTRAINTS: usize = 64;
const MOST_WORK: u64 = 1 << 16;
const LARGEST_COEFFICIENT: u128 = 1 << 40;
const LARGEST_CONSTANT: u128 = 1 << 80;

fn has_counter(monomial: &Monomial) -> bool {
    monomial.iter().copied().any(is_counter)
}

/// The constraint that `row` states, unless its numbers are too large to work with.
fn constraint_of(row: &[Int], columns: &[&Monomial]) -> Option<Polynomial> {
    let term = |(&monomial, entry): (&&Monomial, &Int)| {
        let largest = if monomial.is_empty() { LARGEST_CONSTANT } else { LARGEST_COEFFICIENT };
        let coefficient = entry.to_i128().filter(|value| value.unsigned_abs() <= largest)?;
        Some((monomial.clone(), coefficient))
    };
    columns.iter().zip(row).filter(|(_, entry)| !entry.is_zero()).map(term).collect()
}

/// Constraints without counters that hold wherever these have a solution. `None` if they never have one.
pub fn project(constraints: &[Polynomial]) -> Option<Vec<Polynomial>> {
    let constant = Monomial::new();
    let monomials = constraints.iter().flat_map(Polynomial::terms).map(|(monomial, _)| monomial);
    let monomials: BTreeSet<&Monomial> = monomials.chain([&constant]).collect();
    let (dropped, kept): (Vec<&Monomial>, Vec<&Monomial>) = monomials.into_iter().partition(|each| has_counter(each));
    let columns = [&kept[..], &dropped].concat();
    let mut system = System::new(columns.len() - 1);
    for constraint in constraints {
        let row: Vec<Int> = columns.iter().map(|monomial| constraint.coefficient(monomial).into()).collect();
        system.add_inequality(&row);
    }

    // Where the budget runs out, the rows so far still hold, and those without a counter are of use.
    let budget = Budget::new(MOST_WORK);
    if matches!(system.project_loosely(kept.len()..columns.len(), &budget), Ok(false)) {
        return None;
    }
    let rows = system.inequalities.rows().filter(|row| row[kept.len()..].iter().all(Int::is_zero));
    let mut projected: Vec<Polynomial> = rows.filter_map(|row| constraint_of(row, &kept)).collect();
    projected.sort_by_cached_key(|constraint| constraint.clone() + -constraint.constant());
    projected.truncate(MOST_CONSTRAINTS);
    let is_empty = matches!(system.project_loosely(1..kept.len(), &budget), Ok(false));
    (!is_empty).then_some(projected)
}

/// A fraction with a positive denominator.
pub type Bound = (Polynomial, i128);

/// Lower and upper bounds without counters on an affine `value` where `domain` holds. `None` if it never does.
pub fn bounds(value: &Polynomial, domain: &[Polynomial]) -> Option<[Vec<Bound>; 2]> {
    let unknown = [Atom::Unknown(0)];
    let excess = value.clone() - &unknown[0].into();
    let rest = project(&[domain, &[-&excess, excess]].concat())?;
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
    use crate::flow::LoopId;

    const ATOMS: [Atom; 3] = [Atom::Parameter(0), Atom::Counter(LoopId(0)), Atom::Counter(LoopId(1))];

    fn affine() -> impl Strategy<Value = Polynomial> {
        ([-3i128..=3, -3..=3, -3..=3], -6i128..=6).prop_map(|(coefficients, constant)| {
            ATOMS.iter().zip(coefficients).map(|(&atom, c)| (vec![atom], c)).collect::<Polynomial>() + constant
        })
    }

    fn at(polynomial: &Polynomial, point: [i128; 3]) -> i128 {
        polynomial.constant() + (0..3).map(|at| polynomial.coefficient(&[ATOMS[at]]) * point[at]).sum::<i128>()
    }

    #[test]
    fn a_system_too_dense_for_the_budget_keeps_its_solutions() {
        let counter = |number: i128| vec![Atom::Counter(LoopId(number as usize))];
        let dense = |row: i128| (0..12).map(move |at| (counter(at), (row * row * 7 + at * at * row + at) % 19 - 9));
        let mut domain: Vec<Polynomial> = (0..40).map(|row| dense(row).collect::<Polynomial>() + 5).collect();
        let at_least_one = Polynomial::from(ATOMS[0]) + -1;
        domain.push(at_least_one.clone());
        assert_eq!(project(&domain), Some(vec![at_least_one]));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(8), failure_persistence: None, ..Default::default() })]

        #[test]
        fn every_solution_is_within_the_projection_and_the_bounds(
            domain in prop::collection::vec(affine(), 1..6),
            value in affine(),
        ) {
            let (projected, range) = (project(&domain), bounds(&value, &domain));
            let points = (0..729).map(|index| [index % 9 - 4, index / 9 % 9 - 4, index / 81 - 4]);
            for point in points.filter(|&point| domain.iter().all(|constraint| at(constraint, point) >= 0)) {
                let projected = projected.as_ref().expect("there is a solution");
                prop_assert!(projected.iter().all(|each| each.has_only_parameters() && at(each, point) >= 0));
                let [lower, upper] = range.as_ref().expect("there is a solution");
                prop_assert!(lower.iter().all(|(bound, scale)| at(bound, point) <= scale * at(&value, point)));
                prop_assert!(upper.iter().all(|(bound, scale)| at(bound, point) >= scale * at(&value, point)));
            }
        }
    }
}
