//! Decides which structured ops upstream's sparsifier gets right.
//!
//! It skips each iteration in which the body would give zero, and leaves the output there as it was, or zero. That is
//! right if the body is made of ops whose treatment of zeros it knows, and only adds to what the output held. A body
//! with other ops that still gives zero for zeros, as `max(x, 0)` does, is wrapped in an op that says so.
//!
//! ```text
//! y[i] += a[i][j] * x[j]   admitted: an element that is not stored adds nothing
//! y[i] = a[i] + 1          refused: the sparsifier would have to write where nothing is stored
//! ```
//!
//! The sparsifier is that of Bik and others, "Compiler Support for Sparse Tensor Computations in MLIR".

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};
use skewer_framework::{AffineExpr, AffineTerm, Attr, Builder, Folded, NewOp, Op, Type, Value, Values};
use skewer_upstream::arith;
use skewer_upstream::linalg::{self, Structured};

use super::term::Term;
use super::{all_zero, is_sparse, kernels};
use crate::size;
use crate::support::{is_tensor, terminator};

/// Zero for zero.
#[rustfmt::skip]
const PRESERVING: &[&str] = &[
    "arith.negf", "arith.truncf", "arith.extf", "arith.fptosi", "arith.fptoui", "arith.sitofp", "arith.uitofp",
    "arith.extsi", "arith.extui", "arith.trunci", "arith.index_cast", "arith.bitcast", "math.absf", "math.absi",
    "math.ceil", "math.floor", "math.sqrt", "math.expm1", "math.log1p", "math.sin", "math.tanh", "complex.abs",
    "complex.neg", "complex.sqrt", "complex.expm1", "complex.log1p", "complex.sin", "complex.tanh", "complex.re",
    "complex.im",
];
const PRODUCTS: &[&str] = &["arith.mulf", "arith.muli", "arith.andi", "complex.mul"];
const SUMS: &[&str] = &["arith.addf", "arith.addi", "arith.ori", "arith.xori", "complex.add"];
const DIFFERENCES: &[&str] = &["arith.subf", "arith.subi", "complex.sub"];
/// Zero for zero, if the second operand is a constant other than zero.
const SCALINGS: &[&str] =
    &["arith.divf", "arith.divsi", "arith.divui", "complex.div", "arith.shli", "arith.shrsi", "arith.shrui"];
