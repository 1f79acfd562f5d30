// Gigabytes of globals keep neither each other nor the runtime's variables out of reach. An alloca that no stack could
// hold works on Cranelift, where nothing can unwind past it.
// RUN: %check-execution
// RUN: skewer build %s --emit=exe -o %t && %t | FileCheck %s
// RUN: skewer build %s --emit=exe --backend=llvm -o %t && %t | FileCheck %s
// RUN: skewer run %s -e scratch --backend=cranelift | FileCheck %s --check-prefix=SCRATCH

memref.global "private" @small : memref<1xi8> = uninitialized
memref.global "private" @first : memref<3000000000xi8> = uninitialized
memref.global @second : memref<100000xi8> = uninitialized

func.func @main() {
  %zero = arith.constant 0 : index
  %last = arith.constant 2999999999 : index
  %value = arith.constant 3 : i8
  %small = memref.get_global @small : memref<1xi8>
  %first = memref.get_global @first : memref<3000000000xi8>
  %second = memref.get_global @second : memref<100000xi8>
  omp.parallel {
    omp.master {
      memref.store %value, %small[%zero] : memref<1xi8>
      memref.store %value, %first[%last] : memref<3000000000xi8>
      memref.store %value, %second[%zero] : memref<100000xi8>
      omp.terminator
    }
    omp.terminator
  }
  %a = memref.load %small[%zero] : memref<1xi8>
  %b = memref.load %first[%last] : memref<3000000000xi8>
  %c = memref.load %second[%zero] : memref<100000xi8>
  %ab = arith.muli %a, %b : i8
  %abc = arith.muli %ab, %c : i8
  // CHECK: {{^}}27{{$}}
  vector.print %abc : i8
  return
}

func.func private @touch(%buffer: memref<?xindex>, %at: index) -> index attributes {no_inline} {
  memref.store %at, %buffer[%at] : memref<?xindex>
  %found = memref.load %buffer[%at] : memref<?xindex>
  return %found : index
}

// Were they not freed, these would fill the address space.
func.func @scratch() {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %rounds = arith.constant 200000 : index
  %least = arith.constant 100000000 : index
  %total = scf.for %round = %zero to %rounds step %one iter_args(%sum = %zero) -> index {
    %size = arith.addi %least, %round : index
    %found = memref.alloca_scope -> index {
      %buffer = memref.alloca(%size) : memref<?xindex>
      %touched = func.call @touch(%buffer, %one) : (memref<?xindex>, index) -> index
      memref.alloca_scope.return %touched : index
    }
    %next = arith.addi %sum, %found : index
    scf.yield %next : index
  }
  // SCRATCH: {{^}}200000{{$}}
  vector.print %total : index
  return
}
