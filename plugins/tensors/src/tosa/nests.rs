//! Builds `linalg.generic`s. Their bodies take and give signless elements.

use skewer_framework::{AffineExpr, AffineTerm, Type, Value, Values};
use skewer_upstream::linalg::{self, IteratorType, Iterators};
use skewer_upstream::tensor;

use super::Lowering;
use super::scalar::signless;
use super::sizes::Tensor;
use crate::size::{Size, split};

/// An operand of a nest, with its subscripts.
pub type Access<'tensor, 'ir> = (&'tensor Tensor<'ir>, Vec<AffineExpr<'ir>>);

impl<'ir> Lowering<'_, 'ir> {
    /// The counters of these loops, as subscripts.
    pub fn loops(&self, places: impl IntoIterator<Item = usize>) -> Vec<AffineExpr<'ir>> {
        places.into_iter().map(|place| self.context.affine_expr(AffineTerm::Dimension(place))).collect()
    }

    /// The counter of a loop, in the body of its nest.
    pub fn counter(&self, place: usize) -> Value<'ir> {
        self.tentative(self.build(|b| linalg::counter(b, place as i64)))
    }

    pub fn empty(&self, element: Type<'ir>, sizes: &[Size<'ir>]) -> Tensor<'ir> {
        let ty = self.tensor_type(element, sizes);
        Tensor { value: self.build(|b| tensor::empty(b, &split(sizes).1, ty)), sizes: sizes.into() }
    }

    /// A nest of `depth` loops. `body` gets an element of each input and output, and gives one for each output.
    pub fn nest<const N: usize>(
        &self,
        depth: usize,
        inputs: &[Access<'_, 'ir>],
        outputs: [Access<'_, 'ir>; N],
        body: impl FnOnce(&[Value<'ir>]) -> [Value<'ir>; N],
    ) -> [Tensor<'ir>; N] {
        let accesses = || inputs.iter().chain(&outputs);
        let operands: Values = accesses().map(|(tensor, _)| tensor.value).collect();
        let maps = accesses().map(|(_, subscripts)| self.context.affine_map(depth, 0, subscripts)).collect();
        let kind = |counter| match outputs.iter().all(|(_, subscripts)| subscripts.contains(&counter)) {
            true => IteratorType::Parallel,
            false => IteratorType::Reduction,
        };
        let (ins, outs) = operands.split_at(inputs.len());
        let iterators = Iterators(self.loops(0..depth).into_iter().map(kind).collect());
        let results: Vec<Type<'ir>> = outs.iter().map(|output| output.ty()).collect();
        let nest = self.build(|b| linalg::generic(b, ins, outs, maps, iterators, &results));
        let elements: Vec<Type<'ir>> = operands.iter().map(|operand| operand.ty().element()).collect();
        self.fill(nest.body, &elements, |arguments| {
            let given = body(&arguments.iter().map(|&it| self.retyped(it, signless(it.ty()))).collect::<Values>());
            let yielded: Values = given.iter().zip(&results).map(|(&it, ty)| self.retyped(it, ty.element())).collect();
            self.build(|b| linalg::yield_(b, &yielded));
        });
        std::array::from_fn(|place| Tensor { value: nest.results[place], sizes: outputs[place].0.sizes.clone() })
    }

    /// A new tensor, each of whose elements `body` makes from one of each input.
    pub fn compute(
        &self,
        element: Type<'ir>,
        sizes: &[Size<'ir>],
        inputs: &[Access<'_, 'ir>],
        body: impl FnOnce(&[Value<'ir>]) -> Value<'ir>,
    ) -> Tensor<'ir> {
        let output = (&self.empty(element, sizes), self.loops(0..sizes.len()));
        let [tensor] = self.nest(sizes.len(), inputs, [output], |elements| [body(&elements[..inputs.len()])]);
        tensor
    }

    /// A new tensor, each of whose elements `body` makes from its subscripts.
    pub fn generate(
        &self,
        element: Type<'ir>,
        sizes: &[Size<'ir>],
        body: impl FnOnce(Values<'ir>) -> Value<'ir>,
    ) -> Tensor<'ir> {
        self.compute(element, sizes, &[], |_| body((0..sizes.len()).map(|place| self.counter(place)).collect()))
    }

    pub fn filled(&self, element: Type<'ir>, sizes: &[Size<'ir>], value: Value<'ir>) -> Tensor<'ir> {
        self.compute(element, sizes, &[], |_| value)
    }

    pub fn zeros(&self, element: Type<'ir>, sizes: &[Size<'ir>]) -> Tensor<'ir> {
        self.filled(element, sizes, self.int(signless(element), 0))
    }

    /// Adds to `sums` what `term` makes from one element of each input, in the order of the loops.
    pub fn accumulate(
        &self,
        depth: usize,
        inputs: &[Access<'_, 'ir>],
        sums: Access<'_, 'ir>,
        term: impl FnOnce(&[Value<'ir>]) -> Value<'ir>,
    ) -> Tensor<'ir> {
        let [sums] = self.nest(depth, inputs, [sums], |x| [self.add(x[inputs.len()], term(x))]);
        sums
    }
}
