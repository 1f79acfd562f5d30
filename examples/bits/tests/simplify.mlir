// RUN: skewer-opt --load-plugin=%plugin %s --canonicalize | FileCheck %s
// RUN: mlir-opt --load-dialect-plugin=%plugin %s --canonicalize | FileCheck %s

// CHECK-LABEL: @rotation_is_ignored
//  CHECK-NEXT: bits.popcount %arg0 : i32
func.func @rotation_is_ignored(%x: i32) -> i32 {
  %rotated = bits.rotl %x by 5 : i32
  %count = bits.popcount %rotated : i32
  return %count : i32
}

// CHECK-LABEL: @rotation_is_folded
//  CHECK-NEXT: arith.constant 3 : i8
func.func @rotation_is_folded() -> i8 {
  %x = arith.constant 0x81 : i8
  %rotated = bits.rotl %x by 1 : i8
  return %rotated : i8
}
