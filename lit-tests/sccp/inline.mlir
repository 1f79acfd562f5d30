// RUN: skewer-opt %s --skewer-inline | FileCheck %s

// CHECK-NOT: @small
func.func private @small(%x: index) -> index {
  %square = arith.muli %x, %x : index
  return %square : index
}
func.func private @marked() attributes {no_inline} {
  return
}
func.func private @recursive() {
  func.call @recursive() : () -> ()
  return
}
func.func private @with_stack() {
  %slot = memref.alloca() : memref<f32>
  return
}
func.func private @affine(%n: index) {
  affine.for %i = 0 to %n {
    vector.print %i : index
  }
  return
}

// A loop's counter is no affine symbol, so only the first call of @affine can go.
// CHECK-LABEL: @caller
// CHECK-NEXT: arith.muli
// CHECK-NEXT: call @marked
// CHECK-NEXT: call @recursive
// CHECK-NEXT: call @with_stack
// CHECK-NEXT: scf.for
// CHECK-NEXT: affine.for
// CHECK: call @affine
func.func @caller(%x: index) {
  %n = func.call @small(%x) : (index) -> index
  func.call @marked() : () -> ()
  func.call @recursive() : () -> ()
  func.call @with_stack() : () -> ()
  scf.for %i = %x to %n step %x {
    func.call @affine(%n) : (index) -> ()
    func.call @affine(%i) : (index) -> ()
  }
  return
}
