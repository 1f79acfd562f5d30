//! The `affine` dialect.

use skewer_framework::{Attr, AttrValue, Context};

use crate::arith::AtomicKind;

pub use ops::*;

#[skewer_framework::views(name = "affine")]
mod ops {
    use super::Reductions;
    use crate::{I32Tensor, I64Vec};

    /// Counts from the greatest lower bound while below the least upper bound.
    #[op]
    pub struct For<'ir> {
        pub lower_operands: Operands<'ir>,
        pub upper_operands: Operands<'ir>,
        pub initial: Operands<'ir>,
        #[name = "lowerBoundMap"]
        pub lower: AffineMap<'ir>,
        #[name = "upperBoundMap"]
        pub upper: AffineMap<'ir>,
        pub step: Attr<'ir>,
        pub results: Outputs<'ir>,
        pub body: Region<'ir>,
    }

    /// Runs `then` if the operands are in the set; `otherwise` may be empty.
    #[op]
    pub struct If<'ir> {
        pub operands: Operands<'ir>,
        pub condition: IntegerSet<'ir>,
        pub results: Outputs<'ir>,
        pub then: Region<'ir>,
        pub otherwise: Region<'ir>,
    }

    /// Ends a region with its results.
    #[op]
    pub struct Yield<'ir> {
        pub values: Operands<'ir>,
    }

    /// The ways to get one number from a map's results.
    #[keywords]
    pub enum EvaluateOp {
        Apply,
        Min,
        Max,
    }

    /// Evaluates a map.
    #[op]
    pub struct Evaluate<'ir> {
        #[mnemonic]
        pub kind: EvaluateOp,
        pub operands: Operands<'ir>,
        pub map: AffineMap<'ir>,
        #[implied]
        pub out: Output<'ir, Index>,
    }

    /// Reads the element that the map names.
    #[op]
    pub struct Load<'ir> {
        pub memref: Operand<'ir>,
        pub operands: Operands<'ir>,
        pub map: AffineMap<'ir>,
        #[like(memref, Type::element)]
        pub value: Output<'ir>,
    }

    /// Writes the element that the map names.
    #[op]
    pub struct Store<'ir> {
        pub value: Operand<'ir>,
        pub memref: Operand<'ir>,
        pub operands: Operands<'ir>,
        pub map: AffineMap<'ir>,
    }

    /// Reads neighbouring elements, from the one that the map names.
    #[op]
    pub struct VectorLoad<'ir> {
        pub memref: Operand<'ir>,
        pub operands: Operands<'ir>,
        pub map: AffineMap<'ir>,
        pub value: Output<'ir>,
    }

    /// Writes neighbouring elements, from the one that the map names.
    #[op]
    pub struct VectorStore<'ir> {
        pub value: Operand<'ir>,
        pub memref: Operand<'ir>,
        pub operands: Operands<'ir>,
        pub map: AffineMap<'ir>,
    }

    /// Hints that the element which the map names will be needed.
    #[op]
    pub struct Prefetch<'ir> {
        pub memref: Operand<'ir>,
        pub operands: Operands<'ir>,
        pub map: AffineMap<'ir>,
        #[name = "isWrite"]
        pub is_write: Attr<'ir>,
        #[name = "localityHint"]
        pub locality: I32,
        #[name = "isDataCache"]
        pub is_data: Attr<'ir>,
    }

    /// A nest whose iterations may run in any order. The groups say how many results of a map bound each loop.
    #[op]
    pub struct Parallel<'ir> {
        pub operands: Operands<'ir>,
        #[name = "lowerBoundsMap"]
        pub lower: AffineMap<'ir>,
        #[name = "lowerBoundsGroups"]
        pub lower_groups: I32Tensor,
        #[name = "upperBoundsMap"]
        pub upper: AffineMap<'ir>,
        #[name = "upperBoundsGroups"]
        pub upper_groups: I32Tensor,
        pub steps: I64Vec,
        pub reductions: Reductions,
        pub results: Outputs<'ir>,
        pub body: Region<'ir>,
    }

    /// Splits an index into digits. In `static_basis`, `i64::MIN` stands for the next of `basis`.
    #[op]
    pub struct DelinearizeIndex<'ir> {
        pub index: Operand<'ir>,
        pub basis: Operands<'ir>,
        pub static_basis: Vec<i64>,
        pub digits: Outputs<'ir>,
    }

    /// Joins digits into an index. In `static_basis`, `i64::MIN` stands for the next of `basis`.
    #[op]
    pub struct LinearizeIndex<'ir> {
        pub digits: Operands<'ir>,
        pub basis: Operands<'ir>,
        pub static_basis: Vec<i64>,
        #[implied]
        pub index: Output<'ir, Index>,
    }
}

/// How a [`Parallel`] combines the values for each of its results.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Reductions(pub Vec<AtomicKind>);

impl<'ir> AttrValue<'ir> for Reductions {
    const DESCRIPTION: &'static str = "a list of reductions";

    fn from_attr(attr: Attr<'ir>) -> Option<Self> {
        attr.as_array()?.into_iter().map(AtomicKind::from_attr).collect::<Option<_>>().map(Self)
    }

    fn to_attr(&self, context: Context<'ir>) -> Option<Attr<'ir>> {
        Some(context.array_attr(&self.0.iter().map(|kind| kind.to_attr(context)).collect::<Option<Vec<_>>>()?))
    }
}
