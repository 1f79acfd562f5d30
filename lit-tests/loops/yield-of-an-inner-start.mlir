// RUN: %check-execution

// The outer loop yields what it loaded before the inner loop overwrote it.
// CHECK: {{^}}4{{$}}
memref.global @g : memref<4xi64> = dense<[1, 2, 3, 4]>
func.func @main() {
  %a = memref.get_global @g : memref<4xi64>
  %zero = arith.constant 0 : i64
  %last = affine.for %i = 0 to 4 iter_args(%p = %zero) -> i64 {
    %old = affine.load %a[%i] : memref<4xi64>
    %s = affine.for %j = 0 to 10 iter_args(%t = %old) -> i64 {
      %n = arith.addi %t, %t : i64
      affine.store %n, %a[%i] : memref<4xi64>
      affine.yield %n : i64
    }
    affine.yield %old : i64
  }
  vector.print %last : i64
  return
}
