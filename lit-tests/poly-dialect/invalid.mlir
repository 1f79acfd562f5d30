// RUN: skewer-opt %s --split-input-file --verify-diagnostics

func.func @f(%a: memref<8xf32>) {
  // expected-error @below {{must yield one temporary of rank 0 for each result}}
  %r = poly.nest() -> f32 {
    poly.yield
  } schedule {} original { poly.yield }
  return
}

// -----

func.func @f(%a: memref<8xf32>) {
  // expected-error @below {{holds only temporaries and statements}}
  poly.nest() {
    %c = arith.constant 0 : i32
    poly.yield
  } schedule {} original { poly.yield }
  return
}

// -----

func.func @f() {
  scf.execute_region {
    // expected-error @below {{must be directly in a nest}}
    poly.yield
  }
  return
}

// -----

func.func @f(%a: memref<8xf32>) {
  poly.nest() {
    // expected-error @below {{needs a map of 1 results}}
    %t = poly.temporary affine_map<() -> ()> : memref<4xf32>
    poly.yield
  } schedule {} original { poly.yield }
  return
}

// -----

func.func @f(%a: memref<8xf32>) {
  poly.nest() {
    // expected-error @below {{has a bad domain}}
    poly.statement "{ S[i] : i < }" at [0, 0] {}
    poly.yield
  } schedule {} original { poly.yield }
  return
}

// -----

func.func @f(%a: memref<8xf32>) {
  poly.nest() {
    // expected-error @below {{needs one more position}}
    poly.statement "{ S[i] }" at [0] {}
    poly.yield
  } schedule {} original { poly.yield }
  return
}

// -----

func.func @f(%a: memref<8xf32>) {
  poly.nest() {
    poly.statement "{ S[i] }" at [0, 0] {
      // expected-error @below {{needs a map of 1 dimensions and 0 symbols}}
      %x = poly.load %a at affine_map<(i, j) -> (i)> : memref<8xf32>
    }
    poly.yield
  } schedule {} original { poly.yield }
  return
}

// -----

func.func @f(%a: memref<8xf32>) {
  poly.nest() {
    poly.statement "{ S[i] }" at [0, 0] {
      %x = arith.constant 0.0 : f32
      // expected-error @below {{needs a map of 1 results}}
      poly.store %x, %a at affine_map<(i) -> (i, i)> : memref<8xf32>
    }
    poly.yield
  } schedule {} original { poly.yield }
  return
}

// -----

func.func @f(%a: memref<8xf32>) {
  poly.nest() {
    poly.statement "{ S[i] }" at [0, 0] {
      // expected-error @below {{needs a map of one result}}
      %x = poly.apply affine_map<(i) -> (i, i)>
    }
    poly.yield
  } schedule {} original { poly.yield }
  return
}

// -----

func.func @f(%a: memref<8xf32>) {
  poly.nest() {
    poly.yield
  } schedule {
    // expected-error @below {{needs one entry for each member}}
    poly.band ["{ S[i] -> [(i)] }"] attributes {coincident = array<i64: 1, 1>} {}
  } original { poly.yield }
  return
}

// -----

func.func @f(%a: memref<8xf32>) {
  poly.nest() {
    poly.yield
  } schedule {
    // expected-error @below {{needs two members with sizes for a wavefront}}
    poly.tile wavefront ["{ S[i] -> [(i)] }"] by [8] {}
  } original { poly.yield }
  return
}

// -----

func.func @f(%a: memref<8xf32>) {
  poly.nest() {
    poly.yield
  } schedule {
    // expected-error @below {{needs a power of two}}
    poly.vectorize 3 {}
  } original { poly.yield }
  return
}

// -----

func.func @f(%a: memref<8xf32>) {
  poly.nest() {
    poly.yield
  } schedule {
    // expected-error @below {{needs a band of one member}}
    poly.vectorize 4 {}
  } original { poly.yield }
  return
}

// -----

func.func @f(%a: memref<8xf32>) {
  poly.nest() {
    poly.yield
  } schedule {
    // expected-error @below {{holds only filters}}
    poly.sequence { poly.mark "m" {} }
  } original { poly.yield }
  return
}

// -----

func.func @f(%a: memref<8xf32>) {
  poly.nest() {
    poly.yield
  } schedule {
    // expected-error @below {{holds only filters}}
    poly.set { poly.mark "m" {} }
  } original { poly.yield }
  return
}

// -----

func.func @f(%a: memref<8xf32>) {
  poly.nest() {
    poly.yield
  } schedule {
    // expected-error @below {{takes at most one schedule node}}
    poly.filter "{}" { %c = arith.constant 0 : i32 }
  } original { poly.yield }
  return
}

// -----

func.func @f(%a: memref<8xf32>) {
  poly.nest() {
    poly.yield
  } schedule {
    // expected-error @below {{takes at most one schedule node}}
    poly.context "{}" { %c = arith.constant 0 : i32 }
  } original { poly.yield }
  return
}

// -----

func.func @f(%a: memref<8xf32>) {
  poly.nest() {
    poly.yield
  } schedule {
    // expected-error @below {{takes at most one schedule node}}
    poly.mark "{}" { %c = arith.constant 0 : i32 }
  } original { poly.yield }
  return
}

// -----

func.func @f(%a: memref<8xf32>) {
  poly.nest() {
    poly.yield
  } schedule {
    // expected-error @below {{takes at most one schedule node}}
    poly.extension "{}" { %c = arith.constant 0 : i32 }
  } original { poly.yield }
  return
}
