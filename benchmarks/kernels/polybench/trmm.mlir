// B = alpha A^T B in place, where A is lower triangular with a unit diagonal.
func.func @kernel(%alpha: f64, %A: memref<${M}x${M}xf64>, %B: memref<${M}x${N}xf64>)
    attributes {no_inline} {
  affine.for %i = 0 to ${M} {
    affine.for %j = 0 to ${N} {
      affine.for %k = affine_map<(i) -> (i + 1)>(%i) to ${M} {
        %A_ki = affine.load %A[%k, %i] : memref<${M}x${M}xf64>
        %B_kj = affine.load %B[%k, %j] : memref<${M}x${N}xf64>
        %prod = arith.mulf %A_ki, %B_kj fastmath<contract> : f64
        %B_ij = affine.load %B[%i, %j] : memref<${M}x${N}xf64>
        %sum = arith.addf %B_ij, %prod fastmath<contract> : f64
        affine.store %sum, %B[%i, %j] : memref<${M}x${N}xf64>
      }
      %B_ij = affine.load %B[%i, %j] : memref<${M}x${N}xf64>
      %prod = arith.mulf %B_ij, %alpha fastmath<contract> : f64
      affine.store %prod, %B[%i, %j] : memref<${M}x${N}xf64>
    }
  }
  return
}
