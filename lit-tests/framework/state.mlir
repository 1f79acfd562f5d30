// Typed options reach a pattern as its state.
// RUN: skewer-opt %testing %s --test-clamp | FileCheck %s -DFIRST=100 -DSECOND=100
// RUN: skewer-opt %testing %s --test-clamp='limit=7 once' | FileCheck %s -DFIRST=7 -DSECOND=300
// RUN: not skewer-opt %testing %s --test-clamp=limit=many 2>&1 | grep 'error: bad option limit=many'
// RUN: %if skewer-opt %{ skewer-opt %testing --help | grep 'The largest constant (default: 100)' %}

// CHECK: return %c[[FIRST]]_i32, %c[[SECOND]]_i64
func.func @f() -> (i32, i64) {
  %a = arith.constant 200 : i32
  %b = arith.constant 300 : i64
  return %a, %b : i32, i64
}
