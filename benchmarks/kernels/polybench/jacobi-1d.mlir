// A three-point average, from A to B and back at each step.
func.func @kernel(%A: memref<${N}xf64>, %B: memref<${N}xf64>)
    attributes {no_inline} {
  %third = arith.constant 0.33333 : f64
  affine.for %t = 0 to ${T} {
    affine.for %i = 1 to ${N - 1} {
      %A_im1 = affine.load %A[%i - 1] : memref<${N}xf64>
      %A_i = affine.load %A[%i] : memref<${N}xf64>
      %sum = arith.addf %A_im1, %A_i fastmath<contract> : f64
      %A_ip1 = affine.load %A[%i + 1] : memref<${N}xf64>
      %sum2 = arith.addf %sum, %A_ip1 fastmath<contract> : f64
      %prod = arith.mulf %third, %sum2 fastmath<contract> : f64
      affine.store %prod, %B[%i] : memref<${N}xf64>
    }
    affine.for %i = 1 to ${N - 1} {
      %B_im1 = affine.load %B[%i - 1] : memref<${N}xf64>
      %B_i = affine.load %B[%i] : memref<${N}xf64>
      %sum = arith.addf %B_im1, %B_i fastmath<contract> : f64
      %B_ip1 = affine.load %B[%i + 1] : memref<${N}xf64>
      %sum2 = arith.addf %sum, %B_ip1 fastmath<contract> : f64
      %prod = arith.mulf %third, %sum2 fastmath<contract> : f64
      affine.store %prod, %A[%i] : memref<${N}xf64>
    }
  }
  return
}
