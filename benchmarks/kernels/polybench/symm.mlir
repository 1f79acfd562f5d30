// C = alpha A B + beta C, where A is symmetric and held in its lower triangle.
func.func @kernel(%alpha: f64, %beta: f64, %C: memref<${M}x${N}xf64>, %A: memref<${M}x${M}xf64>,
                  %B: memref<${M}x${N}xf64>)
    attributes {no_inline} {
  %zero = arith.constant 0.0 : f64
  affine.for %i = 0 to ${M} {
    affine.for %j = 0 to ${N} {
      %below_end = affine.for %k = 0 to affine_map<(i) -> (i)>(%i)
          iter_args(%below = %zero) -> (f64) {
        %B_ij = affine.load %B[%i, %j] : memref<${M}x${N}xf64>
        %prod = arith.mulf %alpha, %B_ij fastmath<contract> : f64
        %A_ik = affine.load %A[%i, %k] : memref<${M}x${M}xf64>
        %prod2 = arith.mulf %prod, %A_ik fastmath<contract> : f64
        %C_kj = affine.load %C[%k, %j] : memref<${M}x${N}xf64>
        %sum = arith.addf %C_kj, %prod2 fastmath<contract> : f64
        affine.store %sum, %C[%k, %j] : memref<${M}x${N}xf64>
        %B_kj = affine.load %B[%k, %j] : memref<${M}x${N}xf64>
        %A_ik2 = affine.load %A[%i, %k] : memref<${M}x${M}xf64>
        %prod3 = arith.mulf %B_kj, %A_ik2 fastmath<contract> : f64
        %below_next = arith.addf %below, %prod3 fastmath<contract> : f64
        affine.yield %below_next : f64
      }
      %C_ij = affine.load %C[%i, %j] : memref<${M}x${N}xf64>
      %prod = arith.mulf %beta, %C_ij fastmath<contract> : f64
      %B_ij = affine.load %B[%i, %j] : memref<${M}x${N}xf64>
      %prod2 = arith.mulf %alpha, %B_ij fastmath<contract> : f64
      %A_ii = affine.load %A[%i, %i] : memref<${M}x${M}xf64>
      %prod3 = arith.mulf %prod2, %A_ii fastmath<contract> : f64
      %sum = arith.addf %prod, %prod3 fastmath<contract> : f64
      %prod4 = arith.mulf %alpha, %below_end fastmath<contract> : f64
      %sum2 = arith.addf %sum, %prod4 fastmath<contract> : f64
      affine.store %sum2, %C[%i, %j] : memref<${M}x${N}xf64>
    }
  }
  return
}
