//! Typed views and builders for MLIR's own dialects, so that no pass compares op names as strings.
//!
//! A view names the operands, results and regions of an op in full, and only those attributes that are needed.

#![forbid(unsafe_code)]
#![warn(unreachable_pub)]

pub mod affine;
pub mod arith;
pub mod asynchronous;
mod attributes;
pub mod bufferization;
pub mod builtin;
pub mod cf;
pub mod complex;
pub mod func;
pub mod index;
pub mod linalg;
pub mod llvm;
pub mod math;
pub mod memref;
pub mod ml_program;
pub mod quant;
pub mod scf;
pub mod tensor;
pub mod tosa;
pub mod ub;
pub mod vector;

pub use attributes::{I32Tensor, I32Vec, I64Vec};
