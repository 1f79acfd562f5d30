//! OpenMP in the IR: typed views of upstream's `omp` ops, and the `gomp` dialect for their outlined form.
//!
//! The dialect's syntax is stable. The crate is internal to Skewer, and may change in any release.

#![forbid(unsafe_code)]

mod build;
mod clauses;
pub mod gomp;
pub mod omp;

pub use build::{
    NEST_ATTRIBUTE, NEST_THREADS, build_parallel, build_parallel_if, build_pipeline, build_worksharing_loop,
    build_worksharing_nest,
};
use skewer_framework::Registry;

/// Adds the `gomp` dialect to `registry`.
pub fn register(registry: &mut Registry) {
    registry.dialect(gomp::DIALECT);
}
