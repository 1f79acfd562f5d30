//! Patterns that work, and passes that apply them.

use skewer_framework::Greedy;
use skewer_framework::prelude::*;
use skewer_upstream::arith::{self, IntBinary, IntOp};

fn is_product_by(op: IntBinary<'_>, factor: i64) -> bool {
    op.kind == IntOp::MulI && op.rhs.constant().and_then(Attr::as_int) == Some(factor)
}

/// x * 2 = x + x
#[pattern]
pub fn double_by_adding(op: IntBinary<'_>) -> Option<Rewrite<'_>> {
    is_product_by(op, 2).then(|| Rewrite::replace(move |b| arith::int_binary(b, IntOp::AddI, op.lhs, op.lhs)))
}

/// x * 2 = x << 1
#[pattern(benefit = 2)]
fn double_by_shifting(op: IntBinary<'_>) -> Option<Rewrite<'_>> {
    is_product_by(op, 2).then_some(Rewrite::replace(move |b| {
        let one = arith::constant(b, op.out.ty().int_attr(1));
        arith::int_binary(b, IntOp::ShLI, op.lhs, one)
    }))
}

/// (x - y) - x = 0 - y, which upstream's `canonicalize` also does. `make bench-patterns` compares the two.
#[pattern]
fn cancel_minuend(op: IntBinary<'_>) -> Option<Rewrite<'_>> {
    let inner: IntBinary = op.lhs.producer()?;
    (op.kind == IntOp::SubI && inner.kind == IntOp::SubI && inner.lhs == op.rhs).then(|| {
        Rewrite::replace(move |b| {
            let zero = arith::constant(b, op.out.ty().int_attr(0));
            arith::int_binary(b, IntOp::SubI, zero, inner.rhs)
        })
    })
}

/// Matches ops of any dialect, and makes one of a dialect that the input need not have.
#[pattern(uses("ub"))]
fn poison_marked_ops(op: Op<'_>) -> Option<Rewrite<'_>> {
    op.attr("poison_me")?;
    let results = [op.result(0).ty()];
    Some(Rewrite::replace(move |b| {
        let attributes = [("value", b.context().parse_attr("#ub.poison").expect("ub is loaded"))];
        b.create(NewOp { name: "ub.poison", results: &results, attributes: &attributes, ..NewOp::default() })
    }))
}

fn apply(ir: &mut Ir<'_>, options: &Options<'_>) -> Result<(), Failed> {
    let known: [Pattern; 5] =
        [double_by_adding, double_by_shifting, cancel_minuend, crate::faults::ping, crate::faults::pong];
    let names = ["adding", "shifting", "cancel", "ping", "pong"];
    let chosen = |name| Some(known[names.iter().position(|known| *known == name)?]);
    let patterns: Vec<Pattern> = options.text("patterns").split('+').filter_map(chosen).collect();
    let mut greedy = Greedy::default();
    greedy.limit = Some(options.get("limit", ir)?).filter(|&limit| limit > 0);
    greedy.trace = options.flag("trace", ir)?;
    greedy.simplify_regions = true;
    ir.apply_patterns_with(&patterns, greedy).map(drop)
}

pub fn register(registry: &mut Registry) {
    registry.canonicalizer(double_by_adding).canonicalizer(poison_marked_ops);
    let pass = Pass::new("test-patterns", "Apply the named patterns", apply)
        .option("patterns", "", "Names, with + between them")
        .option("limit", "0", "The most rewrites, or 0 for the default")
        .option("trace", "false", "Remark on each rewrite");
    let expand = |options: &Options<'_>| format!("test-patterns{{patterns={}}},cse", options.text("by"));
    registry
        .pass(pass)
        .pipeline(Pipeline::new("test-double", "Rewrite doubling", expand).option("by", "adding", "How"));
}
