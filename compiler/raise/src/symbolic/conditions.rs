//! Reads conditions as affine constraints, and counts the iterations of loops.

use super::{Reader, Symbolic};
use crate::flow::LoopId;
use crate::ir::{Block, IntPredicate, Opcode, Scalar, Value};
use crate::polynomial::{Atom, Polynomial};

/// With counters below 2^40, a constraint with such coefficients can be computed in 64 bits.
const LARGEST_COEFFICIENT: i128 = 1 << 16;
const DEEPEST_CONDITION: usize = 4;

/// A condition, as a conjunction.
#[derive(Default)]
pub struct Conjunction {
    /// Each is not negative.
    pub constraints: Vec<Polynomial>,
    /// Each is not zero.
    pub differences: Vec<Polynomial>,
    pub needs: Vec<Polynomial>,
}

/// A loop goes round again while `step * counter < excess`.
#[derive(Clone)]
pub struct Limit {
    pub excess: Polynomial,
    pub step: i128,
}

pub struct Count {
    pub limits: Vec<Limit>,
    /// What must not be negative each time that the loop's test is made.
    pub needs: Vec<Polynomial>,
}

fn is_tame(polynomial: &Polynomial) -> bool {
    polynomial.is_affine() && polynomial.variable_terms().all(|(_, c)| c.abs() <= LARGEST_COEFFICIENT)
}

/// An ordering as (is signed, the left is the smaller, is strict).
fn ordering(predicate: IntPredicate) -> Option<(bool, bool, bool)> {
    use IntPredicate::*;
    let is_signed = matches!(predicate, LLVMIntSLT | LLVMIntSLE | LLVMIntSGT | LLVMIntSGE);
    let is_less = matches!(predicate, LLVMIntSLT | LLVMIntSLE | LLVMIntULT | LLVMIntULE);
    let is_strict = matches!(predicate, LLVMIntSLT | LLVMIntSGT | LLVMIntULT | LLVMIntUGT);
    (!matches!(predicate, LLVMIntEQ | LLVMIntNE)).then_some((is_signed, is_less, is_strict))
}

/// The two values of which `value` is the least, or the greatest.
fn choices(value: Value, is_signed: bool, least: bool) -> Option<[Value; 2]> {
    if value.has(Opcode::LLVMSelect) {
        let (test, arms) = (value.operand(0), [value.operand(1), value.operand(2)]);
        let (_, is_less, _) = ordering(test.int_predicate()?).filter(|order| order.0 == is_signed)?;
        let compared = [test.operand(0), test.operand(1)];
        return (arms == if is_less == least { compared } else { [compared[1], compared[0]] }).then_some(arms);
    }
    let wanted = format!("llvm.{}{}", if is_signed { "s" } else { "u" }, if least { "min" } else { "max" });
    (value.builtin()? == wanted).then(|| [value.operand(0), value.operand(1)])
}

