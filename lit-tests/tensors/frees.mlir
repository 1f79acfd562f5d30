// Each buffer is freed once, after its last use, on each path.
// RUN: skewer-opt %s --skewer-prepare | FileCheck %s --implicit-check-not=memref.dealloc --implicit-check-not=memref.copy

// CHECK-LABEL: func.func @temporary
// CHECK:       %[[TURNED:.*]] = memref.alloc
// CHECK:       %[[RESULT:.*]] = memref.alloc
// CHECK:       memref.dealloc %[[TURNED]]
// CHECK-NEXT:  return %[[RESULT]]
func.func @temporary(%x: tensor<8x8xf32>) -> tensor<8x8xf32> {
  %empty = tensor.empty() : tensor<8x8xf32>
  %turned = linalg.transpose ins(%x : tensor<8x8xf32>) outs(%empty : tensor<8x8xf32>) permutation = [1, 0]
  %back = linalg.transpose ins(%turned : tensor<8x8xf32>) outs(%empty : tensor<8x8xf32>) permutation = [1, 0]
  return %back : tensor<8x8xf32>
}

// A view keeps its buffer alive.
// CHECK-LABEL: func.func @view
// CHECK:       %[[SQUARE:.*]] = memref.alloc
// CHECK:       %[[PART:.*]] = memref.subview %[[SQUARE]]
// CHECK:       memref.load %[[PART]]
// CHECK-NEXT:  memref.dealloc %[[SQUARE]]
func.func @view(%x: tensor<8xf32>, %i: index) -> f32 {
  %square = arith.mulf %x, %x : tensor<8xf32>
  %part = tensor.extract_slice %square[2] [4] [1] : tensor<8xf32> to tensor<4xf32>
  %element = tensor.extract %part[%i] : tensor<4xf32>
  return %element : f32
}

// The first iteration borrows the argument, and each later one frees the buffer of the one before.
// CHECK-LABEL: func.func @turn_often
// CHECK:       %[[NO:.*]] = arith.constant false
// CHECK:       %[[END:.*]]:2 = scf.for {{.*}} iter_args(%[[OLD:.*]] = %arg0, %[[OWNED:.*]] = %[[NO]])
// CHECK:         %[[NEW:.*]] = memref.alloc
// CHECK:         scf.if %[[OWNED]]
// CHECK-NEXT:      memref.dealloc %[[OLD]]
// CHECK:         scf.yield %[[NEW]]
// CHECK:       scf.if %[[END]]#1
// CHECK:       else
// CHECK:         memref.copy %[[END]]#0
func.func @turn_often(%start: tensor<8x8xf32>, %steps: index) -> tensor<8x8xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %end = scf.for %step = %c0 to %steps step %c1 iter_args(%m = %start) -> tensor<8x8xf32> {
    %empty = tensor.empty() : tensor<8x8xf32>
    %turned = linalg.transpose ins(%m : tensor<8x8xf32>) outs(%empty : tensor<8x8xf32>) permutation = [1, 0]
    scf.yield %turned : tensor<8x8xf32>
  }
  return %end : tensor<8x8xf32>
}

// The edge on which a tensor dies frees it.
// CHECK-LABEL: func.func @branches
// CHECK:       %[[SQUARE:.*]] = memref.alloc
// CHECK:       cf.cond_br %arg1, ^[[READ:.*]], ^[[EDGE:bb[0-9]+]]
// CHECK:     ^[[EDGE]]:
// CHECK-NEXT:  memref.dealloc %[[SQUARE]]
// CHECK:     ^[[READ]]:
// CHECK-NEXT:  memref.load %[[SQUARE]]
// CHECK-NEXT:  memref.dealloc %[[SQUARE]]
func.func @branches(%x: tensor<8xf32>, %reads: i1, %i: index, %otherwise: f32) -> f32 {
  %square = arith.mulf %x, %x : tensor<8xf32>
  cf.cond_br %reads, ^read, ^skip
^read:
  %element = tensor.extract %square[%i] : tensor<8xf32>
  return %element : f32
^skip:
  return %otherwise : f32
}

// The program's own buffers stay its own.
// CHECK-LABEL: func.func @own_buffer
func.func @own_buffer(%x: tensor<f32>) {
  %buffer = memref.alloc() : memref<f32>
  %element = tensor.extract %x[] : tensor<f32>
  memref.store %element, %buffer[] : memref<f32>
  return
}

// A buffer that the program frees is not freed again, and one that it only reads is freed for it.
// CHECK-LABEL: func.func @shown
// CHECK:       %[[GIVEN:.*]] = memref.alloc
// CHECK:       %[[LENT:.*]] = memref.alloc
// CHECK:       memref.dealloc %[[GIVEN]]
// CHECK:       %[[VIEW:.*]] = memref.cast %[[LENT]]
// CHECK-NEXT:  memref.load %[[VIEW]]
// CHECK-NEXT:  memref.dealloc %[[LENT]]
func.func @shown(%x: tensor<8xf32>, %i: index) -> f32 {
  %square = arith.mulf %x, %x : tensor<8xf32>
  %sum = arith.addf %x, %x : tensor<8xf32>
  %given = bufferization.to_buffer %square : tensor<8xf32> to memref<8xf32>
  memref.dealloc %given : memref<8xf32>
  %lent = bufferization.to_buffer %sum : tensor<8xf32> to memref<8xf32>
  %view = memref.cast %lent : memref<8xf32> to memref<?xf32>
  %element = memref.load %view[%i] : memref<?xf32>
  return %element : f32
}
