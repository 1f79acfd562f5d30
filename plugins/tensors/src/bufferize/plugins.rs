//! The ops of plugins that implement [`Bufferize`](skewer_framework::Bufferize).
//!
//! Each builds its code between `to_buffer` and `to_tensor`, which the walk then follows as it does any others. So a
//! plugin never decides that a write is safe, and never frees. This is a pattern, so that what it builds is checked.

use skewer_framework::{Builder, Greedy, Ir, Op, Rewrite, Value, Values, pattern};
use skewer_upstream::{bufferization, tensor};

use crate::Result;
use crate::support::is_tensor;

pub fn run(ir: &mut Ir<'_>) -> Result {
    let mut greedy = Greedy::default();
    greedy.fold = false;
    ir.apply_patterns_with(&[bufferize], greedy)?;
    // What the ops have built may hold more of their dialects' ops and types.
    ir.apply_early_lowerings(false)
}

#[pattern]
fn bufferize(op: Op<'_>) -> Option<Rewrite<'_>> {
    op.can_bufferize().then(|| {
        Rewrite::try_replace(move |b| {
            let updated = op.updated_operands()?;
            let show_operand = |(place, operand)| show(b, operand, updated.contains(&Some(place)));
            let operands: Values = op.operands().enumerate().map(show_operand).collect();
            let results = b.bufferize(op, &operands, |b, ty, sizes| {
                let blank = tensor::empty(b, sizes, ty);
                show(b, blank, true)
            })?;
            let adopt = |(old, new)| {
                if is_tensor(old) { bufferization::to_tensor(b, new, true, true, Value::ty(old)) } else { new }
            };
            Ok(op.results().zip(results).map(adopt).collect::<Values>())
        })
    })
}

fn show<'ir>(b: &mut Builder<'ir>, value: Value<'ir>, is_written: bool) -> Value<'ir> {
    if !is_tensor(value) {
        return value;
    }
    let element = value.ty().element();
    let ty = value.ty().shape().map_or_else(|| element.unranked_memref(), |shape| element.memref(&shape));
    bufferization::to_buffer(b, value, !is_written, ty)
}
