// Attention with NH heads over N tokens: O = softmax(scale Q K^T) V.
func.func @kernel(%scale: f32, %Q: memref<${NH}x${N}x${D}xf32>, %K: memref<${NH}x${N}x${D}xf32>,
                  %V: memref<${NH}x${N}x${D}xf32>, %S: memref<${NH}x${N}x${N}xf32>,
                  %O: memref<${NH}x${N}x${D}xf32>)
    attributes {no_inline} {
  %zero = arith.constant 0.0 : f32
  affine.for %h = 0 to ${NH} {
    affine.for %i = 0 to ${N} {
      affine.for %j = 0 to ${N} {
        %dot_end = affine.for %d = 0 to ${D} iter_args(%dot = %zero) -> (f32) {
          %Q_hid = affine.load %Q[%h, %i, %d] : memref<${NH}x${N}x${D}xf32>
          %K_hjd = affine.load %K[%h, %j, %d] : memref<${NH}x${N}x${D}xf32>
          %prod = arith.mulf %Q_hid, %K_hjd fastmath<contract> : f32
          %dot_next = arith.addf %dot, %prod fastmath<contract> : f32
          affine.yield %dot_next : f32
        }
        %prod = arith.mulf %scale, %dot_end fastmath<contract> : f32
        affine.store %prod, %S[%h, %i, %j] : memref<${NH}x${N}x${N}xf32>
      }
    }
    affine.for %i = 0 to ${N} {
      %peak_start = affine.load %S[%h, %i, 0] : memref<${NH}x${N}x${N}xf32>
      %peak_end = affine.for %j = 1 to ${N} iter_args(%peak = %peak_start) -> (f32) {
        %S_hij = affine.load %S[%h, %i, %j] : memref<${NH}x${N}x${N}xf32>
        %greater = arith.cmpf ogt, %S_hij, %peak : f32
        %peak_next = arith.select %greater, %S_hij, %peak : f32
        affine.yield %peak_next : f32
      }
      %total_end = affine.for %j = 0 to ${N} iter_args(%total = %zero) -> (f32) {
        %S_hij = affine.load %S[%h, %i, %j] : memref<${NH}x${N}x${N}xf32>
        %diff = arith.subf %S_hij, %peak_end fastmath<contract> : f32
        %exp = math.exp %diff fastmath<contract> : f32
        affine.store %exp, %S[%h, %i, %j] : memref<${NH}x${N}x${N}xf32>
        %S_hij2 = affine.load %S[%h, %i, %j] : memref<${NH}x${N}x${N}xf32>
        %total_next = arith.addf %total, %S_hij2 fastmath<contract> : f32
        affine.yield %total_next : f32
      }
      affine.for %j = 0 to ${N} {
        %S_hij = affine.load %S[%h, %i, %j] : memref<${NH}x${N}x${N}xf32>
        %quot = arith.divf %S_hij, %total_end fastmath<contract> : f32
        affine.store %quot, %S[%h, %i, %j] : memref<${NH}x${N}x${N}xf32>
      }
    }
    affine.for %i = 0 to ${N} {
      affine.for %d = 0 to ${D} {
        affine.store %zero, %O[%h, %i, %d] : memref<${NH}x${N}x${D}xf32>
        affine.for %j = 0 to ${N} {
          %S_hij = affine.load %S[%h, %i, %j] : memref<${NH}x${N}x${N}xf32>
          %V_hjd = affine.load %V[%h, %j, %d] : memref<${NH}x${N}x${D}xf32>
          %prod = arith.mulf %S_hij, %V_hjd fastmath<contract> : f32
          %O_hid = affine.load %O[%h, %i, %d] : memref<${NH}x${N}x${D}xf32>
          %sum = arith.addf %O_hid, %prod fastmath<contract> : f32
          affine.store %sum, %O[%h, %i, %d] : memref<${NH}x${N}x${D}xf32>
        }
      }
    }
  }
  return
}
