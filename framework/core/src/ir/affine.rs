//! Affine expressions, maps and sets.

use super::{Attr, Context};
use crate::ffi::{Slice, mlir};

handle!(
    /// An expression over dimensions and symbols.
    AffineExpr(MlirAffineExpr) printed by mlirAffineExprPrint
);

/// The outermost node of an [`AffineExpr`].
#[derive(Clone, Copy, Debug)]
pub enum AffineTerm<'ir> {
    /// The dimension at this place.
    Dimension(usize),
    /// The symbol at this place; its operand comes after those of the dimensions.
    Symbol(usize),
    /// A number.
    Constant(i64),
    /// A sum.
    Add(AffineExpr<'ir>, AffineExpr<'ir>),
    /// A product.
    Mul(AffineExpr<'ir>, AffineExpr<'ir>),
    /// A remainder that is never negative.
    Mod(AffineExpr<'ir>, AffineExpr<'ir>),
    /// A quotient, rounded down.
    FloorDiv(AffineExpr<'ir>, AffineExpr<'ir>),
    /// A quotient, rounded up.
    CeilDiv(AffineExpr<'ir>, AffineExpr<'ir>),
}

impl<'ir> AffineExpr<'ir> {
    /// The place of the dimension that this is, if it is no more than that.
    pub fn as_dimension(self) -> Option<usize> {
        if let AffineTerm::Dimension(place) = self.term() { Some(place) } else { None }
    }

    fn fits(self, dimensions: usize, symbols: usize) -> bool {
        use AffineTerm::{Add, CeilDiv, Constant, Dimension, FloorDiv, Mod, Mul, Symbol};
        match self.term() {
            Dimension(place) => place < dimensions,
            Symbol(place) => place < symbols,
            Constant(_) => true,
            Add(lhs, rhs) | Mul(lhs, rhs) | Mod(lhs, rhs) | FloorDiv(lhs, rhs) | CeilDiv(lhs, rhs) => {
                lhs.fits(dimensions, symbols) && rhs.fits(dimensions, symbols)
            }
        }
    }

    /// The outermost node.
    pub fn term(self) -> AffineTerm<'ir> {
        let raw = self.raw;
        let node = match () {
            () if mlir!(mlirAffineExprIsADim(raw)) => {
                return AffineTerm::Dimension(mlir!(mlirAffineDimExprGetPosition(raw)) as usize);
            }
            () if mlir!(mlirAffineExprIsASymbol(raw)) => {
                return AffineTerm::Symbol(mlir!(mlirAffineSymbolExprGetPosition(raw)) as usize);
            }
            () if mlir!(mlirAffineExprIsAConstant(raw)) => {
                return AffineTerm::Constant(mlir!(mlirAffineConstantExprGetValue(raw)));
            }
            () if mlir!(mlirAffineExprIsAAdd(raw)) => AffineTerm::Add,
            () if mlir!(mlirAffineExprIsAMul(raw)) => AffineTerm::Mul,
            () if mlir!(mlirAffineExprIsAMod(raw)) => AffineTerm::Mod,
            () if mlir!(mlirAffineExprIsAFloorDiv(raw)) => AffineTerm::FloorDiv,
            () => AffineTerm::CeilDiv,
        };
        node(Self::wrap(mlir!(mlirAffineBinaryOpExprGetLHS(raw))), Self::wrap(mlir!(mlirAffineBinaryOpExprGetRHS(raw))))
    }
}

handle!(
    /// A list of affine expressions.
    AffineMap(MlirAffineMap) printed by mlirAffineMapPrint
);

impl<'ir> AffineMap<'ir> {
    /// How many of the inputs are dimensions; the rest are symbols.
    pub fn dimension_count(self) -> usize {
        mlir!(mlirAffineMapGetNumDims(self.raw)) as usize
    }

    /// How many dimensions and symbols the map takes.
    pub fn input_count(self) -> usize {
        mlir!(mlirAffineMapGetNumInputs(self.raw)) as usize
    }

    /// The expressions.
    pub fn results(self) -> impl ExactSizeIterator<Item = AffineExpr<'ir>> + Clone {
        let count = mlir!(mlirAffineMapGetNumResults(self.raw));
        (0..count).map(move |index| AffineExpr::wrap(mlir!(mlirAffineMapGetResult(self.raw, index))))
    }

    /// This map as an attribute.
    pub fn to_attr(self) -> Attr<'ir> {
        Attr::wrap(mlir!(mlirAffineMapAttrGet(self.raw)))
    }
}

handle!(
    /// A conjunction of affine constraints.
    IntegerSet(MlirIntegerSet) printed by mlirIntegerSetPrint
);

impl<'ir> IntegerSet<'ir> {
    /// How many of the inputs are dimensions; the rest are symbols.
    pub fn dimension_count(self) -> usize {
        mlir!(mlirIntegerSetGetNumDims(self.raw)) as usize
    }

    /// Each constraint's expression, and whether it must be zero rather than non-negative.
    pub fn constraints(self) -> impl ExactSizeIterator<Item = (AffineExpr<'ir>, bool)> + Clone {
        (0..mlir!(mlirIntegerSetGetNumConstraints(self.raw))).map(move |index| {
            let expression = AffineExpr::wrap(mlir!(mlirIntegerSetGetConstraint(self.raw, index)));
            (expression, mlir!(mlirIntegerSetIsConstraintEq(self.raw, index)))
        })
    }

    /// This set as an attribute.
    pub fn to_attr(self) -> Attr<'ir> {
        Attr::wrap(mlir!(mlirIntegerSetAttrGet(self.raw)))
    }
}

impl<'ir> Context<'ir> {
    /// The map from so many dimensions and symbols to `results`; panics if they name others.
    pub fn affine_map(self, dimensions: usize, symbols: usize, results: &[AffineExpr<'ir>]) -> AffineMap<'ir> {
        assert!(results.iter().all(|result| result.fits(dimensions, symbols)), "the map has too few inputs");
        let (count, results) = (results.len() as isize, Slice::of(results).data().cast_mut());
        AffineMap::wrap(mlir!(mlirAffineMapGet(self.raw, dimensions as isize, symbols as isize, count, results)))
    }

    /// The map from so many dimensions to those that `picked` lists.
    pub fn projection_map(self, dimensions: usize, picked: impl IntoIterator<Item = usize>) -> AffineMap<'ir> {
        let results: Vec<_> = picked.into_iter().map(|place| self.affine_expr(AffineTerm::Dimension(place))).collect();
        self.affine_map(dimensions, 0, &results)
    }

    /// The map from so many dimensions to themselves.
    pub fn identity_map(self, dimensions: usize) -> AffineMap<'ir> {
        self.projection_map(dimensions, 0..dimensions)
    }
}
