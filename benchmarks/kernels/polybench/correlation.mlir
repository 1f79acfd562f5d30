// Pearson's correlation between the M columns of X, which hold N samples each.
func.func @kernel(%X: memref<${N}x${M}xf64>, %R: memref<${M}x${M}xf64>, %mean: memref<${M}xf64>,
                  %spread: memref<${M}xf64>)
    attributes {no_inline} {
  %zero = arith.constant 0.0 : f64
  %tenth = arith.constant 0.1 : f64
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
  affine.for %j = 0 to ${M} {
    affine.store %zero, %spread[%j] : memref<${M}xf64>
    affine.for %i = 0 to ${N} {
      %X_ij = affine.load %X[%i, %j] : memref<${N}x${M}xf64>
      %mean_j = affine.load %mean[%j] : memref<${M}xf64>
      %diff = arith.subf %X_ij, %mean_j fastmath<contract> : f64
      %diff2 = arith.subf %X_ij, %mean_j fastmath<contract> : f64
      %prod = arith.mulf %diff, %diff2 fastmath<contract> : f64
      %spread_j = affine.load %spread[%j] : memref<${M}xf64>
      %sum = arith.addf %spread_j, %prod fastmath<contract> : f64
      affine.store %sum, %spread[%j] : memref<${M}xf64>
    }
    %spread_j = affine.load %spread[%j] : memref<${M}xf64>
    %quot = arith.divf %spread_j, %samples fastmath<contract> : f64
    %deviation = math.sqrt %quot fastmath<contract> : f64
    // A nearly constant column is left unscaled.
    %small = arith.cmpf ole, %deviation, %tenth : f64
    %chosen = arith.select %small, %one, %deviation : f64
    affine.store %chosen, %spread[%j] : memref<${M}xf64>
  }
  affine.for %i = 0 to ${N} {
    affine.for %j = 0 to ${M} {
      %mean_j = affine.load %mean[%j] : memref<${M}xf64>
      %X_ij = affine.load %X[%i, %j] : memref<${N}x${M}xf64>
      %diff = arith.subf %X_ij, %mean_j fastmath<contract> : f64
      affine.store %diff, %X[%i, %j] : memref<${N}x${M}xf64>
      %root = math.sqrt %samples fastmath<contract> : f64
      %spread_j = affine.load %spread[%j] : memref<${M}xf64>
      %prod = arith.mulf %root, %spread_j fastmath<contract> : f64
      %X_ij2 = affine.load %X[%i, %j] : memref<${N}x${M}xf64>
      %quot = arith.divf %X_ij2, %prod fastmath<contract> : f64
      affine.store %quot, %X[%i, %j] : memref<${N}x${M}xf64>
    }
  }
  affine.for %i = 0 to ${M - 1} {
    affine.store %one, %R[%i, %i] : memref<${M}x${M}xf64>
    affine.for %j = affine_map<(i) -> (i + 1)>(%i) to ${M} {
      affine.store %zero, %R[%i, %j] : memref<${M}x${M}xf64>
      affine.for %k = 0 to ${N} {
        %X_ki = affine.load %X[%k, %i] : memref<${N}x${M}xf64>
        %X_kj = affine.load %X[%k, %j] : memref<${N}x${M}xf64>
        %prod = arith.mulf %X_ki, %X_kj fastmath<contract> : f64
        %R_ij = affine.load %R[%i, %j] : memref<${M}x${M}xf64>
        %sum = arith.addf %R_ij, %prod fastmath<contract> : f64
        affine.store %sum, %R[%i, %j] : memref<${M}x${M}xf64>
      }
      %R_ij = affine.load %R[%i, %j] : memref<${M}x${M}xf64>
      affine.store %R_ij, %R[%j, %i] : memref<${M}x${M}xf64>
    }
  }
  affine.store %one, %R[${M - 1}, ${M - 1}] : memref<${M}x${M}xf64>
  return
}
