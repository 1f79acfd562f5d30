// Explicit heat diffusion in a cube, from A to B and back at each step.
func.func @kernel(%A: memref<${N}x${N}x${N}xf64>, %B: memref<${N}x${N}x${N}xf64>)
    attributes {no_inline} {
  %eighth = arith.constant 0.125 : f64
  %two = arith.constant 2.0 : f64
  affine.for %t = 0 to ${T} {
    affine.for %i = 1 to ${N - 1} {
      affine.for %j = 1 to ${N - 1} {
        affine.for %k = 1 to ${N - 1} {
          %A_ip1_j_k = affine.load %A[%i + 1, %j, %k] : memref<${N}x${N}x${N}xf64>
          %A_ijk = affine.load %A[%i, %j, %k] : memref<${N}x${N}x${N}xf64>
          %prod = arith.mulf %two, %A_ijk fastmath<contract> : f64
          %diff = arith.subf %A_ip1_j_k, %prod fastmath<contract> : f64
          %A_im1_j_k = affine.load %A[%i - 1, %j, %k] : memref<${N}x${N}x${N}xf64>
          %sum = arith.addf %diff, %A_im1_j_k fastmath<contract> : f64
          %prod2 = arith.mulf %eighth, %sum fastmath<contract> : f64
          %A_i_jp1_k = affine.load %A[%i, %j + 1, %k] : memref<${N}x${N}x${N}xf64>
          %prod3 = arith.mulf %two, %A_ijk fastmath<contract> : f64
          %diff2 = arith.subf %A_i_jp1_k, %prod3 fastmath<contract> : f64
          %A_i_jm1_k = affine.load %A[%i, %j - 1, %k] : memref<${N}x${N}x${N}xf64>
          %sum2 = arith.addf %diff2, %A_i_jm1_k fastmath<contract> : f64
          %prod4 = arith.mulf %eighth, %sum2 fastmath<contract> : f64
          %sum3 = arith.addf %prod2, %prod4 fastmath<contract> : f64
          %A_i_j_kp1 = affine.load %A[%i, %j, %k + 1] : memref<${N}x${N}x${N}xf64>
          %prod5 = arith.mulf %two, %A_ijk fastmath<contract> : f64
          %diff3 = arith.subf %A_i_j_kp1, %prod5 fastmath<contract> : f64
          %A_i_j_km1 = affine.load %A[%i, %j, %k - 1] : memref<${N}x${N}x${N}xf64>
          %sum4 = arith.addf %diff3, %A_i_j_km1 fastmath<contract> : f64
          %prod6 = arith.mulf %eighth, %sum4 fastmath<contract> : f64
          %sum5 = arith.addf %sum3, %prod6 fastmath<contract> : f64
          %sum6 = arith.addf %sum5, %A_ijk fastmath<contract> : f64
          affine.store %sum6, %B[%i, %j, %k] : memref<${N}x${N}x${N}xf64>
        }
      }
    }
    affine.for %i = 1 to ${N - 1} {
      affine.for %j = 1 to ${N - 1} {
        affine.for %k = 1 to ${N - 1} {
          %B_ip1_j_k = affine.load %B[%i + 1, %j, %k] : memref<${N}x${N}x${N}xf64>
          %B_ijk = affine.load %B[%i, %j, %k] : memref<${N}x${N}x${N}xf64>
          %prod = arith.mulf %two, %B_ijk fastmath<contract> : f64
          %diff = arith.subf %B_ip1_j_k, %prod fastmath<contract> : f64
          %B_im1_j_k = affine.load %B[%i - 1, %j, %k] : memref<${N}x${N}x${N}xf64>
          %sum = arith.addf %diff, %B_im1_j_k fastmath<contract> : f64
          %prod2 = arith.mulf %eighth, %sum fastmath<contract> : f64
          %B_i_jp1_k = affine.load %B[%i, %j + 1, %k] : memref<${N}x${N}x${N}xf64>
          %prod3 = arith.mulf %two, %B_ijk fastmath<contract> : f64
          %diff2 = arith.subf %B_i_jp1_k, %prod3 fastmath<contract> : f64
          %B_i_jm1_k = affine.load %B[%i, %j - 1, %k] : memref<${N}x${N}x${N}xf64>
          %sum2 = arith.addf %diff2, %B_i_jm1_k fastmath<contract> : f64
          %prod4 = arith.mulf %eighth, %sum2 fastmath<contract> : f64
          %sum3 = arith.addf %prod2, %prod4 fastmath<contract> : f64
          %B_i_j_kp1 = affine.load %B[%i, %j, %k + 1] : memref<${N}x${N}x${N}xf64>
          %prod5 = arith.mulf %two, %B_ijk fastmath<contract> : f64
          %diff3 = arith.subf %B_i_j_kp1, %prod5 fastmath<contract> : f64
          %B_i_j_km1 = affine.load %B[%i, %j, %k - 1] : memref<${N}x${N}x${N}xf64>
          %sum4 = arith.addf %diff3, %B_i_j_km1 fastmath<contract> : f64
          %prod6 = arith.mulf %eighth, %sum4 fastmath<contract> : f64
          %sum5 = arith.addf %sum3, %prod6 fastmath<contract> : f64
          %sum6 = arith.addf %sum5, %B_ijk fastmath<contract> : f64
          affine.store %sum6, %A[%i, %j, %k] : memref<${N}x${N}x${N}xf64>
        }
      }
    }
  }
  return
}
