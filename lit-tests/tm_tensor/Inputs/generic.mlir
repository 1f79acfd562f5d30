"builtin.module"() ({
  "func.func"() <{function_type = (tensor<2x3xi32>, tensor<2xi32>, tensor<4x1x1xi32>, tensor<4x2xi32>, tensor<1x3x3xf32>, tensor<2x3xf32>) -> (), sym_name = "f"}> ({
  ^bb0(%arg0: tensor<2x3xi32>, %arg1: tensor<2xi32>, %arg2: tensor<4x1x1xi32>, %arg3: tensor<4x2xi32>, %arg4: tensor<1x3x3xf32>, %arg5: tensor<2x3xf32>):
    %0:2 = "tm_tensor.scan"(%arg0, %arg0, %arg1) <{dimension = 1 : i64, inclusive = true, operandSegmentSizes = array<i32: 1, 2>}> ({
    ^bb0(%arg12: i32, %arg13: i32):
      "tm_tensor.yield"(%arg13) : (i32) -> ()
    }) : (tensor<2x3xi32>, tensor<2x3xi32>, tensor<2xi32>) -> (tensor<2x3xi32>, tensor<2xi32>)
    %1 = "tm_tensor.scatter"(%arg2, %arg3, %arg0) <{dimension_map = array<i64: 1, 0>, operandSegmentSizes = array<i32: 2, 1>, unique_indices = false}> ({
    ^bb0(%arg10: i32, %arg11: i32):
      "tm_tensor.yield"(%arg10) : (i32) -> ()
    }) : (tensor<4x1x1xi32>, tensor<4x2xi32>, tensor<2x3xi32>) -> tensor<2x3xi32>
    %2 = "tm_tensor.sort"(%arg0) <{dimension = 1 : i64, operandSegmentSizes = array<i32: 0, 1>}> ({
    ^bb0(%arg8: i32, %arg9: i32):
      %7 = "arith.cmpi"(%arg8, %arg9) <{predicate = 3 : i64}> : (i32, i32) -> i1
      "tm_tensor.yield"(%7) : (i1) -> ()
    }) : (tensor<2x3xi32>) -> tensor<2x3xi32>
    %3:2 = "tm_tensor.topk"(%arg5, %arg5, %arg0) <{dimension = 1 : i64, operandSegmentSizes = array<i32: 1, 2>}> ({
    ^bb0(%arg6: f32, %arg7: f32):
      %6 = "arith.cmpf"(%arg6, %arg7) <{fastmath = #arith.fastmath<none>, predicate = 5 : i64}> : (f32, f32) -> i1
      "tm_tensor.yield"(%6) : (i1) -> ()
    }) : (tensor<2x3xf32>, tensor<2x3xf32>, tensor<2x3xi32>) -> (tensor<2x3xf32>, tensor<2x3xi32>)
    %4 = "tm_tensor.attention"(%arg4, %arg4, %arg4, %arg4) <{operandSegmentSizes = array<i32: 3, 1>, scale = 5.000000e-01 : f64}> : (tensor<1x3x3xf32>, tensor<1x3x3xf32>, tensor<1x3x3xf32>, tensor<1x3x3xf32>) -> tensor<1x3x3xf32>
    %5 = "tm_tensor.attention"(%arg4, %arg4, %arg4, %arg4) <{operandSegmentSizes = array<i32: 3, 1>}> : (tensor<1x3x3xf32>, tensor<1x3x3xf32>, tensor<1x3x3xf32>, tensor<1x3x3xf32>) -> tensor<1x3x3xf32>
    "func.return"() : () -> ()
  }) : () -> ()
}) : () -> ()

