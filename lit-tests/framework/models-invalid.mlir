// What an op promises through upstream's interfaces is verified.
// RUN: skewer-opt %testing %s --split-input-file --verify-diagnostics --remove-dead-values

func.func private @g(%x: i32, %y: i32) -> i32 { return %y : i32 }
func.func @f(%x: i32) -> i32 {
  // expected-error @+1 {{'m.call' op passes (i32) to '@g', which takes (i32, i32)}}
  %r = m.call @g(%x) : (i32) -> i32
  return %r : i32
}

// -----

func.func private @g(%x: i32) -> (i32, i32) { return %x, %x : i32, i32 }
func.func @f(%x: i32) {
  // expected-error @+1 {{wants () from '@g', which gives (i32, i32)}}
  m.call @g(%x) : (i32) -> ()
  return
}

// -----

func.func private @g(i32)
func.func @f(%x: i64) {
  // expected-error @+1 {{passes (i64) to '@g', which takes (i32)}}
  m.call @g(%x) : (i64) -> ()
  return
}

// -----

memref.global @g : memref<i8>
// expected-error @+1 {{calls '@g', which is not a function}}
m.call @g() : () -> ()

// -----

func.func private @g(%x: i32) { return }
// expected-error @+1 {{needs 1 arguments and 0 results for '@g'}}
ssa.call @g() : () -> ()

// -----

memref.global @outer : memref<i8>
m.library {
  // expected-error @+1 {{names '@outer', which is no global}}
  %p = m.address @outer
}

// -----

m.library {
  // expected-note @+1 {{see existing symbol}}
  memref.global @twice : memref<i8>
  // expected-error @+1 {{redefinition of symbol named 'twice'}}
  memref.global @twice : memref<i8>
}

// -----

func.func @f(%x: i32) {
  // expected-error @+1 {{cannot cast i32 to i8}}
  %y = m.widen %x : i32 -> i8
  return
}

// -----

func.func @f(%x: i32) {
  // expected-error @+1 {{must give (i64)}}
  %y = m.concat %x, %x : i32, i32 -> i32
  return
}

// -----

func.func @f(%n: index, %x: i32) {
  // expected-error @+1 {{has an edge that carries 1 values, where there are 0}}
  %y = m.times %n(%x) : (i32) -> i32 (%i: index, %a: i32) { m.yield }
  return
}

// -----

func.func @f(%n: index, %x: i32) {
  // expected-note @+2 {{region branch point}}
  // expected-error @+1 {{along control flow edge}}
  %y = m.times %n(%x) : (i32) -> i32 (%i: index, %a: i32) { m.yield %i : index }
  return
}

// -----

func.func @f(%n: index) {
  // expected-error @+1 {{needs each way out of its regions to end in a `returns` op}}
  m.times %n() : () -> () (%i: index) { t.halt }
  return
}

// -----

// expected-error @+1 {{expected 'to'}}
func.func private @f() attributes {span = #tuple.span<1, 2>}

// -----

// expected-error @+1 {{the parser of 'tuple.span' in plugin 'skewer-testing' panicked: unlucky}}
func.func private @f() attributes {span = #tuple.span<13 to 14>}
