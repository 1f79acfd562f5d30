// RUN: not skewer run %s 2>&1 | FileCheck %s

func.func @main() {
  %two = arith.constant dense<[1, 2]> : tensor<2xi32>
  %three = arith.constant dense<[1, 2, 3]> : tensor<3xi32>
  %some = tensor.cast %two : tensor<2xi32> to tensor<?xi32>
  // CHECK: 'tosa.add' op has operands whose sizes differ, and are not 1
  %sum = tosa.add %some, %three : (tensor<?xi32>, tensor<3xi32>) -> tensor<3xi32>
  return
}
