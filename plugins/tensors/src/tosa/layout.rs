//! The ops that move elements.

use skewer_framework::{Value, Values};
use skewer_upstream::arith::IntPredicate;
use skewer_upstream::{scf, tensor, tosa};

use super::Lowering;
use super::scalar::signless;
use super::sizes::Tensor;
use crate::Result;
use crate::size::{Size, Sizes, split};

impl<'ir> Lowering<'_, 'ir> {
    pub fn transpose(&self, transpose: tosa::Transpose<'ir>) -> Result<Tensor<'ir>> {
        let order = transpose.perms.as_ints().unwrap_or_default();
        let input = self.ranked(transpose.input, order.len())?;
        let place_of = |dimension: usize| order.iter().position(|&from| from == dimension as i64);
        let Some(places) = (0..order.len()).map(place_of).collect::<Option<Vec<usize>>>() else {
            return self.refuse("needs a permutation");
        };
        let sizes: Sizes = order.iter().map(|&from| input.sizes[from as usize]).collect();
        Ok(self.compute(input.element(), &sizes, &[(&input, self.loops(places))], |x| x[0]))
    }

    pub fn reverse(&self, reverse: tosa::Reverse<'ir>) -> Result<Tensor<'ir>> {
        let input = self.tensor(reverse.input)?;
        let axis = self.axis(&input, reverse.axis.0.into())?;
        let last = self.value_of(self.minus(input.sizes[axis], Size::ONE));
        Ok(self.generate(input.element(), &input.sizes, |mut indices| {
            indices[axis] = self.sub(last, indices[axis]);
            self.extract(&input, &indices)
        }))
    }

    /// Each dimension that repeats is first two: the repetition, and the place in it.
    pub fn tile(&self, tile: tosa::Tile<'ir>) -> Result<Tensor<'ir>> {
        let input = self.tensor(tile.input)?;
        let multiples = self.shape_of_length(tile.multiples, input.rank())?;
        let stated = tile.out.ty().shape().unwrap_or_default();
        let (mut apart, mut joined, mut places) = (Sizes::new(), Sizes::new(), Vec::new());
        for (dimension, (&size, mut multiple)) in input.sizes.iter().zip(multiples).enumerate() {
            if let (Size::Known(-1), Some(&Some(whole))) = (multiple, stated.get(dimension)) {
                multiple = self.over(Size::Known(whole), size);
            }
            self.require(IntPredicate::Sle, Size::ZERO, multiple, "has a multiple that is negative or not known");
            if multiple != Size::ONE {
                apart.push(multiple);
            }
            places.push(apart.len());
            apart.push(size);
            joined.push(self.times(size, multiple));
        }
        Ok(self.reshape(&self.compute(input.element(), &apart, &[(&input, self.loops(places))], |x| x[0]), &joined))
    }

    pub fn concat(&self, concat: tosa::Concat<'ir>) -> Result<Tensor<'ir>> {
        let Some(&first) = concat.inputs.first() else { return self.refuse("has no operands") };
        let (first, element) = (self.tensor(first)?, concat.out.ty().element());
        let axis = self.axis(&first, concat.axis.0.into())?;
        let inputs = concat.inputs.iter().map(|&input| self.ranked(input, first.rank())).collect::<Result<Vec<_>>>()?;
        let mut sizes = first.sizes;
        for input in &inputs[1..] {
            for (dimension, (size, &own)) in sizes.iter_mut().zip(&input.sizes).enumerate() {
                *size = if dimension == axis { self.plus(*size, own) } else { self.same(*size, own) };
            }
        }
        let parts: Values = inputs.iter().map(|input| self.converted(input, element).value).collect();
        let ty = self.tensor_type(element, &sizes);
        Ok(Tensor { value: self.build(|b| tensor::concat(b, axis as i64, &parts, ty)), sizes })
    }

    pub fn slice_op(&self, slice: tosa::Slice<'ir>) -> Result<Tensor<'ir>> {
        let input = self.tensor(slice.input)?;
        let starts = self.shape_of_length(slice.start, input.rank())?;
        let mut sizes = self.shape_of_length(slice.size, input.rank())?;
        let stated = slice.out.ty().shape().unwrap_or_default();
        for (dimension, size) in sizes.iter_mut().enumerate() {
            let (start, whole) = (starts[dimension], input.sizes[dimension]);
            if *size == Size::Known(-1) {
                *size = stated.get(dimension).copied().flatten().map_or_else(|| self.minus(whole, start), Size::Known);
            }
            for (low, high) in [(Size::ZERO, start), (Size::ZERO, *size), (self.plus(start, *size), whole)] {
                self.require(IntPredicate::Sle, low, high, "reaches outside its operand");
            }
        }
        Ok(self.slice(&input, &starts, &sizes))
    }

    fn slice(&self, input: &Tensor<'ir>, starts: &[Size<'ir>], sizes: &[Size<'ir>]) -> Tensor<'ir> {
        let ((known_starts, starts), (known, dynamic)) = (split(starts), split(sizes));
        let (steps, ty) = (vec![1; sizes.len()], self.tensor_type(input.element(), sizes));
        let value = self
            .build(|b| tensor::extract_slice(b, input.value, &starts, &dynamic, &[], known_starts, known, steps, ty));
        Tensor { value, sizes: sizes.into() }
    }

    pub fn pad_op(&self, pad: tosa::Pad<'ir>) -> Result<Tensor<'ir>> {
        let input = self.tensor(pad.input)?;
        let amounts = self.shape_of_length(pad.padding, 2 * input.rank())?;
        for &amount in &amounts {
            self.require(IntPredicate::Sle, Size::ZERO, amount, "has negative padding");
        }
        let value = self.convert(self.only_element(pad.value)?, false, signless(input.element()));
        Ok(self.pad(&input, &amounts, value))
    }

    /// Adds a border of the signless `value`. `amounts` has a pair for each dimension; a known negative one cuts.
    pub fn pad(&self, input: &Tensor<'ir>, amounts: &[Size<'ir>], value: Value<'ir>) -> Tensor<'ir> {
        let is_cut = |amount: &Size<'ir>| amount.known().is_some_and(i64::is_negative);
        let grown = |amounts: &[Size<'ir>]| -> Sizes<'ir> {
            let pairs = input.sizes.iter().zip(amounts.chunks(2));
            pairs.map(|(&size, pair)| self.plus(size, self.plus(pair[0], pair[1]))).collect()
        };
        let added: Sizes = amounts.iter().map(|amount| if is_cut(amount) { Size::ZERO } else { *amount }).collect();
        let mut padded = Tensor { value: input.value, sizes: grown(&added) };
        if added.iter().any(|&amount| amount != Size::ZERO) {
            let [(known_low, low), (known_high, high)] =
                [0, 1].map(|side| split(&added.iter().copied().skip(side).step_by(2).collect::<Sizes>()));
            let (value, ty) = (self.retyped(value, input.element()), self.tensor_type(input.element(), &padded.sizes));
            let pad = self.build(|b| tensor::pad(b, input.value, &low, &high, known_low, known_high, ty));
            self.fill(pad.body, &vec![self.context.index(); input.rank()], |_| {
                self.build(|b| tensor::yield_(b, value))
            });
            padded.value = pad.out;
        }
        if !amounts.iter().any(is_cut) {
            return padded;
        }
        let starts: Sizes = amounts.iter().zip(added).step_by(2).map(|(&low, added)| self.minus(added, low)).collect();
        self.slice(&padded, &starts, &grown(amounts))
    }

    pub fn gather(&self, gather: tosa::Gather<'ir>) -> Result<Tensor<'ir>> {
        let (values, indices) = (self.ranked(gather.values, 3)?, self.ranked(gather.indices, 2)?);
        let sizes = [self.same(values.sizes[0], indices.sizes[0]), indices.sizes[1], values.sizes[2]];
        Ok(self.compute(values.element(), &sizes, &[(&indices, self.loops(0..2))], |x| {
            let row = self.convert(x[0], false, self.context.index());
            self.extract(&values, &[self.counter(0), row, self.counter(2)])
        }))
    }

    /// The rows are written in order, so of two with one index the later stays.
    pub fn scatter(&self, scatter: tosa::Scatter<'ir>) -> Result<Tensor<'ir>> {
        let (into, rows) = (self.ranked(scatter.into, 3)?, self.ranked(scatter.rows, 3)?);
        let indices = self.ranked(scatter.indices, 2)?;
        let batches = self.same(self.same(into.sizes[0], rows.sizes[0]), indices.sizes[0]);
        let count = self.same(rows.sizes[1], indices.sizes[1]);
        let sizes = [Size::ONE, Size::ONE, self.same(into.sizes[2], rows.sizes[2])];
        let value = self.count(batches, into.value, |batch, so_far| {
            self.count(count, so_far, |number, so_far| {
                let target = self.convert(self.extract(&indices, &[batch, number]), false, self.context.index());
                let row = self.slice(&rows, &[Size::At(batch), Size::At(number), Size::ZERO], &sizes).value;
                let ((known, dynamic), starts) = (split(&sizes), vec![i64::MIN, i64::MIN, 0]);
                self.build(|b| {
                    tensor::insert_slice(b, row, so_far, &[batch, target], &dynamic, &[], starts, known, vec![1; 3])
                })
            })
        });
        Ok(Tensor { value, ..into })
    }

    /// Takes `start` through `step` this many times. `step` gets the counter first.
    pub fn count(
        &self,
        times: Size<'ir>,
        start: Value<'ir>,
        step: impl FnOnce(Value<'ir>, Value<'ir>) -> Value<'ir>,
    ) -> Value<'ir> {
        let [zero, end, one] = [Size::ZERO, times, Size::ONE].map(|size| self.value_of(size));
        let the_loop = self.build(|b| scf::for_(b, zero, end, one, &[start], false, &[start.ty()]));
        self.fill(the_loop.body, &[zero.ty(), start.ty()], |arguments| {
            let next = step(arguments[0], arguments[1]);
            self.build(|b| scf::yield_(b, &[next]));
        });
        the_loop.results[0]
    }
}
