module {
  func.func @f(%arg0: tensor<2x3xi32>, %arg1: tensor<2xi32>, %arg2: tensor<4x1x1xi32>, %arg3: tensor<4x2xi32>, %arg4: tensor<1x3x3xf32>, %arg5: tensor<2x3xf32>) {
    %0:2 = tm_tensor.scan dimension(1) inclusive(true) ins(%arg0 : tensor<2x3xi32>) outs(%arg0, %arg1 : tensor<2x3xi32>, tensor<2xi32>) {
    ^bb0(%arg6: i32, %arg7: i32):
      tm_tensor.yield %arg7 : i32
    } -> tensor<2x3xi32>, tensor<2xi32>
    %1 = tm_tensor.scatter {dimension_map = array<i64: 1, 0>} unique_indices(false) ins(%arg2, %arg3 : tensor<4x1x1xi32>, tensor<4x2xi32>) outs(%arg0 : tensor<2x3xi32>) {
    ^bb0(%arg6: i32, %arg7: i32):
      tm_tensor.yield %arg6 : i32
    } -> tensor<2x3xi32>
    %2 = tm_tensor.sort dimension(1) outs(%arg0 : tensor<2x3xi32>) {
    ^bb0(%arg6: i32, %arg7: i32):
      %6 = arith.cmpi sle, %arg6, %arg7 : i32
      tm_tensor.yield %6 : i1
    } -> tensor<2x3xi32>
    %3:2 = tm_tensor.topk dimension(1) ins(%arg5 : tensor<2x3xf32>) outs(%arg5, %arg0 : tensor<2x3xf32>, tensor<2x3xi32>) {
    ^bb0(%arg6: f32, %arg7: f32):
      %6 = arith.cmpf ole, %arg6, %arg7 : f32
      tm_tensor.yield %6 : i1
    } -> tensor<2x3xf32>, tensor<2x3xi32>
    %4 = tm_tensor.attention {scale = 5.000000e-01 : f64} ins(%arg4, %arg4, %arg4 : tensor<1x3x3xf32>, tensor<1x3x3xf32>, tensor<1x3x3xf32>) outs(%arg4 : tensor<1x3x3xf32>) -> tensor<1x3x3xf32>
    %5 = tm_tensor.attention ins(%arg4, %arg4, %arg4 : tensor<1x3x3xf32>, tensor<1x3x3xf32>, tensor<1x3x3xf32>) outs(%arg4 : tensor<1x3x3xf32>) -> tensor<1x3x3xf32>
    return
  }
}

