// RUN: skewer run --relaxed-math %s | FileCheck %s
// RUN: skewer run --relaxed-math --backend=llvm %s | FileCheck %s
// RUN: skewer-opt --skewer-lower=relaxed-math %s | FileCheck %s --check-prefix=INLINE

// Functions are approximated, but infinities and NaNs come through.
// INLINE-NOT: @expf
func.func @show(%x: vector<4xf32>) attributes {no_inline} {
  %power = math.exp %x : vector<4xf32>
  vector.print %power : vector<4xf32>
  %root = math.rsqrt %x : vector<4xf32>
  %magnitude = math.absf %root : vector<4xf32>
  vector.print %magnitude : vector<4xf32>
  %difference = arith.subf %x, %x : vector<4xf32>
  %is_nan = arith.cmpf uno, %difference, %difference : vector<4xf32>
  vector.print %is_nan : vector<4xi1>
  return
}

// CHECK: ( 0, 1, inf, {{-?}}nan )
// CHECK-NEXT: ( nan, inf, 0, nan )
// CHECK-NEXT: ( 1, 0, 1, 1 )
func.func @main() {
  %x = arith.constant dense<[0xFF800000, 0.0, 0x7F800000, 0x7FC00000]> : vector<4xf32>
  call @show(%x) : (vector<4xf32>) -> ()
  return
}
