// A softmax computes each exponential once. With fast-math flags, all of its loops run in vectors.
// RUN: %check-execution
// RUN: %check-execution --fast-math
// RUN: skewer build %s --serial --emit=ssa --fast-math --remarks 2>&1 >/dev/null | FileCheck %s --check-prefix=FAST
// RUN: skewer build %s --serial --emit=ssa | FileCheck %s --check-prefix=ONCE

// FAST-COUNT-4: remark: {{.*}}vectorised along loop

// One call in the loop that is kept for overlapping arrays, and one for each lane of the new one.
// ONCE-COUNT-3: ssa.call @exp(
// ONCE-NOT: ssa.call @exp(
func.func @softmax(%x: memref<16x64xf64>, %y: memref<16x64xf64>) attributes {no_inline} {
  %lowest = arith.constant -1.0e300 : f64
  %zero = arith.constant 0.0 : f64
  affine.for %i = 0 to 16 {
    %top = affine.for %j = 0 to 64 iter_args(%most = %lowest) -> f64 {
      %score = affine.load %x[%i, %j] : memref<16x64xf64>
      %next = arith.maximumf %most, %score : f64
      affine.yield %next : f64
    }
    %total = affine.for %j = 0 to 64 iter_args(%sum = %zero) -> f64 {
      %score = affine.load %x[%i, %j] : memref<16x64xf64>
      %below = arith.subf %score, %top : f64
      %weight = math.exp %below : f64
      affine.store %weight, %y[%i, %j] : memref<16x64xf64>
      %next = arith.addf %sum, %weight : f64
      affine.yield %next : f64
    }
    affine.for %j = 0 to 64 {
      %weight = affine.load %y[%i, %j] : memref<16x64xf64>
      %share = arith.divf %weight, %total : f64
      affine.store %share, %y[%i, %j] : memref<16x64xf64>
    }
  }
  return
}

func.func @main() {
  %x = memref.alloc() : memref<16x64xf64>
  %y = memref.alloc() : memref<16x64xf64>
  affine.for %i = 0 to 16 {
    affine.for %j = 0 to 64 {
      %index = affine.apply affine_map<(i, j) -> (i + j)>(%i, %j)
      %whole = arith.index_cast %index : index to i32
      %score = arith.sitofp %whole : i32 to f64
      affine.store %score, %x[%i, %j] : memref<16x64xf64>
    }
  }
  func.call @softmax(%x, %y) : (memref<16x64xf64>, memref<16x64xf64>) -> ()
  // The weights are a geometric series, so the last share is 1 - 1/e.
  // CHECK: 0.632121
  // CHECK-NEXT: 0.232544
  %last = affine.load %y[15, 63] : memref<16x64xf64>
  %before = affine.load %y[3, 62] : memref<16x64xf64>
  vector.print %last : f64
  vector.print %before : f64
  return
}
