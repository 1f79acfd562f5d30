//! Gives a unit a second function, which tells from the same arguments how many cycles a call is going to take.
//!
//! `poly-schedule` writes each nest's estimate before it, as integer arithmetic on the nest's sizes, and `count` does
//! so for other loops. Here those that are sure to run and depend only on the arguments are added up.

use rustc_hash::{FxHashMap, FxHashSet};
use skewer_framework::{Attr, Builder, Op, Type, Value};
use skewer_loops::CYCLES;
use skewer_pipelines::Stage;
use skewer_upstream::arith::{self, IntOp};
use skewer_upstream::func;

use super::{INFIX, definitions};

/// Cranelift takes up to this many times the estimate for a nest that was planned for LLVM, as its tiles spill.
const WIDE_PLAN_FACTOR: i64 = 6;

pub(super) fn name_for(unit: &str) -> String {
    format!("{unit}{INFIX}cycles")
}

/// `plan`, made to write its estimates.
pub(super) fn requested(plan: &[Stage]) -> Vec<Stage> {
    let request = |stage: Stage| if stage.name == "poly-schedule" { stage.with("cycles", true) } else { stage };
    plan.iter().cloned().map(request).collect()
}

fn estimates(root: Op<'_>) -> Vec<Op<'_>> {
    let mut found = Vec::new();
    root.walk(&mut |op| found.extend(op.attr(CYCLES).filter(|_| op.is::<arith::IntBinary>()).map(|_| op)));
    found
}

/// Notes on those that `poly-schedule` has written so far that they are of plans for LLVM.
pub(super) fn weigh_as_wide<'ir>(module: Op<'ir>, b: &mut Builder<'ir>) {
    for estimate in estimates(module).into_iter().filter(|op| op.attr(CYCLES).is_some_and(Attr::is_unit)) {
        b.set_attr(estimate, CYCLES, Some(module.context().index().int_attr(WIDE_PLAN_FACTOR)));
    }
}

/// Writes the function that estimates `function`.
fn write<'ir>(name: &str, function: Op<'ir>, b: &mut Builder<'ir>) {
    let entry = function.region(0).entry().expect("it is defined");
    let mut known: FxHashSet<Value<'ir>> = entry.arguments().collect();
    let mut ops = Vec::new();
    for op in entry.ops() {
        if op.regions().len() == 0 && op.operands().all(|operand| known.contains(&operand)) && op.is_pure() {
            known.extend(op.results());
            ops.push(op);
        }
    }
    let terms: Vec<Op<'ir>> = ops.iter().copied().filter(|op| op.attr(CYCLES).is_some()).collect();
    if terms.is_empty() {
        return;
    }
    let mut needed: FxHashSet<Op<'ir>> = terms.iter().copied().collect();
    for op in ops.iter().rev() {
        if needed.contains(op) {
            needed.extend(op.operands().filter_map(Value::defining_op));
        }
    }
    let (inputs, index) = (entry.arguments().map(Value::ty).collect::<Vec<Type<'ir>>>(), b.context().index());
    let ty = b.context().function(&inputs, &[index]);
    let body = func::func(b.before(function), name, ty, Some("private")).body;
    b.build_block(body, &inputs, |b, arguments| {
        let mut copies: FxHashMap<Value<'ir>, Value<'ir>> = entry.arguments().zip(arguments.iter().copied()).collect();
        for op in ops.into_iter().filter(|op| needed.contains(op)) {
            b.clone_op(op, &mut copies);
        }
        let mut sum = arith::index(b, 0);
        for term in terms {
            let factor = arith::index(b, term.attr(CYCLES).and_then(|factor| factor.as_int()).unwrap_or(1));
            let cycles = arith::int_binary(b, IntOp::MulI, copies[&term.result(0)], factor);
            sum = arith::int_binary(b, IntOp::AddI, sum, cycles);
        }
        func::return_(b, &[sum]);
    });
}

/// Erases the estimates under `root`, with all that only they needed.
pub(super) fn erase<'ir>(root: Op<'ir>, b: &mut Builder<'ir>) {
    let (mut pending, mut erased) = (estimates(root), FxHashSet::default());
    while let Some(op) = pending.pop() {
        let is_used = || op.results().flat_map(Value::uses).any(|used| !erased.contains(&used.op));
        if !erased.contains(&op) && op.regions().len() == 0 && op.is_pure() && !is_used() {
            pending.extend(op.operands().filter_map(Value::defining_op));
            erased.insert(op);
            b.erase(op);
        }
    }
}

/// Moves the estimates out of each function.
pub(super) fn gather<'ir>(module: Op<'ir>, b: &mut Builder<'ir>, taken: &FxHashSet<String>) {
    for (name, function) in definitions(module).collect::<Vec<_>>() {
        if !estimates(function).is_empty() {
            if !taken.contains(&name_for(name)) {
                write(&name_for(name), function, b);
            }
            erase(function, b);
        }
    }
}