impl Reader<'_> {
    /// When `condition`, as `user` sees it, is `truth`.
    pub fn conjunction(&mut self, condition: Value, truth: bool, user: Block) -> Option<Conjunction> {
        let mut all = Conjunction::default();
        self.add_condition(condition, truth, user, &mut all, 0)?;
        all.constraints.iter().chain(&all.differences).all(is_tame).then_some(all)
    }

    fn add_condition(
        &mut self,
        test: Value,
        truth: bool,
        user: Block,
        all: &mut Conjunction,
        depth: usize,
    ) -> Option<()> {
        let is_constant = |index: usize, value: bool| test.operand(index).integer() == Some(-i128::from(value));
        let parts = match test.opcode().filter(|_| depth < DEEPEST_CONDITION && self.can_look_into(test)) {
            Some(Opcode::LLVMAnd) if truth => [0, 1],
            Some(Opcode::LLVMOr) if !truth => [0, 1],
            Some(Opcode::LLVMSelect) if truth && is_constant(2, false) => [0, 1],
            Some(Opcode::LLVMSelect) if !truth && is_constant(1, true) => [0, 2],
            Some(Opcode::LLVMXor) if is_constant(1, true) => {
                return self.add_condition(test.operand(0), !truth, user, all, depth + 1);
            }
            Some(Opcode::LLVMICmp) if !self.is_fixed_equality(test) => {
                return self.add_comparison(test, truth, user, all);
            }
            _ => {
                // As a signed number, true is -1.
                let flag = self.opaque(test)?.polynomial;
                all.constraints.push(if truth { -&flag + -1 } else { flag });
                return Some(());
            }
        };
        parts.into_iter().try_for_each(|index| self.add_condition(test.operand(index), truth, user, all, depth + 1))
    }

    /// What `if (bias)` or `if (mode == 3)` compares need not be small, as parameters must be. So it is only a flag.
    fn is_fixed_equality(&mut self, test: Value) -> bool {
        test.int_predicate().is_some_and(|predicate| ordering(predicate).is_none()) && self.is_invariant(test)
    }

    fn can_look_into(&self, value: Value) -> bool {
        value.block().is_some_and(|block| !self.raised.contains(&block))
    }

    fn add_comparison(&mut self, test: Value, truth: bool, user: Block, all: &mut Conjunction) -> Option<()> {
        let (predicate, left, right) = (test.int_predicate()?, test.operand(0), test.operand(1));
        let Some((is_signed, is_less, is_strict)) = ordering(predicate) else {
            let difference = self.difference(left, right, true, user, all)?;
            if (predicate == IntPredicate::LLVMIntEQ) == truth {
                all.constraints.extend([-&difference, difference]);
            } else {
                all.differences.push(difference);
            }
            return Some(());
        };
        let (small, large) = if is_less == truth { (left, right) } else { (right, left) };
        let [smalls, larges] = [(small, false), (large, true)].map(|(value, least)| {
            let split = choices(value, is_signed, least).filter(|_| !self.is_invariant(value));
            split.map_or(vec![value], Vec::from)
        });
        for (&small, &large) in smalls.iter().flat_map(|small| larges.iter().map(move |large| (small, large))) {
            let gap = self.difference(large, small, is_signed, user, all)?;
            all.constraints.push(gap + -i128::from(is_strict == truth));
        }
        Some(())
    }

    fn difference(
        &mut self,
        left: Value,
        right: Value,
        is_signed: bool,
        user: Block,
        all: &mut Conjunction,
    ) -> Option<Polynomial> {
        let scalar = left.scalar()?;
        let mut number = |value: Value| match self.read(value, user)? {
            // A pointer that stays within its object does not wrap around.
            pointer if scalar == Scalar::Pointer => pointer.is_exact.then_some(pointer),
            integer => Some(integer.extended(scalar.bits(), is_signed)),
        };
        let Symbolic { polynomial, needs, .. } = number(left)?.combine(number(right)?, true, |a, b| a - b);
        all.needs.extend(needs);
        self.parameters.without_bases(polynomial)
    }

    /// How often a loop goes round.
    pub fn count(&mut self, id: LoopId) -> Option<Count> {
        let shape = self.flow[id].shape?;
        let stays_if = shape.exiting.successors()[1] == shape.exit;
        let Conjunction { constraints, differences, mut needs } =
            self.conjunction(shape.exiting.condition()?, stays_if, shape.exiting)?;
        let counter = Atom::Counter(id);
        let limit = |falling: &Polynomial| {
            let step = -falling.coefficient(&[counter]);
            (step > 0).then(|| Limit { excess: falling.substitute(counter, &0.into()), step })
        };
        let mut limits: Vec<Limit> = constraints.into_iter().map(|each| limit(&(each + 1))).collect::<Option<_>>()?;
        for difference in &differences {
            // The loop ends at zero only if it starts on the right side, and a whole number of steps away.
            let Limit { excess, step } = limit(difference).or_else(|| limit(&-difference))?;
            let steps = self.parameters.quotient(&excess, step)?;
            needs.extend([&steps * step - &excess, excess]);
            limits.push(Limit { excess: steps, step: 1 });
        }
        for limit in &mut limits {
            let constant = limit.excess.constant();
            if let Some(whole) = (limit.excess.clone() + -constant).exactly_divided(limit.step) {
                *limit = Limit { excess: whole + (constant + limit.step - 1).div_euclid(limit.step), step: 1 };
            }
        }
        Some(Count { limits, needs })
    }

    /// The counter when the loop's test fails, unless this is negative.
    pub(super) fn last_iteration(&mut self, id: LoopId) -> Option<Polynomial> {
        let [Limit { excess, step }] = &self.count(id)?.limits[..] else { return None };
        self.parameters.quotient(&(excess.clone() + (step - 1)), *step)
    }
}
