// RUN: for seed in 0 1 2 3; do skewer run --remarks --swap-at-random=$seed --threads=3 %s 2>%t | FileCheck %s || exit 1; done
// RUN: grep "'bump' moved up" %t

// Both tiers reach one copy of a thread-local, of a named lock, and of a function that has libm's name.
llvm.mlir.global internal thread_local @own(0 : i64) : i64
memref.global "private" @total : memref<i64> = dense<0>
omp.critical.declare @lock

func.func @exp(%x: f64) -> f64 attributes {no_inline} {
  return %x : f64
}

func.func private @bump(%n: index, %x: f64) -> (f64, f64) attributes {no_inline} {
  %one = arith.constant 1 : i64
  %own = llvm.mlir.addressof @own : !llvm.ptr
  %total = memref.get_global @total : memref<i64>
  affine.for %i = 0 to %n {
    %old = llvm.load %own : !llvm.ptr -> i64
    %new = arith.addi %old, %one : i64
    llvm.store %new, %own : i64, !llvm.ptr
  }
  omp.parallel {
    omp.critical(@lock) {
      %old = memref.load %total[] : memref<i64>
      %new = arith.addi %old, %one : i64
      memref.store %new, %total[] : memref<i64>
      omp.terminator
    }
    omp.terminator
  }
  %power = math.exp %x : f64
  %same = func.call @exp(%x) : (f64) -> f64
  return %power, %same : f64, f64
}

// CHECK: 2.71828
// CHECK-NEXT: 1
// CHECK-NEXT: 780
// CHECK-NEXT: 120
func.func @main() {
  %x = arith.constant 1.0 : f64
  %last:2 = affine.for %step = 0 to 40 iter_args(%power = %x, %same = %x) -> (f64, f64) {
    %results:2 = func.call @bump(%step, %same) : (index, f64) -> (f64, f64)
    affine.yield %results#0, %results#1 : f64, f64
  }
  vector.print %last#0 : f64
  vector.print %last#1 : f64
  %own = llvm.mlir.addressof @own : !llvm.ptr
  %count = llvm.load %own : !llvm.ptr -> i64
  vector.print %count : i64
  %total = memref.get_global @total : memref<i64>
  %sum = memref.load %total[] : memref<i64>
  vector.print %sum : i64
  return
}
