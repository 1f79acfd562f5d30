// Rust ops implement upstream's interfaces for effects, casts, types and scopes.
// RUN: skewer-opt %testing %s --test-ask -o /dev/null 2>&1 | grep remark: | FileCheck %s --check-prefix=ASK
// RUN: skewer-opt %testing %s --inline | FileCheck %s
// RUN: skewer-opt %testing %s --skewer-inline | FileCheck %s --check-prefix=OURS

// An op that only reads, and writes what it has made, goes when it is unused.
// CHECK-LABEL: @effects
// CHECK-NEXT: m.transfer
// CHECK-NEXT: return
func.func @effects(%a: memref<2xi8>, %b: memref<3xi8>, %x: i8, %n: index) {
  // ASK: effects [Read Some(memref<2xi8>), Write Some(memref<3xi8>)], types none, is []
  m.transfer %a, %b {ask} : memref<2xi8>, memref<3xi8>
  // ASK-NEXT: effects [Read Some(memref<2xi8>), Write Some(memref<2xi8>), Allocate Some(memref<2xi8>)]
  %copy = m.duplicate %a {ask} : memref<2xi8>
  // ASK-NEXT: effects [], types i16, is []
  %both = m.concat %x, %x {ask} : i8, i8 -> i16
  // ASK-NEXT: effects [], types i8, is []
  %sum = arith.addi %x, %x {ask} : i8
  // ASK-NEXT: is [cast]
  %wide = m.widen %x {ask} : i8 -> i16
  // ASK-NEXT: is [loop]
  m.times %n() attributes {ask} : () -> () (%i: index) { m.yield }
  return
}

func.func private @square(%x: i32) -> i32 {
  %y = arith.muli %x, %x : i32
  return %y : i32
}

// The inliner casts where the call and its callee differ. A cast to the same type folds.
// CHECK-LABEL: @converted
// CHECK-NEXT: %[[IN:.*]] = m.widen %arg0 : i8 -> i32
// CHECK-NEXT: %[[SQUARE:.*]] = arith.muli %[[IN]], %[[IN]]
// CHECK-NEXT: %[[OUT:.*]] = m.widen %[[SQUARE]] : i32 -> i64
// CHECK-NEXT: return %[[OUT]]
func.func @converted(%x: i8) -> i64 {
  %same = m.widen %x : i8 -> i8
  // ASK-NEXT: effects [any], types none, is [call]
  %y = m.call @square(%same) {ask} : (i8) -> i64
  return %y : i64
}

func.func private @doubled(%x: i8) -> i16 {
  %y = m.concat %x, %x : i8, i8 -> i16
  return %y : i16
}

// OURS-LABEL: @with_a_plugins_op
// OURS-NEXT: m.concat
func.func @with_a_plugins_op(%x: i8) -> i16 {
  %y = call @doubled(%x) : (i8) -> i16
  return %y : i16
}

// Only in a scope of its own can a loaded value be an affine symbol.
// CHECK-LABEL: @scoped
// CHECK: affine.store
func.func @scoped(%m: memref<?xindex>) {
  affine.for %i = 0 to 4 {
    m.scope {
      %place = memref.load %m[%i] : memref<?xindex>
      affine.store %place, %m[symbol(%place)] : memref<?xindex>
      m.yield
    }
  }
  return
}

// CHECK-LABEL: m.library
// CHECK: m.address @inner
m.library {
  memref.global @inner : memref<i8>
  func.func @address() -> index {
    %p = m.address @inner
    return %p : index
  }
}
