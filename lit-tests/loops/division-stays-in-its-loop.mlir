// Upstream calls a remainder speculatable, but by zero it must not leave a loop that never runs.
// RUN: %check-execution

func.func @fill(%cell: memref<i64>, %n: index, %divisor: i64) attributes {no_inline} {
  %seven = arith.constant 7 : i64
  affine.for %i = 0 to %n {
    %signed = arith.remsi %seven, %divisor : i64
    %unsigned = arith.remui %seven, %divisor : i64
    %wrapped = affine.apply affine_map<()[n] -> (7 mod n)>()[%n]
    %third = arith.index_cast %wrapped : index to i64
    %two = arith.addi %signed, %unsigned : i64
    %sum = arith.addi %two, %third : i64
    affine.store %sum, %cell[] : memref<i64>
  }
  return
}

func.func @main() {
  %zero = arith.constant 0 : i64
  %none = arith.constant 0 : index
  %nine = arith.constant 9 : i64
  %cell = memref.alloca() : memref<i64>
  memref.store %nine, %cell[] : memref<i64>
  func.call @fill(%cell, %none, %zero) : (memref<i64>, index, i64) -> ()
  %kept = memref.load %cell[] : memref<i64>
  // CHECK: 9
  vector.print %kept : i64
  return
}
