//! Recognises the variables that grow steadily in a loop, and the test that ends it.

use skewer_share::plan::Test;

use crate::flow::{Flow, Loop};
use crate::ir::{Block, Displacement, Function, IntPredicate, Opcode, Scalar, Value};

/// A loop with one way in and one way round.
#[derive(Clone, Copy)]
pub struct Cycle<'a> {
    pub function: Function,
    pub whole: &'a Loop,
    pub preheader: Block,
    pub latch: Block,
}

/// What a variable gains in each iteration. For a pointer, that is bytes.
#[derive(Clone, Copy)]
pub enum Growth {
    Fixed(i64),
    /// A value that the loop does not change, times a factor.
    Scaled(Value, i64),
}

/// The loop goes on while `variable`, or its next value, passes `test` against `limit`.
#[derive(Clone, Copy)]
pub struct Ending {
    /// The header or the latch.
    pub exiting: Block,
    pub exit: Block,
    pub variable: Value,
    pub growth: Growth,
    /// What is added to the variable before the test.
    pub offset: Growth,
    pub test: Test,
    pub is_unsigned: bool,
    pub limit: Value,
}

impl<'a> Cycle<'a> {
    pub fn of(function: Function, flow: &Flow, whole: &'a Loop) -> Option<Self> {
        let from = whole.header.predecessors().into_iter().filter(|&block| flow.blocks.contains(&block));
        let (latches, entries): (Vec<Block>, Vec<Block>) = from.partition(|block| whole.blocks.contains(block));
        match (&entries[..], &latches[..]) {
            (&[preheader], &[latch]) if preheader.successors().len() == 1 => {
                Some(Self { function, whole, preheader, latch })
            }
            _ => None,
        }
    }

    pub fn defines(&self, value: Value) -> bool {
        value.block().is_some_and(|block| self.whole.blocks.contains(&block))
    }

    /// Whether it is computed from values that the loop does not change, and from memory at such addresses.
    pub fn is_steady(&self, value: Value) -> bool {
        let (mut pending, mut budget) = (vec![value], 200);
        while let Some(value) = pending.pop() {
            if self.defines(value) {
                budget -= 1;
                if budget == 0 || value.has(Opcode::LLVMPHI) || value.has(Opcode::LLVMAlloca) {
                    return false;
                }
                pending.extend(value.operands());
            }
        }
        true
    }

    /// What `value` is greater than `variable` by.
    fn excess(&self, value: Value, variable: Value) -> Option<Growth> {
        let scaled = |by: Value, factor: i64| match by.integer() {
            Some(number) => Some(Growth::Fixed((number as i64).checked_mul(factor)?)),
            None => self.is_steady(by).then_some(Growth::Scaled(by, factor)),
        };
        if value == variable {
            return Some(Growth::Fixed(0));
        }
        match (value.opcode()?, &value.operands().collect::<Vec<Value>>()[..]) {
            (Opcode::LLVMAdd, &[left, by] | &[by, left]) if left == variable => scaled(by, 1),
            (Opcode::LLVMSub, &[left, by]) if left == variable => scaled(by, -1),
            (Opcode::LLVMGetElementPtr, &[base, by]) if base == variable => {
                match value.displacements(self.function)?[..] {
                    [Displacement::Scaled(_, bytes)] => scaled(by, bytes as i64),
                    _ => None,
                }
            }
            _ => None,
        }
    }

    /// For a phi of the header.
    pub fn growth(&self, variable: Value) -> Option<Growth> {
        let is_number = matches!(variable.scalar(), Some(Scalar::Int(8..) | Scalar::Pointer));
        self.excess(variable.incoming(self.latch), variable).filter(|_| is_number)
    }

    pub fn ending(&self) -> Option<Ending> {
        self.ending_at(self.whole.header).or_else(|| self.ending_at(self.latch))
    }

    fn ending_at(&self, exiting: Block) -> Option<Ending> {
        use IntPredicate::*;
        let condition = exiting.condition()?;
        let [then, otherwise] = exiting.successors()[..] else { return None };
        let stays = self.whole.blocks.contains(&then);
        if stays == self.whole.blocks.contains(&otherwise) {
            return None;
        }
        let (test, is_unsigned) = match (condition.int_predicate()?, stays) {
            (LLVMIntNE, true) | (LLVMIntEQ, false) => (Test::Differs, false),
            (LLVMIntNE | LLVMIntEQ, _) => return None,
            (predicate, _) => {
                let test = match (predicate, stays) {
                    (LLVMIntSLT | LLVMIntULT, true) | (LLVMIntSGE | LLVMIntUGE, false) => Test::Less,
                    (LLVMIntSLE | LLVMIntULE, true) | (LLVMIntSGT | LLVMIntUGT, false) => Test::AtMost,
                    (LLVMIntSGT | LLVMIntUGT, true) | (LLVMIntSLE | LLVMIntULE, false) => Test::Greater,
                    _ => Test::AtLeast,
                };
                (test, matches!(predicate, LLVMIntULT | LLVMIntULE | LLVMIntUGT | LLVMIntUGE))
            }
        };
        let mirrored = match test {
            Test::Less => Test::Greater,
            Test::AtMost => Test::AtLeast,
            Test::Greater => Test::Less,
            Test::AtLeast => Test::AtMost,
            Test::Differs => Test::Differs,
        };
        let exit = if stays { otherwise } else { then };
        [(0, test), (1, mirrored)].into_iter().find_map(|(side, test)| {
            let (tested, limit) = (condition.operand(side), condition.operand(1 - side));
            let is_widened = tested.has(Opcode::LLVMSExt) || tested.has(Opcode::LLVMZExt);
            let narrow = if is_widened { tested.operand(0) } else { tested };
            let (variable, offset) = self.whole.header.phis().find_map(|phi| Some((phi, self.excess(narrow, phi)?)))?;
            let is_unsigned = is_unsigned || tested.has(Opcode::LLVMZExt);
            let growth = self.growth(variable).filter(|_| limit.scalar().is_some() && self.is_steady(limit))?;
            Some(Ending { exiting, exit, variable, growth, offset, test, is_unsigned, limit })
        })
    }
}
