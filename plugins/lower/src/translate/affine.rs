//! The `affine` dialect.

use skewer_framework::{AffineExpr, AffineMap, AffineTerm, Attr, Op, Value, Values};
use skewer_ssa::{self as ssa, FloatOp, IntOp, IntPredicate};
use skewer_upstream::affine::{self, EvaluateOp};

use super::memref::Subscripts;
use super::{Translator, attribute, operand_groups, unsupported, view};
use crate::Result;
use crate::emit::{Combiner, Range};
use crate::polynomial::Polynomial;

impl<'ir> Translator<'_, 'ir> {
    pub(super) fn affine(&self, op: Op<'ir>, mnemonic: &str) -> Result {
        let subscripts = |first: usize| Ok(self.apply(attribute(op, "map")?, &self.all(op.operands().skip(first))));
        match mnemonic {
            "load" => self.load_element(op, &subscripts(1)?),
            "store" => self.store_element(op, &subscripts(2)?),
            "vector_load" => self.load_vector(op, &subscripts(1)?),
            "vector_store" => self.store_vector(op, &subscripts(2)?),
            "prefetch" => {
                let address = self.unchecked_element(op.operand(0), &subscripts(1)?)?;
                self.build(|builder| ssa::prefetch(builder, address));
                Ok(())
            }
            "apply" | "min" | "max" => {
                let affine::Evaluate { kind, operands, map, .. } = view(op)?;
                let pick = if kind == EvaluateOp::Max { IntOp::SMax } else { IntOp::SMin };
                self.define(op, self.extreme(op, pick, &self.apply(map, &self.all(operands)))?)
            }
            "for" => {
                let affine::For { lower_operands, upper_operands, initial, lower, upper, body, .. } = view(op)?;
                let range = Range {
                    lower: self.extreme(op, IntOp::SMax, &self.apply(lower, &self.all(lower_operands)))?,
                    upper: self.extreme(op, IntOp::SMin, &self.apply(upper, &self.all(upper_operands)))?,
                    step: self.index(attribute(op, "step")?),
                    unsigned: false,
                };
                self.define_all(op, &self.counted_loop(range, initial, body)?)
            }
            "if" => self.affine_if(view(op)?),
            "parallel" => self.affine_parallel(op),
            "delinearize_index" => self.delinearize(op),
            "linearize_index" => self.linearize(op),
            _ => Err(unsupported(op)),
        }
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

    fn affine_parallel(&self, op: Op<'ir>) -> Result {
        let (lower, upper): (AffineMap<'ir>, AffineMap<'ir>) =
            (attribute(op, "lowerBoundsMap")?, attribute(op, "upperBoundsMap")?);
        let inputs = self.all(op.operands());
        let (lower_inputs, upper_inputs) = inputs.split_at(lower.input_count());
        let bounds = |map, inputs, groups, pick| {
            let mut candidates = self.apply(map, inputs).into_iter();
            let group =
                |size: i64| self.extreme(op, pick, &candidates.by_ref().take(size as usize).collect::<Subscripts>());
            attribute::<Vec<i64>>(op, groups)?.into_iter().map(group).collect::<Result<Values<'ir>>>()
        };
        let lowers = bounds(lower, lower_inputs, "lowerBoundsGroups", IntOp::SMax)?;
        let uppers = bounds(upper, upper_inputs, "upperBoundsGroups", IntOp::SMin)?;
        let steps = attribute::<Vec<i64>>(op, "steps")?.into_iter().map(|step| self.index(step));
        let ranges: Vec<Range<'ir>> = lowers
            .into_iter()
            .zip(uppers)
            .zip(steps)
            .map(|((lower, upper), step)| Range { lower, upper, step, unsigned: false })
            .collect();

        let (mut combiners, mut initial) = (Vec::new(), Values::new());
        for (kind, result) in attribute::<Vec<Attr<'ir>>>(op, "reductions")?.into_iter().zip(op.results()) {
            let combiner = super::memref::atomic_kind(kind).ok_or_else(|| op.error("cannot reduce by assignment"))?;
            for ty in self.types_of([result])? {
                combiners.push(combiner);
                // Upstream starts a sum from +0, so a loop that runs on a team does too.
                let is_sum = combiner == Combiner::Float(FloatOp::FAdd);
                initial.push(if is_sum { self.zero(ty) } else { self.neutral(combiner, ty) });
            }
        }
        let results = self.nest(&ranges, &initial, &|counters, carried| {
            let yielded = self.inline(op.region(0).block(), counters)?;
            Ok((0..carried.len()).map(|index| self.combine(combiners[index], carried[index], yielded[index])).collect())
        });
        self.define_all(op, &results?)
    }

    /// The extents of the `count - 1` inner dimensions; the outermost may be given too, and does not matter.
    fn inner_basis(&self, op: Op<'ir>, dynamic: &[Value<'ir>], count: usize) -> Result<Values<'ir>> {
        let basis = self.mixed(&attribute::<Vec<i64>>(op, "static_basis")?, dynamic);
        Ok(Values::from_slice(&basis[basis.len() + 1 - count.max(1)..]))
    }

    fn delinearize(&self, op: Op<'ir>) -> Result {
        let dynamic: Values<'ir> = op.operands().skip(1).collect();
        let (mut rest, mut digits) = (self.operand(op, 0), Values::new());
        for extent in self.inner_basis(op, &dynamic, op.result_count())?.into_iter().rev() {
            digits.insert(0, self.modulo(rest, extent));
            rest = self.floor_div(rest, extent);
        }
        digits.insert(0, rest);
        self.define_all(op, &digits)
    }

    fn linearize(&self, op: Op<'ir>) -> Result {
        let groups = operand_groups(op)?;
        let digits = self.all(groups[0].clone());
        let Some((&first, inner)) = digits.split_first() else { return self.define(op, self.index(0)) };
        let places = inner.iter().zip(self.inner_basis(op, &groups[1], digits.len())?);
        self.define(op, places.fold(first, |sum, (&digit, extent)| self.add(self.mul(sum, extent), digit)))
    }
}
