//! Decides whether printed loops can count in an `int`, if their parameters are small.

use super::ast::{Condition, Expr, Node};

/// A value this large leaves no room in an `int` for a step or a parameter.
const WIDE: f64 = (1u64 << 30) as f64;

pub(super) fn needs_long(block: &[Node]) -> bool {
    Sizes::default().of_block(block) >= WIDE
}

/// Bounds the size of every value that is computed.
#[derive(Default)]
struct Sizes {
    /// By depth.
    counters: Vec<f64>,
}

fn largest(sizes: impl IntoIterator<Item = f64>) -> f64 {
    sizes.into_iter().fold(0.0, f64::max)
}

impl Sizes {
    fn of_block(&mut self, block: &[Node]) -> f64 {
        largest(block.iter().map(|node| match node {
            Node::For(the_loop) => {
                let bounds = the_loop.lower.iter().chain(&the_loop.upper);
                let size = largest(bounds.map(|bound| self.of(bound))) + the_loop.stride as f64;
                self.counters.resize(the_loop.depth, 0.0);
                self.counters.push(size);
                size.max(self.of_block(&the_loop.body))
            }
            Node::If { condition, then, otherwise } => {
                largest([self.of_condition(condition), self.of_block(then), self.of_block(otherwise)])
            }
            Node::Mark { body, .. } => self.of_block(body),
            Node::Call { arguments, .. } => largest(arguments.iter().map(|argument| self.of(argument))),
        }))
    }

    fn of_condition(&self, condition: &Condition) -> f64 {
        match condition {
            Condition::Compare(left, _, right) => self.of(left).max(self.of(right)),
            Condition::And(parts) | Condition::Or(parts) => largest(parts.iter().map(|part| self.of_condition(part))),
        }
    }

    /// At least [`WIDE`] if a part of `expr` is, though it be divided afterwards.
    fn of(&self, expr: &Expr) -> f64 {
        let size = |value: i64| value.unsigned_abs() as f64;
        let reduced = |operand: f64, result: f64| if operand >= WIDE { operand } else { result };
        match expr {
            Expr::Constant(value) => size(*value),
            Expr::Parameter(_) => 1.0,
            Expr::Iterator(depth) => self.counters.get(*depth).copied().unwrap_or(0.0),
            Expr::Sum { terms, constant } => {
                terms.iter().map(|(factor, term)| size(*factor) * self.of(term)).sum::<f64>() + size(*constant)
            }
            Expr::Divide(_, operand, divisor) => {
                let operand = self.of(operand);
                reduced(operand, operand / size(*divisor) + 1.0)
            }
            Expr::Remainder(operand, modulus) => reduced(self.of(operand), size(*modulus)),
            Expr::Min(operands) | Expr::Max(operands) => largest(operands.iter().map(|operand| self.of(operand))),
            Expr::Select(condition, then, otherwise) => {
                reduced(self.of_condition(condition), self.of(then).max(self.of(otherwise)))
            }
        }
    }
}
