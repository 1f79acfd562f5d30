// RUN: %check-execution
// RUN: skewer-opt %s --skewer-parallel-to-omp=ignore-cost=true | skewer run -O0 --threads=3 - | FileCheck %s
// The parallel loops of scf and affine give their serial results.

// Keeping the later value has no identity and does not commute; the parts are combined in order.
func.func @reduce(%rows: index, %columns: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %seed = arith.constant 1000 : index
  %sum, %latest = scf.parallel (%i, %j) = (%c1, %c0) to (%rows, %columns) step (%c1, %c3) init (%seed, %seed) -> (index, index) {
    %cell = memref.alloca() : memref<index>
    %product = arith.muli %i, %j : index
    memref.store %product, %cell[] : memref<index>
    %x = memref.load %cell[] : memref<index>
    scf.reduce(%x, %x : index, index) {
    ^bb0(%a: index, %b: index):
      %s = arith.addi %a, %b : index
      scf.reduce.return %s : index
    }, {
    ^bb0(%a: index, %b: index):
      scf.reduce.return %b : index
    }
  }
  vector.print %sum : index
  vector.print %latest : index
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %c101 = arith.constant 101 : index
  // CHECK: 8500150
  // CHECK-NEXT: 9900
  call @reduce(%c101, %c101) : (index, index) -> ()
  // CHECK-NEXT: 1018
  // CHECK-NEXT: {{^9$}}
  call @reduce(%c4, %c4) : (index, index) -> ()
  // CHECK-NEXT: 1000
  // CHECK-NEXT: 1000
  call @reduce(%c0, %c4) : (index, index) -> ()

  %grid = memref.alloc() : memref<101x7xi64>
  scf.forall (%i, %j) in (%c101, 7) {
    %n = affine.apply affine_map<(i, j) -> (-1 - 7 * i - j)>(%i, %j)
    %x = arith.index_cast %n : index to i64
    memref.store %x, %grid[%i, %j] : memref<101x7xi64>
  }
  %sum, %most = affine.parallel (%i, %j) = (0, 0) to (101, 7) reduce ("addi", "maximumf") -> (i64, f64) {
    %x = affine.load %grid[%i, %j] : memref<101x7xi64>
    %y = arith.sitofp %x : i64 to f64
    affine.yield %x, %y : i64, f64
  }
  // CHECK-NEXT: -250278
  // CHECK-NEXT: {{^-1$}}
  vector.print %sum : i64
  vector.print %most : f64
  memref.dealloc %grid : memref<101x7xi64>
  return
}
