//! Tells the sparsifier that a body gives zero for zeros, as `max(x, 0)` does, where it does not know the ops.

use rustc_hash::FxHashMap;
use skewer_framework::{Builder, Folded, Op, Region, Value, Values};
use skewer_upstream::linalg::Structured;

use super::admission::{constant, is_safely_folded, is_zero, zero};
use super::ops;
use crate::support::{terminator, types_of};

/// A part of a body that depends on one or two sparse elements, and is zero if they are.
pub struct Term<'ir> {
    value: Value<'ir>,
    elements: Values<'ir>,
    /// The op that adds it to the output.
    sum: Option<Op<'ir>>,
}

impl<'ir> Term<'ir> {
    /// The term that the body yields, or adds to `old`, if it is zero where the `sparse` elements are.
    pub fn find(nest: &Structured<'ir>, sparse: &[Value<'ir>], old: Value<'ir>) -> Option<Self> {
        let end = terminator(nest.body);
        let elements: Values<'ir> = sparse.iter().copied().filter(|it| it.is_used()).collect();
        let is_alone = nest.body.arguments().all(|it| it == old || elements.contains(&it) || !it.is_used());
        if !is_alone
            || !matches!(elements.len(), 1 | 2)
            || elements.contains(&old)
            || elements.iter().any(|it| it.ty().bits().is_none())
        {
            return None;
        }
        let sum = old.uses().first().map(|used| used.op);
        let value = match sum {
            Some(sum) if sum.results().next() == Some(end.operand(0)) => sum.operands().find(|&it| it != old)?,
            Some(_) => return None,
            None => end.operand(0),
        };
        let mut at_zero: FxHashMap<_, _> = elements.iter().map(|&it| (it, it.ty().bits_attr(&[0]))).collect();
        for op in nest.body.ops().filter(|&op| op != end && Some(op) != sum) {
            if !is_safely_folded(op) || op.result_count() != 1 {
                return None;
            }
            let known = |value: Value<'ir>| at_zero.get(&value).copied().or_else(|| constant(value));
            let operands: Vec<_> = op.operands().map(|operand| known(operand).map(Some)).collect::<Option<_>>()?;
            let result = match op.fold(&operands)?[0] {
                Folded::Constant(result) => result,
                Folded::Value(result) => known(result)?,
            };
            at_zero.insert(op.result(0), result);
        }
        at_zero.get(&value).is_some_and(|&it| is_zero(it)).then_some(Self { value, elements, sum })
    }

    /// Builds the body of `nest` with this term as an op that computes it for stored elements only.
    pub fn wrap(&self, b: &mut Builder<'ir>, nest: &Structured<'ir>, copies: &mut FxHashMap<Value<'ir>, Value<'ir>>) {
        let elements: Values<'ir> = self.elements.iter().map(|element| copies[element]).collect();
        let value = if let [x, y] = elements[..] {
            let binary = ops::binary(b, x, y, self.value.ty());
            self.build(b, nest, binary.overlap, &self.elements);
            self.build(b, nest, binary.left, &self.elements[..1]);
            self.build(b, nest, binary.right, &self.elements[1..]);
            binary.out
        } else {
            let unary = ops::unary(b, elements[0], self.value.ty());
            self.build(b, nest, unary.present, &self.elements);
            unary.out
        };
        copies.insert(self.value, value);
        self.sum.into_iter().for_each(|sum| _ = b.clone_op(sum, copies));
    }

    fn build(&self, b: &mut Builder<'ir>, nest: &Structured<'ir>, region: Region<'ir>, stored: &[Value<'ir>]) {
        b.build_block(region, &types_of(stored), |b, arguments| {
            let mut copies: FxHashMap<_, _> = stored.iter().copied().zip(arguments.iter().copied()).collect();
            for &absent in self.elements.iter().filter(|element| !stored.contains(element)) {
                copies.insert(absent, zero(b, absent.ty()));
            }
            for op in nest.body.ops().filter(|&op| !op.is_terminator() && Some(op) != self.sum) {
                b.clone_op(op, &mut copies);
            }
            ops::yield_(b, &[copies[&self.value]]);
        });
    }
}
