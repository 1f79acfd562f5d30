//! Numbers for the estimator. With known sizes they are floats. Otherwise they record a formula, which is written as IR.
//!
//! That IR computes in fixed point, since floats would raise exception flags in the user's program. Its products wrap around
//! at 2^47, so a nest with more than [`MOST_INSTANCES`] is not estimated at run time.

use std::cell::RefCell;
use std::iter::{Product, Sum};
use std::ops::{Add, AddAssign, Div, Mul, Sub};

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use skewer_framework::Value;
use skewer_upstream::arith::{self, IntOp, IntPredicate};

use crate::emit::Indices;
use crate::linear::Linear;

pub const MOST_INSTANCES: f64 = (1u64 << 35) as f64;
const FRACTION_BITS: i64 = 8;
const ONE: f64 = (1 << FRACTION_BITS) as f64;
/// How many bits of a constant factor count.
const FACTOR_BITS: i64 = 8;

#[derive(Clone, Copy)]
pub enum Amount<'f> {
    Known(f64),
    Open(&'f Formula, usize),
}

#[derive(Default)]
pub struct Formula(RefCell<IndexSet<Operation, FxBuildHasher>>);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Operand {
    /// The bits of a float.
    Constant(u64),
    Result(usize),
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Operation {
    Size(Linear),
    Binary(Binary, [Operand; 2]),
    /// The whole number of times that a positive constant fits.
    Fits(Operand, i64),
    /// The third if the first is at most the second, and else the fourth.
    IfAtMost([Operand; 4]),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Binary {
    Add,
    Sub,
    Mul,
    /// A product of whole numbers that does not wrap around. It is exact up to 2^31, and large if it should be.
    ClampedMul,
    Div,
    Min,
    Max,
}

impl From<f64> for Amount<'_> {
    fn from(value: f64) -> Self {
        Self::Known(value)
    }
}

impl From<i64> for Amount<'_> {
    fn from(value: i64) -> Self {
        Self::Known(value as f64)
    }
}

impl Formula {
    /// The value of `size`, or 1 if that is less.
    pub fn size(&self, size: &Linear) -> Amount<'_> {
        self.record(Operation::Size(size.clone()))
    }

    /// How many operations it takes.
    pub fn length(&self) -> usize {
        self.0.borrow().len()
    }

    fn record(&self, operation: Operation) -> Amount<'_> {
        Amount::Open(self, self.0.borrow_mut().insert_full(operation).0)
    }
}

impl<'f> Amount<'f> {
    pub fn known(self) -> Option<f64> {
        if let Self::Known(value) = self { Some(value) } else { None }
    }

    fn operand(self) -> Operand {
        match self {
            Self::Known(value) => Operand::Constant(value.to_bits()),
            Self::Open(_, index) => Operand::Result(index),
        }
    }

    #[inline]
    fn binary(self, kind: Binary, other: Self, known: impl FnOnce(f64, f64) -> f64) -> Self {
        match (self, other) {
            (Self::Known(left), Self::Known(right)) => Self::Known(known(left, right)),
            (Self::Open(formula, _), _) | (_, Self::Open(formula, _)) => self.open(kind, other, formula),
        }
    }

    #[cold]
    fn open(self, kind: Binary, other: Self, formula: &'f Formula) -> Self {
        match (kind, self.known(), other.known()) {
            (Binary::Add | Binary::Mul, Some(_), None) => other.open(kind, self, formula),
            (Binary::Add | Binary::Sub, _, Some(0.0)) | (Binary::Mul, _, Some(1.0)) => self,
            (Binary::Mul, _, Some(0.0)) => other,
            (Binary::Div, _, Some(divisor)) => self * (1.0 / divisor),
            _ => formula.record(Operation::Binary(kind, [self.operand(), other.operand()])),
        }
    }

    pub fn clamped_mul(self, other: Self) -> Self {
        self.binary(Binary::ClampedMul, other, f64::mul)
    }

    pub fn min(self, other: impl Into<Self>) -> Self {
        self.binary(Binary::Min, other.into(), f64::min)
    }

    pub fn max(self, other: impl Into<Self>) -> Self {
        self.binary(Binary::Max, other.into(), f64::max)
    }

    pub fn floor_div(self, divisor: i64) -> Self {
        match self {
            _ if divisor == 1 => self,
            Self::Known(value) => Self::Known((value / divisor as f64).floor()),
            Self::Open(formula, _) => formula.record(Operation::Fits(self.operand(), divisor)),
        }
    }

    pub fn ceil_div(self, divisor: i64) -> Self {
        (self + (divisor - 1)).floor_div(divisor)
    }

    pub fn if_at_most(self, limit: impl Into<Self>, then: impl Into<Self>, otherwise: impl Into<Self>) -> Self {
        let (limit, then, otherwise) = (limit.into(), then.into(), otherwise.into());
        match (self, limit) {
            (Self::Known(value), Self::Known(limit)) if value <= limit => then,
            (Self::Known(_), Self::Known(_)) => otherwise,
            (Self::Open(formula, _), _) | (_, Self::Open(formula, _)) => {
                formula.record(Operation::IfAtMost([self, limit, then, otherwise].map(Self::operand)))
            }
        }
    }
}

