//! Arithmetic on `index`. Numbers stay polynomials in the values made so far, until an op needs one.

use rustc_hash::FxHashMap;
use skewer_framework::{Builder, Value};
use skewer_upstream::arith::{self, IntOp};

use crate::graph::polynomial::{Polynomial, Var};
use crate::size;

#[derive(Default)]
pub struct Indices<'ir> {
    /// What each symbol stands for.
    values: Vec<Value<'ir>>,
    made: FxHashMap<Polynomial, Value<'ir>>,
    in_order: Vec<Polynomial>,
}

impl<'ir> Indices<'ir> {
    /// Computes one polynomial, whose symbols may be integers of any type.
    pub fn evaluate_with(
        b: &mut Builder<'ir>,
        polynomial: &Polynomial,
        value: impl Fn(usize) -> Value<'ir>,
    ) -> Value<'ir> {
        let (mut indices, mut names) = (Self::default(), FxHashMap::default());
        for var in polynomial.vars() {
            if let Var::Symbol(symbol) = var {
                names.entry(var).or_insert_with(|| indices.name(size::as_index(b, value(symbol))));
            }
        }
        indices.value(b, &polynomial.substitute(|var| names.get(&var).cloned()))
    }

    /// The next symbol.
    pub fn name(&mut self, value: Value<'ir>) -> Polynomial {
        self.values.push(value);
        Var::Symbol(self.values.len() - 1).into()
    }

    pub fn symbol(&self, symbol: usize) -> Value<'ir> {
        self.values[symbol]
    }

    /// Where to [`forget`](Self::forget) from, on leaving a region.
    pub fn mark(&self) -> usize {
        self.in_order.len()
    }

    pub fn forget(&mut self, mark: usize) {
        for polynomial in self.in_order.drain(mark..) {
            self.made.remove(&polynomial);
        }
    }

    /// Older symbols are summed first and the constant last, so that neighbouring addresses share all but one op.
    pub fn value(&mut self, b: &mut Builder<'ir>, polynomial: &Polynomial) -> Value<'ir> {
        if let Some(Var::Symbol(symbol)) = polynomial.as_var() {
            return self.values[symbol];
        }
        if let Some(&value) = self.made.get(polynomial) {
            return value;
        }
        let constant = polynomial.constant_term();
        let value = match polynomial.terms().last() {
            None | Some(([], _)) => arith::index(b, constant),
            _ if constant != 0 => {
                self.combine(b, IntOp::AddI, &(polynomial + constant.wrapping_neg()), &constant.into())
            }
            Some((factors, coefficient)) => {
                let factors: Vec<Polynomial> = factors.iter().map(|&var| var.into()).collect();
                let product: Polynomial = factors.iter().product();
                let last = &product * coefficient;
                if last != *polynomial {
                    self.combine(b, IntOp::AddI, &(polynomial - &last), &last)
                } else if coefficient != 1 {
                    self.combine(b, IntOp::MulI, &product, &coefficient.into())
                } else {
                    assert!(factors.len() > 1, "each counter has been given its value");
                    self.combine(
                        b,
                        IntOp::MulI,
                        &factors[..factors.len() - 1].iter().product(),
                        &factors[factors.len() - 1],
                    )
                }
            }
        };
        self.made.insert(polynomial.clone(), value);
        self.in_order.push(polynomial.clone());
        value
    }

    fn combine(&mut self, b: &mut Builder<'ir>, kind: IntOp, lhs: &Polynomial, rhs: &Polynomial) -> Value<'ir> {
        let (lhs, rhs) = (self.value(b, lhs), self.value(b, rhs));
        arith::int_binary(b, kind, lhs, rhs)
    }

    /// Rounds down. Neither is negative.
    pub fn quotient(&mut self, b: &mut Builder<'ir>, dividend: &Polynomial, divisor: &Polynomial) -> Polynomial {
        if let (Some(dividend), Some(divisor @ 1..)) = (dividend.known(), divisor.known()) {
            return (dividend / divisor).into();
        }
        dividend.divide_exactly(divisor).unwrap_or_else(|| {
            let quotient = self.combine(b, IntOp::DivUI, dividend, divisor);
            self.name(quotient)
        })
    }

    /// How many runs of `length` cover `count`.
    pub fn runs(&mut self, b: &mut Builder<'ir>, count: &Polynomial, length: i64) -> Polynomial {
        count
            .divide_exactly(&length.into())
            .unwrap_or_else(|| self.quotient(b, &(count + (length - 1)), &length.into()))
    }

    pub fn least(&mut self, b: &mut Builder<'ir>, lhs: &Polynomial, rhs: &Polynomial) -> Polynomial {
        if let (Some(lhs), Some(rhs)) = (lhs.known(), rhs.known()) {
            return lhs.min(rhs).into();
        }
        let least = self.combine(b, IntOp::MinSI, lhs, rhs);
        self.name(least)
    }

    /// The subscripts of the element at `place` in a row-major box of `sizes`.
    pub fn subscripts(&mut self, b: &mut Builder<'ir>, place: &Polynomial, sizes: &[Polynomial]) -> Vec<Polynomial> {
        let (mut subscripts, mut rest) = (vec![Polynomial::default(); sizes.len()], place.clone());
        let Some(outermost) = sizes.iter().position(|size| !size.is(1)) else { return subscripts };
        for (subscript, size) in subscripts.iter_mut().zip(sizes).skip(outermost + 1).rev() {
            let quotient = self.quotient(b, &rest, size);
            *subscript = &rest - &(&quotient * size);
            rest = quotient;
        }
        subscripts[outermost] = rest;
        subscripts
    }
}
