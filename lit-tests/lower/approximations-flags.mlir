// Only `afn` and --fast-math make a function approximate, and then no constant argument folds to the library's value.
// RUN: skewer build %s --emit=ssa | FileCheck %s --check-prefixes=CHECK,EXACT
// RUN: skewer build %s --emit=ssa --fast-math | FileCheck %s --check-prefixes=CHECK,FAST

// CHECK-LABEL: @flagged(
// CHECK-NOT: ssa.call
// CHECK: ssa.return
func.func @flagged(%x: vector<2x4xf32>, %y: f64) -> (vector<2x4xf32>, f64) {
  %power = math.exp %x fastmath<afn> : vector<2x4xf32>
  %logarithm = llvm.intr.log(%y) {fastmathFlags = #llvm.fastmath<afn>} : (f64) -> f64
  return %power, %logarithm : vector<2x4xf32>, f64
}

// CHECK-LABEL: @other_flags(
// EXACT: ssa.call @tanh
// FAST-NOT: ssa.call
// CHECK: ssa.return
func.func @other_flags(%x: f64) -> f64 {
  %y = math.tanh %x fastmath<reassoc,nnan,ninf,nsz,arcp,contract> : f64
  return %y : f64
}

// CHECK-LABEL: @flagged_constant(
// CHECK: ssa.fdiv
func.func @flagged_constant() -> f64 {
  %x = arith.constant 0.3 : f64
  %y = math.tanh %x fastmath<afn> : f64
  return %y : f64
}

// CHECK-LABEL: @plain_constant(
// EXACT-NEXT: ssa.constant 0.2913
// FAST: ssa.fdiv
func.func @plain_constant() -> f64 {
  %x = arith.constant 0.3 : f64
  %y = math.tanh %x : f64
  return %y : f64
}

// CHECK-LABEL: @no_formula(
// CHECK: ssa.call @expf(
// CHECK: ssa.call @atan(
func.func @no_formula(%x: f16, %y: f64) -> (f16, f64) {
  %power = math.exp %x fastmath<afn> : f16
  %angle = math.atan %y fastmath<afn> : f64
  return %power, %angle : f16, f64
}
