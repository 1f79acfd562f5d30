//! OpenMP in the IR: typed views of upstream's `omp` ops, and the `gomp` dialect for their outlined form.

#![forbid(unsafe_code)]

mod build;
mod clauses;
pub mod omp;

pub use build::{build_loop_nest, build_parallel, build_worksharing_loop};
