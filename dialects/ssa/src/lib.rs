//! The `ssa` dialect: what Skewer's back ends read.

#![forbid(unsafe_code)]
#![warn(unreachable_pub)]

mod canonical;
mod fold;
mod from_arith;
mod inline;
mod integers;
mod ops;
mod verify;

pub use ops::ssa::*;
use skewer_framework::Registry;

/// Adds the dialect to `registry`.
pub fn register(registry: &mut Registry) {
    registry.dialect(DIALECT);
    canonical::register(registry);
}
