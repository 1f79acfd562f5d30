// y = A^T (A x).
func.func @kernel(%A: memref<${M}x${N}xf64>, %x: memref<${N}xf64>, %y: memref<${N}xf64>,
                  %Ax: memref<${M}xf64>)
    attributes {no_inline} {
  %zero = arith.constant 0.0 : f64
  affine.for %j = 0 to ${N} {
    affine.store %zero, %y[%j] : memref<${N}xf64>
  }
  affine.for %i = 0 to ${M} {
    affine.store %zero, %Ax[%i] : memref<${M}xf64>
    affine.for %j = 0 to ${N} {
      %A_ij = affine.load %A[%i, %j] : memref<${M}x${N}xf64>
      %x_j = affine.load %x[%j] : memref<${N}xf64>
      %prod = arith.mulf %A_ij, %x_j fastmath<contract> : f64
      %Ax_i = affine.load %Ax[%i] : memref<${M}xf64>
      %sum = arith.addf %Ax_i, %prod fastmath<contract> : f64
      affine.store %sum, %Ax[%i] : memref<${M}xf64>
    }
    affine.for %j = 0 to ${N} {
      %A_ij = affine.load %A[%i, %j] : memref<${M}x${N}xf64>
      %Ax_i = affine.load %Ax[%i] : memref<${M}xf64>
      %prod = arith.mulf %A_ij, %Ax_i fastmath<contract> : f64
      %y_j = affine.load %y[%j] : memref<${N}xf64>
      %sum = arith.addf %y_j, %prod fastmath<contract> : f64
      affine.store %sum, %y[%j] : memref<${N}xf64>
    }
  }
  return
}
