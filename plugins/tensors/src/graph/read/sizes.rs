//! Follows the arithmetic by which a program works out its tensors' extents, so that equal ones are seen to be equal.
//!
//! ```text
//! n = dim(x, 0); m = dim(y, 0); assert(n == m); count = m * 12; rows = count / 4   ->   rows is 3 n
//! ```
//!
//! A value is a polynomial in symbols, or is unknown. A symbol is a value that the program uses as an extent or an offset,
//! so it is never negative. What an assertion shows holds only for the ops after it.

use rustc_hash::{FxHashMap, FxHashSet};
use skewer_framework::{AffineExpr, AffineTerm, Op, Type, Value, match_op};
use skewer_upstream::arith::{self, CastOp, IntOp, IntPredicate};
use skewer_upstream::{affine, cf};

use crate::graph::polynomial::{Polynomial, Var};

/// Anything larger is a symbol of its own, so that products of extents stay short and do not wrap.
const LARGEST_COEFFICIENT: u64 = 1 << 32;
const MOST_TERMS: usize = 4;
const HIGHEST_DEGREE: usize = 6;

struct Symbol<'ir> {
    value: Value<'ir>,
    /// What an assertion has shown it to be, and that op's place in the block.
    equal: Option<(usize, Polynomial)>,
}

#[derive(Default)]
pub struct Sizes<'ir> {
    symbols: Vec<Symbol<'ir>>,
    scalars: FxHashMap<Value<'ir>, usize>,
    known: FxHashMap<Value<'ir>, Polynomial>,
    /// The extents and element counts of tensors, which cannot have wrapped.
    counts: FxHashSet<Polynomial>,
}

pub fn is_modest(polynomial: &Polynomial) -> bool {
    let is_small = |(factors, coefficient): (&[Var], i64)| {
        factors.len() <= HIGHEST_DEGREE && coefficient.unsigned_abs() <= LARGEST_COEFFICIENT
    };
    polynomial.terms().all(is_small)
}

/// The product, if it cannot have wrapped.
pub fn times(lhs: &Polynomial, rhs: &Polynomial) -> Option<Polynomial> {
    let largest = |it: &Polynomial| it.terms().map(|term| term.1.unsigned_abs()).max().unwrap_or(0);
    (largest(lhs).checked_mul(largest(rhs))? <= LARGEST_COEFFICIENT).then(|| lhs * rhs).filter(is_modest)
}

/// `expr` with `inputs` for its dimensions and then its symbols, if it has no division.
pub fn of_affine(expr: AffineExpr<'_>, inputs: &[Polynomial], dimensions: usize) -> Option<Polynomial> {
    let part = |expr| of_affine(expr, inputs, dimensions);
    match expr.term() {
        AffineTerm::Dimension(place) => Some(inputs[place].clone()),
        AffineTerm::Symbol(place) => inputs.get(dimensions + place).cloned(),
        AffineTerm::Constant(number) => Some(number.into()),
        AffineTerm::Add(lhs, rhs) => Some(&part(lhs)? + &part(rhs)?),
        AffineTerm::Mul(lhs, rhs) => times(&part(lhs)?, &part(rhs)?),
        _ => None,
    }
    .filter(is_modest)
}

fn is_word(ty: Type<'_>) -> bool {
    ty == ty.context().index() || ty == ty.context().int(64)
}

