//! Running totals, as a recurrence that the loop optimiser can see.

use skewer_framework::{Builder, Rewrite, Value, Values, pattern};
use skewer_upstream::arith::{self, IntOp};
use skewer_upstream::tensor;

use super::{apply, loops, moved, one, spans};
use crate::ops::Scan;

/// `totals[0] = input[0]`, and then `totals[i] = body(totals[i - 1], input[i])`.
#[pattern]
pub fn lower_scan<'ir>(scan: Scan<'ir>) -> Option<Rewrite<'ir>> {
    Some(Rewrite::replace(move |b| build(b, &scan)))
}

fn build<'ir>(b: &mut Builder<'ir>, scan: &Scan<'ir>) -> [Value<'ir>; 2] {
    let (input, seeds, axis) = (scan.inputs[0], scan.outputs[1], scan.dimension as usize);
    let row_of = |subscripts: &[Value<'ir>]| [&subscripts[..axis], &subscripts[axis + 1..]].concat();
    let mut spans = spans(b, input);
    let (length, unit) = (spans[axis].end, spans[axis].step);
    let one_if_any = arith::int_binary(b, IntOp::MinSI, length, unit);

    spans[axis].end = one_if_any;
    let firsts = loops(b, &spans, &scan.outputs[..1], &mut |b, at, totals| {
        let first =
            if scan.inclusive.0 { tensor::extract(b, input, at) } else { tensor::extract(b, seeds, &row_of(at)) };
        one(tensor::insert(b, first, totals[0], at))
    });

    (spans[axis].start, spans[axis].end) = (unit, length);
    let totals = loops(b, &spans, &firsts, &mut |b, at, totals| {
        let before: Values<'ir> = moved(at, axis, arith::int_binary(b, IntOp::SubI, at[axis], unit));
        let so_far = tensor::extract(b, totals[0], &before);
        let next = tensor::extract(b, input, if scan.inclusive.0 { at } else { &before });
        let total = apply(b, scan.body, &[so_far, next]);
        one(tensor::insert(b, total, totals[0], at))
    })[0];
    if !scan.results[1].is_used() {
        return [totals, seeds];
    }

    spans[axis].start = arith::int_binary(b, IntOp::SubI, length, one_if_any);
    let lasts = loops(b, &spans, &[seeds], &mut |b, at, lasts| {
        let last = tensor::extract(b, totals, at);
        one(tensor::insert(b, last, lasts[0], &row_of(at)))
    });
    [totals, lasts[0]]
}
