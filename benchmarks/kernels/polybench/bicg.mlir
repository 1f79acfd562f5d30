// The two products in a biconjugate gradient step: s = A^T r and q = A p.
func.func @kernel(%A: memref<${N}x${M}xf64>, %s: memref<${M}xf64>, %q: memref<${N}xf64>,
                  %p: memref<${M}xf64>, %r: memref<${N}xf64>)
    attributes {no_inline} {
  %zero = arith.constant 0.0 : f64
  affine.for %j = 0 to ${M} {
    affine.store %zero, %s[%j] : memref<${M}xf64>
  }
  affine.for %i = 0 to ${N} {
    affine.store %zero, %q[%i] : memref<${N}xf64>
    affine.for %j = 0 to ${M} {
      %r_i = affine.load %r[%i] : memref<${N}xf64>
      %A_ij = affine.load %A[%i, %j] : memref<${N}x${M}xf64>
      %prod = arith.mulf %r_i, %A_ij fastmath<contract> : f64
      %s_j = affine.load %s[%j] : memref<${M}xf64>
      %sum = arith.addf %s_j, %prod fastmath<contract> : f64
      affine.store %sum, %s[%j] : memref<${M}xf64>
      %A_ij2 = affine.load %A[%i, %j] : memref<${N}x${M}xf64>
      %p_j = affine.load %p[%j] : memref<${M}xf64>
      %prod2 = arith.mulf %A_ij2, %p_j fastmath<contract> : f64
      %q_i = affine.load %q[%i] : memref<${N}xf64>
      %sum2 = arith.addf %q_i, %prod2 fastmath<contract> : f64
      affine.store %sum2, %q[%i] : memref<${N}xf64>
    }
  }
  return
}
