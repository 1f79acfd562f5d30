// RUN: %check-execution
// RUN: skewer-opt --skewer-optimize %s -o %t.mlir && skewer run -O0 %t.mlir | FileCheck %s
// RUN: skewer run --remarks %s 2>&1 >/dev/null | FileCheck %s --check-prefix=REMARK

func.func @sum(%a: memref<?xi64>, %n: index) -> i64 attributes {no_inline} {
  %start = arith.constant 7 : i64
  // REMARK-DAG: [[@LINE+1]]:{{.*}} parallel by partial results along loop 1
  %sum = affine.for %i = 0 to %n iter_args(%known = %start) -> i64 {
    %x = affine.load %a[%i] : memref<?xi64>
    %next = arith.addi %known, %x overflow<nsw> : i64
    affine.yield %next : i64
  }
  return %sum : i64
}

// The first row is empty, and a maximum has no value that it could start from but the element's own.
func.func @greatest_product(%a: memref<?xi64>, %n: index, %into: memref<?xi64>) attributes {no_inline} {
  // REMARK-DAG: [[@LINE+1]]:{{.*}} parallel by partial results along loop 1
  affine.for %i = 0 to %n {
    affine.for %j = 0 to affine_map<(i) -> (i)>(%i) {
      %x = affine.load %a[%i] : memref<?xi64>
      %y = affine.load %a[%j] : memref<?xi64>
      %product = arith.muli %x, %y : i64
      %known = affine.load %into[1] : memref<?xi64>
      %next = arith.maxsi %known, %product : i64
      affine.store %next, %into[1] : memref<?xi64>
    }
  }
  return
}

// Three folds at once, two of them behind conditions.
func.func @survey(%a: memref<?xi64>, %n: index) -> (i64, i64, i64) attributes {no_inline} {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %limit = arith.constant 1000 : i64
  // REMARK-DAG: [[@LINE+1]]:{{.*}} reduction vectorised along loop 1, parallel by partial results along loop 1
  %all:3 = affine.for %i = 0 to %n iter_args(%sum = %one, %most = %zero, %count = %zero) -> (i64, i64, i64) {
    %x = affine.load %a[%i] : memref<?xi64>
    %next_sum = arith.addi %x, %sum : i64
    %is_less = arith.cmpi slt, %x, %most : i64
    %next_most = arith.select %is_less, %most, %x : i64
    %is_small = arith.cmpi slt, %x, %limit : i64
    %more = arith.addi %count, %one : i64
    %next_count = arith.select %is_small, %count, %more : i64
    affine.yield %next_sum, %next_most, %next_count : i64, i64, i64
  }
  return %all#0, %all#1, %all#2 : i64, i64, i64
}

// Without flags a float sum keeps its order: 2^53 swallows each 1.
func.func @in_order(%n: index, %one: f64) -> f64 attributes {no_inline} {
  %start = arith.constant 9007199254740992.0 : f64
  // REMARK-DAG: [[@LINE+1]]:{{.*}} left serial
  %sum = affine.for %i = 0 to %n iter_args(%known = %start) -> f64 {
    %next = arith.addf %known, %one : f64
    affine.yield %next : f64
  }
  %gained = arith.subf %sum, %start : f64
  return %gained : f64
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c700 = arith.constant 700 : index
  %n = arith.constant 200003 : index
  %a = memref.alloc(%n) : memref<?xi64>
  affine.for %i = 0 to %n {
    %x = arith.index_cast %i : index to i64
    affine.store %x, %a[%i] : memref<?xi64>
  }
  // CHECK: 20000500010
  %all = func.call @sum(%a, %n) : (memref<?xi64>, index) -> i64
  vector.print %all : i64
  // CHECK-NEXT: {{^}}10{{$}}
  %few = func.call @sum(%a, %c3) : (memref<?xi64>, index) -> i64
  vector.print %few : i64
  // CHECK-NEXT: {{^}}7{{$}}
  %none = func.call @sum(%a, %c0) : (memref<?xi64>, index) -> i64
  vector.print %none : i64

  %into = memref.alloc(%c3) : memref<?xi64>
  affine.store %few, %into[1] : memref<?xi64>
  func.call @greatest_product(%a, %c1, %into) : (memref<?xi64>, index, memref<?xi64>) -> ()
  %kept = affine.load %into[1] : memref<?xi64>
  // CHECK-NEXT: {{^}}10{{$}}
  vector.print %kept : i64
  func.call @greatest_product(%a, %c700, %into) : (memref<?xi64>, index, memref<?xi64>) -> ()
  %greatest = affine.load %into[1] : memref<?xi64>
  // CHECK-NEXT: 487902
  vector.print %greatest : i64

  %survey:3 = func.call @survey(%a, %n) : (memref<?xi64>, index) -> (i64, i64, i64)
  // CHECK-NEXT: 20000500004
  // CHECK-NEXT: 200002
  // CHECK-NEXT: 199003
  vector.print %survey#0 : i64
  vector.print %survey#1 : i64
  vector.print %survey#2 : i64

  // CHECK-NEXT: {{^}}0{{$}}
  %one = arith.constant 1.0 : f64
  %gained = func.call @in_order(%n, %one) : (index, f64) -> f64
  vector.print %gained : f64
  return
}
