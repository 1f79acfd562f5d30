//! The library as an embedder uses it.

#![allow(clippy::undocumented_unsafe_blocks, reason = "each calls a small function that stands beside it")]

mod calls;
mod lifetime;
mod symbols;
mod traps;

use skewer::{Compiler, Module};

const AXPY: &str = r"
func.func @axpy(%a: f64, %x: memref<?xf64>, %y: memref<?xf64>) {
  %c0 = arith.constant 0 : index
  %n = memref.dim %x, %c0 : memref<?xf64>
  affine.for %i = 0 to %n {
    %xi = affine.load %x[%i] : memref<?xf64>
    %yi = affine.load %y[%i] : memref<?xf64>
    %product = arith.mulf %a, %xi : f64
    %sum = arith.addf %product, %yi : f64
    affine.store %sum, %y[%i] : memref<?xf64>
  }
  return
}";

fn compile(source: &str) -> Module {
    Compiler::new().compile(source).unwrap_or_else(|error| panic!("{error}"))
}
