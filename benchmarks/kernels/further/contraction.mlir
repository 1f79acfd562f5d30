// A contraction of two rank-4 tensors over two axes, with both operands transposed.
func.func @kernel(%X: memref<${NA}x${NE}x${NB}x${NF}xf64>,
                  %Y: memref<${ND}x${NF}x${NC}x${NE}xf64>,
                  %Z: memref<${NA}x${NB}x${NC}x${ND}xf64>)
    attributes {no_inline} {
  affine.for %a = 0 to ${NA} {
    affine.for %b = 0 to ${NB} {
      affine.for %c = 0 to ${NC} {
        affine.for %d = 0 to ${ND} {
          affine.for %e = 0 to ${NE} {
            affine.for %f = 0 to ${NF} {
              %X_aebf = affine.load %X[%a, %e, %b, %f] : memref<${NA}x${NE}x${NB}x${NF}xf64>
              %Y_dfce = affine.load %Y[%d, %f, %c, %e] : memref<${ND}x${NF}x${NC}x${NE}xf64>
              %prod = arith.mulf %X_aebf, %Y_dfce fastmath<contract> : f64
              %Z_abcd = affine.load %Z[%a, %b, %c, %d] : memref<${NA}x${NB}x${NC}x${ND}xf64>
              %sum = arith.addf %Z_abcd, %prod fastmath<contract> : f64
              affine.store %sum, %Z[%a, %b, %c, %d] : memref<${NA}x${NB}x${NC}x${ND}xf64>
            }
          }
        }
      }
    }
  }
  return
}
