//! Linear and integer programming over bare columns.

mod fourier;
mod integer;
mod lattice;
mod simplex;
mod system;
#[cfg(test)]
mod tests;

pub(crate) use fourier::Bounds;
pub(crate) use simplex::Simplex;
pub use system::System;
pub(crate) use system::{Columns, Tidied};
