// RUN: skewer run --load-plugin=%plugin %s | FileCheck %s
// RUN: skewer run --load-plugin=%plugin %s -O0 | FileCheck %s

func.func @main() {
  %buffer = memref.alloc() : memref<4000000xi32>
  bits.fill %buffer : memref<4000000xi32> (%i: index) {
    %x = arith.index_cast %i : index to i32
    %rotated = bits.rotl %x by 28 : i32
    %count = bits.popcount %rotated : i32
    %sum = arith.addi %rotated, %count : i32
    bits.yield %sum : i32
  }
  // 0x300001 rotates to 0x10030000, and has 3 one bits.
  // CHECK: 268632067
  %place = arith.constant 0x300001 : index
  %element = memref.load %buffer[%place] : memref<4000000xi32>
  vector.print %element : i32
  memref.dealloc %buffer : memref<4000000xi32>
  return
}
