//! The framework as a host links it. What plugins do is tested in `lit-tests/framework`.

mod affine;
mod edits;
mod input;
mod ir;
mod linked;
mod numbers;
