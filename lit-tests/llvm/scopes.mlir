// RUN: skewer build %s --emit=llvm | FileCheck %s

// A store in any other scope leaves the first value known, whichever bits of the numbers differ.
// CHECK-LABEL: define {{.*}} @apart
// CHECK: ret i32 7
func.func @apart(%a: memref<i32>, %b: memref<i32>, %c: memref<i32>, %d: memref<i32>) -> i32 {
  %seven = arith.constant 7 : i32
  %eight = arith.constant 8 : i32
  memref.store %seven, %a[] {skewer.scope = 5 : i32} : memref<i32>
  memref.store %eight, %b[] {skewer.scope = 0 : i32} : memref<i32>
  memref.store %eight, %c[] {skewer.scope = 6 : i32} : memref<i32>
  memref.store %eight, %d[] {skewer.scope = 900 : i32} : memref<i32>
  %again = memref.load %a[] {skewer.scope = 5 : i32} : memref<i32>
  return %again : i32
}

// CHECK-LABEL: define {{.*}} @same_scope
// CHECK: %[[AGAIN:.*]] = load i32
// CHECK: ret i32 %[[AGAIN]]
func.func @same_scope(%a: memref<i32>, %b: memref<i32>, %c: memref<i32>) -> i32 {
  %seven = arith.constant 7 : i32
  %eight = arith.constant 8 : i32
  memref.store %seven, %a[] {skewer.scope = 1 : i32} : memref<i32>
  memref.store %eight, %b[] {skewer.scope = 1 : i32} : memref<i32>
  memref.store %eight, %c[] {skewer.scope = 2 : i32} : memref<i32>
  %again = memref.load %a[] {skewer.scope = 1 : i32} : memref<i32>
  return %again : i32
}

// CHECK-LABEL: define {{.*}} @no_scope
// CHECK: %[[AGAIN:.*]] = load i32
// CHECK: ret i32 %[[AGAIN]]
func.func @no_scope(%a: memref<i32>, %b: memref<i32>, %c: memref<i32>) -> i32 {
  %seven = arith.constant 7 : i32
  %eight = arith.constant 8 : i32
  memref.store %seven, %a[] {skewer.scope = 1 : i32} : memref<i32>
  memref.store %eight, %b[] : memref<i32>
  memref.store %eight, %c[] {skewer.scope = 2 : i32} : memref<i32>
  %again = memref.load %a[] {skewer.scope = 1 : i32} : memref<i32>
  return %again : i32
}
