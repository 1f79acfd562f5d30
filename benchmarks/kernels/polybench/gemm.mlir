// General matrix multiply: C = alpha A B + beta C.
func.func @kernel(%alpha: f64, %beta: f64, %C: memref<${NI}x${NJ}xf64>,
                  %A: memref<${NI}x${NK}xf64>, %B: memref<${NK}x${NJ}xf64>)
    attributes {no_inline} {
  affine.for %i = 0 to ${NI} {
    affine.for %j = 0 to ${NJ} {
      %C_ij = affine.load %C[%i, %j] : memref<${NI}x${NJ}xf64>
      %prod = arith.mulf %C_ij, %beta fastmath<contract> : f64
      affine.store %prod, %C[%i, %j] : memref<${NI}x${NJ}xf64>
    }
    affine.for %k = 0 to ${NK} {
      affine.for %j = 0 to ${NJ} {
        %A_ik = affine.load %A[%i, %k] : memref<${NI}x${NK}xf64>
        %prod = arith.mulf %alpha, %A_ik fastmath<contract> : f64
        %B_kj = affine.load %B[%k, %j] : memref<${NK}x${NJ}xf64>
        %prod2 = arith.mulf %prod, %B_kj fastmath<contract> : f64
        %C_ij = affine.load %C[%i, %j] : memref<${NI}x${NJ}xf64>
        %sum = arith.addf %C_ij, %prod2 fastmath<contract> : f64
        affine.store %sum, %C[%i, %j] : memref<${NI}x${NJ}xf64>
      }
    }
  }
  return
}
