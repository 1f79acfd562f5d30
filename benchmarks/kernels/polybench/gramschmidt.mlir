// Factors A as Q R by the modified Gram-Schmidt process.
func.func @kernel(%A: memref<${M}x${N}xf64>, %R: memref<${N}x${N}xf64>, %Q: memref<${M}x${N}xf64>)
    attributes {no_inline} {
  %zero = arith.constant 0.0 : f64
  affine.for %k = 0 to ${N} {
    %squares_end = affine.for %i = 0 to ${M} iter_args(%squares = %zero) -> (f64) {
      %A_ik = affine.load %A[%i, %k] : memref<${M}x${N}xf64>
      %prod = arith.mulf %A_ik, %A_ik fastmath<contract> : f64
      %squares_next = arith.addf %squares, %prod fastmath<contract> : f64
      affine.yield %squares_next : f64
    }
    %root = math.sqrt %squares_end fastmath<contract> : f64
    affine.store %root, %R[%k, %k] : memref<${N}x${N}xf64>
    affine.for %i = 0 to ${M} {
      %A_ik = affine.load %A[%i, %k] : memref<${M}x${N}xf64>
      %R_kk = affine.load %R[%k, %k] : memref<${N}x${N}xf64>
      %quot = arith.divf %A_ik, %R_kk fastmath<contract> : f64
      affine.store %quot, %Q[%i, %k] : memref<${M}x${N}xf64>
    }
    affine.for %j = affine_map<(k) -> (k + 1)>(%k) to ${N} {
      affine.store %zero, %R[%k, %j] : memref<${N}x${N}xf64>
      affine.for %i = 0 to ${M} {
        %Q_ik = affine.load %Q[%i, %k] : memref<${M}x${N}xf64>
        %A_ij = affine.load %A[%i, %j] : memref<${M}x${N}xf64>
        %prod = arith.mulf %Q_ik, %A_ij fastmath<contract> : f64
        %R_kj = affine.load %R[%k, %j] : memref<${N}x${N}xf64>
        %sum = arith.addf %R_kj, %prod fastmath<contract> : f64
        affine.store %sum, %R[%k, %j] : memref<${N}x${N}xf64>
      }
      affine.for %i = 0 to ${M} {
        %Q_ik = affine.load %Q[%i, %k] : memref<${M}x${N}xf64>
        %R_kj = affine.load %R[%k, %j] : memref<${N}x${N}xf64>
        %prod = arith.mulf %Q_ik, %R_kj fastmath<contract> : f64
        %A_ij = affine.load %A[%i, %j] : memref<${M}x${N}xf64>
        %diff = arith.subf %A_ij, %prod fastmath<contract> : f64
        affine.store %diff, %A[%i, %j] : memref<${M}x${N}xf64>
      }
    }
  }
  return
}
