// RUN: skewer-opt %s --convert-scf-to-openmp -o %t.mlir
// RUN: grep -q omp.declare_reduction %t.mlir
// RUN: skewer run --threads=3 %t.mlir | FileCheck %s
// What upstream's own conversion emits, with a reduction and a nested region.

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c40 = arith.constant 40 : index
  %start = arith.constant 0.5 : f64
  %grid = memref.alloc() : memref<40x40xf64>
  scf.parallel (%i) = (%c0) to (%c40) step (%c1) {
    scf.parallel (%j) = (%c0) to (%c40) step (%c1) {
      %n = arith.muli %i, %j : index
      %whole = arith.index_cast %n : index to i64
      %x = arith.sitofp %whole : i64 to f64
      memref.store %x, %grid[%i, %j] : memref<40x40xf64>
    }
  }
  %sum = scf.parallel (%i, %j) = (%c0, %c0) to (%c40, %c40) step (%c1, %c1) init (%start) -> f64 {
    %x = memref.load %grid[%i, %j] : memref<40x40xf64>
    scf.reduce(%x : f64) {
    ^bb0(%a: f64, %b: f64):
      %s = arith.addf %a, %b : f64
      scf.reduce.return %s : f64
    }
  }
  // Twice 780 * 780 + 0.5.
  // CHECK: 1216801
  %twice = arith.addf %sum, %sum : f64
  %printed = arith.fptosi %twice : f64 to i64
  vector.print %printed : i64
  memref.dealloc %grid : memref<40x40xf64>
  return
}
