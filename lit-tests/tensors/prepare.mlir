// RUN: skewer-opt %s --skewer-prepare --split-input-file --verify-diagnostics | FileCheck %s --implicit-check-not=memref.dealloc

// A public function leaves its argument as it was, frees its temporary, and gives its result to the caller.
// CHECK-LABEL: func.func @fourth_power(%arg0: memref<8xf32>
// CHECK:       %[[SQUARE:.*]] = memref.alloc
// CHECK:       scf.for
// CHECK:         memref.store %{{.*}}, %[[SQUARE]]
// CHECK:       %[[RESULT:.*]] = memref.alloc
// CHECK:       memref.dealloc %[[SQUARE]]
// CHECK:       return %[[RESULT]] : memref<8xf32>
func.func @fourth_power(%x: tensor<8xf32>) -> tensor<8xf32> {
  %square = arith.mulf %x, %x : tensor<8xf32>
  %empty = tensor.empty() : tensor<8xf32>
  %fourth = linalg.mul ins(%square, %square : tensor<8xf32>, tensor<8xf32>) outs(%empty : tensor<8xf32>) -> tensor<8xf32>
  return %fourth : tensor<8xf32>
}

// The program's own buffers stay its own.
// CHECK-LABEL: func.func @own_buffer
func.func @own_buffer(%x: f32) {
  %buffer = memref.alloc() : memref<f32>
  memref.store %x, %buffer[] : memref<f32>
  return
}

// -----

// Beside a function that returns a memref, only a buffer that stays in its block is freed.
// CHECK-LABEL: func.func @same
// CHECK-NEXT:  return %arg0
func.func @same(%m: memref<f32>) -> memref<f32> {
  return %m : memref<f32>
}

// CHECK-LABEL: func.func @local
// CHECK:       %[[BUFFER:.*]] = memref.alloc
// CHECK:       memref.load %[[BUFFER]]
// CHECK-NEXT:  memref.dealloc %[[BUFFER]]
func.func @local(%x: f32, %i: index) -> (f32, tensor<1xf32>) {
  %pair = tensor.from_elements %x, %x : tensor<2xf32>
  %element = tensor.extract %pair[%i] : tensor<2xf32>
  // expected-remark @+1 {{this tensor's buffer is not freed}}
  %single = tensor.from_elements %element : tensor<1xf32>
  return %element, %single : f32, tensor<1xf32>
}

// -----

// CHECK-LABEL: func.func @freed_by_hand
// CHECK:       memref.dealloc
func.func @freed_by_hand(%x: f32) {
  %single = tensor.from_elements %x : tensor<1xf32>
  // expected-remark @+1 {{buffers made for tensors are not freed}}
  %buffer = bufferization.to_buffer %single : tensor<1xf32> to memref<1xf32>
  memref.dealloc %buffer : memref<1xf32>
  return
}
