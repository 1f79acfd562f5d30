//! Sparse affine expressions.

use smallvec::{SmallVec, smallvec};

use crate::Int;

/// A variable. The order of the variants is the order of the terms in an expression.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Var {
    Parameter(u32),
    /// The schedule dimension at this depth.
    Counter(u32),
    /// A statement's dimension or an existential, before it is expressed in counters.
    Hidden(u32),
    /// A function of other variables, defined in [`super::Symbols`].
    Defined(u32),
}

impl Var {
    pub(crate) fn counter(depth: usize) -> Var {
        Var::Counter(depth as u32)
    }

    pub(crate) fn is_hidden(self) -> bool {
        matches!(self, Var::Hidden(_))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Linear {
    /// Sorted by variable, with no zero coefficient.
    pub terms: SmallVec<[(Var, Int); 4]>,
    pub constant: Int,
}

impl From<Var> for Linear {
    fn from(var: Var) -> Linear {
        Linear { terms: smallvec![(var, Int::ONE)], constant: Int::ZERO }
    }
}

impl From<Int> for Linear {
    fn from(constant: Int) -> Linear {
        Linear { terms: SmallVec::new(), constant }
    }
}

impl Linear {
    pub(crate) fn is_constant(&self) -> bool {
        self.terms.is_empty()
    }

    pub(crate) fn vars(&self) -> impl DoubleEndedIterator<Item = Var> + '_ {
        self.terms.iter().map(|(var, _)| *var)
    }

    pub(crate) fn coefficient(&self, var: Var) -> Option<&Int> {
        self.terms.iter().find(|(own, _)| *own == var).map(|(_, coefficient)| coefficient)
    }

    /// Removes the term in `var` and returns its coefficient.
    pub(crate) fn take(&mut self, var: Var) -> Int {
        let position = self.terms.iter().position(|(own, _)| *own == var);
        position.map_or(Int::ZERO, |position| self.terms.remove(position).1)
    }

    pub(crate) fn add_term(&mut self, var: Var, coefficient: Int) {
        if coefficient.is_zero() {
            return;
        }
        match self.terms.iter().position(|(own, _)| *own >= var) {
            None => self.terms.push((var, coefficient)),
            Some(position) if self.terms[position].0 != var => self.terms.insert(position, (var, coefficient)),
            Some(position) => {
                self.terms[position].1 += &coefficient;
                if self.terms[position].1.is_zero() {
                    self.terms.remove(position);
                }
            }
        }
    }

    pub(crate) fn add_multiple(&mut self, factor: &Int, other: &Linear) {
        for (var, coefficient) in &other.terms {
            self.add_term(*var, factor * coefficient);
        }
        self.constant.add_mul(factor, &other.constant);
    }

    pub(crate) fn minus(mut self, other: &Linear) -> Linear {
        self.add_multiple(&Int::new(-1), other);
        self
    }

    pub(crate) fn plus(mut self, constant: &Int) -> Linear {
        self.constant += constant;
        self
    }

    /// Multiplies by a factor that is not zero.
    pub(crate) fn times(mut self, factor: &Int) -> Linear {
        if !factor.is_one() {
            self.terms.iter_mut().for_each(|(_, coefficient)| *coefficient *= factor);
            self.constant *= factor;
        }
        self
    }

    pub(crate) fn negated(self) -> Linear {
        self.times(&Int::new(-1))
    }

    /// The greatest common divisor of the coefficients: zero for a constant.
    pub(crate) fn content(&self) -> Int {
        let mut gcd = Int::ZERO;
        for (_, coefficient) in &self.terms {
            gcd = gcd.gcd(coefficient);
            if gcd.is_one() {
                break;
            }
        }
        gcd
    }

    /// Divides by a common divisor of the coefficients, rounding the constant down.
    pub(crate) fn divide(&mut self, divisor: &Int) {
        if !divisor.is_one() {
            self.terms.iter_mut().for_each(|(_, coefficient)| *coefficient = coefficient.div_exact(divisor));
            self.constant = self.constant.div_floor(divisor);
        }
    }

    /// The congruent expression with the smallest coefficients and a constant in `0..modulus`.
    pub(crate) fn reduced(mut self, modulus: &Int) -> Linear {
        for (_, coefficient) in &mut self.terms {
            let rest = coefficient.mod_floor(modulus);
            let doubled = &rest * 2;
            let below = doubled > *modulus || (doubled == *modulus && coefficient.is_negative());
            *coefficient = if below { rest - modulus } else { rest };
        }
        self.terms.retain(|(_, coefficient)| !coefficient.is_zero());
        self.constant = self.constant.mod_floor(modulus);
        self
    }

    pub(crate) fn ends_negative(&self) -> bool {
        self.terms.last().is_some_and(|(_, coefficient)| coefficient.is_negative())
    }
}

/// An expression over a positive denominator that divides it wherever it is used.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Quotient {
    pub numerator: Linear,
    pub denominator: Int,
}

impl From<Linear> for Quotient {
    fn from(numerator: Linear) -> Quotient {
        Quotient { numerator, denominator: Int::ONE }
    }
}

impl Quotient {
    pub(crate) fn new(mut numerator: Linear, denominator: Int) -> Quotient {
        if denominator.is_one() {
            return numerator.into();
        }
        let common = numerator.content().gcd(&numerator.constant).gcd(&denominator);
        numerator.divide(&common);
        Quotient { numerator, denominator: denominator.div_exact(&common) }
    }

    /// The value of `var` that makes `expr` zero.
    pub(crate) fn root(expr: &Linear, var: Var) -> Quotient {
        let mut rest = expr.clone();
        let coefficient = rest.take(var);
        Quotient::new(if coefficient.is_positive() { rest.negated() } else { rest }, coefficient.abs())
    }

    pub(crate) fn plus(&self, constant: &Int) -> Quotient {
        let numerator = self.numerator.clone().plus(&(constant * &self.denominator));
        Quotient { numerator, denominator: self.denominator.clone() }
    }
}