impl<'ir> Sizes<'ir> {
    pub fn value(&self, symbol: usize) -> Value<'ir> {
        self.symbols[symbol].value
    }

    /// The number under which stages refer to a value of any type.
    pub fn scalar(&mut self, value: Value<'ir>) -> usize {
        *self.scalars.entry(value).or_insert_with(|| {
            self.symbols.push(Symbol { value, equal: None });
            self.symbols.len() - 1
        })
    }

    /// What `var` is known to be by the op at `time`, in terms of symbols that are known to be nothing else.
    pub fn resolve(&self, var: Var, time: usize) -> Option<Polynomial> {
        let Var::Symbol(symbol) = var else { return None };
        let (_, equal) = self.symbols[symbol].equal.as_ref().filter(|(since, _)| *since < time)?;
        Some(self.canonical(equal, time))
    }

    pub fn canonical(&self, polynomial: &Polynomial, time: usize) -> Polynomial {
        polynomial.substitute(|var| self.resolve(var, time))
    }

    /// An `index`, an `i64` or an `i1`, if it is a polynomial in the symbols.
    pub fn get(&self, value: Value<'ir>) -> Option<Polynomial> {
        let Some(constant) = value.producer::<arith::Constant>() else {
            return self.known.get(&value).map(|it| self.canonical(it, usize::MAX));
        };
        if value.ty() == value.ty().context().int(1) {
            return Some((constant.value.words()?[0] as i64 & 1).into());
        }
        constant.value.as_int().filter(|_| is_word(value.ty())).map(Polynomial::from).filter(is_modest)
    }

    pub fn set(&mut self, value: Value<'ir>, polynomial: Polynomial) {
        self.known.insert(value, polynomial);
    }

    /// An integer that the program uses as an extent or an offset, and so promises not to be negative.
    pub fn extent(&mut self, value: Value<'ir>) -> Polynomial {
        self.get(value).unwrap_or_else(|| {
            let symbol = Polynomial::from(Var::Symbol(self.scalar(value)));
            self.set(value, symbol.clone());
            symbol
        })
    }

    pub fn note_tensor(&mut self, sizes: &[Polynomial]) {
        self.counts.extend(sizes.iter().cloned().chain([sizes.iter().product()]));
    }

    /// Learns from an op on scalars.
    pub fn visit(&mut self, op: Op<'ir>, time: usize) {
        if let Some(assert) = op.cast::<cf::Assert>() {
            if let Some(test) = assert.condition.producer::<arith::Cmpi>().filter(|it| it.predicate == IntPredicate::Eq)
                && let (Some(lhs), Some(rhs)) = (self.get(test.lhs), self.get(test.rhs))
            {
                self.equate(lhs, rhs, time);
            }
        } else if let Some(result) = self.result(op).filter(|it| is_modest(it) && it.terms().len() <= MOST_TERMS) {
            self.set(op.result(0), result);
        }
    }

    /// A symbol only ever stands for a number or an earlier symbol, so polynomials do not grow.
    fn equate(&mut self, lhs: Polynomial, rhs: Polynomial, time: usize) {
        for (one, other) in [(&lhs, &rhs), (&rhs, &lhs)] {
            let Some(var @ Var::Symbol(symbol)) = one.as_var() else { continue };
            if other.known().is_some_and(|number| number > 0) || other.as_var().is_some_and(|earlier| earlier < var) {
                self.symbols[symbol].equal = Some((time, other.clone()));
                return;
            }
        }
    }

    fn result(&self, op: Op<'ir>) -> Option<Polynomial> {
        match_op!(op {
            arith::IntBinary as it => self.binary(it).filter(|_| is_word(it.out.ty())),
            arith::Cmpi as it => self.compare(it).filter(|_| is_word(it.lhs.ty())).map(|holds| i64::from(holds).into()),
            arith::Select as it => self.get(if self.get(it.condition)?.known()? == 0 { it.if_false } else { it.if_true }),
            arith::Cast as it => {
                let keeps_value = match it.kind {
                    CastOp::IndexCast | CastOp::IndexCastUI => is_word(it.input.ty()),
                    kind => kind == CastOp::ExtUI && it.input.ty().bits() == Some(1),
                };
                self.get(it.input).filter(|_| keeps_value && is_word(it.out.ty()))
            },
            affine::Evaluate as it => {
                let inputs: Vec<Polynomial> = it.operands.iter().map(|&input| self.get(input)).collect::<Option<_>>()?;
                let expr = it.map.results().next().filter(|_| it.map.results().len() == 1)?;
                let part = |expr| of_affine(expr, &inputs, it.map.dimension_count());
                match expr.term() {
                    AffineTerm::FloorDiv(lhs, rhs) => self.quotient(&part(lhs)?, &part(rhs)?),
                    _ => part(expr),
                }
            },
            else => None,
        })
    }

    fn binary(&self, op: arith::IntBinary<'ir>) -> Option<Polynomial> {
        let (lhs, rhs) = (self.get(op.lhs)?, self.get(op.rhs)?);
        match op.kind {
            IntOp::AddI => Some(&lhs + &rhs),
            IntOp::SubI => Some(&lhs - &rhs),
            IntOp::MulI => times(&lhs, &rhs),
            IntOp::DivSI | IntOp::DivUI | IntOp::FloorDivSI => self.quotient(&lhs, &rhs),
            IntOp::MinSI | IntOp::MaxSI | IntOp::MinUI | IntOp::MaxUI => (lhs == rhs).then_some(lhs),
            _ => None,
        }
    }

    fn quotient(&self, dividend: &Polynomial, divisor: &Polynomial) -> Option<Polynomial> {
        let is_exact = dividend.is_natural() && self.counts.contains(dividend) || divisor.is(1);
        dividend.divide_exactly(divisor).filter(|_| is_exact)
    }

    fn compare(&self, op: arith::Cmpi<'ir>) -> Option<bool> {
        let (lhs, rhs) = (self.get(op.lhs)?, self.get(op.rhs)?);
        let order = match (lhs.known(), rhs.known()) {
            (Some(lhs), Some(rhs)) => lhs.cmp(&rhs),
            _ if lhs == rhs => std::cmp::Ordering::Equal,
            (None, Some(..0)) if lhs.as_var().is_some() => std::cmp::Ordering::Greater,
            (None, Some(0))
                if lhs.as_var().is_some() && matches!(op.predicate, IntPredicate::Slt | IntPredicate::Sge) =>
            {
                std::cmp::Ordering::Greater
            }
            _ => return None,
        };
        match op.predicate {
            IntPredicate::Eq => Some(order.is_eq()),
            IntPredicate::Ne => Some(order.is_ne()),
            IntPredicate::Slt => Some(order.is_lt()),
            IntPredicate::Sle => Some(order.is_le()),
            IntPredicate::Sgt => Some(order.is_gt()),
            IntPredicate::Sge => Some(order.is_ge()),
            _ => None,
        }
    }
}
