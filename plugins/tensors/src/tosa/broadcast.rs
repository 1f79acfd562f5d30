//! Elementwise nests, whose operands repeat along their dimensions of size 1.
//!
//! A known 1 costs nothing: its subscript is 0. A dynamic size may turn out to be 1 as well. Then that operand is copied
//! out in full, in a branch that is seldom taken, so that the nest itself stays plain.

use rustc_hash::{FxHashMap, FxHashSet};
use skewer_framework::{AffineTerm, Block, Type, Value, Values};
use skewer_upstream::arith::{IntOp, IntPredicate};
use skewer_upstream::scf;

use super::Lowering;
use super::nests::Access;
use super::sizes::Tensor;
use crate::size::{Size, Sizes};

const MISFIT: &str = "has operands whose sizes differ, and are not 1";

#[derive(Default)]
pub struct Broadcasts<'ir> {
    /// Pairs of which the second is the first, or else 1.
    covers: FxHashSet<(Size<'ir>, Size<'ir>)>,
    stretched: FxHashMap<(Block<'ir>, Value<'ir>, Sizes<'ir>), Tensor<'ir>>,
}

impl<'ir> Lowering<'_, 'ir> {
    /// Applies `body` to the elements of `inputs`, whose last dimensions are lined up.
    pub fn map(
        &self,
        inputs: &[&Tensor<'ir>],
        element: Type<'ir>,
        body: impl FnOnce(&[Value<'ir>]) -> Value<'ir>,
    ) -> Tensor<'ir> {
        let rank = inputs.iter().map(|input| input.rank()).max().unwrap_or(0);
        let mut sizes = Sizes::from_elem(Size::ONE, rank);
        for input in inputs {
            for (size, &own) in sizes[rank - input.rank()..].iter_mut().zip(&input.sizes) {
                *size = self.common_size(*size, own);
            }
        }
        let constants: Vec<Option<Value<'ir>>> = inputs.iter().map(|input| self.uniform(input)).collect();
        let varying = inputs.iter().zip(&constants).filter(|(_, constant)| constant.is_none());
        let varying: Vec<Tensor<'ir>> =
            varying.map(|(input, _)| self.stretched(input, &sizes[rank - input.rank()..])).collect();
        let accesses: Vec<Access<'_, 'ir>> = varying.iter().map(|input| self.repeating(input, &sizes)).collect();
        self.compute(element, &sizes, &accesses, |elements| {
            let mut elements = elements.iter().copied();
            body(&constants.into_iter().filter_map(|constant| constant.or_else(|| elements.next())).collect::<Values>())
        })
    }

    fn repeating<'tensor>(&self, input: &'tensor Tensor<'ir>, sizes: &[Size<'ir>]) -> Access<'tensor, 'ir> {
        let subscript = |(place, &own): (usize, &Size<'ir>)| {
            let repeats = own == Size::ONE && sizes[place] != Size::ONE;
            self.context.affine_expr(if repeats { AffineTerm::Constant(0) } else { AffineTerm::Dimension(place) })
        };
        (input, (sizes.len() - input.rank()..).zip(&input.sizes).map(subscript).collect())
    }

    fn common_size(&self, lhs: Size<'ir>, rhs: Size<'ir>) -> Size<'ir> {
        let covers =
            |one, other| one == other || other == Size::ONE || self.broadcasts.borrow().covers.contains(&(one, other));
        match (lhs, rhs) {
            _ if covers(lhs, rhs) => lhs,
            _ if covers(rhs, lhs) => rhs,
            (Size::Known(_), Size::Known(_)) => {
                self.reject(MISFIT);
                lhs
            }
            (Size::Known(_), _) => lhs,
            (_, Size::Known(_)) => rhs,
            (Size::At(left), Size::At(right)) => {
                let common = self.once("common", lhs, rhs, || self.select(self.is(lhs, Size::ONE), right, left));
                self.broadcasts.borrow_mut().covers.extend([(common, lhs), (common, rhs)]);
                common
            }
        }
    }

    fn is(&self, lhs: Size<'ir>, rhs: Size<'ir>) -> Value<'ir> {
        self.cmpi(IntPredicate::Eq, self.value_of(lhs), self.value_of(rhs))
    }

    /// `input` with each of its dynamic sizes brought to that in `sizes`.
    fn stretched(&self, input: &Tensor<'ir>, sizes: &[Size<'ir>]) -> Tensor<'ir> {
        let wanted: Sizes =
            input.sizes.iter().zip(sizes).map(|(&own, &size)| if own.known().is_some() { own } else { size }).collect();
        let doubtful: Vec<usize> = (0..input.rank()).filter(|&place| input.sizes[place] != wanted[place]).collect();
        if doubtful.is_empty() {
            return input.clone();
        }
        let key = (self.block(), input.value, wanted.clone());
        if let Some(earlier) = self.broadcasts.borrow().stretched.get(&key) {
            return earlier.clone();
        }
        let are_full: Values = doubtful.iter().map(|&place| self.is(input.sizes[place], wanted[place])).collect();
        let all_full = are_full[1..].iter().fold(are_full[0], |all, &one| self.int_op(IntOp::AndI, all, one));
        let ty = self.tensor_type(input.element(), &wanted);
        let branch = self.build(|b| scf::if_(b, all_full, &[ty]));
        self.fill(branch.then, &[], |_| self.yield_tensors(&[self.with_sizes(input, &wanted)]));
        self.fill(branch.otherwise, &[], |_| {
            for (&place, &is_full) in doubtful.iter().zip(&are_full) {
                self.assert(self.int_op(IntOp::OrI, is_full, self.is(input.sizes[place], Size::ONE)), MISFIT);
            }
            self.yield_tensors(&[self.generate(input.element(), &wanted, |mut indices| {
                for (&place, &is_full) in doubtful.iter().zip(&are_full) {
                    indices[place] = self.select(is_full, indices[place], self.index(0));
                }
                self.extract(input, &indices)
            })]);
        });
        let stretched = Tensor { value: branch.results[0], sizes: wanted };
        self.broadcasts.borrow_mut().stretched.insert(key, stretched.clone());
        stretched
    }

    pub fn yield_tensors(&self, tensors: &[Tensor<'ir>]) {
        self.build(|b| scf::yield_(b, &tensors.iter().map(|tensor| tensor.value).collect::<Values>()));
    }
}
