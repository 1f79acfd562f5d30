// RUN: %check-execution
// RUN: skewer run --ignore-cost --remarks %s 2>&1 >/dev/null | FileCheck %s --check-prefix=REMARK

!matrix = memref<23x50xi32>

// Each row is a chain, whose last value stays in a register.
func.func @running_sums(%a: !matrix) attributes {no_inline} {
  // REMARK: [[@LINE+1]]:{{.*}} recurrences in registers
  affine.for %i = 0 to 23 {
    affine.for %j = 1 to 50 {
      %before = affine.load %a[%i, %j - 1] : !matrix
      %x = affine.load %a[%i, %j] : !matrix
      %sum = arith.addi %before, %x : i32
      affine.store %sum, %a[%i, %j] : !matrix
    }
  }
  return
}

// When the two stores meet, the next step must see the second.
func.func @overwritten(%a: !matrix) attributes {no_inline} {
  affine.for %i = 0 to 23 {
    affine.for %j = 1 to 50 {
      %before = affine.load %a[%i, %j - 1] : !matrix
      %x = affine.load %a[%i, %j] : !matrix
      %sum = arith.addi %before, %x : i32
      affine.store %sum, %a[%i, %j] : !matrix
      affine.store %x, %a[%i, 50 - %j] : !matrix
    }
  }
  return
}

func.func @main() {
  %zero = arith.constant 0 : i32
  %a = memref.alloca() : !matrix
  affine.for %i = 0 to 23 {
    affine.for %j = 0 to 50 {
      %place = affine.apply affine_map<(i, j) -> (50 * i + j)>(%i, %j)
      %x = arith.index_cast %place : index to i32
      affine.store %x, %a[%i, %j] : !matrix
    }
  }
  func.call @running_sums(%a) : (!matrix) -> ()
  func.call @overwritten(%a) : (!matrix) -> ()
  %digest = affine.for %at = 0 to 1150 iter_args(%known = %zero) -> i32 {
    %factor = arith.constant 31 : i32
    %x = affine.load %a[%at floordiv 50, %at mod 50] : !matrix
    %moved = arith.muli %known, %factor : i32
    %next = arith.addi %moved, %x : i32
    affine.yield %next : i32
  }
  // CHECK: -392090893
  vector.print %digest : i32
  return
}
