// Tensors are values, whatever buffers they become.
// RUN: %check-execution

func.func @show(%t: tensor<2x2xf32>) {
  %c0 = arith.constant 0 : index
  %pad = arith.constant 0.0 : f32
  %lanes = vector.transfer_read %t[%c0, %c0], %pad : tensor<2x2xf32>, vector<2x2xf32>
  vector.print %lanes : vector<2x2xf32>
  return
}

// With no step, the result is the argument; otherwise, a buffer that the loop made.
func.func @square_often(%start: tensor<2x2xf32>, %steps: index) -> tensor<2x2xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  %end = scf.for %step = %c0 to %steps step %c1 iter_args(%m = %start) -> tensor<2x2xf32> {
    %empty = tensor.empty() : tensor<2x2xf32>
    %zeros = linalg.fill ins(%zero : f32) outs(%empty : tensor<2x2xf32>) -> tensor<2x2xf32>
    %square = linalg.matmul ins(%m, %m : tensor<2x2xf32>, tensor<2x2xf32>) outs(%zeros : tensor<2x2xf32>) -> tensor<2x2xf32>
    scf.yield %square : tensor<2x2xf32>
  }
  return %end : tensor<2x2xf32>
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %nine = arith.constant 9.0 : f32
  %m = arith.constant dense<[[1.0, 1.0], [1.0, 0.0]]> : tensor<2x2xf32>
  %same = call @square_often(%m, %c0) : (tensor<2x2xf32>, index) -> tensor<2x2xf32>
  %eighth = call @square_often(%same, %c3) : (tensor<2x2xf32>, index) -> tensor<2x2xf32>
  %changed = tensor.insert %nine into %eighth[%c0, %c0] : tensor<2x2xf32>
  // CHECK: ( ( 34, 21 ), ( 21, 13 ) )
  call @show(%eighth) : (tensor<2x2xf32>) -> ()

  %sums = tosa.reduce_sum %same {axis = 0 : i32} : (tensor<2x2xf32>) -> tensor<1x2xf32>
  %shifted = tosa.add %changed, %sums : (tensor<2x2xf32>, tensor<1x2xf32>) -> tensor<2x2xf32>
  %shape = tosa.const_shape {values = dense<[1, 2, 2]> : tensor<3xindex>} : () -> !tosa.shape<3>
  %batch = tosa.reshape %shifted, %shape : (tensor<2x2xf32>, !tosa.shape<3>) -> tensor<1x2x2xf32>
  %flat = tensor.collapse_shape %batch [[0, 1], [2]] : tensor<1x2x2xf32> into tensor<2x2xf32>
  %doubled = arith.addf %flat, %flat : tensor<2x2xf32>
  // CHECK-NEXT: ( ( 22, 44 ), ( 46, 28 ) )
  call @show(%doubled) : (tensor<2x2xf32>) -> ()
  bufferization.dealloc_tensor %doubled : tensor<2x2xf32>
  return
}
