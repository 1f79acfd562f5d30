// Updates that need no copy and no new buffer get none.
// RUN: skewer-opt %s --skewer-prepare | FileCheck %s --implicit-check-not=memref.alloc --implicit-check-not=memref.copy --implicit-check-not=iter_args

// An elementwise op writes over an input that dies.
// CHECK-LABEL: func.func @fourth_power
// CHECK:       %[[RESULT:.*]] = memref.alloc
// CHECK:       return %[[RESULT]]
func.func @fourth_power(%x: tensor<?xf32>) -> tensor<?xf32> {
  %square = arith.mulf %x, %x : tensor<?xf32>
  %fourth = arith.mulf %square, %square : tensor<?xf32>
  return %fourth : tensor<?xf32>
}

// An argument is copied once, before the loop that updates it under a condition.
// CHECK-LABEL: func.func @mark
// CHECK:       %[[RESULT:.*]] = memref.alloc
// CHECK-NEXT:  memref.copy %arg0, %[[RESULT]]
// CHECK-NEXT:  scf.for
// CHECK-NEXT:    scf.if
// CHECK-NEXT:      memref.store %{{.*}}, %[[RESULT]]
// CHECK:       return %[[RESULT]]
func.func @mark(%start: tensor<8xindex>, %marks: i1) -> tensor<8xindex> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %end = scf.for %i = %c0 to %c8 step %c1 iter_args(%t = %start) -> tensor<8xindex> {
    %next = scf.if %marks -> tensor<8xindex> {
      %marked = tensor.insert %i into %t[%i] : tensor<8xindex>
      scf.yield %marked : tensor<8xindex>
    } else {
      scf.yield %t : tensor<8xindex>
    }
    scf.yield %next : tensor<8xindex>
  }
  return %end : tensor<8xindex>
}

// Tiles within tiles are computed where they lie.
// CHECK-LABEL: func.func @tiles
// CHECK:       %[[RESULT:.*]] = memref.alloc
// CHECK:       scf.parallel
// CHECK:         %[[ROWS:.*]] = memref.subview %[[RESULT]]
// CHECK:         scf.for
// CHECK:           %[[TILE:.*]] = memref.subview %[[ROWS]]
// CHECK:           memref.store %{{.*}}, %[[TILE]]
func.func @tiles(%x: tensor<4x4xf32>) -> tensor<16x16xf32> {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %c16 = arith.constant 16 : index
  %zeros = arith.constant dense<0.0> : tensor<16x16xf32>
  %all = scf.forall (%i) = (0) to (16) step (4) shared_outs(%out = %zeros) -> tensor<16x16xf32> {
    %rows = tensor.extract_slice %out[%i, 0] [4, 16] [1, 1] : tensor<16x16xf32> to tensor<4x16xf32>
    %done = scf.for %j = %c0 to %c16 step %c4 iter_args(%t = %rows) -> tensor<4x16xf32> {
      %tile = tensor.extract_slice %t[0, %j] [4, 4] [1, 1] : tensor<4x16xf32> to tensor<4x4xf32>
      %product = linalg.matmul ins(%x, %x : tensor<4x4xf32>, tensor<4x4xf32>) outs(%tile : tensor<4x4xf32>) -> tensor<4x4xf32>
      %next = tensor.insert_slice %product into %t[0, %j] [4, 4] [1, 1] : tensor<4x4xf32> into tensor<4x16xf32>
      scf.yield %next : tensor<4x16xf32>
    }
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %done into %out[%i, 0] [4, 16] [1, 1] : tensor<4x16xf32> into tensor<16x16xf32>
    }
  }
  return %all : tensor<16x16xf32>
}

// A private function owns the argument that it updates.
// CHECK-LABEL: func.func private @set
// CHECK:       return %arg0
func.func private @set(%t: tensor<8xindex>, %i: index) -> tensor<8xindex> {
  %marked = tensor.insert %i into %t[%i] : tensor<8xindex>
  return %marked : tensor<8xindex>
}

// CHECK-LABEL: func.func @set_twice
// CHECK:       memref.alloc
// CHECK-NEXT:  memref.copy %arg0
func.func @set_twice(%t: tensor<8xindex>, %i: index, %j: index) -> tensor<8xindex> {
  %once = call @set(%t, %i) : (tensor<8xindex>, index) -> tensor<8xindex>
  %twice = call @set(%once, %j) : (tensor<8xindex>, index) -> tensor<8xindex>
  return %twice : tensor<8xindex>
}

// CHECK-LABEL: func.func @writable
// CHECK:       memref.store %arg1, %arg0
func.func @writable(%t: tensor<8xindex> {bufferization.writable = true}, %i: index, %j: index) -> index {
  %marked = tensor.insert %i into %t[%i] : tensor<8xindex>
  %element = tensor.extract %marked[%j] : tensor<8xindex>
  return %element : index
}

// CHECK-LABEL: func.func @remember
// CHECK:       %[[CACHE:.*]] = memref.get_global @cache
// CHECK-NEXT:  memref.store %arg0, %[[CACHE]]
// CHECK-NEXT:  memref.load %[[CACHE]]
ml_program.global private mutable @cache(dense<0> : tensor<1000xindex>) : tensor<1000xindex>
func.func @remember(%i: index, %j: index) -> index {
  %old = ml_program.global_load @cache : tensor<1000xindex>
  %new = tensor.insert %i into %old[%i] : tensor<1000xindex>
  ml_program.global_store @cache = %new : tensor<1000xindex>
  %element = tensor.extract %new[%j] : tensor<1000xindex>
  return %element : index
}

// A splat has no memory, and choosing between two arguments copies neither.
// CHECK-LABEL: func.func @pick
func.func @pick(%a: tensor<8xf32>, %b: tensor<8xf32>, %first: i1, %i: index) -> (f32, f32) {
  %ones = arith.constant dense<1.0> : tensor<100000000xf32>
  %one = tensor.extract %ones[%i] : tensor<100000000xf32>
  %picked = arith.select %first, %a, %b : tensor<8xf32>
  %element = tensor.extract %picked[%i] : tensor<8xf32>
  return %one, %element : f32, f32
}

// Scratch that the program made before a loop is allocated before it, and is shared by uses that do not overlap.
// CHECK-LABEL: func.func @scratch
// CHECK:       %[[SCRATCH:.*]] = memref.alloc
// CHECK-NEXT:  scf.for
// CHECK:       memref.dealloc %[[SCRATCH]]
// CHECK-NEXT:  return
func.func @scratch(%x: tensor<8xf32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %empty = tensor.empty() : tensor<8xf32>
  scf.for %i = %c0 to %n step %c1 {
    %powers = linalg.exp ins(%x : tensor<8xf32>) outs(%empty : tensor<8xf32>) -> tensor<8xf32>
    %power = tensor.extract %powers[%i] : tensor<8xf32>
    %roots = linalg.sqrt ins(%x : tensor<8xf32>) outs(%empty : tensor<8xf32>) -> tensor<8xf32>
    %root = tensor.extract %roots[%i] : tensor<8xf32>
    vector.print %power : f32
    vector.print %root : f32
  }
  return
}
