// RUN: skewer-opt %s --skewer-expand-simd | FileCheck %s

// CHECK-LABEL: @alone(
// CHECK-NOT: omp.
// CHECK: scf.for %[[I:.*]] = %arg1 to %arg2 step %c1 {
// CHECK-NEXT: memref.store %arg3, %arg0[%[[I]]]
// CHECK-NEXT: } {skewer.safelen = 4 : i64}
func.func @alone(%a: memref<?xf32>, %from: index, %to: index, %x: f32) {
  %c1 = arith.constant 1 : index
  omp.simd safelen(4) {
    omp.loop_nest (%i) : index = (%from) to (%to) step (%c1) {
      memref.store %x, %a[%i] : memref<?xf32>
      omp.yield
    }
  }
  return
}

// Each thread's part of a worksharing loop is a loop for the vectoriser too.
// CHECK-LABEL: @shared(
// CHECK: omp.parallel
// CHECK: call @omp_get_thread_num
// CHECK: scf.for %[[I:.*]] =
// CHECK-NEXT: memref.store %arg2, %arg0[%[[I]]]
// CHECK: omp.barrier
func.func @shared(%a: memref<?xf32>, %to: index, %x: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  omp.parallel {
    omp.wsloop {
      omp.simd {
        omp.loop_nest (%i) : index = (%c0) to (%to) step (%c1) {
          memref.store %x, %a[%i] : memref<?xf32>
          omp.yield
        }
      } {omp.composite}
    } {omp.composite}
    omp.terminator
  }
  return
}
