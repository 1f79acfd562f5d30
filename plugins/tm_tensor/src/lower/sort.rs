//! Sorting and picking the best, by a merge sort from the bottom up: n log n steps whatever the data.

use skewer_framework::{Builder, FastMath, Region, Rewrite, Type, Value, Values, pattern};
use skewer_upstream::arith::{self, CastOp, FloatPredicate, IntOp, IntPredicate};
use skewer_upstream::{linalg, scf, tensor};

use super::{Span, add, apply, empty_like, extent, loops, moved, one, shape, spans};
use crate::ops::{Sort, Topk};

/// Builds the test whether one entry must come before another. An entry is an element of each tensor.
type Order<'order, 'ir> = &'order dyn Fn(&mut Builder<'ir>, &[Value<'ir>], &[Value<'ir>]) -> Value<'ir>;

#[pattern]
pub fn lower_sort<'ir>(sort: Sort<'ir>) -> Option<Rewrite<'ir>> {
    Some(Rewrite::replace(move |b| {
        merge_sort(b, &sort.outputs, sort.dimension as usize, &|b, first, second| precedes(b, sort.body, first, second))
    }))
}

/// Sorts the outputs together with the inputs, and keeps the front.
#[pattern]
pub fn lower_topk<'ir>(topk: Topk<'ir>) -> Option<Rewrite<'ir>> {
    Some(Rewrite::replace(move |b| {
        let (values, axis) = (topk.inputs[0], topk.dimension as usize);
        let index = topk.outputs[1].ty().element();
        let indices = topk.inputs.get(1).copied().unwrap_or_else(|| count_along(b, values, axis, index));
        let all = [join(b, topk.outputs[0], values, axis), join(b, topk.outputs[1], indices, axis)];
        let sorted = merge_sort(b, &all, axis, &|b, first, second| {
            let is_better = precedes(b, topk.body, &first[..1], &second[..1]);
            let is_worse = precedes(b, topk.body, &second[..1], &first[..1]);
            let is_tie = arith::cmpi(b, IntPredicate::Eq, is_better, is_worse);
            let is_lower = arith::cmpi(b, IntPredicate::Slt, first[1], second[1]);
            arith::select(b, is_tie, is_lower, is_better)
        });
        [0, 1].map(|place| front(b, sorted[place], topk.outputs[place]))
    }))
}

fn count_along<'ir>(b: &mut Builder<'ir>, like: Value<'ir>, axis: usize, ty: Type<'ir>) -> Value<'ir> {
    let output = (empty_like(b, ty, like), b.context().identity_map(shape(like).len()));
    linalg::nest(b, &[], &[output], |b, _| {
        let counter = linalg::counter(b, axis as i64);
        one(arith::cast(b, CastOp::IndexCast, counter, ty))
    })[0]
}

fn join<'ir>(b: &mut Builder<'ir>, first: Value<'ir>, second: Value<'ir>, axis: usize) -> Value<'ir> {
    let mut joined: Vec<Option<i64>> = shape(first).iter().zip(shape(second)).map(|(lhs, rhs)| lhs.or(rhs)).collect();
    joined[axis] = shape(first)[axis].zip(shape(second)[axis]).and_then(|(lhs, rhs)| lhs.checked_add(rhs));
    tensor::concat(b, axis as i64, &[first, second], first.ty().element().tensor(&joined))
}

/// `output`, filled from the same places of a longer tensor.
fn front<'ir>(b: &mut Builder<'ir>, longer: Value<'ir>, output: Value<'ir>) -> Value<'ir> {
    let rank = shape(output).len();
    linalg::nest(b, &[], &[(output, b.context().identity_map(rank))], |b, _| {
        let at: Values<'ir> = (0..rank as i64).map(|dimension| linalg::counter(b, dimension)).collect();
        one(tensor::extract(b, longer, &at))
    })[0]
}

