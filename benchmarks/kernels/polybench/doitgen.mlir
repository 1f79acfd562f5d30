// Multiplies the last axis of the tensor A by the matrix C, in place, through one scratch row.
func.func @kernel(%A: memref<${NR}x${NQ}x${NP}xf64>, %C: memref<${NP}x${NP}xf64>,
                  %row: memref<${NP}xf64>)
    attributes {no_inline} {
  %zero = arith.constant 0.0 : f64
  affine.for %r = 0 to ${NR} {
    affine.for %q = 0 to ${NQ} {
      affine.for %p = 0 to ${NP} {
        affine.store %zero, %row[%p] : memref<${NP}xf64>
        affine.for %s = 0 to ${NP} {
          %A_rqs = affine.load %A[%r, %q, %s] : memref<${NR}x${NQ}x${NP}xf64>
          %C_sp = affine.load %C[%s, %p] : memref<${NP}x${NP}xf64>
          %prod = arith.mulf %A_rqs, %C_sp fastmath<contract> : f64
          %row_p = affine.load %row[%p] : memref<${NP}xf64>
          %sum = arith.addf %row_p, %prod fastmath<contract> : f64
          affine.store %sum, %row[%p] : memref<${NP}xf64>
        }
      }
      affine.for %p = 0 to ${NP} {
        %row_p = affine.load %row[%p] : memref<${NP}xf64>
        affine.store %row_p, %A[%r, %q, %p] : memref<${NR}x${NQ}x${NP}xf64>
      }
    }
  }
  return
}
