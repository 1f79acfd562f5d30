//! The `affine` dialect.

use skewer_framework::{AffineExpr, AffineMap, AffineTerm, Op, Value, Values};
use skewer_ssa::{FloatOp, IntOp, IntPredicate};
use skewer_upstream::affine::{self, EvaluateOp};

use super::Translator;
use super::memref::{Subscripts, atomic_kind};
use super::rules::rules;
use crate::Result;
use crate::emit::{Combiner, Range};
use crate::polynomial::Polynomial;

rules!(|t, op| {
    affine::Load as it => t.load_element(op, it.memref, &t.mapped(it.map, it.operands)),
    affine::Store as it => t.store_element(op, it.value, it.memref, &t.mapped(it.map, it.operands)),
    affine::VectorLoad as it => t.load_vector(op, it.memref, &t.mapped(it.map, it.operands)),
    affine::VectorStore as it => t.store_vector(op, it.value, it.memref, &t.mapped(it.map, it.operands)),
    affine::Prefetch as it => t.prefetch(it.memref, &t.mapped(it.map, it.operands)),
    affine::Evaluate as it => t.affine_value(it),
    affine::For as it => t.affine_for(it),
    affine::If as it => t.affine_if(it),
    affine::Parallel as it => t.affine_parallel(it),
    affine::DelinearizeIndex as it => t.delinearize(it),
    affine::LinearizeIndex as it => t.linearize(it),
});

