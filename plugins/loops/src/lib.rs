//! The loop optimiser: from loop nests to tiled, vectorised, parallel loops.
//!
//! `poly-extract` describes each nest in the `poly` dialect, `poly-schedule` chooses its order, and `poly-generate`
//! checks that order against the dependences and writes the loops.
//!
//! This crate is internal to Skewer, and may change in any release.

#![forbid(unsafe_code)]

mod affine_map;
mod constraints;
mod emit;
mod explain;
mod extract;
mod host;
mod linear;
mod loop_ir;
mod machine;
mod memory;
mod model;
mod passes;
mod plan;
mod transform;

pub use emit::keep_original;
pub use explain::{Explanation, explain};
pub use extract::DEFERRED;
pub use passes::register;
pub use plan::CYCLES;
use skewer_framework::{Builder, NewOp, Op, Type, Value};

/// " at 3:5", or nothing if the place of `op` is unknown.
fn place(op: Op<'_>) -> String {
    let known = op.location().position().filter(|place| place.line > 0);
    known.map(|place| format!(" at {}:{}", place.line, place.column)).unwrap_or_default()
}

/// An op like `op`, with these operands and result types, and with empty regions.
fn copy_shell<'ir>(b: &mut Builder<'ir>, op: Op<'ir>, operands: &[Value<'ir>], results: &[Type<'ir>]) -> Op<'ir> {
    b.create(NewOp {
        name: op.name(),
        operands,
        results,
        attributes: &op.attrs(),
        successors: &[],
        regions: op.regions().len(),
    })
}
