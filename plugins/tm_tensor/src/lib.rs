//! The `tm_tensor` dialect that torch-mlir writes beside `linalg`, and its lowering.
//!
//! This crate is internal to Skewer, and may change in any release.

#![forbid(unsafe_code)]

mod lower;
mod ops;
mod verify;

use skewer_framework::Registry;

/// Adds the dialect and its lowerings to `registry`.
pub fn register(registry: &mut Registry) {
    registry.dialect(ops::DIALECT);
    lower::register(registry);
}
