//! Reshaping, as a `collapse_shape` and an `expand_shape` of just the dimensions that change.

use std::ops::Range;

use skewer_upstream::arith::IntOp;
use skewer_upstream::{tensor, tosa};

use super::Lowering;
use super::sizes::Tensor;
use crate::Result;
use crate::size::{Size, Sizes, split};

/// The groups that join `joined`, and leave the other dimensions of `rank` apart.
fn reassociation(rank: usize, joined: Range<usize>) -> Vec<Vec<usize>> {
    let apart = |places: Range<usize>| places.map(|place| vec![place]);
    apart(0..joined.start).chain([joined.clone().collect()]).chain(apart(joined.end..rank)).collect()
}

impl<'ir> Lowering<'_, 'ir> {
    pub fn reshape_op(&self, reshape: tosa::Reshape<'ir>) -> Result<Tensor<'ir>> {
        let (input, mut sizes) = (self.elements_of(reshape.input), self.shape(reshape.shape)?);
        // The declared type may know a size that the shape leaves open.
        for (size, stated) in sizes.iter_mut().zip(reshape.out.ty().shape().unwrap_or_default()) {
            if *size == Size::Known(-1) {
                *size = stated.map_or(*size, Size::Known);
            }
        }
        if let Some(open) = sizes.iter().position(|&size| size == Size::Known(-1)) {
            sizes.remove(open);
            sizes.insert(open, self.quotient(&input.sizes, &sizes));
        }
        Ok(self.reshape(&input, &sizes))
    }

    fn volume(&self, sizes: &[Size<'ir>]) -> Size<'ir> {
        let (known, dynamic): (Sizes, Sizes) = sizes.iter().copied().partition(|size| size.known().is_some());
        known.into_iter().chain(dynamic).fold(Size::ONE, |product, size| self.times(product, size))
    }

    /// One volume over another. What they have in common cancels, so that a size that only moves stays the same value.
    fn quotient(&self, whole: &[Size<'ir>], part: &[Size<'ir>]) -> Size<'ir> {
        let (mut above, mut below) = (Sizes::from(whole), Sizes::new());
        for &size in part {
            match above.iter().position(|&other| other == size) {
                Some(place) => drop(above.remove(place)),
                None => below.push(size),
            }
        }
        let (known, mut rest): (Sizes, Sizes) = above.iter().copied().partition(|size| size.known().is_some());
        match (self.volume(&known), self.volume(&below)) {
            (Size::Known(factor), Size::Known(divisor @ 1..)) if factor % divisor == 0 => {
                rest.push(Size::Known(factor / divisor));
                self.volume(&rest)
            }
            (_, divisor @ Size::Known(_)) => self.over(self.volume(&above), divisor),
            (_, divisor) => self.over(self.volume(&above), self.size_op(IntOp::MaxSI, divisor, Size::ONE)),
        }
    }

    pub fn reshape(&self, input: &Tensor<'ir>, sizes: &[Size<'ir>]) -> Tensor<'ir> {
        let (old, element) = (&input.sizes[..], input.element());
        if old == sizes {
            return input.clone();
        }
        if sizes.is_empty() {
            let ones = self.with_sizes(input, &old.iter().map(|&size| self.same(size, Size::ONE)).collect::<Sizes>());
            let value = self.build(|b| tensor::collapse_shape(b, ones.value, Vec::new(), element.tensor(&[])));
            return Tensor { value, sizes: Sizes::new() };
        }
        if old.is_empty() {
            return self.expand(
                input,
                Vec::new(),
                &sizes.iter().map(|&size| self.same(size, Size::ONE)).collect::<Sizes>(),
            );
        }
        // Each side keeps at least one dimension between those that the two share at their ends.
        let spare = old.len().min(sizes.len()) - 1;
        let front = old.iter().zip(sizes).take(spare).take_while(|(old, new)| old == new).count();
        let back =
            old.iter().rev().zip(sizes.iter().rev()).take(spare - front).take_while(|(old, new)| old == new).count();
        let (joined, parted) = (front..old.len() - back, front..sizes.len() - back);
        let (before, after) = (self.volume(&old[joined.clone()]), self.volume(&sizes[parted.clone()]));
        self.same(before, after);
        let with_middle = |middle: Size<'ir>| Sizes::from([&old[..front], &[middle], &old[joined.end..]].concat());
        let mut flat = Tensor { value: input.value, sizes: with_middle(before) };
        if joined.len() > 1 {
            let (groups, ty) = (reassociation(old.len(), joined.clone()), self.tensor_type(element, &flat.sizes));
            flat.value = self.build(|b| tensor::collapse_shape(b, input.value, groups, ty));
        }
        let flat = self.with_sizes(&flat, &with_middle(after));
        if parted.len() > 1 { self.expand(&flat, reassociation(sizes.len(), parted), sizes) } else { flat }
    }

    fn expand(&self, input: &Tensor<'ir>, groups: Vec<Vec<usize>>, sizes: &[Size<'ir>]) -> Tensor<'ir> {
        let ((known, dynamic), ty) = (split(sizes), self.tensor_type(input.element(), sizes));
        let value = self.build(|b| tensor::expand_shape(b, input.value, &dynamic, groups, known, ty));
        Tensor { value, sizes: sizes.into() }
    }
}
