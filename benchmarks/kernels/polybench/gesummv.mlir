// The sum of two matrix-vector products: y = alpha A x + beta B x.
func.func @kernel(%alpha: f64, %beta: f64, %A: memref<${N}x${N}xf64>, %B: memref<${N}x${N}xf64>,
                  %Ax: memref<${N}xf64>, %x: memref<${N}xf64>, %y: memref<${N}xf64>)
    attributes {no_inline} {
  %zero = arith.constant 0.0 : f64
  affine.for %i = 0 to ${N} {
    affine.store %zero, %Ax[%i] : memref<${N}xf64>
    affine.store %zero, %y[%i] : memref<${N}xf64>
    affine.for %j = 0 to ${N} {
      %A_ij = affine.load %A[%i, %j] : memref<${N}x${N}xf64>
      %x_j = affine.load %x[%j] : memref<${N}xf64>
      %prod = arith.mulf %A_ij, %x_j fastmath<contract> : f64
      %Ax_i = affine.load %Ax[%i] : memref<${N}xf64>
      %sum = arith.addf %Ax_i, %prod fastmath<contract> : f64
      affine.store %sum, %Ax[%i] : memref<${N}xf64>
      %B_ij = affine.load %B[%i, %j] : memref<${N}x${N}xf64>
      %x_j2 = affine.load %x[%j] : memref<${N}xf64>
      %prod2 = arith.mulf %B_ij, %x_j2 fastmath<contract> : f64
      %y_i = affine.load %y[%i] : memref<${N}xf64>
      %sum2 = arith.addf %y_i, %prod2 fastmath<contract> : f64
      affine.store %sum2, %y[%i] : memref<${N}xf64>
    }
    %Ax_i = affine.load %Ax[%i] : memref<${N}xf64>
    %prod = arith.mulf %alpha, %Ax_i fastmath<contract> : f64
    %y_i = affine.load %y[%i] : memref<${N}xf64>
    %prod2 = arith.mulf %beta, %y_i fastmath<contract> : f64
    %sum = arith.addf %prod, %prod2 fastmath<contract> : f64
    affine.store %sum, %y[%i] : memref<${N}xf64>
  }
  return
}
