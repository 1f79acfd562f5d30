//! Loop generation: turns a schedule into loops that run the statement instances in its order.

mod ast;
mod print;

pub use ast::{Block, Comparison, Condition, Division, Expr, For, Node, Program};
