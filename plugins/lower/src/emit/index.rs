//! Arithmetic on `i64`s and addresses, arranged so that little of it is left in inner loops.
//!
//! Each op that cannot trap is made once, in the block that defines its latest operand. That block dominates every
//! place where both operands exist, so sharing needs no scopes, and what a loop does not change lands outside it.

use rustc_hash::FxHashMap;
use skewer_framework::{Block, Value};
use skewer_ssa::{self as ssa, IntOp};

use super::Emitter;
use crate::polynomial::{Atom, Polynomial, Term};

#[derive(Default)]
pub struct Indices<'ir> {
    pub known: FxHashMap<Value<'ir>, i64>,
    /// Ops by their operands; the kind `None` is `ptr_add`.
    shared: FxHashMap<(Option<IntOp>, Value<'ir>, Value<'ir>), Value<'ir>>,
    polynomials: FxHashMap<Value<'ir>, Polynomial>,
    atoms: Vec<Value<'ir>>,
}

impl<'ir> Emitter<'_, 'ir> {
    /// Combines two `i64`s, and remembers a sum or a product as a polynomial.
    pub(super) fn index_op(&self, kind: IntOp, lhs: Value<'ir>, rhs: Value<'ir>) -> Value<'ir> {
        let value = self.folded(kind, lhs, rhs);
        if self.known(value).is_some() || value == lhs || value == rhs {
            return value;
        }
        let polynomial = match (kind, self.known(rhs)) {
            (IntOp::Add, _) => self.polynomial(lhs).plus(&self.polynomial(rhs)),
            (IntOp::Sub, _) => self.polynomial(lhs).plus(&self.polynomial(rhs).scaled(-1)),
            (IntOp::Mul, _) => self.polynomial(lhs).times(&self.polynomial(rhs)),
            (IntOp::Shl, Some(places @ 0..64)) => self.polynomial(lhs).scaled(1 << places),
            _ => return value,
        };
        self.remember(value, polynomial)
    }

    fn remember(&self, value: Value<'ir>, polynomial: Polynomial) -> Value<'ir> {
        if polynomial.is_small() {
            self.indices.borrow_mut().polynomials.entry(value).or_insert(polynomial);
        }
        value
    }

    fn folded(&self, kind: IntOp, lhs: Value<'ir>, rhs: Value<'ir>) -> Value<'ir> {
        use IntOp::{AShr, Add, And, Mul, SDiv, SMax, SMin, SRem, Shl, Sub, UDiv, URem};
        match (kind, self.known(lhs), self.known(rhs)) {
            (Add, Some(left), Some(right)) => self.index(left.wrapping_add(right)),
            (Sub, Some(left), Some(right)) => self.index(left.wrapping_sub(right)),
            (Mul, Some(left), Some(right)) => self.index(left.wrapping_mul(right)),
            (And, Some(left), Some(right)) => self.index(left & right),
            (SMin, Some(left), Some(right)) => self.index(left.min(right)),
            (SMax, Some(left), Some(right)) => self.index(left.max(right)),
            (Add | Mul, Some(_), None) => self.folded(kind, rhs, lhs),
            (Add | Sub | Shl | AShr, _, Some(0)) | (Mul | SDiv | UDiv, _, Some(1)) => lhs,
            (Mul | And, _, Some(0)) => rhs,
            (SDiv | UDiv | SRem | URem, _, None | Some(-1 | 0)) => {
                self.build(|builder| ssa::int_binary(builder, kind, lhs, rhs))
            }
            _ => self.shared(Some(kind), lhs, rhs),
        }
    }

    fn shared(&self, kind: Option<IntOp>, lhs: Value<'ir>, rhs: Value<'ir>) -> Value<'ir> {
        *self.indices.borrow_mut().shared.entry((kind, lhs, rhs)).or_insert_with(|| {
            let (left, right) = (self.home(lhs), self.home(rhs));
            let block = if left.0 >= right.0 { left.1 } else { right.1 };
            self.tentative(self.build_in(block, |builder| match kind {
                Some(kind) => ssa::int_binary(builder, kind, lhs, rhs),
                None => ssa::ptr_add(builder, lhs, rhs),
            }))
        })
    }

    /// The block that defines `value`, and its level.
    fn home(&self, value: Value<'ir>) -> (u32, Block<'ir>) {
        let block = value.block().expect("emitted values are in the function");
        (self.levels.borrow()[&block], block)
    }

    /// The `i64` `value` in terms of what is no sum or product.
    pub fn polynomial(&self, value: Value<'ir>) -> Polynomial {
        let Indices { known, polynomials, atoms, .. } = &mut *self.indices.borrow_mut();
        if let Some(&number) = known.get(&value) {
            return Polynomial::constant(number);
        }
        let new_atom = || {
            atoms.push(value);
            Polynomial::atom(Atom { level: self.home(value).0, serial: atoms.len() as u32 - 1 })
        };
        polynomials.entry(value).or_insert_with(new_atom).clone()
    }

    /// Computes `polynomial`, what is invariant first and the constant last.
    pub fn evaluate(&self, polynomial: &Polynomial) -> Value<'ir> {
        let sum = self.sum(&polynomial.terms);
        self.remember(self.folded(IntOp::Add, sum, self.index(polynomial.constant)), polynomial.clone())
    }

    /// `base` plus `bytes`, as one addition for each level from the outermost, and then the constant.
    ///
    /// In a loop that leaves `invariant + counter * scale + constant`, which is an addressing mode.
    pub fn address(&self, base: Value<'ir>, bytes: &Polynomial) -> Value<'ir> {
        let floor = self.home(base).0;
        let groups = bytes.terms.chunk_by(|left, right| left.level().max(floor) == right.level().max(floor));
        let moved = groups.fold(base, |address, terms| self.ptr_add(address, self.sum(terms)));
        self.offset(moved, bytes.constant)
    }

    fn sum(&self, terms: &[Term]) -> Value<'ir> {
        let product = |term: &Term| {
            term.factors.iter().rev().fold(self.index(term.coefficient), |product, atom| {
                let factor = self.indices.borrow().atoms[atom.serial as usize];
                match self.power_of_two(product) {
                    // Only a shift is taken into an addressing mode.
                    Some(power) => self.folded(IntOp::Shl, factor, self.index(power.trailing_zeros().into())),
                    None => self.folded(IntOp::Mul, factor, product),
                }
            })
        };
        terms
            .iter()
            .map(product)
            .reduce(|sum, term| self.folded(IntOp::Add, sum, term))
            .unwrap_or_else(|| self.index(0))
    }

    pub fn ptr_add(&self, base: Value<'ir>, bytes: Value<'ir>) -> Value<'ir> {
        if self.known(bytes) == Some(0) { base } else { self.shared(None, base, bytes) }
    }

    pub fn offset(&self, base: Value<'ir>, bytes: i64) -> Value<'ir> {
        if bytes == 0 { base } else { self.shared(None, base, self.index(bytes)) }
    }

    fn power_of_two(&self, value: Value<'ir>) -> Option<i64> {
        self.known(value).filter(|&number| number > 0 && number.count_ones() == 1)
    }

    /// The `i64` quotient rounded down, for a positive `divisor`.
    pub fn floor_div(&self, dividend: Value<'ir>, divisor: Value<'ir>) -> Value<'ir> {
        if let Some(power) = self.power_of_two(divisor) {
            return self.int_op(IntOp::AShr, dividend, self.index(power.trailing_zeros().into()));
        }
        // For a negative x, floor(x / d) = !(!x / d), and !x is not negative.
        let sign = self.int_op(IntOp::AShr, dividend, self.index(63));
        self.int_op(IntOp::Xor, self.int_op(IntOp::UDiv, self.int_op(IntOp::Xor, dividend, sign), divisor), sign)
    }

    /// The `i64` remainder that is not negative, for a positive `divisor`.
    pub fn modulo(&self, dividend: Value<'ir>, divisor: Value<'ir>) -> Value<'ir> {
        match self.power_of_two(divisor) {
            Some(power) => self.int_op(IntOp::And, dividend, self.index(power - 1)),
            None => self.sub(dividend, self.mul(self.floor_div(dividend, divisor), divisor)),
        }
    }

    /// The `i64` quotient rounded up, for a positive `divisor`.
    pub fn ceil_div(&self, dividend: Value<'ir>, divisor: Value<'ir>) -> Value<'ir> {
        let inexact = self.int_op(IntOp::UMin, self.modulo(dividend, divisor), self.index(1));
        self.add(self.floor_div(dividend, divisor), inexact)
    }
}
