// A five-point average, from A to B and back at each step.
func.func @kernel(%A: memref<${N}x${N}xf64>, %B: memref<${N}x${N}xf64>)
    attributes {no_inline} {
  %fifth = arith.constant 0.2 : f64
  affine.for %t = 0 to ${T} {
    affine.for %i = 1 to ${N - 1} {
      affine.for %j = 1 to ${N - 1} {
        %A_ij = affine.load %A[%i, %j] : memref<${N}x${N}xf64>
        %A_i_jm1 = affine.load %A[%i, %j - 1] : memref<${N}x${N}xf64>
        %sum = arith.addf %A_ij, %A_i_jm1 fastmath<contract> : f64
        %A_i_jp1 = affine.load %A[%i, %j + 1] : memref<${N}x${N}xf64>
        %sum2 = arith.addf %sum, %A_i_jp1 fastmath<contract> : f64
        %A_ip1_j = affine.load %A[%i + 1, %j] : memref<${N}x${N}xf64>
        %sum3 = arith.addf %sum2, %A_ip1_j fastmath<contract> : f64
        %A_im1_j = affine.load %A[%i - 1, %j] : memref<${N}x${N}xf64>
        %sum4 = arith.addf %sum3, %A_im1_j fastmath<contract> : f64
        %prod = arith.mulf %fifth, %sum4 fastmath<contract> : f64
        affine.store %prod, %B[%i, %j] : memref<${N}x${N}xf64>
      }
    }
    affine.for %i = 1 to ${N - 1} {
      affine.for %j = 1 to ${N - 1} {
        %B_ij = affine.load %B[%i, %j] : memref<${N}x${N}xf64>
        %B_i_jm1 = affine.load %B[%i, %j - 1] : memref<${N}x${N}xf64>
        %sum = arith.addf %B_ij, %B_i_jm1 fastmath<contract> : f64
        %B_i_jp1 = affine.load %B[%i, %j + 1] : memref<${N}x${N}xf64>
        %sum2 = arith.addf %sum, %B_i_jp1 fastmath<contract> : f64
        %B_ip1_j = affine.load %B[%i + 1, %j] : memref<${N}x${N}xf64>
        %sum3 = arith.addf %sum2, %B_ip1_j fastmath<contract> : f64
        %B_im1_j = affine.load %B[%i - 1, %j] : memref<${N}x${N}xf64>
        %sum4 = arith.addf %sum3, %B_im1_j fastmath<contract> : f64
        %prod = arith.mulf %fifth, %sum4 fastmath<contract> : f64
        affine.store %prod, %A[%i, %j] : memref<${N}x${N}xf64>
      }
    }
  }
  return
}
