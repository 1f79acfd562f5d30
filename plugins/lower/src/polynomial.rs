//! Polynomials over 64-bit integers, in which addresses are regrouped.
//!
//! Wrapping arithmetic is a ring, so multiplying out and reordering never change a value.

use smallvec::{SmallVec, smallvec};

/// A value that a polynomial does not look into. Those that are defined earlier sort first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Atom {
    /// The place of the defining block, in the order of emission.
    pub level: u32,
    pub serial: u32,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Term {
    /// Never empty; the latest comes first.
    pub factors: SmallVec<[Atom; 2]>,
    pub coefficient: i64,
}

impl Term {
    pub fn level(&self) -> u32 {
        self.factors[0].level
    }
}

/// A constant plus terms, which are sorted so that the earliest to be computable comes first.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Polynomial {
    pub terms: SmallVec<[Term; 2]>,
    pub constant: i64,
}

impl Polynomial {
    const MOST_TERMS: usize = 12;
    const MOST_FACTORS: usize = 4;

    pub fn constant(constant: i64) -> Self {
        Self { terms: SmallVec::new(), constant }
    }

    pub fn atom(atom: Atom) -> Self {
        Self { terms: smallvec![Term { factors: smallvec![atom], coefficient: 1 }], constant: 0 }
    }

    /// Whether it is worth looking through. The limits keep the translation linear in time.
    pub fn is_small(&self) -> bool {
        self.terms.len() <= Self::MOST_TERMS && self.terms.iter().all(|term| term.factors.len() <= Self::MOST_FACTORS)
    }

    pub fn plus(mut self, other: &Self) -> Self {
        self.add_multiple(other, 1);
        self
    }

    pub fn times(&self, other: &Self) -> Self {
        let mut product = self.scaled(other.constant);
        for right in &other.terms {
            product.add_term(&right.factors, right.coefficient.wrapping_mul(self.constant));
            for left in &self.terms {
                let mut factors: SmallVec<[Atom; 4]> = left.factors.iter().chain(&right.factors).copied().collect();
                factors.sort_unstable_by(|first, second| second.cmp(first));
                product.add_term(&factors, left.coefficient.wrapping_mul(right.coefficient));
            }
        }
        product
    }

    pub fn scaled(&self, factor: i64) -> Self {
        let mut scaled = Self::default();
        scaled.add_multiple(self, factor);
        scaled
    }

    fn add_multiple(&mut self, other: &Self, factor: i64) {
        self.constant = self.constant.wrapping_add(other.constant.wrapping_mul(factor));
        for term in &other.terms {
            self.add_term(&term.factors, term.coefficient.wrapping_mul(factor));
        }
    }

    fn add_term(&mut self, factors: &[Atom], coefficient: i64) {
        match self.terms.binary_search_by(|term| term.factors[..].cmp(factors)) {
            Ok(place) => match self.terms[place].coefficient.wrapping_add(coefficient) {
                0 => drop(self.terms.remove(place)),
                sum => self.terms[place].coefficient = sum,
            },
            Err(_) if coefficient == 0 => {}
            Err(place) => self.terms.insert(place, Term { factors: factors.into(), coefficient }),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const INPUTS: [i64; 4] = [7, -3, i64::MAX - 11, 0x1234_5678_9abc_def1];

    /// A polynomial, with the value that plain arithmetic gives it.
    fn expression() -> impl Strategy<Value = (Polynomial, i64)> {
        let leaf = prop_oneof![
            prop_oneof![-2..3i64, any::<i64>()].prop_map(|value| (Polynomial::constant(value), value)),
            (0..4u32)
                .prop_map(|serial| (Polynomial::atom(Atom { level: serial / 2, serial }), INPUTS[serial as usize])),
        ];
        leaf.prop_recursive(4, 24, 2, |inner| {
            (inner.clone(), inner, 0..3).prop_map(|((left, x), (right, y), kind)| match kind {
                0 => (left.plus(&right), x.wrapping_add(y)),
                1 => (left.plus(&right.scaled(-1)), x.wrapping_sub(y)),
                _ => (left.times(&right), x.wrapping_mul(y)),
            })
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn regrouping_keeps_the_value((polynomial, expected) in expression()) {
            let product = |term: &Term| {
                term.factors.iter().map(|atom| INPUTS[atom.serial as usize]).fold(term.coefficient, i64::wrapping_mul)
            };
            let value = polynomial.terms.iter().map(product).fold(polynomial.constant, i64::wrapping_add);
            prop_assert_eq!(value, expected);
            prop_assert!(polynomial.terms.is_sorted_by_key(Term::level));
            prop_assert!(polynomial.terms.iter().all(|term| term.coefficient != 0));
        }
    }
}
