//! Estimates the loops that are no nests, such as kernels of tensor ops and OpenMP's loops, by counting their ops.
//!
//! The count is written before the outermost loop, as `poly-schedule` writes that of a nest. An inner loop is taken to run
//! as it does in the middle of those around it. What cannot be known beforehand counts for nothing: a loop whose bounds
//! come from memory or whose step is no constant, and all under a condition.

use rustc_hash::FxHashMap;
use skewer_framework::{Builder, NewOp, Op, TypeKind, Value};
use skewer_loops::CYCLES;
use skewer_upstream::arith::{self, IntOp};

use super::definitions;
use super::outline::is_brief;

/// Ops are weighed in quarters of a cycle.
const QUARTERS: i64 = 4;
/// What an op on vectors weighs for each of Cranelift's registers that it fills.
const VECTOR_WEIGHT: i64 = 2;
const VECTOR_BITS: u32 = 128;
/// A bound that is more ops than this away from what is known is not worked out.
const DEEPEST_BOUND: usize = 32;

fn weight(op: Op<'_>) -> i64 {
    match op.results().next().map(Value::ty) {
        _ if op.is_terminator() || op.operand_count() == 0 => 0,
        // Most of it is addresses, which are hoisted.
        Some(ty) if ty.kind() == TypeKind::Index => 0,
        Some(ty)
            if let Some(bits) = ty.lanes().zip(ty.element().bits()).map(|(lanes, bits)| lanes.saturating_mul(bits)) =>
        {
            VECTOR_WEIGHT * i64::from(bits.div_ceil(VECTOR_BITS))
        }
        _ => 1,
    }
}

struct Counter<'a, 'ir> {
    b: &'a mut Builder<'ir>,
    outermost: Op<'ir>,
    /// What each value from inside is in the middle of its loops, if that can be known.
    middles: FxHashMap<Value<'ir>, Option<Value<'ir>>>,
    threads: i64,
}

impl<'ir> Counter<'_, 'ir> {
    fn middle(&mut self, value: Value<'ir>, depth: usize) -> Option<Value<'ir>> {
        if !value.is_defined_inside(self.outermost) {
            return Some(value);
        }
        if let Some(&known) = self.middles.get(&value) {
            return known;
        }
        let is_arithmetic =
            |op: &Op<'ir>| matches!(op.dialect(), "arith" | "affine" | "index") || op.name() == "memref.dim";
        let op = value.defining_op().filter(|op| is_arithmetic(op) && op.regions().len() == 0 && op.is_pure());
        // A float op could raise a flag that the program would not.
        let op = op.filter(|op| depth < DEEPEST_BOUND && op.operands().all(|operand| !operand.ty().is_float()));
        let found = op.and_then(|op| {
            let operands = op.operands().map(|operand| Some((operand, self.middle(operand, depth + 1)?)));
            let mut copies: FxHashMap<Value<'ir>, Value<'ir>> = operands.collect::<Option<_>>()?;
            Some(self.b.clone_op(op, &mut copies).result(value.index()))
        });
        *self.middles.entry(value).or_insert(found)
    }

    fn with_constant(&mut self, kind: IntOp, value: Value<'ir>, constant: i64) -> Value<'ir> {
        let constant = arith::int(self.b, value.ty(), constant);
        arith::int_binary(self.b, kind, value, constant)
    }

    /// How often the body of `op` runs. It is an `scf.for`, an `scf.parallel` or an `omp.loop_nest`, whose operands start
    /// with the lower bounds, the upper ones and the steps.
    fn iterations(&mut self, op: Op<'ir>) -> Option<Value<'ir>> {
        let body = op.region(0).entry()?;
        let rank = if op.name() == "scf.for" { 1 } else { body.argument_count() };
        let mut product = arith::index(self.b, 1);
        for dimension in 0..rank {
            let [lower, upper, step] = [0, 1, 2].map(|list| op.operand(list * rank + dimension));
            let step = step.constant()?.as_int().filter(|&step| step > 0)?;
            let (lower, upper) = (self.middle(lower, 0)?, self.middle(upper, 0)?);
            let span = arith::int_binary(self.b, IntOp::SubI, upper, lower);
            let span = self.with_constant(IntOp::MaxSI, span, 0);
            let half = self.with_constant(IntOp::ShRUI, span, 1);
            self.middles.insert(body.argument(dimension), Some(arith::int_binary(self.b, IntOp::AddI, lower, half)));
            let mut count = self.with_constant(IntOp::DivUI, span, step);
            if count.ty() != product.ty() {
                let (name, operands, results) = ("arith.index_castui", &[count], &[product.ty()]);
                count = self.b.create(NewOp { name, operands, results, ..NewOp::default() }).result(0);
            }
            product = arith::int_binary(self.b, IntOp::MulI, product, count);
        }
        Some(product)
    }

    /// The weight of all that runs in `op`.
    fn work(&mut self, op: Op<'ir>) -> Option<Value<'ir>> {
        let iterations = match op.name() {
            "scf.for" | "scf.parallel" | "omp.loop_nest" => Some(self.iterations(op)?),
            "omp.parallel" | "omp.wsloop" | "omp.simd" | "memref.alloca_scope" => None,
            _ => return None,
        };
        let (loops, plain): (Vec<Op<'ir>>, Vec<Op<'ir>>) =
            op.region(0).entry()?.ops().partition(|it| it.regions().len() > 0);
        let mut work = arith::index(self.b, plain.into_iter().map(weight).sum());
        for inner in loops {
            if let Some(more) = self.work(inner) {
                work = arith::int_binary(self.b, IntOp::AddI, work, more);
            }
        }
        if let Some(iterations) = iterations {
            work = arith::int_binary(self.b, IntOp::MulI, work, iterations);
        }
        let is_shared = matches!(op.name(), "scf.parallel" | "omp.wsloop");
        Some(if is_shared { self.with_constant(IntOp::DivUI, work, self.threads) } else { work })
    }
}

/// Writes an estimate before each long loop that a call of its function is sure to reach.
pub(super) fn write_estimates<'ir>(module: Op<'ir>, b: &mut Builder<'ir>, threads: usize) {
    let entries = definitions(module).filter_map(|(_, function)| function.region(0).entry());
    let sites = entries.flat_map(|entry| entry.ops()).filter(|&op| op.regions().len() > 0 && !is_brief(op));
    for outermost in sites.collect::<Vec<_>>() {
        let middles = FxHashMap::default();
        let mut counter = Counter { b: b.before(outermost), outermost, middles, threads: threads as i64 };
        if let Some(work) = counter.work(outermost) {
            let cycles = counter.with_constant(IntOp::DivUI, work, QUARTERS).defining_op().expect("it is a result");
            b.set_attr(cycles, CYCLES, Some(module.context().index().int_attr(1)));
        }
    }
}
