//! Exact numbers, rows and matrices.

mod int;
mod matrix;
mod rational;
pub mod row;

pub use int::Int;
pub(crate) use int::gcd;
pub use matrix::Matrix;
pub use rational::{Optimum, Rational};
