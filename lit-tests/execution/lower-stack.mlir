// Stack memory in a loop does not pile up, and what a loop hands on stays apart.
// RUN: %check-execution

func.func @length(%m: memref<*xi64>) -> index attributes {no_inline} {
  %c0 = arith.constant 0 : index
  %length = memref.dim %m, %c0 : memref<*xi64>
  return %length : index
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %many = arith.constant 400000 : index
  %total = scf.for %i = %c0 to %many step %c1 iter_args(%sum = %c0) -> index {
    %fixed = memref.alloca() : memref<100xi64>
    %unranked = memref.cast %fixed : memref<100xi64> to memref<*xi64>
    %length = func.call @length(%unranked) : (memref<*xi64>) -> index
    %twice = memref.alloca_scope -> index {
      %sized = memref.alloca(%length) : memref<?xindex>
      memref.store %length, %sized[%c3] : memref<?xindex>
      %again = memref.load %sized[%c3] : memref<?xindex>
      %both = arith.addi %again, %length : index
      memref.alloca_scope.return %both : index
    }
    %next = arith.addi %sum, %twice : index
    scf.yield %next : index
  }
  // CHECK: 80000000
  vector.print %total : index

  %first = memref.alloca() : memref<index>
  memref.store %total, %first[] : memref<index>
  %last = scf.for %i = %c0 to %c3 step %c1 iter_args(%previous = %first) -> memref<index> {
    %cell = memref.alloca() : memref<index>
    memref.store %i, %cell[] : memref<index>
    %before = memref.load %previous[] : memref<index>
    // CHECK-NEXT: 80000000
    // CHECK-NEXT: 0
    // CHECK-NEXT: 1
    vector.print %before : index
    scf.yield %cell : memref<index>
  }
  return
}
