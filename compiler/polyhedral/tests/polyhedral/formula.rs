//! Random Presburger formulas, with a plain evaluator that shares nothing with the engine.

use std::collections::BTreeSet;

use fastrand::Rng;
use skewer_polyhedral::{Int, Map, row};

/// Each variable of a formula stays within this distance of zero.
pub const RADIUS: i64 = 3;

pub type Points = BTreeSet<Vec<i64>>;

enum Term {
    Linear(Vec<i64>),
    /// `linear + factor * floor(inner / divisor)`
    Floor(Vec<i64>, i64, Box<Term>, i64),
}

enum Formula {
    AtLeastZero(Term),
    Zero(Term),
    Multiple(Term, i64),
    And(Vec<Formula>),
    Or(Vec<Formula>),
    Not(Box<Formula>),
    Exists(Box<Formula>),
}

fn name(var: usize) -> String {
    if var == 0 { "n".into() } else { format!("x{var}") }
}

impl Term {
    fn random(rng: &mut Rng, n_vars: usize, plain: bool) -> Term {
        let size = if rng.u8(..4) == 0 { 4 } else { 1 };
        let mut linear: Vec<i64> =
            (0..=n_vars).map(|_| if rng.u8(..4) == 0 { 0 } else { rng.i64(-size..=size) }).collect();
        linear[0] = rng.i64(-2..=4);
        if plain || rng.u8(..5) > 0 {
            return Term::Linear(linear);
        }
        Term::Floor(linear, rng.i64(-3..=3), Box::new(Term::random(rng, n_vars, false)), rng.i64(2..=5))
    }

    fn value(&self, point: &[i64]) -> i64 {
        let linear = |row: &[i64]| row[0] + row[1..].iter().zip(point).map(|(factor, x)| factor * x).sum::<i64>();
        match self {
            Term::Linear(row) => linear(row),
            Term::Floor(row, factor, inner, divisor) => linear(row) + factor * inner.value(point).div_euclid(*divisor),
        }
    }

    fn text(&self) -> String {
        let linear = |row: &[i64]| {
            (1..row.len())
                .fold(row[0].to_string(), |text, column| format!("{text} + {}{}", row[column], name(column - 1)))
        };
        match self {
            Term::Linear(row) => linear(row),
            Term::Floor(row, factor, inner, divisor) => {
                format!("{} + {factor} * floor(({}) / {divisor})", linear(row), inner.text())
            }
        }
    }
}

impl Formula {
    fn random(rng: &mut Rng, n_vars: usize, depth: usize, plain: bool) -> Formula {
        let several = |rng: &mut Rng, n_vars: usize, most: usize| -> Vec<Formula> {
            (0..rng.usize(2..=most)).map(|_| Formula::random(rng, n_vars, depth - 1, plain)).collect()
        };
        match if depth == 0 { rng.u8(..8) } else { rng.u8(6..16) } {
            0 => Formula::Zero(Term::random(rng, n_vars, plain)),
            1 if !plain => Formula::Multiple(Term::random(rng, n_vars, plain), rng.i64(2..=4)),
            1..8 => Formula::AtLeastZero(Term::random(rng, n_vars, plain)),
            8..11 => Formula::Or(several(rng, n_vars, 2)),
            11 => Formula::Not(Box::new(Formula::random(rng, n_vars, depth - 1, plain))),
            12 if !plain => Formula::Exists(Box::new(Formula::And(several(rng, n_vars + 1, 3)))),
            _ => Formula::And(several(rng, n_vars, 3)),
        }
    }

    fn holds(&self, point: &[i64]) -> bool {
        match self {
            Formula::AtLeastZero(term) => term.value(point) >= 0,
            Formula::Zero(term) => term.value(point) == 0,
            Formula::Multiple(term, modulus) => term.value(point) % modulus == 0,
            Formula::And(all) => all.iter().all(|formula| formula.holds(point)),
            Formula::Or(any) => any.iter().any(|formula| formula.holds(point)),
            Formula::Not(formula) => !formula.holds(point),
            Formula::Exists(body) => (-RADIUS..=RADIUS).any(|value| body.holds(&[point, &[value]].concat())),
        }
    }

    fn text(&self, n_vars: usize) -> String {
        let list = |all: &[Formula]| all.iter().map(|formula| formula.text(n_vars)).collect::<Vec<_>>();
        match self {
            Formula::AtLeastZero(term) => format!("{} >= 0", term.text()),
            Formula::Zero(term) => format!("{} = 0", term.text()),
            Formula::Multiple(term, modulus) => format!("({}) mod {modulus} = 0", term.text()),
            Formula::And(all) => format!("({})", list(all).join(" and ")),
            Formula::Or(any) => format!("({})", list(any).join(" or ")),
            Formula::Not(formula) => format!("not ({})", formula.text(n_vars)),
            Formula::Exists(body) => {
                format!("exists ({0} : -{RADIUS} <= {0} <= {RADIUS} and {1})", name(n_vars), body.text(n_vars + 1))
            }
        }
    }
}

/// All points with `n_vars` coordinates within `radius` of zero.
pub fn cube(n_vars: usize, radius: i64) -> Vec<Vec<i64>> {
    let extend = |point: Vec<i64>| (-radius..=radius).map(move |value| [&point[..], &[value]].concat());
    (0..n_vars).fold(vec![Vec::new()], |points, _| points.into_iter().flat_map(extend).collect())
}

pub fn point(values: &[i64]) -> Vec<Int> {
    row::from_i64(values)
}

/// A bounded set or map with the one parameter `n`, and its points.
pub struct Example {
    pub text: String,
    pub map: Map,
    pub points: Points,
}

impl Example {
    pub fn set(rng: &mut Rng, dimensions: usize) -> Example {
        Example::random(rng, None, dimensions)
    }

    pub fn map(rng: &mut Rng, n_in: usize, n_out: usize) -> Example {
        Example::random(rng, Some(n_in), n_out)
    }

    fn random(rng: &mut Rng, n_in: Option<usize>, n_out: usize) -> Example {
        let n_vars = 1 + n_in.unwrap_or(0) + n_out;
        let (plain, depth) = (rng.u8(..3) == 0, rng.usize(1..=2));
        let formula = Formula::random(rng, n_vars, depth, plain);
        let names: Vec<String> = (0..n_vars).map(name).collect();
        let domain = n_in.map_or(String::new(), |n_in| format!("[{}] -> ", names[1..=n_in].join(", ")));
        let (range, all) = (names[n_vars - n_out..].join(", "), names.join(", "));
        let text =
            format!("[n] -> {{ {domain}[{range}] : -{RADIUS} <= {all} <= {RADIUS} and {} }}", formula.text(n_vars));
        let map = text.parse().unwrap_or_else(|error| panic!("{text}: {error}"));
        Example { map, points: cube(n_vars, RADIUS).into_iter().filter(|point| formula.holds(point)).collect(), text }
    }
}

/// Compares the two a little beyond where the expected points can lie.
#[track_caller]
pub fn assert_points(actual: &Map, expected: &Points, what: &str) {
    let radius = expected.iter().flatten().map(|value| value.abs()).fold(RADIUS, i64::max) + 1;
    for candidate in cube(actual.space().n_vars(), radius) {
        let is_expected = expected.contains(&candidate);
        assert_eq!(actual.contains(&point(&candidate)), is_expected, "{what}\ngave {actual}\nat {candidate:?}");
    }
}