/// Whether `first` is strictly before `second`. Asking both ways gives that for a body with `<` or with `<=`.
fn precedes<'ir>(b: &mut Builder<'ir>, body: Region<'ir>, first: &[Value<'ir>], second: &[Value<'ir>]) -> Value<'ir> {
    if let Some(FloatKey { tensor, ascending }) = FloatKey::of(body) {
        let (low, high) = if ascending { (first[tensor], second[tensor]) } else { (second[tensor], first[tensor]) };
        let is_below = arith::cmpf(b, FloatPredicate::Ult, low, high, FastMath::default());
        let is_number = arith::cmpf(b, FloatPredicate::Ord, low, low, FastMath::default());
        return arith::int_binary(b, IntOp::AndI, is_below, is_number);
    }
    let mut ask = |lhs: &[Value<'ir>], rhs: &[Value<'ir>]| {
        let pairs: Values<'ir> = lhs.iter().zip(rhs).flat_map(|(&lhs, &rhs)| [lhs, rhs]).collect();
        apply(b, body, &pairs)
    };
    let (forward, backward) = (ask(first, second), ask(second, first));
    arith::cmpi(b, IntPredicate::Ugt, forward, backward)
}

/// A body that only compares the two floats of one tensor. A NaN would leave the numbers around it unsorted, so it
/// gets the place that PyTorch gives it.
struct FloatKey {
    tensor: usize,
    ascending: bool,
}

impl FloatKey {
    fn of<'ir>(body: Region<'ir>) -> Option<Self> {
        let block = body.block();
        let compare = block.last()?.operand(0).producer::<arith::Cmpf>().filter(|_| block.ops().count() == 2)?;
        let place = |value: Value<'ir>| (value.argument_of()? == block).then(|| value.index());
        let (lhs, rhs) = (place(compare.lhs)?, place(compare.rhs)?);
        let is_less = match compare.predicate {
            FloatPredicate::Olt | FloatPredicate::Ole | FloatPredicate::Ult | FloatPredicate::Ule => true,
            FloatPredicate::Ogt | FloatPredicate::Oge | FloatPredicate::Ugt | FloatPredicate::Uge => false,
            _ => return None,
        };
        (lhs ^ rhs == 1).then_some(Self { tensor: lhs / 2, ascending: is_less == (lhs < rhs) })
    }
}

/// Doubles the width of the sorted runs until one covers each row.
fn merge_sort<'ir>(b: &mut Builder<'ir>, tensors: &[Value<'ir>], axis: usize, order: Order<'_, 'ir>) -> Values<'ir> {
    let length = extent(b, tensors[0], axis);
    let initial = [&[arith::index(b, 1)], tensors].concat();
    let types: Vec<Type<'ir>> = initial.iter().map(|value| value.ty()).collect();
    let passes = scf::while_(b, &initial, &types);
    b.build_block(passes.before, &types, |b, state| {
        let is_short = arith::cmpi(b, IntPredicate::Slt, state[0], length);
        scf::condition(b, is_short, state);
    });
    b.build_block(passes.after, &types, |b, state| {
        let (width, runs) = (state[0], &state[1..]);
        let mut spans = spans(b, runs[0]);
        spans[axis].step = add(b, width, width);
        let blank: Values<'ir> = runs.iter().map(|&it| empty_like(b, it.ty().element(), it)).collect();
        let pass = Pass { runs, axis, width, length, order };
        let merged = loops(b, &spans, &blank, &mut |b, at, into| pass.merge(b, at, into));
        scf::yield_(b, &[&[spans[axis].step], &merged[..]].concat());
    });
    Values::from_slice(&passes.results[1..])
}

/// One pass over tensors whose rows, `length` long, consist of sorted runs of `width`.
struct Pass<'pass, 'ir> {
    runs: &'pass [Value<'ir>],
    axis: usize,
    width: Value<'ir>,
    length: Value<'ir>,
    order: Order<'pass, 'ir>,
}

impl<'ir> Pass<'_, 'ir> {
    /// Merges the run that starts `at` with the next, which may be short or empty.
    fn merge(&self, b: &mut Builder<'ir>, at: &[Value<'ir>], into: &[Value<'ir>]) -> Values<'ir> {
        let (start, step) = (at[self.axis], arith::index(b, 1));
        let middle = self.end_of_run(b, start);
        let end = self.end_of_run(b, middle);
        let last = arith::int_binary(b, IntOp::SubI, end, step);
        let initial = [&[start, middle], into].concat();
        let done = loops(b, &[Span { start, end, step }], &initial, &mut |b, place, state| {
            let (left, right) = (state[0], state[1]);
            let [lefts, rights] = [left, right].map(|next| {
                // The head of a run that is used up is read but never taken.
                let head = moved(at, self.axis, arith::int_binary(b, IntOp::MinSI, next, last));
                self.runs.iter().map(|&tensor| tensor::extract(b, tensor, &head)).collect::<Values<'ir>>()
            });
            let (has_left, has_right) =
                (arith::cmpi(b, IntPredicate::Slt, left, middle), arith::cmpi(b, IntPredicate::Slt, right, end));
            let overtakes = (self.order)(b, &rights, &lefts);
            let has_both = arith::int_binary(b, IntOp::AndI, has_left, has_right);
            let takes_right = arith::select(b, has_both, overtakes, has_right);
            let (next_left, next_right) = (add(b, left, step), add(b, right, step));
            let mut next = one(arith::select(b, takes_right, left, next_left));
            next.push(arith::select(b, takes_right, next_right, right));
            for ((&left, &right), &tensor) in lefts.iter().zip(&rights).zip(&state[2..]) {
                let taken = arith::select(b, takes_right, right, left);
                next.push(tensor::insert(b, taken, tensor, &moved(at, self.axis, place[0])));
            }
            next
        });
        Values::from_slice(&done[2..])
    }

    fn end_of_run(&self, b: &mut Builder<'ir>, start: Value<'ir>) -> Value<'ir> {
        let full = add(b, start, self.width);
        arith::int_binary(b, IntOp::MinSI, full, self.length)
    }
}
