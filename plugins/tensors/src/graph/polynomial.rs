//! Polynomials with integer coefficients: extents, subscripts and addresses.

use std::iter::{Product, Sum};
use std::ops::{Add, Mul, Sub};

use skewer_framework::smallvec::{SmallVec, smallvec};

/// What an extent that is known only at run time is taken to be, for costs.
const GUESSED_EXTENT: f64 = 100.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Var {
    /// An extent or an offset that is known only at run time. It is never negative.
    Symbol(usize),
    /// The counter of a loop of the stage, from 0.
    Loop(usize),
    /// A subscript that the stage computes from data.
    Node(usize),
    /// The number of the tile along the lanes' loop.
    Tile,
    /// The iteration of that loop at which the tile starts.
    TileStart,
}

/// A product of variables, in order.
type Factors = SmallVec<[Var; 2]>;

/// The terms are in order of their factors, and none is zero. Arithmetic wraps, as that of addresses does.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Polynomial(Vec<(Factors, i64)>);

impl From<i64> for Polynomial {
    fn from(number: i64) -> Self {
        Self(if number == 0 { Vec::new() } else { vec![(Factors::new(), number)] })
    }
}

impl From<Var> for Polynomial {
    fn from(var: Var) -> Self {
        Self(vec![(smallvec![var], 1)])
    }
}

impl Polynomial {
    fn of_terms(mut terms: Vec<(Factors, i64)>) -> Self {
        terms.sort_unstable();
        terms.dedup_by(|later, kept| {
            let is_alike = later.0 == kept.0;
            if is_alike {
                kept.1 = kept.1.wrapping_add(later.1);
            }
            is_alike
        });
        terms.retain(|term| term.1 != 0);
        Self(terms)
    }

    pub fn terms(&self) -> impl ExactSizeIterator<Item = (&[Var], i64)> {
        self.0.iter().map(|(factors, coefficient)| (&factors[..], *coefficient))
    }

    pub fn vars(&self) -> impl Iterator<Item = Var> {
        self.0.iter().flat_map(|term| term.0.iter().copied())
    }

    pub fn uses(&self, var: Var) -> bool {
        self.vars().any(|it| it == var)
    }

    pub fn constant_term(&self) -> i64 {
        self.0.first().filter(|term| term.0.is_empty()).map_or(0, |term| term.1)
    }

    pub fn known(&self) -> Option<i64> {
        self.vars().next().is_none().then(|| self.constant_term())
    }

    pub fn is(&self, number: i64) -> bool {
        self.known() == Some(number)
    }

    pub fn as_var(&self) -> Option<Var> {
        match &self.0[..] {
            [(factors, 1)] if factors.len() == 1 => Some(factors[0]),
            _ => None,
        }
    }

    /// Whether it is plain from its form that it is not negative.
    pub fn is_natural(&self) -> bool {
        self.0.iter().all(|term| term.1 > 0) && !self.vars().any(|var| matches!(var, Var::Node(_)))
    }

    /// Its likely magnitude.
    pub fn guess(&self) -> f64 {
        let term =
            |(factors, coefficient): (&[Var], i64)| coefficient as f64 * GUESSED_EXTENT.powi(factors.len() as i32);
        self.terms().map(term).sum::<f64>().abs()
    }

    /// Replaces the variables that `value` gives something for.
    pub fn substitute(&self, value: impl Fn(Var) -> Option<Self>) -> Self {
        let mut terms = Vec::with_capacity(self.0.len());
        for (factors, coefficient) in self.terms() {
            let times = |product: Self, &var: &Var| &product * &value(var).unwrap_or_else(|| var.into());
            terms.extend(factors.iter().fold(coefficient.into(), times).0);
        }
        Self::of_terms(terms)
    }

    /// How much it grows with each step of `var`, in which it is linear.
    pub fn slope(&self, var: Var) -> Self {
        self.divide(&var.into()).0
    }

    /// The terms that `divisor` divides, divided, and the others. Only a single positive term divides any.
    pub fn divide(&self, divisor: &Self) -> (Self, Self) {
        let [(divisors, number @ 1..)] = &divisor.0[..] else { return (0.into(), self.clone()) };
        let (mut quotient, mut rest) = (Vec::new(), Vec::new());
        for (factors, coefficient) in &self.0 {
            let mut left = factors.clone();
            let has_all =
                divisors.iter().all(|var| left.iter().position(|it| it == var).map(|at| left.remove(at)).is_some());
            if has_all && coefficient % number == 0 {
                quotient.push((left, coefficient / number));
            } else {
                rest.push((factors.clone(), *coefficient));
            }
        }
        (Self::of_terms(quotient), Self(rest))
    }

    pub fn divide_exactly(&self, divisor: &Self) -> Option<Self> {
        let (quotient, rest) = self.divide(divisor);
        rest.is(0).then_some(quotient)
    }

    /// The terms that are added, and those that are subtracted.
    pub fn by_sign(&self) -> (Self, Self) {
        let (added, subtracted) = self.0.iter().cloned().partition(|term| term.1 > 0);
        (Self(added), Self(subtracted))
    }
}

impl Add for &Polynomial {
    type Output = Polynomial;

    fn add(self, other: Self) -> Polynomial {
        Polynomial::of_terms([&self.0[..], &other.0[..]].concat())
    }
}

impl Add<i64> for &Polynomial {
    type Output = Polynomial;

    fn add(self, number: i64) -> Polynomial {
        self + &Polynomial::from(number)
    }
}

impl Sub for &Polynomial {
    type Output = Polynomial;

    fn sub(self, other: Self) -> Polynomial {
        self + &(other * -1)
    }
}

impl Mul for &Polynomial {
    type Output = Polynomial;

    fn mul(self, other: Self) -> Polynomial {
        let mut terms = Vec::with_capacity(self.0.len() * other.0.len());
        for (left, first) in self.terms() {
            for (right, second) in other.terms() {
                let mut factors: Factors = left.iter().chain(right).copied().collect();
                factors.sort_unstable();
                terms.push((factors, first.wrapping_mul(second)));
            }
        }
        Polynomial::of_terms(terms)
    }
}

impl Mul<i64> for &Polynomial {
    type Output = Polynomial;

    fn mul(self, number: i64) -> Polynomial {
        self * &Polynomial::from(number)
    }
}

impl Sum for Polynomial {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        Self::of_terms(parts.flat_map(|part| part.0).collect())
    }
}

impl<'a> Product<&'a Polynomial> for Polynomial {
    fn product<I: Iterator<Item = &'a Self>>(factors: I) -> Self {
        factors.fold(1.into(), |product, factor| &product * factor)
    }
}

/// The place of `subscripts` in the row-major order of a box of `sizes`.
pub fn linearize<'a>(subscripts: impl IntoIterator<Item = (&'a Polynomial, &'a Polynomial)>) -> Polynomial {
    subscripts.into_iter().fold(0.into(), |place, (subscript, size)| &(&place * size) + subscript)
}
