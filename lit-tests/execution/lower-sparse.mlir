// Sparse tensors need no run-time library.
// RUN: %check-execution

#sparse = #sparse_tensor.encoding<{map = (i, j) -> (i : dense, j : compressed)}>

func.func @main() {
  %c0 = arith.constant 0 : index
  %pad = arith.constant 0.0 : f32
  %dense = arith.constant dense<[[1.0, 0.0, 2.0], [0.0, 0.0, 3.0]]> : tensor<2x3xf32>
  %x = arith.constant dense<[1.0, 10.0, 100.0]> : tensor<3xf32>
  %start = arith.constant dense<0.5> : tensor<2xf32>
  %matrix = sparse_tensor.convert %dense : tensor<2x3xf32> to tensor<2x3xf32, #sparse>
  %y = linalg.matvec ins(%matrix, %x : tensor<2x3xf32, #sparse>, tensor<3xf32>) outs(%start : tensor<2xf32>) -> tensor<2xf32>
  %lanes = vector.transfer_read %y[%c0], %pad : tensor<2xf32>, vector<2xf32>
  // CHECK: ( 201.5, 300.5 )
  vector.print %lanes : vector<2xf32>
  bufferization.dealloc_tensor %matrix : tensor<2x3xf32, #sparse>
  return
}
