//! The `poly` dialect: loop nests as statements, domains, accesses and a schedule tree.
//!
//! The dialect's syntax is stable. The crate is internal to Skewer, and may change in any release.

#![forbid(unsafe_code)]

mod ops;
mod verify;

pub use ops::poly::*;
use skewer_framework::Registry;

/// Adds the dialect to `registry`.
pub fn register(registry: &mut Registry) {
    registry.dialect(DIALECT);
}
