// Solves L x = b by forward substitution.
func.func @kernel(%L: memref<${N}x${N}xf64>, %x: memref<${N}xf64>, %b: memref<${N}xf64>)
    attributes {no_inline} {
  affine.for %i = 0 to ${N} {
    %b_i = affine.load %b[%i] : memref<${N}xf64>
    affine.store %b_i, %x[%i] : memref<${N}xf64>
    affine.for %j = 0 to affine_map<(i) -> (i)>(%i) {
      %L_ij = affine.load %L[%i, %j] : memref<${N}x${N}xf64>
      %x_j = affine.load %x[%j] : memref<${N}xf64>
      %prod = arith.mulf %L_ij, %x_j fastmath<contract> : f64
      %x_i = affine.load %x[%i] : memref<${N}xf64>
      %diff = arith.subf %x_i, %prod fastmath<contract> : f64
      affine.store %diff, %x[%i] : memref<${N}xf64>
    }
    %L_ii = affine.load %L[%i, %i] : memref<${N}x${N}xf64>
    %x_i = affine.load %x[%i] : memref<${N}xf64>
    %quot = arith.divf %x_i, %L_ii fastmath<contract> : f64
    affine.store %quot, %x[%i] : memref<${N}xf64>
  }
  return
}
