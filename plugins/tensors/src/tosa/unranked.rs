//! Tensors whose rank only the run knows, seen as ones of a fixed rank.

use skewer_framework::{Type, Value};
use skewer_upstream::arith::IntPredicate;
use skewer_upstream::tensor;

use super::Lowering;
use super::sizes::Tensor;
use crate::size::Size;

impl<'ir> Lowering<'_, 'ir> {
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