/// Upstream takes the zeros into account where one of these folds a whole tensor into one number.
#[rustfmt::skip]
const FOLDS: &[&str] = &[
    "arith.mulf", "arith.muli", "arith.andi", "arith.minimumf", "arith.minsi", "arith.minui", "arith.maximumf",
    "arith.maxsi", "arith.maxui",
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

pub fn constant(value: Value<'_>) -> Option<Attr<'_>> {
    value.defining_op().filter(|op| op.is::<arith::Constant>() || op.name() == "complex.constant")?.attr("value")
}

pub fn is_zero(value: Attr<'_>) -> bool {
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

/// Builds, just before `nest`, the `linalg.generic` that can replace it, or says why the sparsifier must not have it.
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
    fold_body(b, nest);
    let old = nest.body.argument(nest.inputs.len());
    let term = if nest.body.ops().any(is_semiring) || folds_all(nest, old) { None } else { judge_body(nest, old)? };
    b.before(nest.op);
    let output = if is_sparse(output) && !old.is_used() { all_zero(b, output) } else { output };
    let inputs: Vec<_> = nest.inputs.iter().copied().zip(nest.maps.iter().copied()).collect();
    let results = linalg::nest(b, &inputs, &[(output, nest.maps[inputs.len()])], |b, elements| {
        let mut copies: FxHashMap<_, _> = nest.body.arguments().zip(elements.iter().copied()).collect();
        let end = terminator(nest.body);
        match &term {
            Some(term) => term.wrap(b, nest, &mut copies),
            None => nest.body.ops().filter(|&op| op != end).for_each(|op| _ = b.clone_op(op, &mut copies)),
        }
        Values::from_slice(&[copies.get(&end.operand(0)).copied().unwrap_or(end.operand(0))])
    });
    Ok(results[0].defining_op().expect("a nest gives its results"))
}

/// Gives the term to wrap, if the body needs that. `old` is the element of the output.
fn judge_body<'ir>(nest: &Structured<'ir>, old: Value<'ir>) -> Result<Option<Term<'ir>>, &'static str> {
    let mut sparse: Values<'ir> =
        nest.body.arguments().zip(&nest.inputs).filter(|it| is_sparse(*it.1)).map(|it| it.0).collect();
    let output = nest.outputs[0];
    if sparse.is_empty() && old.is_used() && is_parallel(nest) && !kernels::is_new(output) {
        sparse.push(old);
    } else if !only_adds_to(old) && (old.is_used() || !is_parallel(nest)) {
        return Err("the elements that are not stored change its result");
    }
    let mut supports = Supports::default();
    for &element in &sparse {
        let loops = supports.entry(element).or_default();
        nest.maps[element.index()].results().for_each(|subscript| add_loops(subscript, loops));
    }
    if is_understood(nest, supports, old) {
        return Ok(None);
    }
    let term = Term::find(nest, &sparse, old).filter(|_| are_aligned(nest));
    term.map(Some).ok_or("its body may not give zero for zeros")
}

/// Whether the body's result is `old`, plus or minus terms that do not depend on it.
fn only_adds_to(mut old: Value<'_>) -> bool {
    loop {
        let [used] = old.uses()[..] else { return false };
        if used.op.is::<linalg::Yield>() {
            return true;
        }
        let adds = SUMS.contains(&used.op.name()) || DIFFERENCES.contains(&used.op.name()) && used.index == 0;
        if !adds {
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

/// For each value that is zero wherever some sparse element is absent, the loops that index such elements.
type Supports<'ir> = FxHashMap<Value<'ir>, BTreeSet<usize>>;

/// Whether the sparsifier knows what each op of the body makes of zeros, and need visit only stored elements. It
/// crashes on many a sum that would have it run through all of a dimension, but not in a plain map.
fn is_understood<'ir>(nest: &Structured<'ir>, mut supports: Supports<'ir>, old: Value<'ir>) -> bool {
    let (has_sparse_elements, may_run_through) = (!supports.is_empty(), is_plain_map(nest, &supports));
    nest.body.ops().all(|op| {
        let (name, given): (_, Vec<_>) = (op.name(), op.operands().filter_map(|it| supports.get(&it)).collect());
        let is_sum = SUMS.contains(&name) || DIFFERENCES.contains(&name);
        let keeps_zeros = PRESERVING.contains(&name) || PRODUCTS.contains(&name);
        if op.is_terminator() {
            return !has_sparse_elements || !given.is_empty();
        }
        if op.dialect() == "complex" && has_identity(op) {
            return false;
        }
        let adds_to_old = is_sum && op.operands().any(|operand| operand == old);
        let is_known = match given[..] {
            [] if adds_to_old => return !has_sparse_elements,
            [] => return is_sum || keeps_zeros || is_safely_folded(op) || name == "complex.constant",
            [_] if is_sum && adds_to_old => may_run_through || !supports.contains_key(&old),
            [_] if is_sum || op.is::<arith::Cmpi>() || op.is::<arith::Cmpf>() => may_run_through,
            [first, second] if is_sum => first == second && (!has_blocks(nest) || are_aligned(nest)),
            _ => keeps_zeros || SCALINGS.contains(&name) && constant(op.operand(1)).is_some_and(is_divisor),
        };
        let loops = given.into_iter().flatten().copied().collect();
        supports.extend(op.results().next().map(|result| (result, loops)));
        is_known
    })
}

/// Whether the op goes through one sparse tensor in the order of its output. If it reads a dense one too, the sparse
/// one has no blocks, and one op combines the two.
fn is_plain_map<'ir>(nest: &Structured<'ir>, supports: &Supports<'ir>) -> bool {
    let elements = nest
        .body
        .arguments()
        .zip(nest.op.operands())
        .filter(|(element, operand)| element.is_used() && is_tensor(*operand));
    let maps: Vec<_> = elements.map(|(element, _)| nest.maps[element.index()]).collect();
    supports.len() == 1
        && is_parallel(nest)
        && maps.iter().all(|&map| map == nest.maps[nest.inputs.len()])
        && (maps.len() == 1 || !has_blocks(nest) && nest.body.ops().filter(|op| op.operand_count() > 1).count() == 1)
}

fn has_blocks(nest: &Structured<'_>) -> bool {
    nest.op.operands().any(|it| it.ty().level_count().is_some_and(|levels| levels > size::shape(it.ty()).len()))
}

/// Whether the sparse inputs have one format, and the same subscripts.
fn are_aligned(nest: &Structured<'_>) -> bool {
    let sparse = nest.inputs.iter().zip(&nest.maps).filter(|(input, _)| is_sparse(**input));
    sparse.map(|(input, map)| (input.ty().encoding(), map)).collect::<FxHashSet<_>>().len() <= 1
}

fn add_loops(expression: AffineExpr<'_>, loops: &mut BTreeSet<usize>) {
    use AffineTerm::{Add, CeilDiv, Constant, Dimension, FloorDiv, Mod, Mul, Symbol};
    match expression.term() {
        Dimension(place) => _ = loops.insert(place),
        Symbol(_) | Constant(_) => {}
        Add(lhs, rhs) | Mul(lhs, rhs) | Mod(lhs, rhs) | FloorDiv(lhs, rhs) | CeilDiv(lhs, rhs) => {
            add_loops(lhs, loops);
            add_loops(rhs, loops);
        }
    }
}

/// Folds the body as upstream would, so that what is judged is what the sparsifier gets.
fn fold_body<'ir>(b: &mut Builder<'ir>, nest: &Structured<'ir>) {
    for op in nest.body.ops().filter(|&op| is_safely_folded(op) && op.result_count() == 1 && op.operand_count() > 0) {
        // Folders look for a constant on the right.
        if op.is_commutative() && constant(op.operand(0)).is_some() {
            let (lhs, rhs) = (op.operand(0), op.operand(1));
            b.set_operand(op, 0, rhs);
            b.set_operand(op, 1, lhs);
        }
        let value = match op.fold(&op.operands().map(constant).collect::<Vec<_>>()).map(|folded| folded[0]) {
            Some(Folded::Value(value)) => value,
            Some(Folded::Constant(value)) if value.words().is_some() => arith::constant(b.before(op), value),
            _ => continue,
        };
        b.replace_uses(op.result(0), value);
    }
    for op in nest.body.ops().collect::<Vec<_>>().into_iter().rev() {
        if !op.is_terminator() && is_safely_folded(op) && !op.results().any(Value::is_used) {
            b.erase(op);
        }
    }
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
