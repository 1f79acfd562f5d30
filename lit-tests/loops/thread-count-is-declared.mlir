// RUN: %check-execution

// Parallel tiles ask the runtime for its number of threads, by a name that is not the one that this program has taken.
// CHECK: {{^}}19683{{$}}
llvm.func @omp_get_max_threads() -> i32

func.func @threads() -> i32 {
  %count = llvm.call @omp_get_max_threads() : () -> i32
  return %count : i32
}

memref.global @g : memref<40xf32> = dense<3.0>
func.func @main() {
  %a = memref.get_global @g : memref<40xf32>
  affine.for %i = 0 to 40 {
    %x = affine.load %a[%i] : memref<40xf32>
    %ii = arith.index_cast %i : index to i64
    %y = math.fpowi %x, %ii : f32, i64
    affine.store %y, %a[%i] : memref<40xf32>
  }
  %r = affine.load %a[9] : memref<40xf32>
  vector.print %r : f32
  return
}
