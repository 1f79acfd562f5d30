#map = affine_map<(d0, d1, d2) -> (((d0 * 7919 + d1 * 613 + d2 * 57) mod 101) mod 13)>
module {
  func.func private @printMemrefF32(tensor<*xf32>)
  func.func private @printMemrefI32(tensor<*xi32>)
  func.func @floats(%arg0: tensor<?x?xf32>) {
    %cast = tensor.cast %arg0 : tensor<?x?xf32> to tensor<*xf32>
    call @printMemrefF32(%cast) : (tensor<*xf32>) -> ()
    return
  }
  func.func @ints(%arg0: tensor<?x?xi32>) {
    %cast = tensor.cast %arg0 : tensor<?x?xi32> to tensor<*xi32>
    call @printMemrefI32(%cast) : (tensor<*xi32>) -> ()
    return
  }
  func.func @scans() {
    %c10_i32 = arith.constant 10 : i32
    %c1 = arith.constant 1 : index
    %cst = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
    %cast = tensor.cast %cst : tensor<2x3xi32> to tensor<?x?xi32>
    %cst_0 = arith.constant dense<0> : tensor<2xi32>
    %0:2 = tm_tensor.scan dimension(1) inclusive(true) ins(%cast : tensor<?x?xi32>) outs(%cast, %cst_0 : tensor<?x?xi32>, tensor<2xi32>) {
    ^bb0(%arg0: i32, %arg1: i32):
      %2 = arith.muli %arg0, %c10_i32 : i32
      %3 = arith.addi %2, %arg1 : i32
      tm_tensor.yield %3 : i32
    } -> tensor<?x?xi32>, tensor<2xi32>
    call @ints(%0#0) : (tensor<?x?xi32>) -> ()
    %extracted = tensor.extract %0#1[%c1] : tensor<2xi32>
    vector.print %extracted : i32
    %cst_1 = arith.constant dense<[7, 8, 9]> : tensor<3xi32>
    %1:2 = tm_tensor.scan dimension(0) inclusive(false) ins(%cast : tensor<?x?xi32>) outs(%cast, %cst_1 : tensor<?x?xi32>, tensor<3xi32>) {
    ^bb0(%arg0: i32, %arg1: i32):
      %2 = arith.muli %arg0, %c10_i32 : i32
      %3 = arith.addi %2, %arg1 : i32
      tm_tensor.yield %3 : i32
    } -> tensor<?x?xi32>, tensor<3xi32>
    call @ints(%1#0) : (tensor<?x?xi32>) -> ()
    return
  }
  func.func @scatters() {
    %c10_i32 = arith.constant 10 : i32
    %cst = arith.constant dense<0> : tensor<2x3xi32>
    %cast = tensor.cast %cst : tensor<2x3xi32> to tensor<?x?xi32>
    %cst_0 = arith.constant dense<[1, 2, 3, 4]> : tensor<4xi32>
    %cst_1 = arith.constant dense<[[2, 0], [0, 1], [2, 0], [-1, -1]]> : tensor<4x2xi64>
    %0 = tm_tensor.scatter {dimension_map = array<i64: 1, 0>} unique_indices(false) ins(%cst_0, %cst_1 : tensor<4xi32>, tensor<4x2xi64>) outs(%cast : tensor<?x?xi32>) {
    ^bb0(%arg0: i32, %arg1: i32):
      %2 = arith.muli %arg1, %c10_i32 : i32
      %3 = arith.addi %2, %arg0 : i32
      tm_tensor.yield %3 : i32
    } -> tensor<?x?xi32>
    call @ints(%0) : (tensor<?x?xi32>) -> ()
    %cst_2 = arith.constant dense<[[[5, 6]], [[7, 8]]]> : tensor<2x1x2xi32>
    %cst_3 = arith.constant dense<[[1], [0]]> : tensor<2x1xi32>
    %1 = tm_tensor.scatter {dimension_map = array<i64: 0>} unique_indices(true) ins(%cst_2, %cst_3 : tensor<2x1x2xi32>, tensor<2x1xi32>) outs(%0 : tensor<?x?xi32>) {
    ^bb0(%arg0: i32, %arg1: i32):
      tm_tensor.yield %arg0 : i32
    } -> tensor<?x?xi32>
    call @ints(%1) : (tensor<?x?xi32>) -> ()
    return
  }
  func.func @orders() {
    %cst = arith.constant dense<[[3.000000e+00, 0x7FC00000, -1.000000e+00, 3.000000e+00, 7.000000e+00]]> : tensor<1x5xf32>
    %cst_0 = arith.constant dense<[[0, 1, 2, 3, 4]]> : tensor<1x5xi32>
    %0:2 = tm_tensor.sort dimension(1) outs(%cst, %cst_0 : tensor<1x5xf32>, tensor<1x5xi32>) {
    ^bb0(%arg0: f32, %arg1: f32, %arg2: i32, %arg3: i32):
      %2 = arith.cmpf oge, %arg0, %arg1 : f32
      tm_tensor.yield %2 : i1
    } -> tensor<1x5xf32>, tensor<1x5xi32>
    %cast = tensor.cast %0#0 : tensor<1x5xf32> to tensor<?x?xf32>
    %cast_1 = tensor.cast %0#1 : tensor<1x5xi32> to tensor<?x?xi32>
    call @floats(%cast) : (tensor<?x?xf32>) -> ()
    call @ints(%cast_1) : (tensor<?x?xi32>) -> ()
    %cst_2 = arith.constant dense<0x7F800000> : tensor<1x3xf32>
    %cst_3 = arith.constant dense<2147483647> : tensor<1x3xi32>
    %1:2 = tm_tensor.topk dimension(1) ins(%cst : tensor<1x5xf32>) outs(%cst_2, %cst_3 : tensor<1x3xf32>, tensor<1x3xi32>) {
    ^bb0(%arg0: f32, %arg1: f32):
      %2 = arith.cmpf olt, %arg0, %arg1 : f32
      tm_tensor.yield %2 : i1
    } -> tensor<1x3xf32>, tensor<1x3xi32>
    %cast_4 = tensor.cast %1#0 : tensor<1x3xf32> to tensor<?x?xf32>
    %cast_5 = tensor.cast %1#1 : tensor<1x3xi32> to tensor<?x?xi32>
    call @floats(%cast_4) : (tensor<?x?xf32>) -> ()
    call @ints(%cast_5) : (tensor<?x?xi32>) -> ()
    return
  }
  func.func @misplaced(%arg0: index) -> i32 {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c3 = arith.constant 3 : index
    %c0_i32 = arith.constant 0 : i32
    %generated = tensor.generate %arg0 {
    ^bb0(%arg1: index, %arg2: index):
      %2 = affine.apply #map(%arg1, %arg2, %arg0)
      tensor.yield %2 : index
    } : tensor<?x3xindex>
    %generated_0 = tensor.generate %arg0 {
    ^bb0(%arg1: index, %arg2: index):
      tensor.yield %arg1 : index
    } : tensor<?x3xindex>
    %0:2 = tm_tensor.sort dimension(0) outs(%generated_0, %generated : tensor<?x3xindex>, tensor<?x3xindex>) {
    ^bb0(%arg1: index, %arg2: index, %arg3: index, %arg4: index):
      %2 = arith.cmpi sle, %arg3, %arg4 : index
      tm_tensor.yield %2 : i1
    } -> tensor<?x3xindex>, tensor<?x3xindex>
    %1 = scf.for %arg1 = %c0 to %c3 step %c1 iter_args(%arg2 = %c0_i32) -> (i32) {
      %2 = scf.for %arg3 = %c0 to %arg0 step %c1 iter_args(%arg4 = %arg2) -> (i32) {
        %extracted = tensor.extract %generated[%arg3, %arg1] : tensor<?x3xindex>
        %3 = scf.for %arg5 = %c0 to %arg0 step %c1 iter_args(%arg6 = %c0) -> (index) {
          %extracted_2 = tensor.extract %generated[%arg5, %arg1] : tensor<?x3xindex>
          %7 = arith.cmpi slt, %extracted_2, %extracted : index
          %8 = arith.cmpi eq, %extracted_2, %extracted : index
          %9 = arith.cmpi slt, %arg5, %arg3 : index
          %10 = arith.select %8, %9, %7 : i1
          %11 = arith.select %10, %c1, %c0 : index
          %12 = arith.addi %arg6, %11 : index
          scf.yield %12 : index
        }
        %extracted_1 = tensor.extract %0#0[%3, %arg1] : tensor<?x3xindex>
        %4 = arith.cmpi ne, %extracted_1, %arg3 : index
        %5 = arith.extui %4 : i1 to i32
        %6 = arith.addi %arg4, %5 : i32
        scf.yield %6 : i32
      }
      scf.yield %2 : i32
    }
    return %1 : i32
  }
  func.func @sorts_of_every_length() {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c70 = arith.constant 70 : index
    %c0_i32 = arith.constant 0 : i32
    %0 = scf.for %arg0 = %c0 to %c70 step %c1 iter_args(%arg1 = %c0_i32) -> (i32) {
      %1 = func.call @misplaced(%arg0) : (index) -> i32
      %2 = arith.addi %arg1, %1 : i32
      scf.yield %2 : i32
    }
    vector.print str "misplaced: "
    vector.print %0 : i32
    return
  }
  func.func @attention() {
    %cst = arith.constant dense<[[[1.000000e+00, 1.000000e+00, 0.000000e+00, 0.000000e+00], [1.000000e+00, 0.000000e+00, 0.000000e+00, 0.000000e+00], [1.000000e+00, 1.000000e+00, 1.000000e+00, 1.000000e+00]]]> : tensor<1x3x4xf32>
    %cast = tensor.cast %cst : tensor<1x3x4xf32> to tensor<?x?x?xf32>
    %cst_0 = arith.constant dense<[[[0.000000e+00, 0.000000e+00, 5.000000e+00, 5.000000e+00], [1.000000e+00, 1.000000e+00, 0.000000e+00, 0.000000e+00]]]> : tensor<1x2x4xf32>
    %cst_1 = arith.constant dense<[[[1.000000e+00, 1.000000e+01], [3.000000e+00, 2.000000e+01]]]> : tensor<1x2x2xf32>
    %cst_2 = arith.constant dense<[[[true, true], [false, true], [false, false]]]> : tensor<1x3x2xi1>
    %cst_3 = arith.constant dense<9.000000e+00> : tensor<1x3x2xf32>
    %0 = tm_tensor.attention ins(%cast, %cst_0, %cst_1, %cst_2 : tensor<?x?x?xf32>, tensor<1x2x4xf32>, tensor<1x2x2xf32>, tensor<1x3x2xi1>) outs(%cst_3 : tensor<1x3x2xf32>) -> tensor<1x3x2xf32>
    %collapsed = tensor.collapse_shape %0 [[0, 1], [2]] : tensor<1x3x2xf32> into tensor<3x2xf32>
    %cast_4 = tensor.cast %collapsed : tensor<3x2xf32> to tensor<?x?xf32>
    call @floats(%cast_4) : (tensor<?x?xf32>) -> ()
    %cst_5 = arith.constant dense<1.000000e+00> : tensor<3x4xf16>
    %cst_6 = arith.constant dense<2.000000e+00> : tensor<2x4xf16>
    %cst_7 = arith.constant dense<[[1.000000e+00, 1.000000e+01], [3.000000e+00, 2.000000e+01]]> : tensor<2x2xf16>
    %cst_8 = arith.constant dense<[[5.000000e+00, 5.000000e+00], [0.000000e+00, 0xFC00], [0xFC00, 0xFC00]]> : tensor<3x2xf16>
    %1 = tensor.empty() : tensor<3x2xf16>
    %2 = tm_tensor.attention {scale = 0.000000e+00 : f64} ins(%cst_5, %cst_6, %cst_7, %cst_8 : tensor<3x4xf16>, tensor<2x4xf16>, tensor<2x2xf16>, tensor<3x2xf16>) outs(%1 : tensor<3x2xf16>) -> tensor<3x2xf16>
    %3 = arith.extf %2 : tensor<3x2xf16> to tensor<3x2xf32>
    %cast_9 = tensor.cast %3 : tensor<3x2xf32> to tensor<?x?xf32>
    call @floats(%cast_9) : (tensor<?x?xf32>) -> ()
    return
  }
  func.func @main() {
    call @scans() : () -> ()
    call @scatters() : () -> ()
    call @orders() : () -> ()
    call @sorts_of_every_length() : () -> ()
    call @attention() : () -> ()
    return
  }
}

