// Sizes known only at run time and too small for tiles: every length of a row, from pieces of each width.
// RUN: skewer run %s | FileCheck %s
// RUN: skewer run --backend=llvm %s | FileCheck %s
// RUN: skewer run -O0 %s | FileCheck %s

!matrix = memref<40x40xi32>

func.func @multiply(%a: !matrix, %b: !matrix, %c: !matrix, %rows: index, %columns: index, %depth: index)
    attributes {no_inline} {
  affine.for %i = 1 to %rows {
    affine.for %k = 0 to %depth {
      affine.for %j = 2 to %columns {
        %x = affine.load %a[%i, %k] : !matrix
        %y = affine.load %b[%k, %j] : !matrix
        %z = affine.load %c[%i, %j] : !matrix
        %product = arith.muli %x, %y : i32
        %sum = arith.addi %z, %product : i32
        affine.store %sum, %c[%i, %j] : !matrix
      }
    }
  }
  return
}

func.func @main() {
  %zero = arith.constant 0 : i32
  %a = memref.alloca() : !matrix
  %c = memref.alloca() : !matrix
  affine.for %i = 0 to 40 {
    affine.for %j = 0 to 40 {
      %place = affine.apply affine_map<(i, j) -> (40 * i + j)>(%i, %j)
      %x = arith.index_cast %place : index to i32
      affine.store %x, %a[%i, %j] : !matrix
      affine.store %zero, %c[%i, %j] : !matrix
    }
  }
  affine.for %rows = 0 to 4 {
    affine.for %columns = 0 to 41 {
      affine.for %depth = 0 to 4 {
        func.call @multiply(%a, %a, %c, %rows, %columns, %depth) : (!matrix, !matrix, !matrix, index, index, index) -> ()
      }
    }
  }
  %digest = affine.for %at = 0 to 1600 iter_args(%known = %zero) -> i32 {
    %factor = arith.constant 31 : i32
    %x = affine.load %c[%at floordiv 40, %at mod 40] : !matrix
    %moved = arith.muli %known, %factor : i32
    %next = arith.addi %moved, %x : i32
    affine.yield %next : i32
  }
  // CHECK: -1677210772
  vector.print %digest : i32
  return
}
