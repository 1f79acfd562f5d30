// Arrays may overlap although their names differ, or although their elements have an odd size.
// RUN: skewer run --ignore-cost %s | FileCheck %s

// The C library has two names for this variable.
memref.global @environ : memref<1xi64>
memref.global @__environ : memref<1xi64>

func.func @count_under_two_names() {
  %one = arith.constant 1 : i64
  %first = memref.get_global @environ : memref<1xi64>
  %second = memref.get_global @__environ : memref<1xi64>
  %old = affine.load %first[0] : memref<1xi64>
  affine.for %i = 0 to 1000 {
    %x = affine.load %first[0] : memref<1xi64>
    %next = arith.addi %x, %one : i64
    affine.store %next, %second[0] : memref<1xi64>
  }
  %new = affine.load %second[0] : memref<1xi64>
  affine.store %old, %second[0] : memref<1xi64>
  %count = arith.subi %new, %old : i64
  // CHECK: 1000
  vector.print %count : i64
  return
}

// Each element takes 48 bytes, so the second view starts one element after the first.
func.func @spread(%bytes: memref<50000xi8>) {
  %start = arith.constant 0 : index
  %later = arith.constant 48048 : index
  %all = memref.view %bytes[%start][] : memref<50000xi8> to memref<1020xi320>
  %from = memref.subview %all[1000][10][1] : memref<1020xi320> to memref<10xi320, strided<[1], offset: 1000>>
  %to = memref.view %bytes[%later][] : memref<50000xi8> to memref<10xi320>
  %seven = arith.constant 7 : i8
  affine.store %seven, %bytes[48000] : memref<50000xi8>
  affine.for %i = 0 to 10 {
    %x = affine.load %from[%i] : memref<10xi320, strided<[1], offset: 1000>>
    affine.store %x, %to[%i] : memref<10xi320>
  } {skewer.schedule = "reverse(1)"}
  %last = affine.load %bytes[48480] : memref<50000xi8>
  // CHECK-NEXT: 7
  vector.print %last : i8
  return
}

memref.global @bytes : memref<50000xi8> = dense<0> {alignment = 16}

func.func @main() {
  %bytes = memref.get_global @bytes : memref<50000xi8>
  func.call @count_under_two_names() : () -> ()
  func.call @spread(%bytes) : (memref<50000xi8>) -> ()
  return
}
