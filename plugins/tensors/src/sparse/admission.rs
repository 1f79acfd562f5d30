//! Decides which structured ops upstream's sparsifier gets right.
//!
//! It skips each iteration in which the body would give zero, and leaves the output there as it was, or zero. That is
//! right if the body is made of ops whose treatment of zeros it knows, and only adds to what the output held. A body
//! with other ops that still gives zero for zeros, as `max(x, 0)` does, is wrapped in an op that says so.

use rustc_hash::{FxHashMap, FxHashSet};
use skewer_framework::{Attr, Builder, Folded, NewOp, Op, Region, Type, Value, Values};
use skewer_upstream::arith::{self, FloatPredicate, IntPredicate};
use skewer_upstream::linalg::{self, Structured};

use super::{all_zero, is_sparse, kernels, ops};
use crate::support::{is_tensor, terminator};

/// Zero for zero.
const PRESERVING: &[&str] = &[
    "arith.negf",
    "arith.truncf",
    "arith.extf",
    "arith.fptosi",
    "arith.fptoui",
    "arith.sitofp",
    "arith.uitofp",
    "arith.extsi",
    "arith.extui",
    "arith.trunci",
    "arith.index_cast",
    "arith.bitcast",
    "math.absf",
    "math.absi",
    "math.ceil",
    "math.floor",
    "math.sqrt",
    "math.expm1",
    "math.log1p",
    "math.sin",
    "math.tanh",
    "complex.abs",
    "complex.neg",
    "complex.sqrt",
    "complex.expm1",
    "complex.log1p",
    "complex.sin",
    "complex.tanh",
    "complex.re",
    "complex.im",
];
const PRODUCTS: &[&str] = &["arith.mulf", "arith.muli", "arith.andi", "complex.mul"];
const SUMS: &[&str] = &["arith.addf", "arith.addi", "arith.ori", "arith.xori", "complex.add"];
const DIFFERENCES: &[&str] = &["arith.subf", "arith.subi", "complex.sub"];
/// Zero for zero, if the second operand is a constant other than zero.
const SCALINGS: &[&str] =
    &["arith.divf", "arith.divsi", "arith.divui", "complex.div", "arith.shli", "arith.shrsi", "arith.shrui"];
/// Upstream takes the zeros into account where one of these folds a whole tensor into one number.
const FOLDS: &[&str] = &[
    "arith.mulf",
    "arith.muli",
    "arith.andi",
    "arith.minimumf",
    "arith.minsi",
    "arith.minui",
    "arith.maximumf",
    "arith.maxsi",
    "arith.maxui",
];

/// Whether `op` treats stored elements and absent ones as its regions say.
pub fn is_semiring(op: Op<'_>) -> bool {
    matches!(op.name().strip_prefix("sparse_tensor."), Some("unary" | "binary" | "reduce" | "select"))
}

/// Whether upstream's folder for this op on scalars keeps its result.
pub fn is_safely_folded(op: Op<'_>) -> bool {
    let is_scalar = |value: Value<'_>| value.ty().bits().is_some();
    op.is_terminator()
        || op.is::<linalg::Counter>()
        || (op.dialect() == "arith" || op.dialect() == "math" && op.name() != "math.atan2")
            && op.results().chain(op.operands()).all(is_scalar)
}

