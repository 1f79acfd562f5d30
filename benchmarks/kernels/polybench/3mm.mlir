// Three matrix multiplies: G = (A B) (C D).
func.func @kernel(%AB: memref<${NI}x${NJ}xf64>, %A: memref<${NI}x${NK}xf64>,
                  %B: memref<${NK}x${NJ}xf64>, %CD: memref<${NJ}x${NL}xf64>,
                  %C: memref<${NJ}x${NM}xf64>, %D: memref<${NM}x${NL}xf64>,
                  %G: memref<${NI}x${NL}xf64>)
    attributes {no_inline} {
  %zero = arith.constant 0.0 : f64
  affine.for %i = 0 to ${NI} {
    affine.for %j = 0 to ${NJ} {
      affine.store %zero, %AB[%i, %j] : memref<${NI}x${NJ}xf64>
      affine.for %k = 0 to ${NK} {
        %A_ik = affine.load %A[%i, %k] : memref<${NI}x${NK}xf64>
        %B_kj = affine.load %B[%k, %j] : memref<${NK}x${NJ}xf64>
        %prod = arith.mulf %A_ik, %B_kj fastmath<contract> : f64
        %AB_ij = affine.load %AB[%i, %j] : memref<${NI}x${NJ}xf64>
        %sum = arith.addf %AB_ij, %prod fastmath<contract> : f64
        affine.store %sum, %AB[%i, %j] : memref<${NI}x${NJ}xf64>
      }
    }
  }
  affine.for %i = 0 to ${NJ} {
    affine.for %j = 0 to ${NL} {
      affine.store %zero, %CD[%i, %j] : memref<${NJ}x${NL}xf64>
      affine.for %k = 0 to ${NM} {
        %C_ik = affine.load %C[%i, %k] : memref<${NJ}x${NM}xf64>
        %D_kj = affine.load %D[%k, %j] : memref<${NM}x${NL}xf64>
        %prod = arith.mulf %C_ik, %D_kj fastmath<contract> : f64
        %CD_ij = affine.load %CD[%i, %j] : memref<${NJ}x${NL}xf64>
        %sum = arith.addf %CD_ij, %prod fastmath<contract> : f64
        affine.store %sum, %CD[%i, %j] : memref<${NJ}x${NL}xf64>
      }
    }
  }
  affine.for %i = 0 to ${NI} {
    affine.for %j = 0 to ${NL} {
      affine.store %zero, %G[%i, %j] : memref<${NI}x${NL}xf64>
      affine.for %k = 0 to ${NJ} {
        %AB_ik = affine.load %AB[%i, %k] : memref<${NI}x${NJ}xf64>
        %CD_kj = affine.load %CD[%k, %j] : memref<${NJ}x${NL}xf64>
        %prod = arith.mulf %AB_ik, %CD_kj fastmath<contract> : f64
        %G_ij = affine.load %G[%i, %j] : memref<${NI}x${NL}xf64>
        %sum = arith.addf %G_ij, %prod fastmath<contract> : f64
        affine.store %sum, %G[%i, %j] : memref<${NI}x${NL}xf64>
      }
    }
  }
  return
}
