// An author's analyses, one forward and one backward, follow values through branches and regions.
// RUN: skewer-opt %testing %s --test-analyse -o /dev/null 2>&1 | grep remark: | FileCheck %s
// RUN: not skewer-opt %testing %s --test-endless -o /dev/null 2>&1 | FileCheck %s --check-prefix=ENDLESS
// ENDLESS: error: {{.*}}an analysis does not end: its `Lattice` needs `widen`

func.func @branches(%c: i1, %x: i32) -> i32 {
  %two = arith.constant 2 : i32
  // CHECK: at most 4, needed
  %four = arith.addi %two, %two {ask} : i32
  // CHECK-NEXT: at most any, dead
  %unknown = arith.addi %x, %two {ask} : i32
  cf.cond_br %c, ^join(%two, %x : i32, i32), ^join(%four, %unknown : i32, i32)
^join(%used: i32, %unused: i32):
  // CHECK-NEXT: at most 6, needed
  %sum = arith.addi %used, %two {ask} : i32
  return %sum : i32
}

// One carried value grows until it is widened, and only feeds itself. The other is bounded, and is returned.
func.func @loop(%n: index) -> i32 {
  %one = arith.constant 1 : i32
  // CHECK-NEXT: at most any, dead
  // CHECK-NEXT: at most 2, needed
  %r:2 = m.times %n(%one, %one) attributes {ask} : (i32, i32) -> (i32, i32) (%i: index, %a: i32, %b: i32) {
    // CHECK-NEXT: at most any, dead
    %grown = arith.addi %a, %one {ask} : i32
    // CHECK-NEXT: at most 2, needed
    %two = arith.addi %one, %one {ask} : i32
    m.yield %grown, %two : i32, i32
  }
  return %r#1 : i32
}

// A value that enters the loop in one place, and is needed only after it has moved to another.
func.func @swapped(%n: index) -> i32 {
  %start = arith.constant 0 : index
  %step = arith.constant 1 : index
  %one = arith.constant 1 : i32
  // CHECK-NEXT: at most 8, needed
  %eight = arith.constant {ask} 8 : i32
  // CHECK-NEXT: at most 8, needed
  // CHECK-NEXT: at most 8, dead
  %r:2 = scf.for %i = %start to %n step %step iter_args(%a = %one, %b = %eight) -> (i32, i32) {
    scf.yield %b, %a : i32, i32
  } {ask}
  return %r#0 : i32
}
