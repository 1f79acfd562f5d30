// A reduction gives the same on a team as in order.
// RUN: %check-execution --threads=3
// RUN: skewer-opt %s --skewer-parallel-to-omp="ignore-cost remarks" -o %t 2>&1 | FileCheck %s --check-prefix=REMARK

func.func @sum_below(%count: index) -> f32 attributes {no_inline} {
  // REMARK: :[[@LINE+1]]:{{.*}} remark: runs in parallel
  %sum = affine.parallel (%i) = (0) to (symbol(%count)) reduce ("addf") -> f32 {
    %one = arith.constant 1.0 : f32
    affine.yield %one : f32
  }
  return %sum : f32
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %count = arith.constant 1000 : index

  %empty = call @sum_below(%c0) : (index) -> f32
  // CHECK: {{^0$}}
  vector.print %empty : f32

  // REMARK: :[[@LINE+1]]:{{.*}} remark: runs in parallel
  %residue = scf.parallel (%i) = (%c0) to (%count) step (%c1) init (%c0) -> index {
    %modulus = arith.constant 1009 : index
    scf.reduce(%i : index) {
    ^bb0(%lhs: index, %rhs: index):
      %sum = arith.addi %lhs, %rhs : index
      %reduced = arith.remui %sum, %modulus : index
      scf.reduce.return %reduced : index
    }
  }
  // CHECK-NEXT: {{^45$}}
  vector.print %residue : index

  // REMARK: :[[@LINE+1]]:{{.*}} remark: left serial: its reduction uses a value of one iteration
  %total = scf.parallel (%i) = (%c0) to (%count) step (%c1) init (%c0) -> index {
    scf.reduce(%c1 : index) {
    ^bb0(%lhs: index, %rhs: index):
      %sum = arith.addi %lhs, %rhs : index
      %more = arith.addi %sum, %i : index
      scf.reduce.return %more : index
    }
  }
  // CHECK-NEXT: {{^500500$}}
  vector.print %total : index

  %token, %future = async.execute -> !async.value<index> {
    async.yield %c1 : index
  }
  // REMARK: :[[@LINE+1]]:{{.*}} remark: left serial: it uses a value that cannot be sent to another thread
  %awaited = scf.parallel (%i) = (%c0) to (%count) step (%c1) init (%c0) -> index {
    %term = async.await %future : !async.value<index>
    scf.reduce(%term : index) {
    ^bb0(%lhs: index, %rhs: index):
      %sum = arith.addi %lhs, %rhs : index
      scf.reduce.return %sum : index
    }
  }
  // CHECK-NEXT: {{^1000$}}
  vector.print %awaited : index
  return
}