fn constant(value: Value<'_>) -> Option<Attr<'_>> {
    value.defining_op().filter(|op| op.is::<arith::Constant>() || op.name() == "complex.constant")?.attr("value")
}

fn is_zero(value: Attr<'_>) -> bool {
    value.words().is_some_and(|words| words.iter().all(|&word| word == 0))
}

pub fn zero<'ir>(b: &mut Builder<'ir>, ty: Type<'ir>) -> Value<'ir> {
    let zero = ty.element().bits_attr(&[0]);
    if ty == ty.element() {
        return arith::constant(b, zero);
    }
    let attributes = &[("value", b.context().array_attr(&[zero; 2]))];
    b.create(NewOp { name: "complex.constant", results: &[ty], attributes, ..NewOp::default() }).result(0)
}

/// Whether the op only fills a sparse tensor with zeros.
pub fn fills_with_zero(nest: &Structured<'_>) -> bool {
    let (&[output], end) = (&nest.outputs[..], terminator(nest.body)) else { return false };
    let value = end.operand(0);
    let value = nest.inputs.get(value.index()).filter(|_| value.argument_of() == Some(nest.body)).unwrap_or(&value);
    is_sparse(output) && nest.body.first() == Some(end) && is_parallel(nest) && constant(*value).is_some_and(is_zero)
}

/// Whether each iteration has its own element of the one output.
fn is_parallel(nest: &Structured<'_>) -> bool {
    let map = nest.maps[nest.inputs.len()];
    let loops: FxHashSet<_> = map.results().filter_map(|result| result.as_dimension()).collect();
    loops.len() == map.dimension_count() && loops.len() == map.results().len()
}

/// Gives the `linalg.generic` that replaces `nest`, or says why the sparsifier must not have it.
pub fn admit<'ir>(b: &mut Builder<'ir>, nest: &Structured<'ir>) -> Result<Op<'ir>, &'static str> {
    let &[output] = &nest.outputs[..] else { return Err("it has several results") };
    if !is_tensor(output) || nest.body.argument_count() != nest.op.operand_count() {
        return Err("its output is a buffer");
    }
    for (_, map) in nest.op.operands().zip(&nest.maps).filter(|(operand, _)| is_sparse(*operand)) {
        let loops: Vec<_> = map.results().filter_map(|result| result.as_dimension()).collect();
        if loops.iter().collect::<FxHashSet<_>>().len() < loops.len() {
            return Err("it walks a diagonal");
        }
    }
    let old = nest.body.argument(nest.inputs.len());
    let (is_read, is_semiring) = (old.is_used(), nest.body.ops().any(is_semiring));
    let mut wrapped = None;
    if !is_semiring {
        let mut sparse: Values<'ir> =
            nest.body.arguments().zip(&nest.inputs).filter(|it| is_sparse(*it.1)).map(|it| it.0).collect();
        let is_additive = if is_read { only_adds_to(old) } else { is_parallel(nest) };
        let is_scaled_in_place =
            is_sparse(output) && sparse.is_empty() && is_parallel(nest) && !kernels::is_new(output);
        if is_scaled_in_place && is_read {
            sparse.push(old);
        } else if !is_additive && !folds_all(nest, old) {
            return Err("the elements that are not stored change its result");
        }
        if !folds_all(nest, old) && !is_understood(nest, &sparse) {
            wrapped = Some(zero_for_zeros(nest, &sparse, old).ok_or("its body may not give zero for zeros")?);
        }
    }
    let output = if is_sparse(output) && !is_read { all_zero(b, output) } else { output };
    let inputs: Vec<_> = nest.inputs.iter().copied().zip(nest.maps.iter().copied()).collect();
    let results = linalg::nest(b, &inputs, &[(output, nest.maps[inputs.len()])], |b, elements| {
        let mut copies: FxHashMap<_, _> = nest.body.arguments().zip(elements.iter().copied()).collect();
        let end = terminator(nest.body);
        match &wrapped {
            Some(term) => term.wrap(b, nest, &mut copies),
            None => nest.body.ops().filter(|&op| op != end).for_each(|op| _ = b.clone_op(op, &mut copies)),
        }
        Values::from_slice(&[copies.get(&end.operand(0)).copied().unwrap_or(end.operand(0))])
    });
    b.replace(nest.op, &results);
    Ok(results[0].defining_op().expect("a nest gives its results"))
}

/// Whether the body's result is `old`, plus or minus terms that do not depend on it.
fn only_adds_to(mut old: Value<'_>) -> bool {
    loop {
        let [used] = old.uses()[..] else { return false };
        if used.op.is::<linalg::Yield>() {
            return true;
        }
        if !SUMS.contains(&used.op.name()) && !(DIFFERENCES.contains(&used.op.name()) && used.index == 0) {
            return false;
        }
        old = used.op.result(0);
    }
}

