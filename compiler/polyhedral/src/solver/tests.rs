//! The simplex against plain elimination.

use fastrand::Rng;

use crate::{Budget, Int, Optimum, Rational, Simplex, System, row};

fn random_row(rng: &mut Rng) -> Vec<Int> {
    (0..4).map(|_| Int::new(rng.i64(-5..=5))).collect()
}

#[test]
fn the_simplex_agrees_with_fourier_motzkin() {
    for seed in 0..200 {
        let rng = &mut Rng::with_seed(seed);
        let (budget, mut system, objective) = (&Budget::default(), System::new(3), random_row(rng));
        (0..rng.usize(2..8)).for_each(|_| system.add_inequality(&random_row(rng)));
        (0..rng.usize(..2)).for_each(|_| system.add_equality(&random_row(rng)));
        let found = Simplex::from_system(&system, budget).unwrap().minimize(&objective, budget).unwrap();

        let mut rows: Vec<Vec<Int>> = system.inequalities.rows().map(|row| [row, &[Int::ZERO]].concat()).collect();
        rows.extend(
            system
                .equalities
                .rows()
                .flat_map(|row| [row.to_vec(), row::negated(row)])
                .map(|row| [row, vec![Int::ZERO]].concat()),
        );
        rows.push([row::negated(&objective), vec![Int::ONE]].concat());
        for column in 1..=3 {
            let side = |sign: i32| rows.iter().filter(move |row| row[column].signum() == sign);
            let pairs = side(1).flat_map(|low| side(-1).map(move |high| (low, high)));
            let sums =
                pairs.map(|(low, high)| (0..5).map(|at| &high[at] * &low[column] - &low[at] * &high[column]).collect());
            rows = side(0).cloned().chain(sums).collect();
        }
        let bounds = rows.iter().filter(|row| row[4].is_positive()).map(|row| Rational::new(-&row[0], row[4].clone()));
        let is_empty = rows.iter().any(|row| row[4].is_zero() && row[0].is_negative());
        assert_eq!(
            found,
            if is_empty { Optimum::Empty } else { bounds.max().map_or(Optimum::Unbounded, Optimum::Finite) }
        );

        let mut lean = system.clone();
        lean.remove_redundant_rational(budget).unwrap();
        assert_eq!(Simplex::from_system(&lean, budget).unwrap().minimize(&objective, budget).unwrap(), found);
    }
}
