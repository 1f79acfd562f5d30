// Two chained matrix multiplies: D = alpha A B C + beta D.
func.func @kernel(%alpha: f64, %beta: f64, %AB: memref<${NI}x${NJ}xf64>,
                  %A: memref<${NI}x${NK}xf64>, %B: memref<${NK}x${NJ}xf64>,
                  %C: memref<${NJ}x${NL}xf64>, %D: memref<${NI}x${NL}xf64>)
    attributes {no_inline} {
  %zero = arith.constant 0.0 : f64
  affine.for %i = 0 to ${NI} {
    affine.for %j = 0 to ${NJ} {
      affine.store %zero, %AB[%i, %j] : memref<${NI}x${NJ}xf64>
      affine.for %k = 0 to ${NK} {
        %A_ik = affine.load %A[%i, %k] : memref<${NI}x${NK}xf64>
        %prod = arith.mulf %alpha, %A_ik fastmath<contract> : f64
        %B_kj = affine.load %B[%k, %j] : memref<${NK}x${NJ}xf64>
        %prod2 = arith.mulf %prod, %B_kj fastmath<contract> : f64
        %AB_ij = affine.load %AB[%i, %j] : memref<${NI}x${NJ}xf64>
        %sum = arith.addf %AB_ij, %prod2 fastmath<contract> : f64
        affine.store %sum, %AB[%i, %j] : memref<${NI}x${NJ}xf64>
      }
    }
  }
  affine.for %i = 0 to ${NI} {
    affine.for %j = 0 to ${NL} {
      %D_ij = affine.load %D[%i, %j] : memref<${NI}x${NL}xf64>
      %prod = arith.mulf %D_ij, %beta fastmath<contract> : f64
      affine.store %prod, %D[%i, %j] : memref<${NI}x${NL}xf64>
      affine.for %k = 0 to ${NJ} {
        %AB_ik = affine.load %AB[%i, %k] : memref<${NI}x${NJ}xf64>
        %C_kj = affine.load %C[%k, %j] : memref<${NJ}x${NL}xf64>
        %prod2 = arith.mulf %AB_ik, %C_kj fastmath<contract> : f64
        %D_ij2 = affine.load %D[%i, %j] : memref<${NI}x${NL}xf64>
        %sum = arith.addf %D_ij2, %prod2 fastmath<contract> : f64
        affine.store %sum, %D[%i, %j] : memref<${NI}x${NL}xf64>
      }
    }
  }
  return
}
