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

// A chain of functions that are each called once becomes one function, whatever their size.
// RUN: skewer-opt %s --skewer-inline=small=1 | FileCheck %s --check-prefix=CHAIN --implicit-check-not=@link
// CHAIN-LABEL: @chain(
// CHAIN-NEXT:  %[[SUM:.*]] = arith.addi %arg0, %arg0
// CHAIN-NEXT:  %[[PRODUCT:.*]] = arith.muli %[[SUM]], %[[SUM]]
// CHAIN-NEXT:  %[[DIFFERENCE:.*]] = arith.subi %[[PRODUCT]], %arg0
// CHAIN-NEXT:  return %[[DIFFERENCE]]
func.func private @link2(%x: index) -> index {
  %product = arith.muli %x, %x : index
  return %product : index
}
func.func private @link1(%x: index) -> index {
  %sum = arith.addi %x, %x : index
  %product = func.call @link2(%sum) : (index) -> index
  %difference = arith.subi %product, %x : index
  return %difference : index
}
func.func @chain(%x: index) -> index {
  %result = func.call @link1(%x) : (index) -> index
  return %result : index
}
