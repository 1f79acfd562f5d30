// A rank-2 update of A, then x += beta A^T y + z and w += alpha A x.
func.func @kernel(%alpha: f64, %beta: f64, %A: memref<${N}x${N}xf64>, %u1: memref<${N}xf64>,
                  %v1: memref<${N}xf64>, %u2: memref<${N}xf64>, %v2: memref<${N}xf64>,
                  %w: memref<${N}xf64>, %x: memref<${N}xf64>, %y: memref<${N}xf64>,
                  %z: memref<${N}xf64>)
    attributes {no_inline} {
  affine.for %i = 0 to ${N} {
    affine.for %j = 0 to ${N} {
      %A_ij = affine.load %A[%i, %j] : memref<${N}x${N}xf64>
      %u1_i = affine.load %u1[%i] : memref<${N}xf64>
      %v1_j = affine.load %v1[%j] : memref<${N}xf64>
      %prod = arith.mulf %u1_i, %v1_j fastmath<contract> : f64
      %sum = arith.addf %A_ij, %prod fastmath<contract> : f64
      %u2_i = affine.load %u2[%i] : memref<${N}xf64>
      %v2_j = affine.load %v2[%j] : memref<${N}xf64>
      %prod2 = arith.mulf %u2_i, %v2_j fastmath<contract> : f64
      %sum2 = arith.addf %sum, %prod2 fastmath<contract> : f64
      affine.store %sum2, %A[%i, %j] : memref<${N}x${N}xf64>
    }
  }
  affine.for %i = 0 to ${N} {
    affine.for %j = 0 to ${N} {
      %A_ji = affine.load %A[%j, %i] : memref<${N}x${N}xf64>
      %prod = arith.mulf %beta, %A_ji fastmath<contract> : f64
      %y_j = affine.load %y[%j] : memref<${N}xf64>
      %prod2 = arith.mulf %prod, %y_j fastmath<contract> : f64
      %x_i = affine.load %x[%i] : memref<${N}xf64>
      %sum = arith.addf %x_i, %prod2 fastmath<contract> : f64
      affine.store %sum, %x[%i] : memref<${N}xf64>
    }
  }
  affine.for %i = 0 to ${N} {
    %z_i = affine.load %z[%i] : memref<${N}xf64>
    %x_i = affine.load %x[%i] : memref<${N}xf64>
    %sum = arith.addf %x_i, %z_i fastmath<contract> : f64
    affine.store %sum, %x[%i] : memref<${N}xf64>
  }
  affine.for %i = 0 to ${N} {
    affine.for %j = 0 to ${N} {
      %A_ij = affine.load %A[%i, %j] : memref<${N}x${N}xf64>
      %prod = arith.mulf %alpha, %A_ij fastmath<contract> : f64
      %x_j = affine.load %x[%j] : memref<${N}xf64>
      %prod2 = arith.mulf %prod, %x_j fastmath<contract> : f64
      %w_i = affine.load %w[%i] : memref<${N}xf64>
      %sum = arith.addf %w_i, %prod2 fastmath<contract> : f64
      affine.store %sum, %w[%i] : memref<${N}xf64>
    }
  }
  return
}