macro_rules! arithmetic {
    ($($trait:ident $method:ident),*) => {$(
        impl<'f, T: Into<Amount<'f>>> $trait<T> for Amount<'f> {
            type Output = Self;

            fn $method(self, other: T) -> Self {
                self.binary(Binary::$trait, other.into(), f64::$method)
            }
        }
    )*};
}

arithmetic!(Add add, Sub sub, Mul mul, Div div);

impl<'f, T: Into<Amount<'f>>> AddAssign<T> for Amount<'f> {
    fn add_assign(&mut self, other: T) {
        *self = *self + other;
    }
}

impl Sum for Amount<'_> {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(0.0.into(), Add::add)
    }
}

impl Product for Amount<'_> {
    fn product<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(1.0.into(), Mul::mul)
    }
}

/// Writes amounts as IR. Only a copy may be used inside a region, since it remembers what it has written.
#[derive(Clone, Default)]
pub struct Writer<'ir>(FxHashMap<usize, Value<'ir>>);

impl<'ir> Writer<'ir> {
    /// `amount`, rounded down, as an index.
    pub fn whole(&mut self, amount: Amount<'_>, ix: &mut Indices<'_, 'ir>) -> Value<'ir> {
        match amount {
            Amount::Known(value) => ix.index(&(value as i64).into()),
            Amount::Open(formula, _) => {
                let fixed = self.operand(amount.operand(), formula, ix);
                by_constant(IntOp::ShRSI, fixed, FRACTION_BITS, ix)
            }
        }
    }

    fn operand(&mut self, operand: Operand, formula: &Formula, ix: &mut Indices<'_, 'ir>) -> Value<'ir> {
        let index = match operand {
            Operand::Constant(bits) => return ix.index(&((f64::from_bits(bits) * ONE).round() as i64).into()),
            Operand::Result(index) => index,
        };
        if let Some(&written) = self.0.get(&index) {
            return written;
        }
        let operation = formula.0.borrow()[index].clone();
        let value = match operation {
            Operation::Size(size) => {
                let size = ix.index(&Linear::greatest([size, 1.into()]));
                by_constant(IntOp::ShLI, size, FRACTION_BITS, ix)
            }
            Operation::Binary(Binary::Mul, [left, Operand::Constant(bits)]) => {
                let (left, factor) = (self.operand(left, formula, ix), f64::from_bits(bits));
                let shift = if factor.fract() == 0.0 { 0 } else { (FACTOR_BITS - factor.log2() as i64).clamp(0, 40) };
                let scaled = by_constant(IntOp::MulI, left, (factor * 2f64.powi(shift as i32)).round() as i64, ix);
                if shift == 0 { scaled } else { by_constant(IntOp::ShRSI, scaled, shift, ix) }
            }
            Operation::Binary(kind, operands) => {
                let [left, right] = operands.map(|operand| self.operand(operand, formula, ix));
                binary(kind, left, right, ix)
            }
            Operation::Fits(operand, divisor) => {
                let fixed = self.operand(operand, formula, ix);
                let whole = by_constant(IntOp::DivUI, fixed, divisor << FRACTION_BITS, ix);
                by_constant(IntOp::ShLI, whole, FRACTION_BITS, ix)
            }
            Operation::IfAtMost(operands) => {
                let [value, limit, then, otherwise] = operands.map(|operand| self.operand(operand, formula, ix));
                let holds = arith::cmpi(ix.b, IntPredicate::Sle, value, limit);
                arith::select(ix.b, holds, then, otherwise)
            }
        };
        self.0.insert(index, value);
        value
    }
}

fn by_constant<'ir>(kind: IntOp, left: Value<'ir>, right: i64, ix: &mut Indices<'_, 'ir>) -> Value<'ir> {
    let right = ix.index(&right.into());
    arith::int_binary(ix.b, kind, left, right)
}

fn binary<'ir>(kind: Binary, left: Value<'ir>, right: Value<'ir>, ix: &mut Indices<'_, 'ir>) -> Value<'ir> {
    match kind {
        Binary::Add => arith::int_binary(ix.b, IntOp::AddI, left, right),
        Binary::Sub => arith::int_binary(ix.b, IntOp::SubI, left, right),
        Binary::Min => arith::int_binary(ix.b, IntOp::MinSI, left, right),
        Binary::Max => arith::int_binary(ix.b, IntOp::MaxSI, left, right),
        Binary::Mul => {
            let product = arith::int_binary(ix.b, IntOp::MulI, left, right);
            by_constant(IntOp::ShRSI, product, FRACTION_BITS, ix)
        }
        Binary::ClampedMul => {
            let [left, right] = [left, right].map(|fixed| {
                let whole = by_constant(IntOp::ShRUI, fixed, FRACTION_BITS, ix);
                by_constant(IntOp::MinUI, whole, 1 << 31, ix)
            });
            let product = arith::int_binary(ix.b, IntOp::MulI, left, right);
            let product = by_constant(IntOp::MinUI, product, 1 << 40, ix);
            by_constant(IntOp::ShLI, product, FRACTION_BITS, ix)
        }
        Binary::Div => {
            let dividend = by_constant(IntOp::ShLI, left, FRACTION_BITS, ix);
            let divisor = by_constant(IntOp::MaxSI, right, 1, ix);
            arith::int_binary(ix.b, IntOp::DivUI, dividend, divisor)
        }
    }
}
