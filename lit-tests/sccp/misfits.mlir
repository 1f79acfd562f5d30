// No constant crosses a call whose types are not its callee's. Lowering reports those.
// RUN: skewer-opt %s --skewer-sccp | FileCheck %s

// CHECK-LABEL: @body
// CHECK-NEXT: vector.print %arg0 : f64
func.func private @body(%x: f64) {
  vector.print %x : f64
  return
}

func.func @launch(%threads: i32) {
  %four = arith.constant 4 : index
  gomp.parallel @body threads %threads captures %four : index
  return
}

ssa.func internal @four() -> i32 {
  %four = ssa.constant 4 : i32
  ssa.return %four : i32
}

// CHECK-LABEL: @call
// CHECK-NEXT: %[[RESULT:.*]] = ssa.call @four
// CHECK-NEXT: ssa.return %[[RESULT]]
ssa.func external @call() -> f64 {
  %x = ssa.call @four() : () -> f64
  ssa.return %x : f64
}
