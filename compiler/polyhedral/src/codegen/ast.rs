//! The loops that the generator returns.

use std::sync::Arc;

/// Loops that run every statement instance once, in the order of a schedule.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Program {
    /// The names that [`Expr::Parameter`] indexes.
    pub parameters: Arc<[Arc<str>]>,
    /// What to run.
    pub body: Block,
}

/// Nodes that run one after the other.
pub type Block = Vec<Node>;

/// One step of a program.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Node {
    /// A loop.
    For(For),
    /// A choice between two blocks.
    If {
        /// Selects `then` if it holds.
        condition: Condition,
        /// Never empty.
        then: Block,
        /// Often empty.
        otherwise: Block,
    },
    /// The code for the subtree under a mark node. Splitting an outer loop repeats it.
    Mark {
        /// The mark's text.
        name: Arc<str>,
        /// Never empty.
        body: Block,
    },
    /// One statement instance.
    Call {
        /// The name of the statement's tuple.
        statement: Arc<str>,
        /// The instance's coordinates.
        arguments: Vec<Expr>,
    },
}

/// `for (i = max(lower); i <= min(upper); i += stride)`, where `i` is `Expr::Iterator(depth)`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct For {
    /// How many band members lie above the one that this loop scans. A member with a single value gets no loop, so
    /// depths may skip. Past the last member come the statement's dimensions that the schedule leaves open.
    pub depth: usize,
    /// Whether the band marks the member as coincident, so that the iterations may run in parallel.
    pub coincident: bool,
    /// Inclusive lower bounds, at least one. The largest is the first iteration.
    pub lower: Vec<Expr>,
    /// Inclusive upper bounds. Empty only for an endless loop, which has to be allowed explicitly.
    pub upper: Vec<Expr>,
    /// The step, at least 1.
    pub stride: i64,
    /// Never empty.
    pub body: Block,
}

/// An integer expression. It has no side effects, and can be evaluated wherever its iterators are in scope.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Expr {
    /// A constant.
    Constant(i64),
    /// The parameter at this position of [`Program::parameters`].
    Parameter(usize),
    /// The counter of the enclosing loop with this [`For::depth`].
    Iterator(usize),
    /// A linear combination.
    Sum {
        /// Non-zero coefficients, each with an operand that is neither a sum nor a constant.
        terms: Vec<(i64, Expr)>,
        /// Added to the terms.
        constant: i64,
    },
    /// A division by a constant greater than 1.
    Divide(Division, Box<Expr>, i64),
    /// C's `%` by a constant greater than 1. Either the operand is non-negative or the result is only compared with
    /// zero, so a flooring remainder serves as well.
    Remainder(Box<Expr>, i64),
    /// The least of two or more values.
    Min(Vec<Expr>),
    /// The greatest of two or more values.
    Max(Vec<Expr>),
    /// The first value if the condition holds, else the second.
    Select(Box<Condition>, Box<Expr>, Box<Expr>),
}

/// What is known of a dividend. Rounding down is right for all three; the last two also allow truncation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Division {
    /// Nothing: the quotient must be rounded down.
    Floor,
    /// It is a multiple of the divisor.
    Exact,
    /// It is not negative.
    NonNegative,
}

/// A test on integer expressions.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Condition {
    /// Compares the first value with the second.
    Compare(Expr, Comparison, Expr),
    /// Two or more conditions that must all hold. Later ones may count on earlier ones for their kind of [`Division`].
    And(Vec<Condition>),
    /// Two or more conditions of which one must hold.
    Or(Vec<Condition>),
}

/// A signed comparison.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Comparison {
    /// `==`
    Equal,
    /// `<=`
    AtMost,
    /// `>=`
    AtLeast,
}

impl Expr {
    /// Whether the value depends on the loop counter at `depth`.
    pub fn uses_iterator(&self, depth: usize) -> bool {
        match self {
            Expr::Constant(_) | Expr::Parameter(_) => false,
            Expr::Iterator(own) => *own == depth,
            Expr::Sum { terms, .. } => terms.iter().any(|(_, term)| term.uses_iterator(depth)),
            Expr::Divide(_, operand, _) | Expr::Remainder(operand, _) => operand.uses_iterator(depth),
            Expr::Min(operands) | Expr::Max(operands) => operands.iter().any(|operand| operand.uses_iterator(depth)),
            Expr::Select(condition, then, otherwise) => {
                condition.uses_iterator(depth) || then.uses_iterator(depth) || otherwise.uses_iterator(depth)
            }
        }
    }
}

impl Condition {
    /// Whether the outcome depends on the loop counter at `depth`.
    pub fn uses_iterator(&self, depth: usize) -> bool {
        match self {
            Condition::Compare(left, _, right) => left.uses_iterator(depth) || right.uses_iterator(depth),
            Condition::And(parts) | Condition::Or(parts) => parts.iter().any(|part| part.uses_iterator(depth)),
        }
    }
}