fn folds_all<'ir>(nest: &Structured<'ir>, old: Value<'ir>) -> bool {
    let (&[fold, end], &[input]) = (&nest.body.ops().collect::<Vec<_>>()[..], &nest.inputs[..]) else { return false };
    let operands: Values<'ir> = fold.operands().collect();
    FOLDS.contains(&fold.name())
        && is_sparse(input)
        && nest.maps[1].results().len() == 0
        && end.operand(0) == fold.result(0)
        && operands.contains(&old)
        && operands.contains(&nest.body.argument(0))
}

/// Whether the sparsifier knows what each op of the body makes of the zeros in `sparse`.
fn is_understood<'ir>(nest: &Structured<'ir>, sparse: &[Value<'ir>]) -> bool {
    let mut affected: FxHashSet<Value<'ir>> = sparse.iter().copied().collect();
    nest.body.ops().all(|op| {
        let name = op.name();
        let is_known = [PRESERVING, PRODUCTS, SUMS, DIFFERENCES].iter().any(|names| names.contains(&name));
        if op.dialect() == "complex" && has_identity(op) {
            return false;
        }
        if op.is_terminator() || !op.operands().any(|operand| affected.contains(&operand)) {
            return is_known || is_safely_folded(op) || name == "complex.constant";
        }
        let has_dense_operand = op.operands().any(|operand| !affected.contains(&operand));
        affected.extend(op.results());
        is_known
            || SCALINGS.contains(&name) && constant(op.operand(1)).is_some_and(is_divisor)
            || compares(op).is_some_and(|holds_for_equals| has_dense_operand || !holds_for_equals)
    })
}

/// Whether a folder could take this op on complex numbers for one of the values that it is computed from.
fn has_identity(op: Op<'_>) -> bool {
    let undoes = |source: Op<'_>| {
        matches!((op.name(), source.name()), ("complex.add", "complex.sub") | ("complex.sub", "complex.add"))
    };
    let is_one = |value: Attr<'_>| value.as_array().is_some_and(|parts| parts[0].as_float() == Some(1.0));
    op.operands().any(|operand| operand.defining_op().is_some_and(undoes) || constant(operand).is_some_and(is_one))
}

fn is_divisor(value: Attr<'_>) -> bool {
    let parts = value.as_array().unwrap_or_else(|| vec![value]);
    parts.iter().all(|part| part.as_float().is_none_or(|number| !number.is_nan()))
        && parts.iter().any(|&part| part.as_float().map_or(!is_zero(part), |number| number != 0.0))
}

/// For a comparison, whether it holds of two equal numbers.
fn compares(op: Op<'_>) -> Option<bool> {
    use {FloatPredicate as F, IntPredicate as I};
    let of_ints = op.cast::<arith::Cmpi>().map(|it| !matches!(it.predicate, I::Ne | I::Slt | I::Sgt | I::Ult | I::Ugt));
    let is_strict = |predicate| matches!(predicate, F::One | F::Une | F::Olt | F::Ogt | F::Ult | F::Ugt);
    of_ints.or_else(|| op.cast::<arith::Cmpf>().map(|it| !is_strict(it.predicate)))
}

/// A part of a body that depends on one or two sparse elements, and is zero if they are.
struct Term<'ir> {
    value: Value<'ir>,
    elements: Values<'ir>,
    /// The op that adds it to the output.
    sum: Option<Op<'ir>>,
}

fn zero_for_zeros<'ir>(nest: &Structured<'ir>, sparse: &[Value<'ir>], old: Value<'ir>) -> Option<Term<'ir>> {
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
    at_zero.get(&value).is_some_and(|&it| is_zero(it)).then_some(Term { value, elements, sum })
}

impl<'ir> Term<'ir> {
    /// Builds the body of `nest` with this term as an op that computes it for stored elements only.
    fn wrap(&self, b: &mut Builder<'ir>, nest: &Structured<'ir>, copies: &mut FxHashMap<Value<'ir>, Value<'ir>>) {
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
        b.build_block(region, &crate::support::types_of(stored), |b, arguments| {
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
