// The last box along a side steps back over its neighbour, and must not add anything twice.
// RUN: %check-execution
// RUN: skewer explain --ignore-cost %s | FileCheck %s --check-prefix=LOOPS

!matrix = memref<?x?xi32>

// LOOPS: let v{{[0-9]+}} = min({{.*}}
// LOOPS: in registers:
func.func @multiply(%a: !matrix, %b: !matrix, %c: !matrix) attributes {no_inline} {
  linalg.matmul ins(%a, %b : !matrix, !matrix) outs(%c : !matrix)
  return
}

// With a[i][k] = i and b[k][j] = j, each of 5 terms adds i * j to the 1 that is there.
func.func @wrong_elements(%rows: index, %columns: index) -> index attributes {no_inline} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %one = arith.constant 1 : i32
  %a = memref.alloc(%rows, %c5) : !matrix
  %b = memref.alloc(%c5, %columns) : !matrix
  %c = memref.alloc(%rows, %columns) : !matrix
  linalg.fill ins(%one : i32) outs(%c : !matrix)
  scf.for %k = %c0 to %c5 step %c1 {
    scf.for %i = %c0 to %rows step %c1 {
      %x = arith.index_cast %i : index to i32
      memref.store %x, %a[%i, %k] : !matrix
    }
    scf.for %j = %c0 to %columns step %c1 {
      %x = arith.index_cast %j : index to i32
      memref.store %x, %b[%k, %j] : !matrix
    }
  }
  func.call @multiply(%a, %b, %c) : (!matrix, !matrix, !matrix) -> ()
  %all = arith.muli %rows, %columns : index
  %wrong = scf.for %at = %c0 to %all step %c1 iter_args(%count = %c0) -> index {
    %i = arith.divui %at, %columns : index
    %j = arith.remui %at, %columns : index
    %term = arith.muli %i, %j : index
    %terms = arith.muli %term, %c5 : index
    %expected = arith.addi %terms, %c1 : index
    %x = memref.load %c[%i, %j] : !matrix
    %found = arith.index_cast %x : i32 to index
    %differs = arith.cmpi ne, %found, %expected : index
    %more = arith.index_castui %differs : i1 to index
    %next = arith.addi %count, %more : index
    scf.yield %next : index
  }
  memref.dealloc %a : !matrix
  memref.dealloc %b : !matrix
  memref.dealloc %c : !matrix
  return %wrong : index
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %wrong = affine.for %rows = 1 to 30 iter_args(%outer = %c0) -> index {
    %row = affine.for %columns = 1 to 70 iter_args(%count = %outer) -> index {
      %more = func.call @wrong_elements(%rows, %columns) : (index, index) -> index
      %next = arith.addi %count, %more : index
      affine.yield %next : index
    }
    affine.yield %row : index
  }
  // CHECK: {{^0$}}
  vector.print %wrong : index
  return
}
