//! Slab, a small array language. `docs/guides/language.md` builds it step by step.

#![forbid(unsafe_code)]

pub mod dialect;
pub mod infer;
mod lower;
pub mod parse;
mod symmetry;

use skewer_framework::{Point, Registry, export_plugin};

/// Adds the whole compiler to `registry`.
pub fn register(registry: &mut Registry) {
    registry.dialect(dialect::ops::DIALECT);
    registry.pass(infer::pass()).pass(symmetry::pass());
    registry.passes_at(Point::Source, "inline{default-pipeline=},symbol-dce,slab-infer,skewer-sccp,slab-symmetry");
    lower::register(registry);
}

export_plugin!(register);
