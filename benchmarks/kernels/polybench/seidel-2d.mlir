// A nine-point average in place, so that each point sees its updated neighbours.
func.func @kernel(%A: memref<${N}x${N}xf64>)
    attributes {no_inline} {
  %nine = arith.constant 9.0 : f64
  affine.for %t = 0 to ${T} {
    affine.for %i = 1 to ${N - 1} {
      affine.for %j = 1 to ${N - 1} {
        %A_im1_jm1 = affine.load %A[%i - 1, %j - 1] : memref<${N}x${N}xf64>
        %A_im1_j = affine.load %A[%i - 1, %j] : memref<${N}x${N}xf64>
        %sum = arith.addf %A_im1_jm1, %A_im1_j fastmath<contract> : f64
        %A_im1_jp1 = affine.load %A[%i - 1, %j + 1] : memref<${N}x${N}xf64>
        %sum2 = arith.addf %sum, %A_im1_jp1 fastmath<contract> : f64
        %A_i_jm1 = affine.load %A[%i, %j - 1] : memref<${N}x${N}xf64>
        %sum3 = arith.addf %sum2, %A_i_jm1 fastmath<contract> : f64
        %A_ij = affine.load %A[%i, %j] : memref<${N}x${N}xf64>
        %sum4 = arith.addf %sum3, %A_ij fastmath<contract> : f64
        %A_i_jp1 = affine.load %A[%i, %j + 1] : memref<${N}x${N}xf64>
        %sum5 = arith.addf %sum4, %A_i_jp1 fastmath<contract> : f64
        %A_ip1_jm1 = affine.load %A[%i + 1, %j - 1] : memref<${N}x${N}xf64>
        %sum6 = arith.addf %sum5, %A_ip1_jm1 fastmath<contract> : f64
        %A_ip1_j = affine.load %A[%i + 1, %j] : memref<${N}x${N}xf64>
        %sum7 = arith.addf %sum6, %A_ip1_j fastmath<contract> : f64
        %A_ip1_jp1 = affine.load %A[%i + 1, %j + 1] : memref<${N}x${N}xf64>
        %sum8 = arith.addf %sum7, %A_ip1_jp1 fastmath<contract> : f64
        %quot = arith.divf %sum8, %nine fastmath<contract> : f64
        affine.store %quot, %A[%i, %j] : memref<${N}x${N}xf64>
      }
    }
  }
  return
}
