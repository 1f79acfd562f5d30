// Sizes that only the run knows, arithmetic on shapes, and types that say less than is known.
// RUN: %check-execution

func.func private @printMemrefI32(tensor<*xi32>)

func.func @show(%t: tensor<?x?xi32>) attributes {no_inline} {
  %any = tensor.cast %t : tensor<?x?xi32> to tensor<*xi32>
  call @printMemrefI32(%any) : (tensor<*xi32>) -> ()
  return
}

func.func @twice(%a: tensor<?x?xi32>, %b: tensor<?x?xi32>) -> tensor<?x?xi32> attributes {no_inline} {
  %once = tosa.add %a, %b : (tensor<?x?xi32>, tensor<?x?xi32>) -> tensor<*xi32>
  %twice = tosa.add %b, %once : (tensor<?x?xi32>, tensor<*xi32>) -> tensor<?x?xi32>
  return %twice : tensor<?x?xi32>
}

func.func @turned(%a: tensor<?x?xi32>) -> tensor<?x?xi32> attributes {no_inline} {
  %rows = tosa.dim %a {axis = 0 : i32} : (tensor<?x?xi32>) -> !tosa.shape<1>
  %columns = tosa.dim %a {axis = 1 : i32} : (tensor<?x?xi32>) -> !tosa.shape<1>
  %bits = tosa.log2_floor_shape %columns : (!tosa.shape<1>) -> !tosa.shape<1>
  %two = tosa.exp2_shape %bits : (!tosa.shape<1>) -> !tosa.shape<1>
  %all = tosa.mul_shape %rows, %columns : (!tosa.shape<1>, !tosa.shape<1>) -> !tosa.shape<1>
  %three = tosa.div_floor_shape %all, %two : (!tosa.shape<1>, !tosa.shape<1>) -> !tosa.shape<1>
  %shape = tosa.concat_shape %three, %two : (!tosa.shape<1>, !tosa.shape<1>) -> !tosa.shape<2>
  %turned = tosa.reshape %a, %shape : (tensor<?x?xi32>, !tosa.shape<2>) -> tensor<?x?xi32>
  return %turned : tensor<?x?xi32>
}

func.func @main() {
  %column = arith.constant dense<[[100], [200]]> : tensor<2x1xi32>
  %row = arith.constant dense<[[1, 2, 3]]> : tensor<1x3xi32>
  %a = tensor.cast %column : tensor<2x1xi32> to tensor<?x?xi32>
  %b = tensor.cast %row : tensor<1x3xi32> to tensor<?x?xi32>
  %sum = call @twice(%a, %b) : (tensor<?x?xi32>, tensor<?x?xi32>) -> tensor<?x?xi32>
  // CHECK: [102, 104, 106]
  // CHECK-NEXT: [202, 204, 206]
  call @show(%sum) : (tensor<?x?xi32>) -> ()
  %turned = call @turned(%sum) : (tensor<?x?xi32>) -> tensor<?x?xi32>
  // CHECK: [102, 104]
  // CHECK-NEXT: [106, 202]
  // CHECK-NEXT: [204, 206]
  call @show(%turned) : (tensor<?x?xi32>) -> ()

  %none = tosa.const_shape {values = dense<> : tensor<0xindex>} : () -> !tosa.shape<0>
  %open = tosa.const_shape {values = dense<[1, -1]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %total = tosa.reduce_sum %b {axis = 1 : i32} : (tensor<?x?xi32>) -> tensor<?x1xi32>
  %scalar = tosa.reshape %total, %none : (tensor<?x1xi32>, !tosa.shape<0>) -> tensor<i32>
  %matrix = tosa.reshape %scalar, %open : (tensor<i32>, !tosa.shape<2>) -> tensor<?x?xi32>
  // CHECK: [6]
  call @show(%matrix) : (tensor<?x?xi32>) -> ()
  return
}
