// RUN: skewer-opt %s --split-input-file --verify-diagnostics

func.func @test(%n: i32, %c: index, %b: i1) {
  // expected-error @below {{must be i32}}
  "gomp.parallel"(%c) {body = @f} : (index) -> ()
  return
}

// -----

func.func @test(%n: i32, %c: index, %b: i1) {
  // expected-error @below {{one of primary, close, spread}}
  gomp.parallel @f threads %n {placement = "far"}
  return
}

// -----

func.func @test(%n: i32, %c: index, %b: i1) {
  // expected-error @below {{must be index}}
  "gomp.parallel_loop"(%n, %n, %c) {body = @f, schedule = "guided"} : (i32, i32, index) -> ()
  return
}

// -----

func.func @test(%n: i32, %c: index, %b: i1) {
  // expected-error @below {{non-negative}}
  "gomp.parallel_sections"(%n) {body = @f, count = -1} : (i32) -> ()
  return
}

// -----

func.func @test(%n: i32, %c: index, %b: i1) {
  // expected-error @below {{body}}
  "gomp.teams"(%n, %n) : (i32, i32) -> ()
  return
}

// -----

func.func @test(%n: i32, %c: index, %b: i1) {
  // expected-error @below {{must have both 'setup' and 'storage', or neither}}
  gomp.task @f if %b final %b priority %n {setup = @g}
  return
}

// -----

func.func @test(%n: i32, %c: index, %b: i1) {
  // expected-error @below {{must be !llvm.ptr}}
  "gomp.task"(%b, %b, %n, %c) {body = @f, operandSegmentSizes = array<i32: 1, 1, 1, 1, 0, 0, 0>} : (i1, i1, i32, index) -> ()
  return
}

// -----

func.func @test(%n: i32, %c: index, %b: i1) {
  // expected-error @below {{has 'setup_captures' but no 'setup'}}
  gomp.taskloop @f count %c tasks %c if %b final %b priority %n setup_captures %c : index
  return
}

// -----

func.func @test(%n: i32, %c: index, %b: i1) {
  // expected-error @below {{must name a value}}
  "gomp.shared"() : () -> ()
  return
}
