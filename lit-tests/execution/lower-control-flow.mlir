// Structured and unstructured control flow.
// RUN: %check-execution

func.func @collatz(%start: i32) -> i32 {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c3 = arith.constant 3 : i32
  %end:2 = scf.while (%n = %start, %steps = %c0) : (i32, i32) -> (i32, i32) {
    %more = arith.cmpi ne, %n, %c1 : i32
    scf.condition(%more) %steps, %n : i32, i32
  } do {
  ^bb0(%steps: i32, %n: i32):
    %odd = arith.trunci %n : i32 to i1
    %next = scf.if %odd -> i32 {
      %triple = arith.muli %n, %c3 : i32
      %up = arith.addi %triple, %c1 : i32
      scf.yield %up : i32
    } else {
      %half = arith.shrui %n, %c1 : i32
      scf.yield %half : i32
    }
    %counted = arith.addi %steps, %c1 : i32
    scf.yield %next, %counted : i32, i32
  }
  return %end#0 : i32
}

// A block may stand before the one that defines what it uses.
func.func @out_of_order(%key: i8) -> i64 attributes {no_inline} {
  cf.br ^define
^use(%given: i64):
  %sum = arith.addi %given, %late : i64
  return %sum : i64
^define:
  %late = arith.extsi %key : i8 to i64
  %ten = arith.constant 10 : i64
  %hundred = arith.constant 100 : i64
  cf.switch %key : i8, [default: ^use(%late : i64), -1: ^use(%ten : i64), 2: ^use(%hundred : i64)]
^unreachable:
  cf.br ^use(%late : i64)
}

func.func @pick(%key: index) -> index attributes {no_inline} {
  %picked = scf.index_switch %key -> index
  case 4294967297 {
    %one = index.constant 1
    scf.yield %one : index
  }
  default {
    %other = scf.execute_region -> index {
      %two = index.constant 2
      %small = index.cmp ult(%key, %two)
      cf.cond_br %small, ^low, ^high
    ^low:
      scf.yield %two : index
    ^high:
      %square = index.mul %key, %key
      scf.yield %square : index
    }
    scf.yield %other : index
  }
  return %picked : index
}

func.func @main() {
  %c27 = arith.constant 27 : i32
  %function = func.constant @collatz : (i32) -> i32
  %steps = func.call_indirect %function(%c27) : (i32) -> i32
  // CHECK: 111
  vector.print %steps : i32

  %minus_one = arith.constant -1 : i8
  %nine = call @out_of_order(%minus_one) : (i8) -> i64
  // CHECK-NEXT: 9
  vector.print %nine : i64

  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %large = arith.constant 4294967297 : index
  %0 = call @pick(%large) : (index) -> index
  %1 = call @pick(%c1) : (index) -> index
  %2 = call @pick(%c5) : (index) -> index
  %picked = vector.from_elements %0, %1, %2 : vector<3xindex>
  // CHECK-NEXT: ( 1, 2, 25 )
  vector.print %picked : vector<3xindex>

  %sum = scf.parallel (%i, %j) = (%c0, %c1) to (%c5, %c5) step (%c1, %c1) init (%c1) -> index {
    %product = arith.muli %i, %j : index
    scf.reduce(%product : index) {
    ^bb0(%lhs: index, %rhs: index):
      %added = arith.addi %lhs, %rhs : index
      scf.reduce.return %added : index
    }
  }
  // CHECK-NEXT: 101
  vector.print %sum : index

  %total = affine.parallel (%i, %j) = (max(1, 2), 0) to (min(9, 6), 5) step (1, 2) reduce ("addi") -> i32 {
    %difference = affine.apply affine_map<(i, j) -> (j - 3 * i)>(%i, %j)
    %narrow = arith.index_cast %difference : index to i32
    affine.yield %narrow : i32
  }
  // CHECK-NEXT: -102
  vector.print %total : i32

  %digits:3 = affine.delinearize_index %sum into (%c5, 7) : index, index, index
  %again = affine.linearize_index [%digits#2, %digits#1, %digits#0] by (9, 10, 10) : index
  // CHECK-NEXT: 342
  vector.print %again : index

  %token, %future = async.execute -> !async.value<index> {
    async.yield %sum : index
  }
  %done, %doubled = async.execute [%token] (%future as %value: !async.value<index>) -> !async.value<index> {
    %twice = arith.addi %value, %value : index
    async.yield %twice : index
  }
  %result = async.await %doubled : !async.value<index>
  // CHECK-NEXT: 202
  vector.print %result : index
  return
}
