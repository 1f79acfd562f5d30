//! The library as an embedder uses it.

#![allow(clippy::undocumented_unsafe_blocks, reason = "each calls a small function that stands beside it")]

mod calls;
mod isolated;
mod lifetime;
mod stored;
mod symbols;
mod tiers;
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

/// Whether the calling test has this process to itself. If not, it is run in one that it has, and must succeed there.
fn is_alone() -> bool {
    const ALONE: &str = "SKEWER_TEST_ALONE";
    if std::env::var_os(ALONE).is_some() {
        return true;
    }
    let mut child = std::process::Command::new(std::env::current_exe().unwrap());
    child.args([std::thread::current().name().unwrap(), "--exact", "--nocapture"]).env(ALONE, "1");
    let output = child.output().unwrap();
    assert!(output.status.success(), "{}: {}", output.status, String::from_utf8_lossy(&output.stderr));
    assert!(String::from_utf8_lossy(&output.stdout).contains("running 1 test"));
    false
}
