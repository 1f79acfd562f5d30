//! Builds affine expressions.
//!
//! MLIR simplifies as it builds, and takes `x + ((x floordiv q) * q - 1)` for `x mod q`. So no sum is ever given to it as
//! the right side of another.

use std::ops::{Add, Mul, Sub};

use super::{AffineExpr, AffineTerm, Context};
use crate::ffi::mlir;

impl<'ir> Context<'ir> {
    /// The expression whose outermost node is `term`, or a simpler one of the same value; panics if it is not affine.
    pub fn affine_expr(self, term: AffineTerm<'ir>) -> AffineExpr<'ir> {
        match term {
            AffineTerm::Dimension(place) => AffineExpr::wrap(mlir!(mlirAffineDimExprGet(self.raw, place as isize))),
            AffineTerm::Symbol(place) => AffineExpr::wrap(mlir!(mlirAffineSymbolExprGet(self.raw, place as isize))),
            AffineTerm::Constant(number) => AffineExpr::wrap(mlir!(mlirAffineConstantExprGet(self.raw, number))),
            AffineTerm::Add(lhs, rhs) => lhs + rhs,
            AffineTerm::Mul(lhs, rhs) => lhs * rhs,
            AffineTerm::Mod(lhs, rhs) => lhs.modulo(rhs),
            AffineTerm::FloorDiv(lhs, rhs) => lhs.floor_div(rhs),
            AffineTerm::CeilDiv(lhs, rhs) => lhs.ceil_div(rhs),
        }
    }
}

impl<'ir> AffineExpr<'ir> {
    /// The context that owns the expression.
    pub fn context(self) -> Context<'ir> {
        Context::wrap(mlir!(mlirAffineExprGetContext(self.raw)))
    }

    /// Whether the expression names no dimension.
    pub fn is_symbolic(self) -> bool {
        mlir!(mlirAffineExprIsSymbolicOrConstant(self.raw))
    }

    /// The quotient, rounded down; panics if `divisor` names a dimension.
    pub fn floor_div(self, divisor: Self) -> Self {
        assert!(divisor.is_symbolic(), "a division by {divisor} is not affine");
        // MLIR would divide such a sum term by term itself.
        if let (AffineTerm::Add(lhs, rhs), AffineTerm::Constant(number)) = (self.term(), divisor.term())
            && [lhs, rhs]
                .iter()
                .any(|it| mlir!(mlirAffineExprGetLargestKnownDivisor(it.raw)).checked_rem(number) == Some(0))
        {
            return lhs.floor_div(divisor) + rhs.floor_div(divisor);
        }
        Self::wrap(mlir!(mlirAffineFloorDivExprGet(self.raw, divisor.raw)))
    }

    /// The quotient, rounded up; panics if `divisor` names a dimension.
    pub fn ceil_div(self, divisor: Self) -> Self {
        assert!(divisor.is_symbolic(), "a division by {divisor} is not affine");
        Self::wrap(mlir!(mlirAffineCeilDivExprGet(self.raw, divisor.raw)))
    }

    /// The remainder that is never negative; panics if `divisor` names a dimension.
    pub fn modulo(self, divisor: Self) -> Self {
        assert!(divisor.is_symbolic(), "a division by {divisor} is not affine");
        Self::wrap(mlir!(mlirAffineModExprGet(self.raw, divisor.raw)))
    }
}

impl Add for AffineExpr<'_> {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        match other.term() {
            AffineTerm::Add(first, second) => self + first + second,
            _ => Self::wrap(mlir!(mlirAffineAddExprGet(self.raw, other.raw))),
        }
    }
}

impl Sub for AffineExpr<'_> {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self + other * -1
    }
}

/// Panics if both sides name a dimension.
impl Mul for AffineExpr<'_> {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        assert!(self.is_symbolic() || other.is_symbolic(), "the product of {self} and {other} is not affine");
        Self::wrap(mlir!(mlirAffineMulExprGet(self.raw, other.raw)))
    }
}

impl Add<i64> for AffineExpr<'_> {
    type Output = Self;

    fn add(self, number: i64) -> Self {
        self + self.context().affine_expr(AffineTerm::Constant(number))
    }
}

impl Mul<i64> for AffineExpr<'_> {
    type Output = Self;

    fn mul(self, number: i64) -> Self {
        self * self.context().affine_expr(AffineTerm::Constant(number))
    }
}
