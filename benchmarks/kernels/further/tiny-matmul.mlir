// C += A B with sizes known at run time, called often on matrices too small for threads.
func.func @kernel(%NI: index, %NJ: index, %NK: index, %A: memref<?x?xf64>, %B: memref<?x?xf64>,
                  %C: memref<?x?xf64>)
    attributes {no_inline} {
  affine.for %i = 0 to %NI {
    affine.for %k = 0 to %NK {
      affine.for %j = 0 to %NJ {
        %A_ik = affine.load %A[%i, %k] : memref<?x?xf64>
        %B_kj = affine.load %B[%k, %j] : memref<?x?xf64>
        %prod = arith.mulf %A_ik, %B_kj fastmath<contract> : f64
        %C_ij = affine.load %C[%i, %j] : memref<?x?xf64>
        %sum = arith.addf %C_ij, %prod fastmath<contract> : f64
        affine.store %sum, %C[%i, %j] : memref<?x?xf64>
      }
    }
  }
  return
}
