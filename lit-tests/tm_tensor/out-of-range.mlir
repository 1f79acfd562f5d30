// RUN: not skewer run %s 2>&1 | FileCheck %s

// The slice starts inside the output, but does not end there.
// CHECK: an index of tm_tensor.scatter is out of range
func.func @main() {
  %c0 = arith.constant 0 : index
  %zeros = arith.constant dense<0> : tensor<4xi32>
  %slices = arith.constant dense<[[1, 2]]> : tensor<1x2xi32>
  %offsets = arith.constant dense<3> : tensor<1x1xi64>
  %result = tm_tensor.scatter {dimension_map = array<i64: 0>} unique_indices(true) ins(%slices, %offsets : tensor<1x2xi32>, tensor<1x1xi64>) outs(%zeros : tensor<4xi32>) {
  ^bb0(%new: i32, %old: i32):
    tm_tensor.yield %new : i32
  } -> tensor<4xi32>
  %first = tensor.extract %result[%c0] : tensor<4xi32>
  vector.print %first : i32
  return
}
