// A buffer that grows or shrinks keeps its first elements.
// RUN: %check-execution

func.func @main() {
  %c0 = arith.constant 0 : index
  %two = arith.constant 2 : index
  %small = memref.alloc() : memref<3xindex>
  scf.forall (%i) = (1) to (7) step (2) {
    %place = arith.divui %i, %two : index
    memref.store %i, %small[%place] : memref<3xindex>
  }
  %many = arith.constant 100000 : index
  %large = memref.realloc %small(%many) : memref<3xindex> to memref<?xindex>
  %last = arith.constant 99999 : index
  memref.store %many, %large[%last] : memref<?xindex>
  %three = vector.load %large[%c0] : memref<?xindex>, vector<3xindex>
  // CHECK: ( 1, 3, 5 )
  vector.print %three : vector<3xindex>
  %cut = memref.realloc %large(%two) : memref<?xindex> to memref<?xindex>
  %size = memref.dim %cut, %c0 : memref<?xindex>
  // CHECK-NEXT: {{^2$}}
  vector.print %size : index
  %pair = vector.load %cut[%c0] : memref<?xindex>, vector<2xindex>
  // CHECK-NEXT: ( 1, 3 )
  vector.print %pair : vector<2xindex>
  memref.dealloc %cut : memref<?xindex>
  return
}
