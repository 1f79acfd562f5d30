//! Polynomials over loop counters and parameters.

use std::collections::BTreeMap;
use std::ops::{Add, Mul, Neg, Sub};

use crate::flow::LoopId;

/// The guard checks that each parameter, and each product of parameters, is at most this large.
pub const PARAMETER_LIMIT: i128 = 1 << 31;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Atom {
    /// An integer that the nest does not change.
    Parameter(usize),
    /// A pointer that the nest does not change.
    Base(usize),
    /// The counter of a loop. It compares greater than those of the loops around it.
    Counter(LoopId),
    /// What is being solved for.
    Unknown(usize),
}

/// A product of atoms, sorted.
pub type Monomial = Vec<Atom>;

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Polynomial(BTreeMap<Monomial, i128>);

pub fn is_counter(atom: Atom) -> bool {
    matches!(atom, Atom::Counter(_))
}

pub fn is_parameter(atom: Atom) -> bool {
    matches!(atom, Atom::Parameter(_))
}

/// `monomial / divisor`, if that is a monomial.
pub fn divide(monomial: &[Atom], divisor: &[Atom]) -> Option<Monomial> {
    let mut rest = monomial.to_vec();
    for atom in divisor {
        rest.remove(rest.iter().position(|other| other == atom)?);
    }
    Some(rest)
}

impl Polynomial {
    pub fn term(monomial: &[Atom], coefficient: i128) -> Self {
        [(monomial.to_vec(), coefficient)].into_iter().collect()
    }

    pub fn terms(&self) -> impl Iterator<Item = (&Monomial, i128)> {
        self.0.iter().map(|(monomial, &coefficient)| (monomial, coefficient))
    }

    /// The terms but the constant.
    pub fn variable_terms(&self) -> impl Iterator<Item = (&Monomial, i128)> {
        self.terms().filter(|(monomial, _)| !monomial.is_empty())
    }

    pub fn coefficient(&self, monomial: &[Atom]) -> i128 {
        self.0.get(monomial).copied().unwrap_or(0)
    }

    pub fn constant(&self) -> i128 {
        self.coefficient(&[])
    }

    pub fn as_constant(&self) -> Option<i128> {
        self.variable_terms().next().is_none().then(|| self.constant())
    }

    pub fn atoms(&self) -> impl Iterator<Item = Atom> {
        self.0.keys().flatten().copied()
    }

    pub fn has_only_parameters(&self) -> bool {
        self.atoms().all(is_parameter)
    }

    /// Whether it is a sum of multiples of counters and of products of parameters.
    pub fn is_affine(&self) -> bool {
        self.0
            .keys()
            .all(|monomial| matches!(monomial[..], [Atom::Counter(_)]) || monomial.iter().copied().all(is_parameter))
    }

    pub fn map_coefficients(&self, change: impl Fn(i128) -> i128) -> Self {
        self.terms().map(|(monomial, coefficient)| (monomial.clone(), change(coefficient))).collect()
    }

    pub fn exactly_divided(&self, divisor: i128) -> Option<Self> {
        self.terms().all(|(_, coefficient)| coefficient % divisor == 0).then(|| self.map_coefficients(|c| c / divisor))
    }

    pub fn substitute(&self, atom: Atom, value: &Self) -> Self {
        let rewrite = |(monomial, coefficient): (&Monomial, i128)| {
            let factor = |&other: &Atom| if other == atom { value.clone() } else { other.into() };
            monomial.iter().map(factor).fold(Self::from(coefficient), |product, factor| product * &factor)
        };
        if !self.atoms().any(|other| other == atom) {
            return self.clone();
        }
        self.terms().map(rewrite).fold(Self::default(), |sum, term| sum + &term)
    }

    /// How far from its constant a polynomial in the parameters can be.
    pub fn reach(&self) -> i128 {
        self.variable_terms()
            .map(|(_, c)| c.saturating_abs().saturating_mul(PARAMETER_LIMIT))
            .fold(0, i128::saturating_add)
    }

    /// Whether a polynomial in the parameters can be computed in 64 bits.
    pub fn is_computable(&self) -> bool {
        self.reach().saturating_add(self.constant().abs()) < 1 << 62
    }
}

/// Arithmetic that overflows panics in every profile, which abandons the function.
fn checked(result: Option<i128>) -> i128 {
    result.expect("coefficients are kept small")
}

impl FromIterator<(Monomial, i128)> for Polynomial {
    fn from_iter<I: IntoIterator<Item = (Monomial, i128)>>(terms: I) -> Self {
        let mut sum = BTreeMap::new();
        for (monomial, coefficient) in terms {
            let total: &mut i128 = sum.entry(monomial).or_default();
            *total = checked(total.checked_add(coefficient));
        }
        sum.retain(|_, coefficient| *coefficient != 0);
        Self(sum)
    }
}

impl From<i128> for Polynomial {
    fn from(constant: i128) -> Self {
        Self::term(&[], constant)
    }
}

impl From<Atom> for Polynomial {
    fn from(atom: Atom) -> Self {
        Self::term(&[atom], 1)
    }
}

impl Add<&Self> for Polynomial {
    type Output = Self;

    fn add(self, other: &Self) -> Self {
        self.0.into_iter().chain(other.0.clone()).collect()
    }
}

impl Add<i128> for Polynomial {
    type Output = Self;

    fn add(self, constant: i128) -> Self {
        self + &Self::from(constant)
    }
}

impl Sub<&Self> for Polynomial {
    type Output = Self;

    fn sub(self, other: &Self) -> Self {
        self + &-other
    }
}

impl Neg for &Polynomial {
    type Output = Polynomial;

    fn neg(self) -> Polynomial {
        self * -1
    }
}

impl Mul<i128> for &Polynomial {
    type Output = Polynomial;

    fn mul(self, factor: i128) -> Polynomial {
        self.map_coefficients(|coefficient| checked(coefficient.checked_mul(factor)))
    }
}

impl Mul<&Self> for Polynomial {
    type Output = Self;

    fn mul(self, other: &Self) -> Self {
        let pairs = self.terms().flat_map(|left| other.terms().map(move |right| (left, right)));
        let product = |(left, right): ((&Monomial, i128), (&Monomial, i128))| {
            let mut monomial = [&left.0[..], right.0].concat();
            monomial.sort();
            (monomial, checked(left.1.checked_mul(right.1)))
        };
        pairs.map(product).collect()
    }
}
