//! Blocks, branches and loops.

use skewer_framework::dialect::Successor;
use skewer_framework::{Block, Position, Type, Value, Values};
use skewer_ssa::{self as ssa, IntOp, IntPredicate, TrapCode};

use super::Emitter;
use crate::Result;

/// The values that a loop counts through. The step is positive.
#[derive(Clone, Copy)]
pub struct Range<'ir> {
    pub lower: Value<'ir>,
    pub upper: Value<'ir>,
    pub step: Value<'ir>,
    pub unsigned: bool,
}

fn types_of<'ir>(values: &[Value<'ir>]) -> Vec<Type<'ir>> {
    values.iter().map(|value| value.ty()).collect()
}

impl<'ir> Emitter<'_, 'ir> {
    pub fn new_block(&self, arguments: &[Type<'ir>]) -> Block<'ir> {
        self.build(|builder| builder.append_block(self.body, arguments))
    }

    /// Goes on in `block`, and gives its arguments. The block that is left must have been ended.
    pub fn enter(&self, block: Block<'ir>) -> Values<'ir> {
        let mut levels = self.levels.borrow_mut();
        let level = levels.len() as u32;
        levels.insert(block, level);
        self.current.set(block);
        self.build(|builder| {
            if block.next().is_some() {
                builder.move_block(block, self.body, None);
            }
            builder.set_position(Position::End(block));
        });
        block.arguments().collect()
    }

    pub fn jump(&self, block: Block<'ir>, arguments: &[Value<'ir>]) {
        self.build(|builder| ssa::br(builder, Successor::new(block, arguments)));
    }

    pub fn branch(&self, condition: Value<'ir>, if_true: Successor<'ir>, if_false: Successor<'ir>) {
        self.build(|builder| ssa::cond_br(builder, condition, if_true, if_false));
    }

    pub fn return_values(&self, values: &[Value<'ir>]) {
        self.build(|builder| ssa::return_(builder, values));
    }

    /// Traps with `message` and the source position, unless `condition` holds.
    pub fn require(&self, condition: Value<'ir>, code: TrapCode, message: &str) {
        if self.known(condition).is_some_and(|holds| holds != 0) {
            return;
        }
        let (passed, failed) = (self.new_block(&[]), self.new_block(&[]));
        self.branch(condition, Successor::new(passed, &[]), Successor::new(failed, &[]));
        self.enter(failed);
        self.build(|builder| code.build(builder, message));
        self.enter(passed);
    }

    /// What `then` gives if `condition` holds, and else `otherwise`.
    pub fn when(
        &self,
        condition: Value<'ir>,
        otherwise: &[Value<'ir>],
        then: impl FnOnce() -> Result<Values<'ir>>,
    ) -> Result<Values<'ir>> {
        let (taken, join) = (self.new_block(&[]), self.new_block(&types_of(otherwise)));
        self.branch(condition, Successor::new(taken, &[]), Successor::new(join, otherwise));
        self.enter(taken);
        self.jump(join, &then()?);
        Ok(self.enter(join))
    }

    /// Runs one of two arms, each of which gives values of the types `results`.
    pub fn either(
        &self,
        condition: Value<'ir>,
        results: &[Type<'ir>],
        then: impl FnOnce() -> Result<Values<'ir>>,
        otherwise: impl FnOnce() -> Result<Values<'ir>>,
    ) -> Result<Values<'ir>> {
        let (first, second, join) = (self.new_block(&[]), self.new_block(&[]), self.new_block(results));
        self.branch(condition, Successor::new(first, &[]), Successor::new(second, &[]));
        self.enter(first);
        self.jump(join, &then()?);
        self.enter(second);
        self.jump(join, &otherwise()?);
        Ok(self.enter(join))
    }

    /// From zero up to `count`.
    pub fn up_to(&self, count: Value<'ir>) -> Range<'ir> {
        Range { lower: self.int(count.ty(), 0), upper: count, step: self.int(count.ty(), 1), unsigned: false }
    }

    /// A loop with its test at the bottom. `body` gets the counter and the carried values, and gives the next ones.
    pub fn count(
        &self,
        range: Range<'ir>,
        initial: &[Value<'ir>],
        body: impl FnOnce(Value<'ir>, &[Value<'ir>]) -> Result<Values<'ir>>,
    ) -> Result<Values<'ir>> {
        let below = if range.unsigned { IntPredicate::Ult } else { IntPredicate::Slt };
        let test = self.loop_test(range, below);
        let first: Values<'ir> = [range.lower].iter().chain(initial).copied().collect();
        let (top, exit) = (self.new_block(&types_of(&first)), self.new_block(&types_of(initial)));
        let runs = self.icmp(below, range.lower, range.upper);
        match self.known(runs) {
            None | Some(0) => self.branch(runs, Successor::new(top, &first), Successor::new(exit, initial)),
            Some(_) => self.jump(top, &first),
        }
        let arguments = self.enter(top);
        let counter = arguments[0];
        let mut carried = body(counter, &arguments[1..])?;
        // Not shared with a sum in the body: made last, it can take the counter's register.
        let next = self.build(|builder| ssa::int_binary(builder, IntOp::Add, counter, range.step));
        let again = match test {
            LoopTest::Next(predicate, bound) => self.icmp(predicate, next, bound),
            LoopTest::CounterBelow(limit) => self.icmp(below, counter, limit),
        };
        let leave = Successor::new(exit, &carried);
        carried.insert(0, next);
        self.branch(again, Successor::new(top, &carried), leave);
        Ok(self.enter(exit))
    }

    /// One comparison that is right even where the last step wraps around.
    fn loop_test(&self, range: Range<'ir>, below: IntPredicate) -> LoopTest<'ir> {
        let Range { lower, upper, step, unsigned } = range;
        let ty = upper.ty();
        let Some(stride) = self.known(step).filter(|&stride| stride > 0) else {
            // counter + step < upper exactly if counter < upper - step, where the difference saturates.
            let floor = if unsigned { step } else { self.add(self.smallest(ty), step) };
            let clamped = self.int_op(if unsigned { IntOp::UMax } else { IntOp::SMax }, upper, floor);
            return LoopTest::CounterBelow(self.sub(clamped, step));
        };
        let largest = i64::MAX >> 64u32.saturating_sub(self.width(upper));
        if stride == 1 || self.known(upper).is_some_and(|bound| (0..=largest - stride).contains(&bound)) {
            return LoopTest::Next(below, upper);
        }
        // The value after the last may wrap, but it equals no earlier one: they are less than the whole range apart.
        let last_possible = self.int_op_by(IntOp::Sub, upper, 1);
        let distance = self.sub(last_possible, lower);
        let spare = match stride.count_ones() {
            1 => self.int_op_by(IntOp::And, distance, stride - 1),
            _ => self.int_op(IntOp::URem, distance, step),
        };
        LoopTest::Next(IntPredicate::Ne, self.add(self.sub(last_possible, spare), step))
    }

    /// A nest of loops, the first range outermost.
    pub fn nest(&self, ranges: &[Range<'ir>], initial: &[Value<'ir>], body: NestBody<'_, 'ir>) -> Result<Values<'ir>> {
        self.nest_within(&[], ranges, initial, body)
    }

    fn nest_within(
        &self,
        outer: &[Value<'ir>],
        ranges: &[Range<'ir>],
        initial: &[Value<'ir>],
        body: NestBody<'_, 'ir>,
    ) -> Result<Values<'ir>> {
        let Some((&range, inner)) = ranges.split_first() else { return body(outer, initial) };
        self.count(range, initial, |counter, carried| {
            self.nest_within(&[outer, &[counter]].concat(), inner, carried, body)
        })
    }
}

/// Gets the counters and the carried values, and gives the next carried values.
type NestBody<'body, 'ir> = &'body dyn Fn(&[Value<'ir>], &[Value<'ir>]) -> Result<Values<'ir>>;

/// How a loop decides to go round again.
enum LoopTest<'ir> {
    Next(IntPredicate, Value<'ir>),
    CounterBelow(Value<'ir>),
}
