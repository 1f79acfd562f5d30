//! The `poly` dialect: loop nests as statements, domains, accesses and a schedule tree.
//!
//! The dialect's syntax is stable. The crate is internal to Skewer, and may change in any release.

#![forbid(unsafe_code)]

mod ops;
mod patterns;
mod verify;

pub use ops::poly::*;
pub use patterns::restore_original_loops;
use skewer_framework::Registry;

/// Adds the dialect and its patterns to `registry`.
pub fn register(registry: &mut Registry) {
    registry.dialect(DIALECT).canonicalizer(patterns::drop_unused_schedule);
}
