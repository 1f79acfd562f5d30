// Solves A x = b through A = L U, with each running difference in a scalar.
func.func @kernel(%A: memref<${N}x${N}xf64>, %b: memref<${N}xf64>, %x: memref<${N}xf64>,
                  %y: memref<${N}xf64>)
    attributes {no_inline} {
  affine.for %i = 0 to ${N} {
    affine.for %j = 0 to affine_map<(i) -> (i)>(%i) {
      %rest_start = affine.load %A[%i, %j] : memref<${N}x${N}xf64>
      %rest_end = affine.for %k = 0 to affine_map<(j) -> (j)>(%j)
          iter_args(%rest = %rest_start) -> (f64) {
        %A_ik = affine.load %A[%i, %k] : memref<${N}x${N}xf64>
        %A_kj = affine.load %A[%k, %j] : memref<${N}x${N}xf64>
        %prod = arith.mulf %A_ik, %A_kj fastmath<contract> : f64
        %rest_next = arith.subf %rest, %prod fastmath<contract> : f64
        affine.yield %rest_next : f64
      }
      %A_jj = affine.load %A[%j, %j] : memref<${N}x${N}xf64>
      %quot = arith.divf %rest_end, %A_jj fastmath<contract> : f64
      affine.store %quot, %A[%i, %j] : memref<${N}x${N}xf64>
    }
    affine.for %j = affine_map<(i) -> (i)>(%i) to ${N} {
      %rest_start = affine.load %A[%i, %j] : memref<${N}x${N}xf64>
      %rest_end = affine.for %k = 0 to affine_map<(i) -> (i)>(%i)
          iter_args(%rest = %rest_start) -> (f64) {
        %A_ik = affine.load %A[%i, %k] : memref<${N}x${N}xf64>
        %A_kj = affine.load %A[%k, %j] : memref<${N}x${N}xf64>
        %prod = arith.mulf %A_ik, %A_kj fastmath<contract> : f64
        %rest_next = arith.subf %rest, %prod fastmath<contract> : f64
        affine.yield %rest_next : f64
      }
      affine.store %rest_end, %A[%i, %j] : memref<${N}x${N}xf64>
    }
  }
  // L y = b
  affine.for %i = 0 to ${N} {
    %rest_start = affine.load %b[%i] : memref<${N}xf64>
    %rest_end = affine.for %j = 0 to affine_map<(i) -> (i)>(%i)
        iter_args(%rest = %rest_start) -> (f64) {
      %A_ij = affine.load %A[%i, %j] : memref<${N}x${N}xf64>
      %y_j = affine.load %y[%j] : memref<${N}xf64>
      %prod = arith.mulf %A_ij, %y_j fastmath<contract> : f64
      %rest_next = arith.subf %rest, %prod fastmath<contract> : f64
      affine.yield %rest_next : f64
    }
    affine.store %rest_end, %y[%i] : memref<${N}xf64>
  }
  // U x = y
  affine.for %i_back = 0 to ${N} {
    %i = affine.apply affine_map<(back) -> (${N - 1} - back)>(%i_back)
    %rest_start = affine.load %y[%i] : memref<${N}xf64>
    %rest_end = affine.for %j = affine_map<(i) -> (i + 1)>(%i) to ${N}
        iter_args(%rest = %rest_start) -> (f64) {
      %A_ij = affine.load %A[%i, %j] : memref<${N}x${N}xf64>
      %x_j = affine.load %x[%j] : memref<${N}xf64>
      %prod = arith.mulf %A_ij, %x_j fastmath<contract> : f64
      %rest_next = arith.subf %rest, %prod fastmath<contract> : f64
      affine.yield %rest_next : f64
    }
    %A_ii = affine.load %A[%i, %i] : memref<${N}x${N}xf64>
    %quot = arith.divf %rest_end, %A_ii fastmath<contract> : f64
    affine.store %quot, %x[%i] : memref<${N}xf64>
  }
  return
}
