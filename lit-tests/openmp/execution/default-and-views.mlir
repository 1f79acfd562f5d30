// RUN: %check-execution
// A view made inside a region is a view of the private copy, though an equal view of the original exists outside.

func.func @main() {
  %c0 = arith.constant 0 : index
  %one = arith.constant 1 : i32
  %two = arith.constant 2 : i32
  %cell = memref.alloca() : memref<1xi32>
  %outer = memref.cast %cell : memref<1xi32> to memref<?xi32>
  memref.store %one, %outer[%c0] : memref<?xi32>
  omp.task {
    %inner = memref.cast %cell : memref<1xi32> to memref<?xi32>
    memref.store %two, %inner[%c0] : memref<?xi32>
    // CHECK: 2
    %seen = memref.load %cell[%c0] : memref<1xi32>
    vector.print %seen : i32
    omp.terminator
  } {gomp.default = #gomp.default<"firstprivate">}
  omp.taskwait
  // CHECK-NEXT: 1
  %kept = memref.load %outer[%c0] : memref<?xi32>
  vector.print %kept : i32
  return
}
