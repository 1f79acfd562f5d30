// The Euclidean distance from each row of X to each row of Y, with sizes known at run time.
func.func @kernel(%M: index, %N: index, %D: index, %X: memref<?x?xf64>, %Y: memref<?x?xf64>,
                  %out: memref<?x?xf64>)
    attributes {no_inline} {
  %zero = arith.constant 0.0 : f64
  affine.for %i = 0 to %M {
    affine.for %j = 0 to %N {
      %squares_end = affine.for %d = 0 to %D iter_args(%squares = %zero) -> (f64) {
        %X_id = affine.load %X[%i, %d] : memref<?x?xf64>
        %Y_jd = affine.load %Y[%j, %d] : memref<?x?xf64>
        %gap = arith.subf %X_id, %Y_jd fastmath<contract> : f64
        %prod = arith.mulf %gap, %gap fastmath<contract> : f64
        %squares_next = arith.addf %squares, %prod fastmath<contract> : f64
        affine.yield %squares_next : f64
      }
      %root = math.sqrt %squares_end fastmath<contract> : f64
      affine.store %root, %out[%i, %j] : memref<?x?xf64>
    }
  }
  return
}
