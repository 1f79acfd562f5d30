// Upstream's constant propagation and ours both see through a Rust op that tells how its regions run.
// RUN: skewer-opt %testing %s --sccp | FileCheck %s
// RUN: skewer-opt %testing %s --skewer-sccp=check | FileCheck %s
// RUN: skewer-opt %testing %s --skewer-ranges=check | FileCheck %s --check-prefix=RANGES
// RUN: skewer-opt %testing %s --loop-invariant-code-motion | FileCheck %s --check-prefix=HOIST
// RUN: sed 's/{calm}/{panics}/; s/ attributes {calm}/ attributes {panics}/' %s | not skewer-opt %testing --skewer-sccp 2>&1 \
// RUN:   | grep "the region hook of 'm.choose' in plugin 'skewer-testing' panicked: on a constant"

// One value stays 1 around the loop. The other does not, and nothing is known of the counter.
// CHECK-LABEL: @carried
// CHECK: %[[LOOP:.*]]:3 = m.times
// CHECK: return %c1_i32{{.*}}, %[[LOOP]]#1, %[[LOOP]]#2
func.func @carried(%n: index) -> (i32, i32, index) {
  %one = arith.constant 1 : i32
  %zero = arith.constant 0 : index
  %r:3 = m.times %n(%one, %one, %zero) : (i32, i32, index) -> (i32, i32, index) (%i: index, %a: i32, %b: i32, %c: index) {
    %square = arith.muli %a, %a : i32
    %sum = arith.addi %b, %a : i32
    m.yield %square, %sum, %i : i32, i32, index
  }
  return %r#0, %r#1, %r#2 : i32, i32, index
}

// The op is asked where it starts, given what is known of its operands.
// CHECK-LABEL: @skipped
// CHECK: %[[MAYBE:.*]] = m.times %arg0
// CHECK: return %c5_i32{{.*}}, %c9_i32{{.*}}, %[[MAYBE]]
func.func @skipped(%n: index) -> (i32, i32, i32) {
  %five = arith.constant 5 : i32
  %nine = arith.constant 9 : i32
  %two = arith.constant 2 : index
  %none = arith.subi %two, %two : index
  %never = m.times %none(%five) : (i32) -> i32 (%i: index, %a: i32) { m.yield %nine : i32 }
  %surely = m.times %two(%five) : (i32) -> i32 (%i: index, %a: i32) { m.yield %nine : i32 }
  %maybe = m.times %n(%five) : (i32) -> i32 (%i: index, %a: i32) { m.yield %nine : i32 }
  return %never, %surely, %maybe : i32, i32, i32
}

// CHECK-LABEL: @chosen
// CHECK: return %c9_i32
func.func @chosen(%x: i32) -> i32 {
  %no = arith.constant false
  %nine = arith.constant 9 : i32
  %r = m.choose %no attributes {calm} : i32 { m.yield %x : i32 } else { m.yield %nine : i32 }
  return %r : i32
}

// RANGES-LABEL: @either
// RANGES: return %true
func.func @either(%c: i1) -> i1 {
  %five = arith.constant 5 : i32
  %nine = arith.constant 9 : i32
  %r = m.choose %c : i32 { m.yield %five : i32 } else { m.yield %nine : i32 }
  %small = arith.cmpi sle, %r, %nine : i32
  return %small : i1
}

// HOIST-LABEL: @invariant
// HOIST-NEXT: arith.muli
// HOIST-NEXT: m.times
// HOIST-NEXT: arith.addi
func.func @invariant(%n: index, %x: i32) -> i32 {
  %r = m.times %n(%x) : (i32) -> i32 (%i: index, %a: i32) {
    %square = arith.muli %x, %x : i32
    %sum = arith.addi %a, %square : i32
    m.yield %sum : i32
  }
  return %r : i32
}
