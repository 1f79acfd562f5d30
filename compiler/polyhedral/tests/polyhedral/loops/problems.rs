//! Random schedules that can be printed for the engine, and evaluated without it.

use std::fmt::{self, Display, Formatter};

use fastrand::Rng;

/// The variables of a statement's expressions. Every statement has the last two as its dimensions.
pub const NAMES: [&str; 4] = ["n", "m", "i", "j"];
/// No instance has a coordinate beyond this, for the parameters that are tried.
pub const REACH: i64 = 9;

#[derive(Clone)]
pub struct Term {
    constant: i64,
    coefficients: Vec<(usize, i64)>,
    /// Multiples of floors of quotients.
    floors: Vec<(i64, Term, i64)>,
}

impl Term {
    pub fn affine(rng: &mut Rng, wild: bool) -> Term {
        let dimension: &[i64] = if wild { &[-3, -2, -1, -1, 0, 0, 1, 1, 2, 4] } else { &[-1, 0, 0, 1, 1, 1, 2] };
        let choices: [&[i64]; 4] = [&[0, 0, 0, 0, 1, -1], &[0, 0, 0, 0, 0, 1], dimension, dimension];
        let coefficients = choices.iter().map(|choices| choices[rng.usize(..choices.len())]).enumerate().collect();
        Term { constant: rng.i64(-2..=2), coefficients, floors: Vec::new() }
    }

    pub fn random(rng: &mut Rng, wild: bool) -> Term {
        let (term, divisor) = (Term::affine(rng, wild), rng.i64(2..=4));
        match rng.u8(..if wild { 8 } else { 16 }) {
            0 => term.tile(1, divisor),
            1 => term.tile(divisor, divisor),
            2 => Term { floors: term.clone().tile(-divisor, divisor).floors, ..term },
            3 => Term { floors: Term::affine(rng, wild).tile(rng.i64(-2..=2), divisor).floors, ..term },
            _ => term,
        }
    }

    pub fn constant(constant: i64) -> Term {
        Term { constant, coefficients: Vec::new(), floors: Vec::new() }
    }

    pub fn tile(self, factor: i64, size: i64) -> Term {
        Term { floors: vec![(factor, self, size)], ..Term::constant(0) }
    }

    /// The sum of two tile numbers.
    pub fn wavefront(&self, other: &Term) -> Term {
        Term { floors: [&self.floors[..], &other.floors].concat(), ..Term::constant(0) }
    }

    /// `factor * self + offset`, for an affine term.
    pub fn spread(mut self, factor: i64, offset: i64) -> Term {
        self.coefficients.iter_mut().for_each(|(_, coefficient)| *coefficient *= factor);
        Term { constant: self.constant * factor + offset, ..self }
    }

    pub fn at(&self, point: &[i64; 4]) -> i64 {
        let floor = self.floors.iter().map(|(factor, term, divisor)| factor * term.at(point).div_euclid(*divisor));
        self.constant + self.coefficients.iter().map(|(var, factor)| factor * point[*var]).chain(floor).sum::<i64>()
    }
}

impl Display for Term {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let sign = |factor: i64| if factor < 0 { '-' } else { '+' };
        write!(out, "{}", self.constant)?;
        for &(var, factor) in self.coefficients.iter().filter(|(_, factor)| *factor != 0) {
            write!(out, " {} {}{}", sign(factor), factor.abs(), NAMES[var])?;
        }
        let mut floors = self.floors.iter();
        floors.try_for_each(|(by, term, size)| write!(out, " {} {}*floor(({term})/{size})", sign(*by), by.abs()))
    }
}

#[derive(Clone)]
pub enum Formula {
    NonNegative(Term),
    Zero(Term),
    Multiple(Term, i64),
    And(Vec<Formula>),
    Or(Box<[Formula; 2]>),
}

