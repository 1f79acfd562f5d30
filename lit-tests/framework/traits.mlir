// Stock passes act on the traits and folders of a dialect written in Rust.
// RUN: skewer-opt %testing %s --cse | FileCheck %s --check-prefix=CSE
// RUN: skewer-opt %testing %s --canonicalize | FileCheck %s --check-prefix=FOLD
// RUN: skewer-opt %testing %s --loop-invariant-code-motion | FileCheck %s --check-prefix=HOIST
// RUN: skewer-opt %testing %s --inline | FileCheck %s --check-prefix=INLINE

// Commuted sums merge, and so do reads, but not across a write.
// CSE-LABEL: @merge
//  CSE-NEXT: %0 = t.add
//  CSE-NEXT: %1 = t.read
//  CSE-NEXT: t.write %0
//  CSE-NEXT: %2 = t.read
//  CSE-NEXT: return %0, %1, %1, %2
func.func @merge(%x: i32, %y: i32) -> (i32, i32, i32, i32) {
  %a = t.add %x, %y : i32
  %b = t.add %y, %x : i32
  %c = t.read -> i32
  %d = t.read -> i32
  t.write %a : i32
  %e = t.read -> i32
  return %b, %c, %d, %e : i32, i32, i32, i32
}

// Integers wrap at their width and floats round to theirs; dead reads go, and writes stay.
// FOLD-LABEL: @fold
//   FOLD-DAG: %[[WRAPPED:.*]] = arith.constant -56 : i8
//   FOLD-DAG: %[[WIDE:.*]] = arith.constant 18446744073709551616 : i128
//   FOLD-DAG: %[[ROUNDED:.*]] = arith.constant 0x4B800000 : f32
//  FOLD-NEXT: t.write %arg0
//  FOLD-NEXT: return %[[WRAPPED]], %[[WIDE]], %[[ROUNDED]]
func.func @fold(%x: i8) -> (i8, i128, f32) {
  %zero = arith.constant 0 : i8
  %hundred = arith.constant 100 : i8
  %half = arith.constant 9223372036854775808 : i128
  %big = arith.constant 16777216.0 : f32
  %one = arith.constant 1.0 : f32
  %same = t.add %x, %zero : i8
  %wrapped = t.add %hundred, %hundred : i8
  %wide = t.add %half, %half : i128
  %rounded = t.add %big, %one : f32
  %dead = t.read -> i32
  t.write %same : i8
  return %wrapped, %wide, %rounded : i8, i128, f32
}

// An unused block argument is dropped from a branch that has several lists of operands.
// FOLD-LABEL: @branch
//  FOLD-NEXT: t.fork[^bb1] [^bb2(%arg1 : i64), ^bb2(%arg2 : i64)]
t.func @branch(%x: i32, %y: i64, %z: i64) -> i64 {
  t.fork [^stop] [^end(%x, %y : i32, i64), ^end(%x, %z : i32, i64)]
^stop:
  t.halt
^end(%unused: i32, %used: i64):
  t.yield values(%used : i64)
}

// HOIST-LABEL: @hoist
//  HOIST-NEXT: t.add
//  HOIST-NEXT: scf.for
//  HOIST-NEXT: t.write
func.func @hoist(%n: index) {
  scf.for %i = %n to %n step %n {
    %sum = t.add %n, %n : index
    t.write %sum : index
  }
  return
}

t.func @twice(%x: i32) -> i32 {
  %sum = t.add %x, %x : i32
  t.yield values(%sum : i32)
}

t.func @hidden(%x: i32) -> i32 attributes {opaque} {
  t.yield values(%x : i32)
}

t.func @stop() -> i32 {
  t.halt
}

// A function of several blocks goes only where a region may have several.
// INLINE-LABEL: @caller
//  INLINE-NEXT: t.add %arg0, %arg0
//  INLINE-NEXT: t.call @hidden
//  INLINE-NEXT: t.call @stop
//  INLINE-NEXT: t.regions
//  INLINE-NEXT: t.call @branch
//       INLINE: t.fork
//   INLINE-NOT: t.call
//       INLINE: t.jump
t.func @caller(%x: i32, %y: i64) -> i64 {
  %a = t.call @twice(%x) : (i32) -> i32
  %b = t.call @hidden(%a) : (i32) -> i32
  %c = t.call @stop() : () -> i32
  t.regions {
    %d = t.call @branch(%b, %y, %y) : (i32, i64, i64) -> i64
    t.yield
  }
  %e = t.call @branch(%c, %y, %y) : (i32, i64, i64) -> i64
  t.yield values(%e : i64)
}
