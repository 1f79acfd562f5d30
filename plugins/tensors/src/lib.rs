//! Lowers tensors to buffers and loops.
//!
//! This crate is internal to Skewer, and may change in any release.

#![forbid(unsafe_code)]

mod bufferize;
mod dot;
mod expand;
mod graph;
mod prepare;
mod size;
mod sparse;
mod support;
mod tosa;

use skewer_framework::{Failed, Pass, Registry};

pub use self::graph::Gather;

type Result<T = ()> = std::result::Result<T, Failed>;

/// Adds the pass `skewer-prepare` to `registry`.
pub fn register(registry: &mut Registry) {
    let prepare = Pass::new("skewer-prepare", "Turn tensors and linalg into buffers and loops", prepare::run);
    registry.pass(graph::Settings::declare(dot::with_option(prepare))).pass(dot::loader());
    registry.pass(prepare::loader()).pass(sparse::loader());
    for &pattern in expand::SIMPLIFYING {
        registry.canonicalizer(pattern);
    }
}
