//! What is learnt by taking a branch.

use skewer_dataflow as flow;
use skewer_framework::Value;
use skewer_ssa::{IntOp, IntPredicate};

use super::classify::Class;
use super::operations::predicate_of;
use super::{Kind, Name, Purpose, Reader};

/// How many comparisons and connectives of one condition are looked at.
const LARGEST_CONDITION: usize = 48;

impl<'ir> Reader<'ir> {
    /// Renames what `condition` tells of, until [`forget`](Self::forget). Only integers are: equal floats may differ.
    pub(super) fn assume(&mut self, condition: Value<'ir>, holds: bool) {
        let mut budget = LARGEST_CONDITION;
        self.assume_within(condition, holds, &mut budget);
    }

    fn assume_within(&mut self, condition: Value<'ir>, holds: bool, budget: &mut usize) {
        if *budget == 0 {
            return;
        }
        *budget -= 1;
        self.assume_number(condition, -i64::from(holds));
        if let Some(parts) = self.operands_of(condition, if holds { IntOp::And } else { IntOp::Or }) {
            return parts.into_iter().for_each(|part| self.assume_within(part, holds, budget));
        }
        let Some(test) = condition.defining_op().filter(|&test| self.class(test) == Class::Compare) else { return };
        let Some(predicate) = predicate_of(test).map(|it| if holds { it } else { it.negated() }) else { return };
        if predicate == IntPredicate::Eq || self.purpose == Purpose::Ranges {
            let (lhs, rhs) = (test.operand(0), test.operand(1));
            let (left, right) = (self.name(lhs), self.name(rhs));
            self.assume_relation(lhs, predicate, right);
            self.assume_relation(rhs, predicate.swapped(), left);
        }
    }

    pub(super) fn assume_number(&mut self, value: Value<'ir>, number: i64) {
        let number = self.helper(Kind::Int(number), 64, &[]);
        self.assume_relation(value, IntPredicate::Eq, number);
    }

    fn assume_relation(&mut self, value: Value<'ir>, predicate: IntPredicate, other: flow::Value) {
        let width = self.width(value);
        if width > 0 && !value.defining_op().is_some_and(|op| self.class(op) == Class::Literal) {
            let name = self.helper(Kind::Assume(predicate), width, &[self.name(value), other]);
            self.rename(value, name);
        }
    }

    pub(super) fn rename(&mut self, value: Value<'ir>, name: flow::Value) {
        self.renamed.push((value, self.names.insert(value, Name { value: name, is_assumed: true })));
    }

    /// Drops all but the first `kept` assumptions.
    pub(super) fn forget(&mut self, kept: usize) {
        for (value, hidden) in self.renamed.drain(kept..).rev() {
            match hidden {
                Some(name) => self.names.insert(value, name),
                None => self.names.remove(&value),
            };
        }
    }
}
