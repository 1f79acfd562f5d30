//! Iteration spaces. The iterations of a loop are numbered from 0, as `index`es, and those numbers are dealt out.

use skewer_framework::{Value, Values};
use skewer_upstream::arith::{IntOp, IntPredicate};

use crate::Result;
use crate::emit::{Emitter, types_of};

/// One loop.
#[derive(Clone, Copy)]
pub struct Level<'ir> {
    lower: Value<'ir>,
    step: Value<'ir>,
    pub count: Value<'ir>,
}

impl<'ir> Level<'ir> {
    /// The bounds are signed, and the step may be negative.
    pub fn new(e: &Emitter<'_, 'ir>, range: [Value<'ir>; 3], inclusive: bool) -> Result<Self> {
        let ty = range[0].ty();
        if ty != e.index && ty.bits().is_none_or(|bits| bits < 2 || ty != e.context.int(bits)) {
            return Err(e.location().error(format!("a loop must count in 'index' or a signless integer, not '{ty}'")));
        }
        let [lower, upper, step] = range.map(|value| e.sign_extend(value, ty));
        if e.known(step) == Some(0) {
            return Err(e.location().error("the step of a loop cannot be 0"));
        }
        let down = e.compare(IntPredicate::Slt, step, e.int(ty, 0));
        let (least, greatest) = (e.select(down, upper, lower), e.select(down, lower, upper));
        let runs = e.compare(if inclusive { IntPredicate::Sle } else { IntPredicate::Slt }, least, greatest);
        // The distance fits the type if it is read as unsigned; the count may not, so 1 is added after widening.
        let distance = e.sub(greatest, least);
        let count = if e.known(step) == Some(1) && !inclusive {
            e.zero_extend(distance, e.index)
        } else {
            let to_last = e.sub(distance, e.int(ty, (!inclusive).into()));
            e.add(e.zero_extend(e.div(to_last, Self::stride(e, step, down)), e.index), e.index(1))
        };
        Ok(Self { lower, step, count: e.select(runs, count, e.index(0)) })
    }

    fn stride(e: &Emitter<'_, 'ir>, step: Value<'ir>, down: Value<'ir>) -> Value<'ir> {
        e.select(down, e.sub(e.int(step.ty(), 0), step), step)
    }

    /// The loop's variable in iteration `number`.
    pub fn variable(&self, e: &Emitter<'_, 'ir>, number: Value<'ir>) -> Value<'ir> {
        e.add(self.lower, e.mul(e.zero_extend(number, self.lower.ty()), self.step))
    }

    /// The number of the iteration in which the loop's variable is `variable`, and whether there is one.
    pub fn number(&self, e: &Emitter<'_, 'ir>, variable: Value<'ir>) -> (Value<'ir>, Value<'ir>) {
        let ty = [self.lower.ty(), variable.ty(), e.i64].into_iter().max_by_key(|ty| ty.bits()).unwrap_or(e.i64);
        let ty = e.context.int(ty.bits().unwrap_or(64));
        let [lower, step, variable] = [self.lower, self.step, variable].map(|value| e.sign_extend(value, ty));
        let down = e.compare(IntPredicate::Slt, step, e.int(ty, 0));
        let (least, greatest) = (e.select(down, variable, lower), e.select(down, lower, variable));
        let (distance, stride) = (e.sub(greatest, least), Self::stride(e, step, down));
        let number = e.div(distance, stride);
        let begun = e.compare(IntPredicate::Sle, least, greatest);
        let on_step = e.compare(IntPredicate::Eq, e.rem(distance, stride), e.int(ty, 0));
        let not_ended = e.compare(IntPredicate::Ult, number, e.zero_extend(self.count, ty));
        (e.zero_extend(number, e.index), e.binary(IntOp::AndI, e.binary(IntOp::AndI, begun, on_step), not_ended))
    }
}

/// The iterations `first..end`.
#[derive(Clone, Copy)]
pub struct Chunk<'ir> {
    pub first: Value<'ir>,
    pub end: Value<'ir>,
}

/// Gets an iteration's number in each loop, its number in the whole and the carried values; gives the next of those.
pub trait Visit<'ir>: FnOnce(&[Value<'ir>], Value<'ir>, &[Value<'ir>]) -> Result<Values<'ir>> {}

impl<'ir, F: FnOnce(&[Value<'ir>], Value<'ir>, &[Value<'ir>]) -> Result<Values<'ir>>> Visit<'ir> for F {}

impl<'ir> Chunk<'ir> {
    /// Every iteration of the nest with these `counts`.
    pub fn whole(e: &Emitter<'_, 'ir>, counts: &[Value<'ir>]) -> Self {
        Self { first: e.index(0), end: counts.iter().fold(e.index(1), |total, &count| e.mul(total, count)) }
    }

    /// Part `number` of `parts` that differ by at most one iteration, the longer ones first.
    pub fn even_share(self, e: &Emitter<'_, 'ir>, number: Value<'ir>, parts: Value<'ir>) -> Self {
        let count = e.sub(self.end, self.first);
        let (each, spare) = (e.div(count, parts), e.rem(count, parts));
        let start = |number: Value<'ir>| e.add(self.first, e.add(e.mul(number, each), e.min(number, spare)));
        Self { first: start(number), end: start(e.add(number, e.index(1))) }
    }

    /// Runs `body` on what a static schedule gives to `number` of `parts`: one block, or pieces of `size` in turn.
    pub fn deal_statically(
        self,
        e: &Emitter<'_, 'ir>,
        [number, parts]: [Value<'ir>; 2],
        size: Option<Value<'ir>>,
        body: impl FnOnce(Self) -> Result,
    ) -> Result {
        let Some(size) = size.map(|size| e.positive(size)) else { return body(self.even_share(e, number, parts)) };
        e.count([number, e.div_ceil(e.sub(self.end, self.first), size), parts], |piece| {
            let first = e.add(self.first, e.mul(piece, size));
            body(Self { first, end: e.add(first, e.min(size, e.sub(self.end, first))) })
        })
    }

    /// Visits this chunk of the nest with these `counts` in order. The innermost loop stays a plain counted loop, so
    /// there are divisions once in a row and not once in an iteration.
    pub fn walk(
        self,
        e: &Emitter<'_, 'ir>,
        counts: &[Value<'ir>],
        initial: &[Value<'ir>],
        visit: impl Visit<'ir>,
    ) -> Result<Values<'ir>> {
        let one = e.index(1);
        let [_, middle @ .., width] = counts else {
            return e.count_carrying([self.first, self.end, one], initial, |number, carried| {
                visit(&[number], number, carried)
            });
        };
        let state = [&[self.first], initial].concat();
        let remains = |state: &[Value<'ir>]| Ok((e.compare(IntPredicate::Ult, state[0], self.end), state.into()));
        let last = e.repeat(&state, &types_of(&state), remains, |state| {
            let (position, carried) = (state[0], &state[1..]);
            let (mut row, column) = (e.div(position, *width), e.rem(position, *width));
            let mut numbers = Vec::new();
            for &count in middle.iter().rev() {
                numbers.insert(0, e.rem(row, count));
                row = e.div(row, count);
            }
            numbers.insert(0, row);
            let row_start = e.sub(position, column);
            let stop = e.min(*width, e.sub(self.end, row_start));
            let mut next = e.count_carrying([column, stop, one], carried, |column, carried| {
                numbers.push(column);
                visit(&numbers, e.add(row_start, column), carried)
            })?;
            next.insert(0, e.add(row_start, stop));
            Ok(next)
        })?;
        Ok(last[1..].into())
    }
}
