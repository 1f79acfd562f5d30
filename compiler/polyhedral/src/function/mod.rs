//! Quasi-affine functions, plain and piecewise.

mod aff;
mod piecewise;

pub use aff::{Aff, MultiAff};
pub use piecewise::{MultiUnionPwAff, PwAff, PwMultiAff, UnionPwAff};
