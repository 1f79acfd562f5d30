// x1 += A y1 and x2 += A^T y2.
func.func @kernel(%x1: memref<${N}xf64>, %x2: memref<${N}xf64>, %y1: memref<${N}xf64>,
                  %y2: memref<${N}xf64>, %A: memref<${N}x${N}xf64>)
    attributes {no_inline} {
  affine.for %i = 0 to ${N} {
    affine.for %j = 0 to ${N} {
      %A_ij = affine.load %A[%i, %j] : memref<${N}x${N}xf64>
      %y1_j = affine.load %y1[%j] : memref<${N}xf64>
      %prod = arith.mulf %A_ij, %y1_j fastmath<contract> : f64
      %x1_i = affine.load %x1[%i] : memref<${N}xf64>
      %sum = arith.addf %x1_i, %prod fastmath<contract> : f64
      affine.store %sum, %x1[%i] : memref<${N}xf64>
    }
  }
  affine.for %i = 0 to ${N} {
    affine.for %j = 0 to ${N} {
      %A_ji = affine.load %A[%j, %i] : memref<${N}x${N}xf64>
      %y2_j = affine.load %y2[%j] : memref<${N}xf64>
      %prod = arith.mulf %A_ji, %y2_j fastmath<contract> : f64
      %x2_i = affine.load %x2[%i] : memref<${N}xf64>
      %sum = arith.addf %x2_i, %prod fastmath<contract> : f64
      affine.store %sum, %x2[%i] : memref<${N}xf64>
    }
  }
  return
}
