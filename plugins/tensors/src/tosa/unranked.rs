//! Tensors whose rank only the run knows, seen as ones of a fixed rank.

use skewer_framework::{Type, TypeKind, Value};
use skewer_upstream::arith::IntPredicate;
use skewer_upstream::{tensor, tosa};

use super::Lowering;
use super::sizes::Tensor;
use crate::Result;
use crate::size::Size;

const UNKNOWN_RANK: &str = "has an operand whose rank is not known";

impl<'ir> Lowering<'_, 'ir> {
    /// The rank of the current op's result, where its operands must have the same.
    pub fn rank_like_result(&self) -> Result<usize> {
        let op = self.op.get();
        let is_elementwise = op.is::<tosa::Unary>()
            || op.is::<tosa::Binary>()
            || op.is::<tosa::Extremum>()
            || op.is::<tosa::Clamp>()
            || op.is::<tosa::Select>()
            || op.is::<tosa::Mul>()
            || op.is::<tosa::Negate>()
            || op.is::<tosa::ArithmeticRightShift>()
            || op.is::<tosa::Table>()
            || op.is::<tosa::Rescale>();
        let keeps_rank = op.is::<tosa::Concat>()
            || op.is::<tosa::Pad>()
            || op.is::<tosa::Reverse>()
            || op.is::<tosa::Slice>()
            || op.is::<tosa::Tile>()
            || op.is::<tosa::Reduce>();
        match op.results().next().and_then(|result| result.ty().shape()) {
            Some(shape) if is_elementwise || keeps_rank => Ok(shape.len()),
            _ => self.refuse(UNKNOWN_RANK),
        }
    }

    /// `unranked` as a tensor of `rank`, which the program checks.
    pub fn assume_rank(&self, unranked: Value<'ir>, rank: usize) -> Result<Tensor<'ir>> {
        if unranked.ty().kind() != TypeKind::Tensor {
            return self.refuse(UNKNOWN_RANK);
        }
        let actual = self.build(|b| tensor::rank(b, unranked));
        self.assert(self.cmpi(IntPredicate::Eq, actual, self.index(rank as i64)), "has an operand of the wrong rank");
        self.tensor(self.cast(unranked, unranked.ty().element().tensor(&vec![None; rank])))
    }

    /// `value` for an op to which only the order of its elements matters.
    pub fn elements_of(&self, value: Value<'ir>) -> Tensor<'ir> {
        self.if_ranked(value).unwrap_or_else(|| self.around_axis(value, 0))
    }

    /// `unranked` with three dimensions: those before `axis` joined, that one, and those after it joined.
    pub fn around_axis(&self, unranked: Value<'ir>, axis: usize) -> Tensor<'ir> {
        let rank = Size::At(self.build(|b| tensor::rank(b, unranked)));
        let sizes = [IntPredicate::Slt, IntPredicate::Eq, IntPredicate::Sgt].map(|side| {
            self.count(rank, self.index(1), |dimension, product| {
                let grown = self.mul(product, self.build(|b| tensor::dim(b, unranked, dimension)));
                self.select(self.cmpi(side, dimension, self.index(axis as i64)), grown, product)
            })
        });
        let (list, ty) = (self.context.index().tensor(&[Some(3)]), unranked.ty().element().tensor(&[None; 3]));
        let value = self.build(|b| {
            let shape = tensor::from_elements(b, &sizes, list);
            tensor::reshape(b, unranked, shape, ty)
        });
        Tensor { value, sizes: sizes.into_iter().map(Size::At).collect() }
    }

    /// The elements of `tensor` in the shape of `unranked`, as the unranked type `ty`.
    pub fn shaped_like(&self, tensor: &Tensor<'ir>, unranked: Value<'ir>, ty: Type<'ir>) -> Value<'ir> {
        let rank = Size::At(self.build(|b| tensor::rank(b, unranked)));
        let shape = self.generate(self.context.index(), &[rank], |at| self.build(|b| tensor::dim(b, unranked, at[0])));
        self.build(|b| tensor::reshape(b, tensor.value, shape.value, ty))
    }
}
