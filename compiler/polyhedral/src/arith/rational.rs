//! Fractions, and the outcome of an optimisation.

use std::cmp::Ordering;
use std::fmt;

use crate::Int;

/// A fraction in lowest terms.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Rational {
    /// Carries the sign.
    pub numerator: Int,
    /// Always positive.
    pub denominator: Int,
}

impl Rational {
    /// `numerator / denominator`, for a non-zero denominator.
    pub fn new(numerator: Int, denominator: Int) -> Rational {
        if denominator.is_one() {
            return Rational { numerator, denominator };
        }
        let common = numerator.gcd(&denominator) * i64::from(denominator.signum());
        Rational { numerator: numerator.div_exact(&common), denominator: denominator.div_exact(&common) }
    }

    /// The greatest integer not above this.
    pub fn floor(&self) -> Int {
        self.numerator.div_floor(&self.denominator)
    }

    /// The least integer not below this.
    pub fn ceil(&self) -> Int {
        self.numerator.div_ceil(&self.denominator)
    }

    /// Whether the denominator is 1.
    pub fn is_integer(&self) -> bool {
        self.denominator.is_one()
    }
}

impl Ord for Rational {
    fn cmp(&self, other: &Rational) -> Ordering {
        (&self.numerator * &other.denominator).cmp(&(&other.numerator * &self.denominator))
    }
}

impl PartialOrd for Rational {
    fn partial_cmp(&self, other: &Rational) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Rational {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_integer() { self.numerator.fmt(out) } else { write!(out, "{}/{}", self.numerator, self.denominator) }
    }
}

/// The outcome of minimising or maximising.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Optimum<T> {
    /// There are no points.
    Empty,
    /// There are points, and no best one.
    Unbounded,
    /// The best value.
    Finite(T),
}

impl<T> Optimum<T> {
    /// The best value, if there is one.
    pub fn finite(self) -> Option<T> {
        match self {
            Optimum::Finite(value) => Some(value),
            _ => None,
        }
    }

    /// Transforms the best value.
    pub fn map<U>(self, transform: impl FnOnce(T) -> U) -> Optimum<U> {
        match self {
            Optimum::Empty => Optimum::Empty,
            Optimum::Unbounded => Optimum::Unbounded,
            Optimum::Finite(value) => Optimum::Finite(transform(value)),
        }
    }
}
