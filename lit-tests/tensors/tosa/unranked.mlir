// RUN: %check-execution
// An operand without a rank has the one that its op needs.

func.func private @printMemrefI32(tensor<*xi32>)

func.func @show(%t: tensor<?x?xi32>) {
  %any = tensor.cast %t : tensor<?x?xi32> to tensor<*xi32>
  call @printMemrefI32(%any) : (tensor<*xi32>) -> ()
  return
}

func.func @all(%given: tensor<*xi32>) attributes {no_inline} {
  %x = tosa.cast %given : (tensor<*xi32>) -> tensor<*xi32>
  %row = tosa.const_shape {values = dense<[1, -1]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %start = tosa.const_shape {values = dense<[1, 1]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %size = tosa.const_shape {values = dense<[1, 2]> : tensor<2xindex>} : () -> !tosa.shape<2>

  // CHECK: [1, 2, 3, 4, 5, 6]
  %flat = tosa.reshape %x, %row : (tensor<*xi32>, !tosa.shape<2>) -> tensor<?x?xi32>
  call @show(%flat) : (tensor<?x?xi32>) -> ()

  // CHECK: [5, 6]
  %part = tosa.slice %x, %start, %size : (tensor<*xi32>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<?x?xi32>
  call @show(%part) : (tensor<?x?xi32>) -> ()

  // CHECK: [1, 2, 3, 1, 2, 3],
  // CHECK-NEXT: [4, 5, 6, 4, 5, 6]
  %joined = tosa.concat %x, %x {axis = 1 : i32} : (tensor<*xi32>, tensor<*xi32>) -> tensor<?x?xi32>
  call @show(%joined) : (tensor<?x?xi32>) -> ()

  // CHECK: [3, 2, 1],
  // CHECK-NEXT: [6, 5, 4]
  %mirrored = tosa.reverse %x {axis = 1 : i32} : (tensor<*xi32>) -> tensor<?x?xi32>
  call @show(%mirrored) : (tensor<?x?xi32>) -> ()

  // CHECK: [6, 8, 10],
  // CHECK-NEXT: [12, 14, 16]
  %shifts = arith.constant dense<[[5, 6, 7], [8, 9, 10]]> : tensor<2x3xi32>
  %sum = tosa.add %x, %shifts : (tensor<*xi32>, tensor<2x3xi32>) -> tensor<?x?xi32>
  call @show(%sum) : (tensor<?x?xi32>) -> ()

  // CHECK: [1, 4],
  // CHECK-NEXT: [2, 5],
  // CHECK-NEXT: [3, 6]
  %turned = tosa.transpose %x {perms = array<i32: 1, 0>} : (tensor<*xi32>) -> tensor<?x?xi32>
  call @show(%turned) : (tensor<?x?xi32>) -> ()
  return
}

func.func @main() {
  %matrix = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %any = tensor.cast %matrix : tensor<2x3xi32> to tensor<*xi32>
  call @all(%any) : (tensor<*xi32>) -> ()
  return
}
