// A 3x3 convolution from CI to CO channels, channels last, with a bias and a ReLU.
func.func @kernel(%in: memref<${B}x${H + 2}x${W + 2}x${CI}xf32>,
                  %weight: memref<3x3x${CI}x${CO}xf32>, %bias: memref<${CO}xf32>,
                  %out: memref<${B}x${H}x${W}x${CO}xf32>)
    attributes {no_inline} {
  %zero = arith.constant 0.0 : f32
  affine.for %b = 0 to ${B} {
    affine.for %y = 0 to ${H} {
      affine.for %x = 0 to ${W} {
        affine.for %o = 0 to ${CO} {
          %total_start = affine.load %bias[%o] : memref<${CO}xf32>
          %total_end = affine.for %r = 0 to 3 iter_args(%total = %total_start) -> (f32) {
            %total_end2 = affine.for %s = 0 to 3 iter_args(%total2 = %total) -> (f32) {
              %total_end3 = affine.for %c = 0 to ${CI} iter_args(%total3 = %total2) -> (f32) {
                %in_b_ypr_xps_c = affine.load %in[%b, %y + %r, %x + %s, %c] : memref<${B}x${H + 2}x${W + 2}x${CI}xf32>
                %weight_rsco = affine.load %weight[%r, %s, %c, %o] : memref<3x3x${CI}x${CO}xf32>
                %prod = arith.mulf %in_b_ypr_xps_c, %weight_rsco fastmath<contract> : f32
                %total_next = arith.addf %total3, %prod fastmath<contract> : f32
                affine.yield %total_next : f32
              }
              affine.yield %total_end3 : f32
            }
            affine.yield %total_end2 : f32
          }
          %greater = arith.cmpf ogt, %total_end, %zero : f32
          %chosen = arith.select %greater, %total_end, %zero : f32
          affine.store %chosen, %out[%b, %y, %x, %o] : memref<${B}x${H}x${W}x${CO}xf32>
        }
      }
    }
  }
  return
}