impl<'ir> Translator<'_, 'ir> {
    /// What `map` gives for these source values.
    fn mapped(&self, map: AffineMap<'ir>, operands: Values<'ir>) -> Subscripts {
        self.apply(map, &self.all(operands))
    }

    fn affine_value(&self, affine::Evaluate { op, kind, operands, map, .. }: affine::Evaluate<'ir>) -> Result {
        let pick = if kind == EvaluateOp::Max { IntOp::SMax } else { IntOp::SMin };
        self.define(op, self.extreme(op, pick, &self.mapped(map, operands))?)
    }

    fn affine_for(&self, the_loop: affine::For<'ir>) -> Result {
        let affine::For { op, lower_operands, upper_operands, initial, lower, upper, step, body, .. } = the_loop;
        let range = Range {
            lower: self.extreme(op, IntOp::SMax, &self.mapped(lower, lower_operands))?,
            upper: self.extreme(op, IntOp::SMin, &self.mapped(upper, upper_operands))?,
            step: self.index(step.as_int().ok_or_else(|| op.error("needs 'step' to be an integer"))?),
            unsigned: false,
        };
        self.define_all(op, &self.counted_loop(range, initial, body)?)
    }

    fn expression(&self, expression: AffineExpr<'ir>, dimensions: &[Value<'ir>], symbols: &[Value<'ir>]) -> Polynomial {
        let of = |inner| self.expression(inner, dimensions, symbols);
        let value = |inner| self.evaluate(&of(inner));
        let small = |polynomial: Polynomial| match polynomial.is_small() {
            true => polynomial,
            false => self.polynomial(self.evaluate(&polynomial)),
        };
        match expression.term() {
            AffineTerm::Dimension(place) => self.polynomial(dimensions[place]),
            AffineTerm::Symbol(place) => self.polynomial(symbols[place]),
            AffineTerm::Constant(number) => Polynomial::constant(number),
            AffineTerm::Add(lhs, rhs) => of(lhs).plus(&of(rhs)),
            AffineTerm::Mul(lhs, rhs) => small(of(lhs).times(&of(rhs))),
            AffineTerm::Mod(lhs, rhs) => self.polynomial(self.modulo(value(lhs), value(rhs))),
            AffineTerm::FloorDiv(lhs, rhs) => self.polynomial(self.floor_div(value(lhs), value(rhs))),
            AffineTerm::CeilDiv(lhs, rhs) => self.polynomial(self.ceil_div(value(lhs), value(rhs))),
        }
    }

    pub(super) fn apply(&self, map: AffineMap<'ir>, inputs: &[Value<'ir>]) -> Subscripts {
        let (dimensions, symbols) = inputs.split_at(map.dimension_count());
        map.results().map(|result| self.expression(result, dimensions, symbols)).collect()
    }

    /// The least or greatest of `candidates`.
    fn extreme(&self, op: Op<'ir>, pick: IntOp, candidates: &[Polynomial]) -> Result<Value<'ir>> {
        let values = candidates.iter().map(|candidate| self.evaluate(candidate));
        values.reduce(|best, value| self.int_op(pick, best, value)).ok_or_else(|| op.error("has a map with no result"))
    }

    fn affine_if(&self, branch: affine::If<'ir>) -> Result {
        let inputs = self.all(branch.operands);
        let (dimensions, symbols) = inputs.split_at(branch.condition.dimension_count());
        let tests = branch.condition.constraints().map(|(expression, is_equality)| {
            let value = self.evaluate(&self.expression(expression, dimensions, symbols));
            self.icmp_zero(if is_equality { IntPredicate::Eq } else { IntPredicate::Sge }, value)
        });
        let holds = tests.reduce(|all, test| self.and(all, test)).unwrap_or_else(|| self.int(self.types.bool, 1));
        self.define_all(branch.op, &self.conditional(branch.op, holds)?)
    }

    fn affine_parallel(&self, parallel: affine::Parallel<'ir>) -> Result {
        let affine::Parallel { op, lower, upper, body, .. } = parallel;
        let inputs = self.all(parallel.operands);
        let (lower_inputs, upper_inputs) = inputs.split_at(lower.input_count());
        let bounds = |map, inputs, groups: Vec<i64>, pick| {
            let mut candidates = self.apply(map, inputs).into_iter();
            let group =
                |size: i64| self.extreme(op, pick, &candidates.by_ref().take(size as usize).collect::<Subscripts>());
            groups.into_iter().map(group).collect::<Result<Values<'ir>>>()
        };
        let lowers = bounds(lower, lower_inputs, parallel.lower_groups.0, IntOp::SMax)?;
        let uppers = bounds(upper, upper_inputs, parallel.upper_groups.0, IntOp::SMin)?;
        let steps = parallel.steps.0.into_iter().map(|step| self.index(step));
        let ranges: Vec<Range<'ir>> = lowers
            .into_iter()
            .zip(uppers)
            .zip(steps)
            .map(|((lower, upper), step)| Range { lower, upper, step, unsigned: false })
            .collect();

        let (mut combiners, mut initial) = (Vec::new(), Values::new());
        for (kind, result) in parallel.reductions.0.into_iter().zip(op.results()) {
            let combiner = atomic_kind(kind).ok_or_else(|| op.error("cannot reduce by assignment"))?;
            for ty in self.types_of([result])? {
                combiners.push(combiner);
                // Upstream starts a sum from +0, so a loop that runs on a team does too.
                let is_sum = combiner == Combiner::Float(FloatOp::FAdd);
                initial.push(if is_sum { self.zero(ty) } else { self.neutral(combiner, ty) });
            }
        }
        let results = self.nest(&ranges, &initial, &|counters, carried| {
            let yielded = self.inline(body.block(), counters)?;
            Ok((0..carried.len()).map(|index| self.combine(combiners[index], carried[index], yielded[index])).collect())
        });
        self.define_all(op, &results?)
    }

    /// The extents of the `count - 1` inner dimensions; the outermost may be given too, and does not matter.
    fn inner_basis(&self, fixed: &[i64], dynamic: &[Value<'ir>], count: usize) -> Values<'ir> {
        let basis = self.mixed(fixed, dynamic);
        Values::from_slice(&basis[basis.len() + 1 - count.max(1)..])
    }

    fn delinearize(&self, split: affine::DelinearizeIndex<'ir>) -> Result {
        let (mut rest, mut digits) = (self.one(split.index), Values::new());
        for extent in self.inner_basis(&split.static_basis, &split.basis, split.digits.len()).into_iter().rev() {
            digits.insert(0, self.modulo(rest, extent));
            rest = self.floor_div(rest, extent);
        }
        digits.insert(0, rest);
        self.define_all(split.op, &digits)
    }

    fn linearize(&self, join: affine::LinearizeIndex<'ir>) -> Result {
        let (op, digits) = (join.op, self.all(join.digits));
        let Some((&first, inner)) = digits.split_first() else { return self.define(op, self.index(0)) };
        let places = inner.iter().zip(self.inner_basis(&join.static_basis, &join.basis, digits.len()));
        self.define(op, places.fold(first, |sum, (&digit, extent)| self.add(self.mul(sum, extent), digit)))
    }
}
