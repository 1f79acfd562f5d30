//! Normal forms and the answers of [`Facts`] against enumerating a small box.

use fastrand::Rng;

use super::{Definition, Facts, Kind, Linear, Row, Symbols, Var};
use crate::{Budget, Int};

const REACH: i64 = 4;
type Point = [i64; 3];

fn value(expr: &Linear, point: &Point, symbols: &Symbols) -> i64 {
    let small = |value: &Int| value.to_i64().unwrap();
    let variable = |var: Var| match (var, symbols.definition(var).as_deref()) {
        (Var::Counter(depth), _) => point[depth as usize],
        (_, Some(Definition::Floor(top, bottom))) => value(top, point, symbols).div_euclid(small(bottom)),
        _ => unreachable!("the tests use counters and floors"),
    };
    small(&expr.constant) + expr.terms.iter().map(|(var, factor)| small(factor) * variable(*var)).sum::<i64>()
}

fn satisfies(kind: &Kind, value: i64) -> bool {
    match kind {
        Kind::NonNegative => value >= 0,
        Kind::Zero => value == 0,
        Kind::MultipleOf(modulus) => Int::new(value).is_multiple_of(modulus),
    }
}

fn holds(row: &Row, point: &Point, symbols: &Symbols) -> bool {
    satisfies(&row.kind, value(&row.expr, point, symbols))
}

fn points() -> Vec<Point> {
    let range = || -REACH..=REACH;
    range().flat_map(|x| range().flat_map(move |y| range().map(move |z| [x, y, z]))).collect()
}

fn random_expr(rng: &mut Rng, symbols: &Symbols) -> Linear {
    let mut expr = Linear::from(Int::new(rng.i64(-6..=6)));
    (0..3).for_each(|depth| expr.add_term(Var::counter(depth), Int::new(rng.i64(-5..=5) * rng.i64(0..=1))));
    let divisor = rng.i64(2..=5);
    match rng.u8(..8) {
        0 | 1 => {
            let floor = symbols.floor(random_expr(rng, symbols), &divisor.into());
            expr.add_multiple(&rng.i64(-3..=3).into(), &floor);
        }
        2 => {
            expr.add_multiple(&Int::new(-divisor), &symbols.floor(expr.clone(), &divisor.into()));
            expr = expr.plus(&rng.i64(-divisor..=1).into()).times(&Int::new(if rng.bool() { 1 } else { -1 }));
        }
        _ => {}
    }
    expr
}

fn random_kind(rng: &mut Rng) -> Kind {
    match rng.u8(..6) {
        0 => Kind::Zero,
        1 => Kind::MultipleOf(rng.i64(2..=6).into()),
        _ => Kind::NonNegative,
    }
}

#[test]
fn normal_forms_and_negations_keep_their_meaning() {
    let budget = Budget::new(u64::MAX);
    for mut rng in (0..300).map(Rng::with_seed) {
        let symbols = Symbols::new(&budget);
        let (kind, expr, divisor) = (random_kind(&mut rng), random_expr(&mut rng, &symbols), rng.i64(1..=6));
        let (row, floor) = (symbols.row(kind.clone(), expr.clone()), symbols.floor(expr.clone(), &divisor.into()));
        let negations = symbols.negate(&row);
        for point in points().iter().step_by(5) {
            let plain = value(&expr, point, &symbols);
            assert_eq!(value(&floor, point, &symbols), plain.div_euclid(divisor));
            assert_eq!(holds(&row, point, &symbols), satisfies(&kind, plain), "{kind:?} {expr:?} {row:?}");
            let n_negations = negations.iter().filter(|negation| holds(negation, point, &symbols)).count();
            assert_eq!(n_negations, usize::from(!satisfies(&kind, plain)));
        }
    }
}

#[test]
fn facts_are_never_wrong_and_seldom_unsure() {
    let budget = Budget::new(u64::MAX);
    let (mut implied, mut proved) = (0, 0);
    for mut rng in (0..300).map(Rng::with_seed) {
        let symbols = Symbols::new(&budget);
        let (mut facts, mut inside) = (Facts::new(&symbols), points());
        for (depth, sign) in (0..3).flat_map(|depth| [(depth, 1), (depth, -1)]) {
            let side = Linear::from(Var::counter(depth)).times(&Int::new(sign)).plus(&REACH.into());
            facts.assume(&symbols.non_negative(side));
        }
        for _ in 0..6 {
            let row = symbols.row(random_kind(&mut rng), random_expr(&mut rng, &symbols));
            let values: Vec<i64> = inside.iter().map(|point| value(&row.expr, point, &symbols)).collect();
            let n_holding = values.iter().filter(|value| satisfies(&row.kind, **value)).count();
            assert!(!facts.implies(&row) || n_holding == inside.len());
            assert!(!facts.contradicts(&row) || n_holding == 0);
            assert!(facts.upper_bound(&row.expr).is_none_or(|bound| values.iter().all(|value| bound >= *value)));
            let residue = facts.residue(&row.expr, &Int::new(4));
            assert!(residue.is_none_or(|residue| values.iter().all(|value| residue == value.rem_euclid(4))));
            implied += usize::from(n_holding == inside.len());
            proved += usize::from(facts.implies(&row));
            facts.assume(&row);
            inside.retain(|point| holds(&row, point, &symbols));
            assert!(!facts.is_empty() || inside.is_empty());
        }
    }
    assert!(proved * 10 >= implied * 8, "proved {proved} of {implied}");
}
