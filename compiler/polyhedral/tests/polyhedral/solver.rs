//! Numbers and the integer search.

use fastrand::Rng;
use skewer_polyhedral::{Budget, Int, System, row};

use crate::for_seeds;
use crate::formula::{cube, point};

fn contains(system: &System, at: &[Int]) -> bool {
    let value = |constraint: &[Int]| row::dot(&constraint[1..], at) + &constraint[0];
    system.equalities.rows().all(|row| value(row).is_zero()) && system.inequalities.rows().all(|row| value(row) >= 0)
}

fn random_row(rng: &mut Rng, n_vars: usize, size: i64) -> Vec<Int> {
    (0..=n_vars).map(|_| Int::new(rng.i64(-size..=size))).collect()
}

/// Three variables within 4 of zero, cut by thin slabs.
fn random_polytope(rng: &mut Rng) -> System {
    let mut system = System::new(3);
    for column in 1..=3 {
        for sign in [-1, 1] {
            let bound = system.inequalities.push_zero();
            (bound[0], bound[column]) = (Int::new(4), Int::new(sign));
        }
    }
    for _ in 0..rng.usize(1..=3) {
        let slab = random_row(rng, 3, 9);
        let mut other_side = row::negated(&slab);
        other_side[0] += rng.i64(0..12);
        system.add_inequality(&slab);
        system.add_inequality(&other_side);
    }
    if rng.u8(..4) == 0 {
        system.add_equality(&random_row(rng, 3, 4));
    }
    system
}

#[test]
fn integers_agree_with_i128_at_the_edges_of_a_word() {
    let edges = [i64::MIN, i64::MIN + 1, -(1 << 32), -7, -1, 0, 1, 2, 6, 1 << 32, i64::MAX - 1, i64::MAX];
    let wide = |value: i128| value.to_string().parse::<Int>().unwrap();
    for (left, right) in edges.iter().flat_map(|&left| edges.map(|right| (left, right))) {
        let (a, b, left, right) = (Int::new(left), Int::new(right), i128::from(left), i128::from(right));
        assert_eq!([&a + &b, &a - &b, &a * &b, -&a], [left + right, left - right, left * right, -left].map(wide));
        assert_eq!((&a * &b).cmp(&a), (left * right).cmp(&left));
        assert!(!a.gcd(&b).is_negative() && a.is_multiple_of(&a.gcd(&b)) && b.is_multiple_of(&a.gcd(&b)));
        assert_eq!(a.gcd(&b) * a.lcm(&b), wide((left * right).abs()));
        if right != 0 {
            let floor = (left * right.signum()).div_euclid(right.abs());
            assert_eq!([a.div_floor(&b), a.mod_floor(&b)], [floor, left - floor * right].map(wide));
            assert_eq!((&a * &b).div_exact(&b).to_i64(), a.to_i64());
        }
    }
}

#[test]
fn integer_programs_agree_with_enumeration() {
    let candidates: Vec<Vec<Int>> = cube(3, 4).iter().map(|at| point(at)).collect();
    for_seeds(300, |rng| {
        let (budget, system, objective) = (&Budget::default(), random_polytope(rng), random_row(rng, 3, 20));
        let points: Vec<&Vec<Int>> = candidates.iter().filter(|at| contains(&system, at)).collect();
        let least = points.iter().map(|at| row::dot(&objective[1..], at) + &objective[0]).min();
        assert_eq!(system.is_empty(budget), Ok(points.is_empty()), "{system:?}");
        assert_eq!(system.minimize(&objective, budget).unwrap().finite(), least, "{system:?}");
        assert_eq!(system.lexmin(budget).unwrap().finite().as_ref(), points.first().copied(), "{system:?}");
    });
}

/// A skewed prism over a polytope defeats branching on the variables, and has a point just if the polytope has.
#[test]
fn skewed_unbounded_prisms_are_decided() {
    for_seeds(150, |rng| {
        let (budget, base) = (&Budget::default(), random_polytope(rng));
        let mut prism = base.clone();
        prism.equalities.insert_columns(4, 2);
        prism.inequalities.insert_columns(4, 2);
        prism.add_inequality(&[random_row(rng, 4, 5), vec![Int::new(7)]].concat());
        for _ in 0..12 {
            let (target, source, factor) = (rng.usize(1..=5), rng.usize(1..=5), Int::new(rng.i64(-9..=9)));
            for row in prism.equalities.rows_mut().chain(prism.inequalities.rows_mut()).filter(|_| target != source) {
                row[target] += &row[source] * &factor;
            }
        }
        let expected = base.is_empty(budget).unwrap();
        assert_eq!(prism.is_empty(budget), Ok(expected), "{prism:?}");
        assert_eq!(
            prism.sample(budget).unwrap().map(|at| contains(&prism, &at)),
            (!expected).then_some(true),
            "{prism:?}"
        );
    });
}
