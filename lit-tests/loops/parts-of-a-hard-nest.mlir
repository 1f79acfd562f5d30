// When a nest cannot be scheduled whole, its loops are optimised one by one.
// RUN: skewer-opt %s --poly-extract --poly-schedule='remarks=true budget=3000' --poly-generate=remarks=true \
// RUN:   -o %t.mlir 2>&1 | FileCheck %s --check-prefix=REMARK
// RUN: skewer run %t.mlir -O0 | FileCheck %s

func.func @steps(%a: memref<32x32xf64>, %b: memref<32x32xf64>) attributes {no_inline} {
  // REMARK: :[[@LINE+1]]:3: remark: left as it is: the analysis ran out of its work budget
  affine.for %t = 0 to 3 {
    // REMARK: remark: vectorised along loop 2
    // REMARK: remark: vectorised along loop 2
    affine.for %i = 1 to 31 {
      affine.for %j = 1 to 31 {
        %up = affine.load %a[%i - 1, %j] : memref<32x32xf64>
        %right = affine.load %a[%i, %j + 1] : memref<32x32xf64>
        %sum = arith.addf %up, %right : f64
        affine.store %sum, %b[%i, %j] : memref<32x32xf64>
      }
    }
    affine.for %i = 1 to 31 {
      affine.for %j = 1 to 31 {
        %down = affine.load %b[%i + 1, %j] : memref<32x32xf64>
        %left = affine.load %b[%i, %j - 1] : memref<32x32xf64>
        %sum = arith.addf %down, %left : f64
        affine.store %sum, %a[%i, %j] : memref<32x32xf64>
      }
    }
  }
  return
}

memref.global "private" @a : memref<32x32xf64> = dense<1.0>
memref.global "private" @b : memref<32x32xf64> = dense<1.0>

func.func @main() {
  %a = memref.get_global @a : memref<32x32xf64>
  %b = memref.get_global @b : memref<32x32xf64>
  func.call @steps(%a, %b) : (memref<32x32xf64>, memref<32x32xf64>) -> ()
  // Far from the edges, each of the six sweeps doubles the value.
  // CHECK: 64
  %middle = affine.load %a[16, 16] : memref<32x32xf64>
  vector.print %middle : f64
  return
}
