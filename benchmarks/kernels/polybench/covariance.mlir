// The sample covariance between the M columns of X, which hold N samples each.
func.func @kernel(%X: memref<${N}x${M}xf64>, %C: memref<${M}x${M}xf64>, %mean: memref<${M}xf64>)
    attributes {no_inline} {
  %zero = arith.constant 0.0 : f64
  %one = arith.constant 1.0 : f64
  %samples = arith.constant ${N}.0 : f64
  affine.for %j = 0 to ${M} {
    affine.store %zero, %mean[%j] : memref<${M}xf64>
    affine.for %i = 0 to ${N} {
      %X_ij = affine.load %X[%i, %j] : memref<${N}x${M}xf64>
      %mean_j = affine.load %mean[%j] : memref<${M}xf64>
      %sum = arith.addf %mean_j, %X_ij fastmath<contract> : f64
      affine.store %sum, %mean[%j] : memref<${M}xf64>
    }
    %mean_j = affine.load %mean[%j] : memref<${M}xf64>
    %quot = arith.divf %mean_j, %samples fastmath<contract> : f64
    affine.store %quot, %mean[%j] : memref<${M}xf64>
  }
  affine.for %i = 0 to ${N} {
    affine.for %j = 0 to ${M} {
      %mean_j = affine.load %mean[%j] : memref<${M}xf64>
      %X_ij = affine.load %X[%i, %j] : memref<${N}x${M}xf64>
      %diff = arith.subf %X_ij, %mean_j fastmath<contract> : f64
      affine.store %diff, %X[%i, %j] : memref<${N}x${M}xf64>
    }
  }
  affine.for %i = 0 to ${M} {
    affine.for %j = affine_map<(i) -> (i)>(%i) to ${M} {
      affine.store %zero, %C[%i, %j] : memref<${M}x${M}xf64>
      affine.for %k = 0 to ${N} {
        %X_ki = affine.load %X[%k, %i] : memref<${N}x${M}xf64>
        %X_kj = affine.load %X[%k, %j] : memref<${N}x${M}xf64>
        %prod = arith.mulf %X_ki, %X_kj fastmath<contract> : f64
        %C_ij = affine.load %C[%i, %j] : memref<${M}x${M}xf64>
        %sum = arith.addf %C_ij, %prod fastmath<contract> : f64
        affine.store %sum, %C[%i, %j] : memref<${M}x${M}xf64>
      }
      %diff = arith.subf %samples, %one fastmath<contract> : f64
      %C_ij = affine.load %C[%i, %j] : memref<${M}x${M}xf64>
      %quot = arith.divf %C_ij, %diff fastmath<contract> : f64
      affine.store %quot, %C[%i, %j] : memref<${M}x${M}xf64>
      %C_ij2 = affine.load %C[%i, %j] : memref<${M}x${M}xf64>
      affine.store %C_ij2, %C[%j, %i] : memref<${M}x${M}xf64>
    }
  }
  return
}
