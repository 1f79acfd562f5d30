// RUN: skewer-opt %testing %s --test-patterns=patterns=adding | FileCheck %s --check-prefixes=ADD,OWN
// The higher benefit wins, whatever the order.
// RUN: skewer-opt %testing %s --test-patterns=patterns=adding+shifting | FileCheck %s --check-prefixes=SHIFT,OWN
// RUN: skewer-opt %testing %s --test-patterns=patterns=shifting+adding | FileCheck %s --check-prefixes=SHIFT,OWN
// A pipeline passes its options on.
// RUN: skewer-opt %testing %s --test-double | FileCheck %s --check-prefix=ADD
// RUN: skewer-opt %testing %s --test-double=by=shifting | FileCheck %s --check-prefix=SHIFT
// Stock canonicalize runs a plugin's canonicalizers beside its own, also if the plugin has no dialect.
// RUN: skewer-opt %testing %s --canonicalize | FileCheck %s --check-prefixes=ADD,STOCK,ANY
// RUN: env SKEWER_TESTING_PLUGIN=no-dialect skewer-opt %testing %s --canonicalize | FileCheck %s --check-prefixes=ADD,STOCK
// RUN: skewer-opt %testing %s --test-patterns='patterns=adding trace' 2>&1 | FileCheck %s --check-prefix=TRACE
// RUN: env SKEWER_TRACE_PATTERNS=1 skewer-opt %testing %s --canonicalize 2>&1 | FileCheck %s --check-prefix=TRACE
// RUN: not skewer-opt %testing %s --test-patterns=limit=many 2>&1 | FileCheck %s --check-prefix=OPTION

// OPTION: error: bad option limit=many

// ADD: arith.addi %arg0, %arg0
// SHIFT: arith.shli %arg0, %c1_i32
func.func @double(%x: i32) -> i32 {
  %one = arith.constant 1 : i32
  // Only folding makes this a constant.
  %two = arith.addi %one, %one : i32
  // TRACE: patterns.mlir:[[@LINE+1]]:8: remark: pattern 'double_by_adding' rewrites 'arith.muli'
  %r = arith.muli %x, %two : i32
  return %r : i32
}

// Our driver applies no pattern that it was not given.
// OWN: arith.subi %arg0, %arg1
// STOCK: arith.subi %c0_i32, %arg1
func.func @cancel(%x: i32, %y: i32) -> i32 {
  %d = arith.subi %x, %y : i32
  %r = arith.subi %d, %x : i32
  return %r : i32
}

// ANY: ub.poison : f32
func.func @any_op(%x: f32) -> f32 {
  %r = math.sin %x {poison_me} : f32
  return %r : f32
}
