// Patterns that undo each other are stopped, and named. One that fired only at first is not blamed.
// RUN: not skewer-opt %testing %s --test-patterns=patterns=adding+ping+pong 2>&1 | FileCheck %s -DKIND=error
// RUN: not skewer-opt %testing %s --test-patterns='patterns=ping+pong limit=5' 2>&1 | FileCheck %s --check-prefix=FIVE
// RUN: skewer-opt %testing %s --canonicalize 2>&1 | FileCheck %s -DKIND=warning

// FIVE: error: patterns did not settle in 5 rewrites; still firing: ping, pong
func.func @f(%x: i32) -> i32 {
  %two = arith.constant 2 : i32
  %y = arith.muli %x, %two : i32
  // CHECK: never-settling.mlir:[[@LINE+1]]:8: [[KIND]]: patterns did not settle in {{[0-9]+}} rewrites; still firing: ping, pong{{$}}
  %r = fault.make "ping" %y
  return %r : i32
}
