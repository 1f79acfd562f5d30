// Each carried value would get a temporary of 512 MB. Together they are too large, so the loops run as written.
// RUN: ulimit -v 2097152 && skewer run --threads=2 %s | FileCheck %s

func.func @turn(%out: memref<16000xi64>, %n: index, %steps: index) attributes {no_inline} {
  affine.for %i = 0 to %n {
    affine.for %j = 0 to %n {
      %x = arith.index_cast %i : index to i64
      %y = arith.index_cast %j : index to i64
      %r:5 = affine.for %k = 0 to %steps iter_args(%a = %x, %b = %y, %c = %x, %d = %y, %e = %x) -> (i64, i64, i64, i64, i64) {
        %sum = arith.addi %a, %b : i64
        affine.yield %b, %c, %d, %e, %sum : i64, i64, i64, i64, i64
      }
      affine.store %r#4, %out[%i + %j] : memref<16000xi64>
    }
  }
  return
}

func.func @main() {
  %out = memref.alloc() : memref<16000xi64>
  %n = arith.constant 8000 : index
  %steps = arith.constant 1 : index
  func.call @turn(%out, %n, %steps) : (memref<16000xi64>, index, index) -> ()
  %last = affine.load %out[15998] : memref<16000xi64>
  // CHECK: 15998
  vector.print %last : i64
  return
}
