//! Sums of products of narrow integers, done by the processor's dot products.
//!
//! Front ends widen quantised tensors, subtract their zero points, and multiply in `i32` or `i64`. Here such an op reads
//! the narrow tensors themselves. With p and q the offsets, which do not change along a sum of n terms,
//!
//! ```text
//! sum((x + p) * (y + q)) = sum(x * y) + p * sum(y) + q * (sum(x) + n * p)
//! ```
//!
//! holds in wrapping arithmetic too (Jacob et al., "Quantization and Training of Neural Networks for Efficient
//! Integer-Arithmetic-Only Inference"). For the first sum, neighbours along one loop are packed into 32-bit words, and
//! `ssa.dot` multiplies two words. To the loop optimiser that is a contraction on `i32` like any other.

mod constant;
mod contraction;
mod pack;
mod rewrite;
mod sum;

use rustc_hash::FxHashSet;
use skewer_framework::{Builder, Ir, Op, Options, Pass, Type, Value, Values};
use skewer_ssa::Packing;
use skewer_upstream::arith::{self, CastOp, IntOp};
use skewer_upstream::linalg::{self, Structured};
use skewer_upstream::tensor;

use self::contraction::{Contraction, counters, truncated_element};
use self::rewrite::Rewriter;
use crate::size::{self, Size};
use crate::{Result, prepare};

const OPTION: &str = "dot-products";
const LOAD_DIALECT: &str = "skewer-load-dot-dialect";

pub fn with_option(prepare: Pass) -> Pass {
    prepare.option(OPTION, "none", "The packing of the widest ssa.dot that the processor has")
}

/// A pass that only loads `ssa`, which a host need not have unless it asks for dot products.
pub fn loader() -> Pass {
    Pass::new(LOAD_DIALECT, "Load the dialect that dot products are in", |_, _| Ok(())).uses(&["ssa"])
}

pub fn run(ir: &mut Ir<'_>, options: &Options<'_>) -> Result {
    let given = options.text(OPTION);
    let best = Packing::from_keyword(given);
    if best.is_some() {
        ir.run_pipeline(LOAD_DIALECT)?;
    } else if given != "none" {
        let message = format!("{OPTION} is halfwords, bytes, mixed_bytes or none, not '{given}'");
        return Err(ir.read(|root| root.location().error(message)));
    }
    ir.edit(|root, b| {
        prepare::bodies(root).into_iter().for_each(|body| rewrite_all(body, b, best));
        Ok(())
    })
}

fn rewrite_all<'ir>(body: Op<'ir>, b: &mut Builder<'ir>, best: Option<Packing>) {
    let mut replaced = Vec::new();
    for nest in body.find_all::<Structured>().into_iter().map(|nest| nest.op) {
        // An earlier rewrite may have changed its operands.
        let Some(contraction) = nest.cast().and_then(|nest| Contraction::of(&nest)) else { continue };
        let sums = Rewriter::new(b.before(nest), &contraction, best).sums(b);
        hand_over(b, &contraction, sums, nest.result(0));
        replaced.push(nest);
    }
    erase_with_operands(b, replaced);
}

/// Replaces `result`, which may be wider than `sums`. An op that only truncates it reads the sums themselves.
fn hand_over<'ir>(b: &mut Builder<'ir>, contraction: &Contraction<'ir>, sums: Value<'ir>, result: Value<'ir>) {
    let (output, rank, word) = (contraction.output, contraction.kept.len(), b.context().int(32));
    if sums.ty() == result.ty() {
        return b.replace_uses(result, sums);
    }
    let starts_at_zero = sum::of_element(output, counters(b.context(), 0..rank)).is_some_and(|sum| sum.is_zero());
    for used in result.uses().into_iter().filter(|used| starts_at_zero && used.op.is::<linalg::Generic>()) {
        let Some(element) = truncated_element(used) else { continue };
        b.set_operand(used.op, used.index, sums);
        b.set_type(element, word);
        for truncation in element.uses().into_iter().filter(|it| it.op.result(0).ty() == word) {
            b.replace(truncation.op, &[element]);
        }
        element.uses().into_iter().for_each(|narrower| b.set_attr(narrower.op, "overflowFlags", None));
    }
    if result.is_used() {
        let whole = b.context().identity_map(rank);
        let widened = linalg::nest(b, &[(sums, whole)], &[(output, whole)], |b, elements| {
            let wide = arith::cast(b, CastOp::ExtSI, elements[0], elements[1].ty());
            Values::from_slice(&[if starts_at_zero {
                wide
            } else {
                arith::int_binary(b, IntOp::AddI, elements[1], wide)
            }])
        });
        b.replace_uses(result, widened[0]);
    }
}

/// Erases unused ops, and then the structured ops that only they used.
fn erase_with_operands<'ir>(b: &mut Builder<'ir>, mut unused: Vec<Op<'ir>>) {
    let mut doomed: FxHashSet<Op<'ir>> = unused.iter().copied().collect();
    while let Some(op) = unused.pop() {
        let producers: Vec<Op<'ir>> = op.operands().filter_map(Value::defining_op).collect();
        b.erase(op);
        for producer in producers {
            let is_dead =
                producer.is::<Structured>() && producer.is_removable() && !producer.results().any(Value::is_used);
            if is_dead && doomed.insert(producer) {
                unused.push(producer);
            }
        }
    }
}

fn word<'ir>(b: &mut Builder<'ir>, value: i64) -> Value<'ir> {
    arith::int(b, b.context().int(32), value)
}

fn blank<'ir>(b: &mut Builder<'ir>, element: Type<'ir>, sizes: &[Size<'ir>]) -> Value<'ir> {
    let ty = element.tensor(&sizes.iter().map(|size| size.known()).collect::<Vec<_>>());
    tensor::empty(b, &size::split(sizes).1, ty)
}
