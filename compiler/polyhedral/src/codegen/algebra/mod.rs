//! Sparse constraints over one table of variables, and a quick, one-sided test of what they imply.
//!
//! Loop generation asks thousands of small questions about sets that differ by a row or two. So all of its sets share
//! their variables and floor divisions, which makes intersection a concatenation, and "don't know" is a safe answer
//! to every question: it costs a redundant bound or guard.

mod constraint;
mod facts;
mod linear;
mod symbols;
mod tableau;
#[cfg(test)]
mod tests;

pub(super) use constraint::{Kind, Row};
pub(super) use facts::Facts;
pub(super) use linear::{Linear, Quotient, Var};
pub(super) use symbols::{Definition, Symbols};
