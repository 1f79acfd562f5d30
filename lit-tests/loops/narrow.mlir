// RUN: skewer-opt %s --poly-extract | FileCheck %s
// RUN: %python %S/Inputs/pixels.py > %t.mlir
// RUN: skewer run --ignore-cost %t.mlir | FileCheck %t.mlir
// RUN: skewer run --ignore-cost --backend=llvm %t.mlir | FileCheck %t.mlir

// The sum of two bytes fits in 16 bits.
// CHECK-LABEL: @saturate
// CHECK: poly.statement
// CHECK: arith.addi {{.*}} : i16
// CHECK-NEXT: arith.minsi {{.*}} : i16
// CHECK-NEXT: arith.trunci {{.*}} : i16 to i8
func.func @saturate(%a: memref<1000xi8>, %b: memref<1000xi8>) {
  %most = arith.constant 255 : i32
  affine.for %i = 0 to 1000 {
    %x = affine.load %a[%i] : memref<1000xi8>
    %y = affine.load %b[%i] : memref<1000xi8>
    %wide_x = arith.extui %x : i8 to i32
    %wide_y = arith.extui %y : i8 to i32
    %sum = arith.addi %wide_x, %wide_y overflow<nsw> : i32
    %clamped = arith.minsi %sum, %most : i32
    %byte = arith.trunci %clamped : i32 to i8
    affine.store %byte, %a[%i] : memref<1000xi8>
  }
  return
}

// Only the low bits of an unknown factor matter, and what could not overflow before may now.
// CHECK-LABEL: @scale
// CHECK: %[[LOW:.*]] = arith.trunci %arg1 : i32 to i16
// CHECK: poly.statement
// CHECK: arith.muli %{{.*}}, %[[LOW]] : i16
// CHECK-NEXT: poly.store
func.func @scale(%a: memref<1000xi16>, %factor: i32) {
  affine.for %i = 0 to 1000 {
    %x = affine.load %a[%i] : memref<1000xi16>
    %wide = arith.extsi %x : i16 to i32
    %product = arith.muli %wide, %factor overflow<nsw> : i32
    %short = arith.trunci %product : i32 to i16
    affine.store %short, %a[%i] : memref<1000xi16>
  }
  return
}
