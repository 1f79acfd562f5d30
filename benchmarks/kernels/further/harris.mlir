// Harris's corner response: Sobel gradients, then their products summed over a 3x3 window.
func.func @kernel(%in: memref<${H + 4}x${W + 4}xf32>, %gx: memref<${H + 2}x${W + 2}xf32>,
                  %gy: memref<${H + 2}x${W + 2}xf32>, %out: memref<${H}x${W}xf32>)
    attributes {no_inline} {
  %two = arith.constant 2.0 : f32
  %zero = arith.constant 0.0 : f32
  %c0_04 = arith.constant 0.04 : f32
  affine.for %y = 0 to ${H + 2} {
    affine.for %x = 0 to ${W + 2} {
      %in_y_xp2 = affine.load %in[%y, %x + 2] : memref<${H + 4}x${W + 4}xf32>
      %in_yx = affine.load %in[%y, %x] : memref<${H + 4}x${W + 4}xf32>
      %diff = arith.subf %in_y_xp2, %in_yx fastmath<contract> : f32
      %in_yp1_xp2 = affine.load %in[%y + 1, %x + 2] : memref<${H + 4}x${W + 4}xf32>
      %in_yp1_x = affine.load %in[%y + 1, %x] : memref<${H + 4}x${W + 4}xf32>
      %diff2 = arith.subf %in_yp1_xp2, %in_yp1_x fastmath<contract> : f32
      %prod = arith.mulf %two, %diff2 fastmath<contract> : f32
      %sum = arith.addf %diff, %prod fastmath<contract> : f32
      %in_yp2_xp2 = affine.load %in[%y + 2, %x + 2] : memref<${H + 4}x${W + 4}xf32>
      %sum2 = arith.addf %sum, %in_yp2_xp2 fastmath<contract> : f32
      %in_yp2_x = affine.load %in[%y + 2, %x] : memref<${H + 4}x${W + 4}xf32>
      %diff3 = arith.subf %sum2, %in_yp2_x fastmath<contract> : f32
      affine.store %diff3, %gx[%y, %x] : memref<${H + 2}x${W + 2}xf32>
    }
  }
  affine.for %y = 0 to ${H + 2} {
    affine.for %x = 0 to ${W + 2} {
      %in_yp2_x = affine.load %in[%y + 2, %x] : memref<${H + 4}x${W + 4}xf32>
      %in_yx = affine.load %in[%y, %x] : memref<${H + 4}x${W + 4}xf32>
      %diff = arith.subf %in_yp2_x, %in_yx fastmath<contract> : f32
      %in_yp2_xp1 = affine.load %in[%y + 2, %x + 1] : memref<${H + 4}x${W + 4}xf32>
      %in_y_xp1 = affine.load %in[%y, %x + 1] : memref<${H + 4}x${W + 4}xf32>
      %diff2 = arith.subf %in_yp2_xp1, %in_y_xp1 fastmath<contract> : f32
      %prod = arith.mulf %two, %diff2 fastmath<contract> : f32
      %sum = arith.addf %diff, %prod fastmath<contract> : f32
      %in_yp2_xp2 = affine.load %in[%y + 2, %x + 2] : memref<${H + 4}x${W + 4}xf32>
      %sum2 = arith.addf %sum, %in_yp2_xp2 fastmath<contract> : f32
      %in_y_xp2 = affine.load %in[%y, %x + 2] : memref<${H + 4}x${W + 4}xf32>
      %diff3 = arith.subf %sum2, %in_y_xp2 fastmath<contract> : f32
      affine.store %diff3, %gy[%y, %x] : memref<${H + 2}x${W + 2}xf32>
    }
  }
  affine.for %y = 0 to ${H} {
    affine.for %x = 0 to ${W} {
      %xx_end, %xy_end, %yy_end = affine.for %r = 0 to 3
          iter_args(%xx = %zero, %xy = %zero, %yy = %zero) -> (f32, f32, f32) {
        %xx_end2, %xy_end2, %yy_end2 = affine.for %s = 0 to 3
            iter_args(%xx2 = %xx, %xy2 = %xy, %yy2 = %yy) -> (f32, f32, f32) {
          %dx = affine.load %gx[%y + %r, %x + %s] : memref<${H + 2}x${W + 2}xf32>
          %dy = affine.load %gy[%y + %r, %x + %s] : memref<${H + 2}x${W + 2}xf32>
          %prod = arith.mulf %dx, %dx fastmath<contract> : f32
          %xx_next = arith.addf %xx2, %prod fastmath<contract> : f32
          %prod2 = arith.mulf %dx, %dy fastmath<contract> : f32
          %xy_next = arith.addf %xy2, %prod2 fastmath<contract> : f32
          %prod3 = arith.mulf %dy, %dy fastmath<contract> : f32
          %yy_next = arith.addf %yy2, %prod3 fastmath<contract> : f32
          affine.yield %xx_next, %xy_next, %yy_next : f32, f32, f32
        }
        affine.yield %xx_end2, %xy_end2, %yy_end2 : f32, f32, f32
      }
      %trace = arith.addf %xx_end, %yy_end fastmath<contract> : f32
      %prod = arith.mulf %xx_end, %yy_end fastmath<contract> : f32
      %prod2 = arith.mulf %xy_end, %xy_end fastmath<contract> : f32
      %diff = arith.subf %prod, %prod2 fastmath<contract> : f32
      %prod3 = arith.mulf %c0_04, %trace fastmath<contract> : f32
      %prod4 = arith.mulf %prod3, %trace fastmath<contract> : f32
      %diff2 = arith.subf %diff, %prod4 fastmath<contract> : f32
      affine.store %diff2, %out[%y, %x] : memref<${H}x${W}xf32>
    }
  }
  return
}
