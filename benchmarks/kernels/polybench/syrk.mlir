// Symmetric rank-k update of a lower triangle: C = alpha A A^T + beta C.
func.func @kernel(%alpha: f64, %beta: f64, %C: memref<${N}x${N}xf64>, %A: memref<${N}x${M}xf64>)
    attributes {no_inline} {
  affine.for %i = 0 to ${N} {
    affine.for %j = 0 to affine_map<(i) -> (i + 1)>(%i) {
      %C_ij = affine.load %C[%i, %j] : memref<${N}x${N}xf64>
      %prod = arith.mulf %C_ij, %beta fastmath<contract> : f64
      affine.store %prod, %C[%i, %j] : memref<${N}x${N}xf64>
    }
    affine.for %k = 0 to ${M} {
      affine.for %j = 0 to affine_map<(i) -> (i + 1)>(%i) {
        %A_ik = affine.load %A[%i, %k] : memref<${N}x${M}xf64>
        %prod = arith.mulf %alpha, %A_ik fastmath<contract> : f64
        %A_jk = affine.load %A[%j, %k] : memref<${N}x${M}xf64>
        %prod2 = arith.mulf %prod, %A_jk fastmath<contract> : f64
        %C_ij = affine.load %C[%i, %j] : memref<${N}x${N}xf64>
        %sum = arith.addf %C_ij, %prod2 fastmath<contract> : f64
        affine.store %sum, %C[%i, %j] : memref<${N}x${N}xf64>
      }
    }
  }
  return
}
