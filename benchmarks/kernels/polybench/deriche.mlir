// Deriche's recursive filter: a causal and an anticausal pass along each axis of an image.
func.func @kernel(%alpha: f32, %in: memref<${W}x${H}xf32>, %out: memref<${W}x${H}xf32>,
                  %causal: memref<${W}x${H}xf32>, %anti: memref<${W}x${H}xf32>)
    attributes {no_inline} {
  %minus_two = arith.constant -2.0 : f32
  %one = arith.constant 1.0 : f32
  %two = arith.constant 2.0 : f32
  %zero = arith.constant 0.0 : f32
  %neg_alpha = arith.negf %alpha fastmath<contract> : f32
  %decay = math.exp %neg_alpha fastmath<contract> : f32
  %prod = arith.mulf %minus_two, %alpha fastmath<contract> : f32
  %decay2 = math.exp %prod fastmath<contract> : f32
  %diff = arith.subf %one, %decay fastmath<contract> : f32
  %diff2 = arith.subf %one, %decay fastmath<contract> : f32
  %prod2 = arith.mulf %diff, %diff2 fastmath<contract> : f32
  %prod3 = arith.mulf %two, %alpha fastmath<contract> : f32
  %prod4 = arith.mulf %prod3, %decay fastmath<contract> : f32
  %sum = arith.addf %one, %prod4 fastmath<contract> : f32
  %prod5 = arith.mulf %two, %alpha fastmath<contract> : f32
  %exp = math.exp %prod5 fastmath<contract> : f32
  %diff3 = arith.subf %sum, %exp fastmath<contract> : f32
  %gain = arith.divf %prod2, %diff3 fastmath<contract> : f32
  %prod6 = arith.mulf %gain, %decay fastmath<contract> : f32
  %diff4 = arith.subf %alpha, %one fastmath<contract> : f32
  %back1 = arith.mulf %prod6, %diff4 fastmath<contract> : f32
  %prod7 = arith.mulf %gain, %decay fastmath<contract> : f32
  %sum2 = arith.addf %alpha, %one fastmath<contract> : f32
  %ahead1 = arith.mulf %prod7, %sum2 fastmath<contract> : f32
  %neg_gain = arith.negf %gain fastmath<contract> : f32
  %ahead2 = arith.mulf %neg_gain, %decay2 fastmath<contract> : f32
  %neg_alpha2 = arith.negf %alpha fastmath<contract> : f32
  %feed1 = math.powf %two, %neg_alpha2 fastmath<contract> : f32
  %feed2 = arith.negf %decay2 fastmath<contract> : f32
  // x1, x2 are the last two inputs of a pass, and y1, y2 its last two outputs.
  affine.for %i = 0 to ${W} {
    %x1_end, %y1_end, %y2_end = affine.for %j = 0 to ${H}
        iter_args(%x1 = %zero, %y1 = %zero, %y2 = %zero) -> (f32, f32, f32) {
      %in_ij = affine.load %in[%i, %j] : memref<${W}x${H}xf32>
      %prod8 = arith.mulf %gain, %in_ij fastmath<contract> : f32
      %prod9 = arith.mulf %back1, %x1 fastmath<contract> : f32
      %sum3 = arith.addf %prod8, %prod9 fastmath<contract> : f32
      %prod10 = arith.mulf %feed1, %y1 fastmath<contract> : f32
      %sum4 = arith.addf %sum3, %prod10 fastmath<contract> : f32
      %prod11 = arith.mulf %feed2, %y2 fastmath<contract> : f32
      %sum5 = arith.addf %sum4, %prod11 fastmath<contract> : f32
      affine.store %sum5, %causal[%i, %j] : memref<${W}x${H}xf32>
      %x1_next = affine.load %in[%i, %j] : memref<${W}x${H}xf32>
      %y1_next = affine.load %causal[%i, %j] : memref<${W}x${H}xf32>
      affine.yield %x1_next, %y1_next, %y1 : f32, f32, f32
    }
  }
  affine.for %i = 0 to ${W} {
    %x1_end, %x2_end, %y1_end, %y2_end = affine.for %j_back = 0 to ${H}
        iter_args(%x1 = %zero, %x2 = %zero, %y1 = %zero, %y2 = %zero) -> (f32, f32, f32, f32) {
      %j = affine.apply affine_map<(back) -> (${H - 1} - back)>(%j_back)
      %prod8 = arith.mulf %ahead1, %x1 fastmath<contract> : f32
      %prod9 = arith.mulf %ahead2, %x2 fastmath<contract> : f32
      %sum3 = arith.addf %prod8, %prod9 fastmath<contract> : f32
      %prod10 = arith.mulf %feed1, %y1 fastmath<contract> : f32
      %sum4 = arith.addf %sum3, %prod10 fastmath<contract> : f32
      %prod11 = arith.mulf %feed2, %y2 fastmath<contract> : f32
      %sum5 = arith.addf %sum4, %prod11 fastmath<contract> : f32
      affine.store %sum5, %anti[%i, %j] : memref<${W}x${H}xf32>
      %x1_next = affine.load %in[%i, %j] : memref<${W}x${H}xf32>
      %y1_next = affine.load %anti[%i, %j] : memref<${W}x${H}xf32>
      affine.yield %x1_next, %x1, %y1_next, %y1 : f32, f32, f32, f32
    }
  }
  affine.for %i = 0 to ${W} {
    affine.for %j = 0 to ${H} {
      %causal_ij = affine.load %causal[%i, %j] : memref<${W}x${H}xf32>
      %anti_ij = affine.load %anti[%i, %j] : memref<${W}x${H}xf32>
      %sum3 = arith.addf %causal_ij, %anti_ij fastmath<contract> : f32
      affine.store %sum3, %out[%i, %j] : memref<${W}x${H}xf32>
    }
  }
  affine.for %j = 0 to ${H} {
    %x1_end, %y1_end, %y2_end = affine.for %i = 0 to ${W}
        iter_args(%x1 = %zero, %y1 = %zero, %y2 = %zero) -> (f32, f32, f32) {
      %out_ij = affine.load %out[%i, %j] : memref<${W}x${H}xf32>
      %prod8 = arith.mulf %gain, %out_ij fastmath<contract> : f32
      %prod9 = arith.mulf %back1, %x1 fastmath<contract> : f32
      %sum3 = arith.addf %prod8, %prod9 fastmath<contract> : f32
      %prod10 = arith.mulf %feed1, %y1 fastmath<contract> : f32
      %sum4 = arith.addf %sum3, %prod10 fastmath<contract> : f32
      %prod11 = arith.mulf %feed2, %y2 fastmath<contract> : f32
      %sum5 = arith.addf %sum4, %prod11 fastmath<contract> : f32
      affine.store %sum5, %causal[%i, %j] : memref<${W}x${H}xf32>
      %x1_next = affine.load %out[%i, %j] : memref<${W}x${H}xf32>
      %y1_next = affine.load %causal[%i, %j] : memref<${W}x${H}xf32>
      affine.yield %x1_next, %y1_next, %y1 : f32, f32, f32
    }
  }
  affine.for %j = 0 to ${H} {
    %x1_end, %x2_end, %y1_end, %y2_end = affine.for %i_back = 0 to ${W}
        iter_args(%x1 = %zero, %x2 = %zero, %y1 = %zero, %y2 = %zero) -> (f32, f32, f32, f32) {
      %i = affine.apply affine_map<(back) -> (${W - 1} - back)>(%i_back)
      %prod8 = arith.mulf %ahead1, %x1 fastmath<contract> : f32
      %prod9 = arith.mulf %ahead2, %x2 fastmath<contract> : f32
      %sum3 = arith.addf %prod8, %prod9 fastmath<contract> : f32
      %prod10 = arith.mulf %feed1, %y1 fastmath<contract> : f32
      %sum4 = arith.addf %sum3, %prod10 fastmath<contract> : f32
      %prod11 = arith.mulf %feed2, %y2 fastmath<contract> : f32
      %sum5 = arith.addf %sum4, %prod11 fastmath<contract> : f32
      affine.store %sum5, %anti[%i, %j] : memref<${W}x${H}xf32>
      %x1_next = affine.load %out[%i, %j] : memref<${W}x${H}xf32>
      %y1_next = affine.load %anti[%i, %j] : memref<${W}x${H}xf32>
      affine.yield %x1_next, %x1, %y1_next, %y1 : f32, f32, f32, f32
    }
  }
  affine.for %i = 0 to ${W} {
    affine.for %j = 0 to ${H} {
      %causal_ij = affine.load %causal[%i, %j] : memref<${W}x${H}xf32>
      %anti_ij = affine.load %anti[%i, %j] : memref<${W}x${H}xf32>
      %sum3 = arith.addf %causal_ij, %anti_ij fastmath<contract> : f32
      affine.store %sum3, %out[%i, %j] : memref<${W}x${H}xf32>
    }
  }
  return
}
