// RUN: skewer-opt %s --split-input-file --verify-diagnostics

func.func @no_such_dimension(%t: tensor<4xi32>) {
  // expected-error @+1 {{has no dimension 1 in tensor<4xi32>}}
  %0 = tm_tensor.sort dimension(1) outs(%t : tensor<4xi32>) {
  ^bb0(%x: i32, %y: i32):
    tm_tensor.yield %x : i32
  } -> tensor<4xi32>
  return
}

// -----

func.func @no_truth(%t: tensor<4xi32>) {
  // expected-error @+1 {{needs a body that ends with a 'tm_tensor.yield' of i1}}
  %0 = tm_tensor.sort dimension(0) outs(%t : tensor<4xi32>) {
  ^bb0(%x: i32, %y: i32):
    tm_tensor.yield %x : i32
  } -> tensor<4xi32>
  return
}

// -----

func.func @buffers(%m: memref<4xi32>, %last: memref<i32>) {
  // expected-error @+1 {{takes dense tensors of known rank, not memref<4xi32>}}
  %0 = tm_tensor.scan dimension(0) inclusive(true) ins(%m : memref<4xi32>) outs(%m, %last : memref<4xi32>, memref<i32>) {
  ^bb0(%x: i32, %y: i32):
    tm_tensor.yield %x : i32
  } -> memref<4xi32>
  return
}

// -----

func.func @unplaced(%values: tensor<2xi32>, %offsets: tensor<2x1xi64>, %t: tensor<4x4xi32>) {
  // expected-error @+1 {{needs an offset for each dimension that its slices lack}}
  %0 = tm_tensor.scatter {dimension_map = array<i64: 0>} unique_indices(true) ins(%values, %offsets : tensor<2xi32>, tensor<2x1xi64>) outs(%t : tensor<4x4xi32>) {
  ^bb0(%x: i32, %y: i32):
    tm_tensor.yield %x : i32
  } -> tensor<4x4xi32>
  return
}

// -----

func.func @short_keys(%q: tensor<3x4xf32>, %k: tensor<3x2xf32>) {
  // expected-error @+1 {{has a key of tensor<3x2xf32>, which does not fit the other shapes}}
  %0 = tm_tensor.attention ins(%q, %k, %q : tensor<3x4xf32>, tensor<3x2xf32>, tensor<3x4xf32>) outs(%q : tensor<3x4xf32>) -> tensor<3x4xf32>
  return
}
