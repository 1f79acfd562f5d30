// Factors a positive definite A as L L^T, with L replacing its lower triangle.
func.func @kernel(%A: memref<${N}x${N}xf64>)
    attributes {no_inline} {
  affine.for %i = 0 to ${N} {
    affine.for %j = 0 to affine_map<(i) -> (i)>(%i) {
      affine.for %k = 0 to affine_map<(j) -> (j)>(%j) {
        %A_ik = affine.load %A[%i, %k] : memref<${N}x${N}xf64>
        %A_jk = affine.load %A[%j, %k] : memref<${N}x${N}xf64>
        %prod = arith.mulf %A_ik, %A_jk fastmath<contract> : f64
        %A_ij = affine.load %A[%i, %j] : memref<${N}x${N}xf64>
        %diff = arith.subf %A_ij, %prod fastmath<contract> : f64
        affine.store %diff, %A[%i, %j] : memref<${N}x${N}xf64>
      }
      %A_jj = affine.load %A[%j, %j] : memref<${N}x${N}xf64>
      %A_ij = affine.load %A[%i, %j] : memref<${N}x${N}xf64>
      %quot = arith.divf %A_ij, %A_jj fastmath<contract> : f64
      affine.store %quot, %A[%i, %j] : memref<${N}x${N}xf64>
    }
    affine.for %k = 0 to affine_map<(i) -> (i)>(%i) {
      %A_ik = affine.load %A[%i, %k] : memref<${N}x${N}xf64>
      %prod = arith.mulf %A_ik, %A_ik fastmath<contract> : f64
      %A_ii = affine.load %A[%i, %i] : memref<${N}x${N}xf64>
      %diff = arith.subf %A_ii, %prod fastmath<contract> : f64
      affine.store %diff, %A[%i, %i] : memref<${N}x${N}xf64>
    }
    %A_ii = affine.load %A[%i, %i] : memref<${N}x${N}xf64>
    %root = math.sqrt %A_ii fastmath<contract> : f64
    affine.store %root, %A[%i, %i] : memref<${N}x${N}xf64>
  }
  return
}