impl Formula {
    pub fn atom(rng: &mut Rng, wild: bool) -> Formula {
        match rng.u8(..if wild { 10 } else { 24 }) {
            0 => Formula::Zero(Term::random(rng, wild)),
            1 | 2 => Formula::Multiple(Term::affine(rng, wild), rng.i64(2..=4)),
            3 => Formula::Or(Box::new([Formula::atom(rng, false), Formula::atom(rng, false)])),
            _ => {
                let term = Term::random(rng, wild);
                Formula::NonNegative(Term { constant: term.constant + 2, ..term })
            }
        }
    }

    /// A box, some of whose sides depend on the parameters, less a few corners.
    pub fn domain(rng: &mut Rng, wild: bool) -> Formula {
        let side = |constant, coefficients| Formula::NonNegative(Term { constant, coefficients, floors: Vec::new() });
        let mut parts = Vec::new();
        for var in [2, 3] {
            parts.push(side(rng.i64(-1..=2), vec![(var, 1)]));
            parts.push(match rng.usize(..4) {
                parameter @ (0 | 1) => side(rng.i64(-2..=1), vec![(parameter, 1), (var, -1)]),
                _ => side(rng.i64(0..=6), vec![(var, -1)]),
            });
        }
        parts.extend((0..rng.usize(..3)).map(|_| Formula::atom(rng, wild)));
        Formula::And(parts)
    }

    pub fn holds(&self, point: &[i64; 4]) -> bool {
        match self {
            Formula::NonNegative(term) => term.at(point) >= 0,
            Formula::Zero(term) => term.at(point) == 0,
            Formula::Multiple(term, modulus) => term.at(point) % modulus == 0,
            Formula::And(parts) => parts.iter().all(|part| part.holds(point)),
            Formula::Or(parts) => parts.iter().any(|part| part.holds(point)),
        }
    }
}

impl Display for Formula {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Formula::NonNegative(term) => write!(out, "{term} >= 0"),
            Formula::Zero(term) => write!(out, "{term} = 0"),
            Formula::Multiple(term, modulus) => write!(out, "({term}) mod {modulus} = 0"),
            Formula::And(parts) => write!(out, "{}", join(parts, " and ")),
            Formula::Or(parts) => write!(out, "({} or {})", parts[0], parts[1]),
        }
    }
}

pub fn join<T: Display>(parts: impl IntoIterator<Item = T>, joint: &str) -> String {
    parts.into_iter().map(|part| part.to_string()).collect::<Vec<_>>().join(joint)
}

/// One schedule dimension for each of `count` statements.
pub fn member(rng: &mut Rng, count: usize, wild: bool) -> Vec<Term> {
    let (shared, stride) = (Term::affine(rng, wild), rng.i64(1..=3));
    match rng.u8(..6) {
        0 => (0..count).map(|_| Term::constant(rng.i64(0..=1))).collect(),
        1 | 2 => (0..count).map(|_| shared.clone().spread(stride, rng.i64(0..=3))).collect(),
        3 => (0..count).map(|_| shared.clone().spread(1, rng.i64(0..=1)).tile(1, stride + 1)).collect(),
        _ => (0..count).map(|_| Term::random(rng, wild)).collect(),
    }
}

/// Constraints on the parameters and the times `t0`, `t1` and so on.
pub fn region(rng: &mut Rng, dimensions: usize) -> String {
    let bound = |rng: &mut Rng| {
        let (time, other) = (rng.usize(..dimensions), rng.usize(..dimensions));
        let limit = ["0", "n", "m", &format!("t{other}"), &format!("2t{other}")][rng.usize(..5)].to_string();
        format!("{}t{time} {} {limit} + {}", rng.i64(1..=2), ["<=", ">=", "<", ">", "="][rng.usize(..5)], rng.i64(0..4))
    };
    let joint = if rng.u8(..6) == 0 { " or " } else { " and " };
    join((0..rng.usize(1..=3)).map(|_| bound(rng)), joint)
}

pub fn times(range: std::ops::Range<usize>) -> String {
    format!("[{}]", join(range.map(|time| format!("t{time}")), ", "))
}
