// Every kind of syntax prints as it was written, and survives its own output, the generic form and bytecode.
// RUN: skewer-opt %testing %s > %t
// RUN: FileCheck %s < %t
// RUN: skewer-opt %testing %t | diff - %t
// RUN: skewer-opt %testing %s --mlir-print-op-generic | skewer-opt %testing | diff - %t
// RUN: skewer-opt %testing %s --emit-bytecode | skewer-opt %testing | diff - %t

// CHECK-LABEL: t.func @notations() {
t.func @notations() {
  // CHECK-NEXT: t.notations left 3 5.000000e-01 "a\22b" [1, -2] !t.boxed<f32, 4> [#t.span<-1, 5>] [7 : i8] @f loud{{$}}
  t.notations left 3 0.5 "a\"b" [1, -2] !t.boxed<f32, 4> [#t.span<-1, 5>] [7 : i8] @f loud
  // CHECK-NEXT: t.notations right 0 0x7FF0000000000000 "" [] i1 [#t.span<0, 0>] ["s"] @"two words" {other}
  t.notations right 0 0x7FF0000000000000 "" [] i1 [#t.span<0, 0>] ["s"] @"two words" {other}
  t.yield
}

// An op whose last parts are optional does not take the start of the next line for one of them.
// CHECK-LABEL: t.func @optional(%arg0: index, %arg1: f32 {t.mark}) -> (index {t.out}) {
t.func @optional(%i: index, %f: f32 {t.mark}) -> (index {t.out}) {
  // CHECK-NEXT: t.optional{{$}}
  t.optional
  %r = t.read -> index
  // CHECK: t.optional %arg0 step -2 exact with %arg0, %arg1 : index, f32 "name"
  t.optional %i step -2 exact with %i, %f : index, f32 "name"
  // CHECK-NEXT: t.optional with %arg1 : f32{{$}}
  t.optional with %f : f32
  // What the syntax cannot say is printed in the generic form.
  // CHECK-NEXT: "t.dependent"(%arg0) {operandSegmentSizes = array<i32: 0, 1>}
  "t.dependent"(%i) {operandSegmentSizes = array<i32: 0, 1>} : (index) -> ()
  // CHECK-NEXT: t.dependent %arg0 and %0
  t.dependent %i and %r
  t.yield values(%r : index)
}

// CHECK-LABEL: t.func @regions
t.func @regions(%x: i32) {
  //      CHECK: %0:2 = t.regions -> i32, i32 attributes {note} (%arg1: i32, %arg2: f32) {
  // CHECK-NEXT:   t.yield values(%arg0, %arg1 : i32, i32)
  // CHECK-NEXT: } else {
  // CHECK-NEXT:   t.halt
  // CHECK-NEXT: } cases {
  // CHECK-NEXT:   t.yield
  // CHECK-NEXT: }, (%arg1: i1) {
  %0:2 = t.regions -> i32, i32 attributes {note} (%a: i32, %b: f32) {
    t.yield values(%x, %a : i32, i32)
  } else {
    t.halt
  } cases { t.yield }, (%c: i1) { t.yield }
  // An empty region, an empty block, and an empty block with an argument all differ.
  //      CHECK: t.island {
  // CHECK-NEXT: }
  // CHECK-NEXT: t.island {
  // CHECK-NEXT: ^bb0:
  // CHECK-NEXT: }
  // CHECK-NEXT: t.island (%arg1: i8) {
  t.island {}
  t.island { ^empty: }
  t.island (%y: i8) {}
  t.yield
}

// CHECK-LABEL: t.func @default_syntax
t.func @default_syntax(%x: i32, %f: f32) {
  //      CHECK: t.plain %arg0, %arg0 maybe(%arg1 : f32) many(%arg0, %arg0 : i32, i32) attributes {size = 2 : i64} : i32 -> i1 more(i8, i16) {
  // CHECK-NEXT: } second {
  %0:3 = t.plain %x, %x maybe(%f : f32) many(%x, %x : i32, i32) attributes {size = 2} : i32 -> i1 more(i8, i16) {} second {}
  // CHECK: t.plain %arg1, %arg1 attributes {size = 0 : i64} : f32 -> i1 {
  %1 = t.plain %f, %f attributes {size = 0} : f32 -> i1 {} second {}
  // CHECK: t.add %arg0, %arg0 : i32
  %2 = t.add %x, %x : i32
  // CHECK-NEXT: t.fork[^bb1] [^bb1, ^bb2(%arg0, %arg1 : i32, f32)]
  t.fork [^a] [^a, ^b(%x, %f : i32, f32)]
^a:
  // CHECK: t.fork[^bb1] []
  t.fork [^a] []
^b(%y: i32, %z: f32):
  t.yield
}

// CHECK: t.func @declared(memref<4x!t.boxed<i1, 1>>) -> i32 attributes {opaque}{{$}}
t.func @declared(memref<4x!t.boxed<i1, 1>>) -> i32 attributes {opaque}
