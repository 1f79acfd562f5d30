// A 5x5 convolution of each channel by its own filter, channels first.
func.func @kernel(%in: memref<${B}x${C}x${H + 4}x${W + 4}xf32>, %weight: memref<${C}x5x5xf32>,
                  %out: memref<${B}x${C}x${H}x${W}xf32>)
    attributes {no_inline} {
  %zero = arith.constant 0.0 : f32
  affine.for %b = 0 to ${B} {
    affine.for %c = 0 to ${C} {
      affine.for %y = 0 to ${H} {
        affine.for %x = 0 to ${W} {
          affine.store %zero, %out[%b, %c, %y, %x] : memref<${B}x${C}x${H}x${W}xf32>
          affine.for %r = 0 to 5 {
            affine.for %s = 0 to 5 {
              %in_b_c_ypr_xps = affine.load %in[%b, %c, %y + %r, %x + %s] : memref<${B}x${C}x${H + 4}x${W + 4}xf32>
              %weight_crs = affine.load %weight[%c, %r, %s] : memref<${C}x5x5xf32>
              %prod = arith.mulf %in_b_c_ypr_xps, %weight_crs fastmath<contract> : f32
              %out_bcyx = affine.load %out[%b, %c, %y, %x] : memref<${B}x${C}x${H}x${W}xf32>
              %sum = arith.addf %out_bcyx, %prod fastmath<contract> : f32
              affine.store %sum, %out[%b, %c, %y, %x] : memref<${B}x${C}x${H}x${W}xf32>
            }
          }
        }
      }
    }
  }
  return
}
