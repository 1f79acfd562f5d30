// Durbin's recursion: solves T y = -r, where T is the Toeplitz matrix of (1, r[0], r[1], ...).
func.func @kernel(%r: memref<${N}xf64>, %y: memref<${N}xf64>)
    attributes {no_inline} {
  %one = arith.constant 1.0 : f64
  %zero = arith.constant 0.0 : f64
  %next = memref.alloca() : memref<${N}xf64>
  %r_0 = affine.load %r[0] : memref<${N}xf64>
  %reflection_start = arith.negf %r_0 fastmath<contract> : f64
  affine.store %reflection_start, %y[0] : memref<${N}xf64>
  %error_end, %reflection_end = affine.for %k = 1 to ${N}
      iter_args(%error = %one, %reflection = %reflection_start) -> (f64, f64) {
    %prod = arith.mulf %reflection, %reflection fastmath<contract> : f64
    %diff = arith.subf %one, %prod fastmath<contract> : f64
    %error_next = arith.mulf %diff, %error fastmath<contract> : f64
    %dot_end = affine.for %i = 0 to affine_map<(k) -> (k)>(%k) iter_args(%dot = %zero) -> (f64) {
      %r_kmim1 = affine.load %r[%k - %i - 1] : memref<${N}xf64>
      %y_i = affine.load %y[%i] : memref<${N}xf64>
      %prod2 = arith.mulf %r_kmim1, %y_i fastmath<contract> : f64
      %dot_next = arith.addf %dot, %prod2 fastmath<contract> : f64
      affine.yield %dot_next : f64
    }
    %r_k = affine.load %r[%k] : memref<${N}xf64>
    %sum = arith.addf %r_k, %dot_end fastmath<contract> : f64
    %neg_sum = arith.negf %sum fastmath<contract> : f64
    %reflection_next = arith.divf %neg_sum, %error_next fastmath<contract> : f64
    affine.for %i = 0 to affine_map<(k) -> (k)>(%k) {
      %y_i = affine.load %y[%i] : memref<${N}xf64>
      %y_kmim1 = affine.load %y[%k - %i - 1] : memref<${N}xf64>
      %prod2 = arith.mulf %reflection_next, %y_kmim1 fastmath<contract> : f64
      %sum2 = arith.addf %y_i, %prod2 fastmath<contract> : f64
      affine.store %sum2, %next[%i] : memref<${N}xf64>
    }
    affine.for %i = 0 to affine_map<(k) -> (k)>(%k) {
      %next_i = affine.load %next[%i] : memref<${N}xf64>
      affine.store %next_i, %y[%i] : memref<${N}xf64>
    }
    affine.store %reflection_next, %y[%k] : memref<${N}xf64>
    affine.yield %error_next, %reflection_next : f64, f64
  }
  return
}
