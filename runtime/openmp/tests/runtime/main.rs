//! The runtime as a Rust library, and models of its protocols. run.py tests the C libraries.

extern crate alloc;

mod in_process;
mod models;
mod nests;
