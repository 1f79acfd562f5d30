// Maxwell's equations in a plane by finite differences in time, driven along the first row.
func.func @kernel(%ex: memref<${NX}x${NY}xf64>, %ey: memref<${NX}x${NY}xf64>,
                  %hz: memref<${NX}x${NY}xf64>, %source: memref<${T}xf64>)
    attributes {no_inline} {
  %half = arith.constant 0.5 : f64
  %c0_7 = arith.constant 0.7 : f64
  affine.for %t = 0 to ${T} {
    affine.for %j = 0 to ${NY} {
      %source_t = affine.load %source[%t] : memref<${T}xf64>
      affine.store %source_t, %ey[0, %j] : memref<${NX}x${NY}xf64>
    }
    affine.for %i = 1 to ${NX} {
      affine.for %j = 0 to ${NY} {
        %hz_ij = affine.load %hz[%i, %j] : memref<${NX}x${NY}xf64>
        %hz_im1_j = affine.load %hz[%i - 1, %j] : memref<${NX}x${NY}xf64>
        %diff = arith.subf %hz_ij, %hz_im1_j fastmath<contract> : f64
        %prod = arith.mulf %half, %diff fastmath<contract> : f64
        %ey_ij = affine.load %ey[%i, %j] : memref<${NX}x${NY}xf64>
        %diff2 = arith.subf %ey_ij, %prod fastmath<contract> : f64
        affine.store %diff2, %ey[%i, %j] : memref<${NX}x${NY}xf64>
      }
    }
    affine.for %i = 0 to ${NX} {
      affine.for %j = 1 to ${NY} {
        %hz_ij = affine.load %hz[%i, %j] : memref<${NX}x${NY}xf64>
        %hz_i_jm1 = affine.load %hz[%i, %j - 1] : memref<${NX}x${NY}xf64>
        %diff = arith.subf %hz_ij, %hz_i_jm1 fastmath<contract> : f64
        %prod = arith.mulf %half, %diff fastmath<contract> : f64
        %ex_ij = affine.load %ex[%i, %j] : memref<${NX}x${NY}xf64>
        %diff2 = arith.subf %ex_ij, %prod fastmath<contract> : f64
        affine.store %diff2, %ex[%i, %j] : memref<${NX}x${NY}xf64>
      }
    }
    affine.for %i = 0 to ${NX - 1} {
      affine.for %j = 0 to ${NY - 1} {
        %ex_i_jp1 = affine.load %ex[%i, %j + 1] : memref<${NX}x${NY}xf64>
        %ex_ij = affine.load %ex[%i, %j] : memref<${NX}x${NY}xf64>
        %diff = arith.subf %ex_i_jp1, %ex_ij fastmath<contract> : f64
        %ey_ip1_j = affine.load %ey[%i + 1, %j] : memref<${NX}x${NY}xf64>
        %sum = arith.addf %diff, %ey_ip1_j fastmath<contract> : f64
        %ey_ij = affine.load %ey[%i, %j] : memref<${NX}x${NY}xf64>
        %diff2 = arith.subf %sum, %ey_ij fastmath<contract> : f64
        %prod = arith.mulf %c0_7, %diff2 fastmath<contract> : f64
        %hz_ij = affine.load %hz[%i, %j] : memref<${NX}x${NY}xf64>
        %diff3 = arith.subf %hz_ij, %prod fastmath<contract> : f64
        affine.store %diff3, %hz[%i, %j] : memref<${NX}x${NY}xf64>
      }
    }
  }
  return
}
