// What a declaration rules out is an error at its place.
// RUN: skewer-opt %testing %s --split-input-file --verify-diagnostics

// expected-error @+1 {{expected one of left, right}}
t.notations up

// -----
// expected-error @+1 {{attribute 'count' must be a non-negative 32-bit integer, not -3}}
t.notations left -3 0.5 "" [] i1 [#t.span<0, 0>] [1] @f

// -----
// expected-error @+1 {{'t.boxed' needs a count above 0}}
t.func @f(!t.boxed<i1, 0>)

// -----
// expected-error @+1 {{'t.boxed' takes 2 parameters, not 1}}
t.func @f(!t.boxed<i1>)

// -----
// expected-error @+1 {{dialect 't' has no type 'crate'}}
t.func @f(!t.crate)

// -----
t.func @f(%x: i32) {
  // expected-error @+1 {{expected ','}}
  %0 = t.add %x %x : i32
}

// -----
t.func @f(%x: i32) {
  // expected-error @+1 {{has 2 operands but 1 types for 'rest'}}
  t.optional with %x, %x : i32 "" }

// -----
t.func @f(%x: i32) {
  // expected-error @+1 {{expected a function type}}
  t.call @f(%x) : i32 }

// -----
t.func @f(%x: i32) {
  // expected-error @+1 {{expected a type}}
  t.regions -> { t.yield }
}

// -----
t.func @f(%x: i32, %y: i64) {
  // expected-error @+1 {{operand 'rhs' must be i32 to match 'lhs', not i64}}
  %0 = "t.add"(%x, %y) : (i32, i64) -> i32
  t.yield
}

// -----
t.func @f(%x: i32) {
  // expected-error @+1 {{has too many operands}}
  %0 = "t.add"(%x, %x, %x) : (i32, i32, i32) -> i32
  t.yield
}

// -----
t.func @f(%x: index) {
  // expected-error @+1 {{has the wrong number of entries for 'rest'}}
  "t.optional"(%x) {operandSegmentSizes = array<i32: 1, 5>} : (index) -> ()
  t.yield
}

// -----
// expected-error @+1 {{needs 'operandSegmentSizes', an array of i32}}
"t.optional"() : () -> ()

// -----
t.func @f() -> i32 {
  // expected-error @+1 {{must return (i32), as its function does}}
  t.yield
}

// -----
// expected-error @+1 {{must start with a block whose arguments are those of its function type}}
"t.func"() ({ t.yield }) {sym_name = "f", function_type = (i32) -> ()} : () -> ()

// -----
// expected-error @+1 {{needs an array of 1 dictionaries in 'arg_attrs'}}
"t.func"() ({}) {sym_name = "f", function_type = (i32) -> (), arg_attrs = []} : () -> ()

// -----
t.func @f(%x: i32) {
  // expected-error @+1 {{branch has 1 operands for successor #0, but target block has 0}}
  t.jump ^next(%x : i32)
^next:
  t.yield
}

// -----
t.func @f(%x: i32) {
  // expected-note @+1 {{required by region isolation constraints}}
  t.island {
    // expected-error @+1 {{using value defined outside the region}}
    t.write %x : i32
  }
  t.yield
}

// -----
// A region that was parsed before the mistake may refer to values that never come.
t.func @f() {
  // expected-error @+1 {{expected '{' to begin a region}}
  t.regions { t.write %later : i32  t.yield } else 3
}
