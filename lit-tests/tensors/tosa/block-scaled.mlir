// The microscaling ops, on the numbers from 0 to 63.
// RUN: %check-execution

func.func private @printMemrefF32(tensor<*xf32>)

func.func @main() {
  %x = tensor.generate {
  ^bb0(%batch: index, %row: index, %column: index):
    %int = arith.index_cast %column : index to i32
    %float = arith.sitofp %int : i32 to f32
    tensor.yield %float : f32
  } : tensor<1x1x64xf32>
  %data, %scale = tosa.cast_to_block_scaled %x {block_size = BLOCK_SIZE_32} : (tensor<1x1x64xf32>) -> (tensor<1x1x64xf4E2M1FN>, tensor<1x1x2xf8E8M0FNU>)
  %scales = tosa.cast %scale : (tensor<1x1x2xf8E8M0FNU>) -> tensor<*xf32>
  // CHECK: [8, 16]
  call @printMemrefF32(%scales) : (tensor<*xf32>) -> ()
  %rough = tosa.cast_from_block_scaled %data, %scale {block_size = BLOCK_SIZE_32} : (tensor<1x1x64xf4E2M1FN>, tensor<1x1x2xf8E8M0FNU>) -> tensor<*xf32>
  // CHECK: [0, 0, 0, 4, 4, 4, 8, 8, 8, 8, 8, 12, {{.*}}, 48, 48, 64, 64, 64, 64, 64, 64, 64, 64]
  call @printMemrefF32(%rough) : (tensor<*xf32>) -> ()

  // Eight bits hold each of them exactly, so this is the sum of their squares.
  %ints, %steps = tosa.cast_to_block_scaled %x {block_size = BLOCK_SIZE_32} : (tensor<1x1x64xf32>) -> (tensor<1x1x64x!tosa.mxint8>, tensor<1x1x2xf8E8M0FNU>)
  %squares = tosa.matmul_t_block_scaled %ints, %steps, %ints, %steps {block_size = BLOCK_SIZE_32} : (tensor<1x1x64x!tosa.mxint8>, tensor<1x1x2xf8E8M0FNU>, tensor<1x1x64x!tosa.mxint8>, tensor<1x1x2xf8E8M0FNU>) -> tensor<*xf32>
  // CHECK: [85344]
  call @printMemrefF32(%squares) : (tensor<*xf32>) -> ()
  return
}
