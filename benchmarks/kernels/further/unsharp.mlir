// Sharpens an 8-bit image by subtracting a separable 5x5 binomial blur, in integers.
func.func @kernel(%in: memref<${H + 4}x${W + 4}xi8>, %rows: memref<${H + 4}x${W}xi16>,
                  %blur: memref<${H}x${W}xi8>, %out: memref<${H}x${W}xi8>)
    attributes {no_inline} {
  %c4 = arith.constant 4 : i32
  %c6 = arith.constant 6 : i32
  %c128 = arith.constant 128 : i32
  %c8 = arith.constant 8 : i32
  %c2 = arith.constant 2 : i32
  %c0 = arith.constant 0 : i32
  %c255 = arith.constant 255 : i32
  affine.for %y = 0 to ${H + 4} {
    affine.for %x = 0 to ${W} {
      %in_yx = affine.load %in[%y, %x] : memref<${H + 4}x${W + 4}xi8>
      %in_yx_wide = arith.extui %in_yx : i8 to i32
      %in_y_xp1 = affine.load %in[%y, %x + 1] : memref<${H + 4}x${W + 4}xi8>
      %in_y_xp1_wide = arith.extui %in_y_xp1 : i8 to i32
      %prod = arith.muli %c4, %in_y_xp1_wide : i32
      %sum = arith.addi %in_yx_wide, %prod : i32
      %in_y_xp2 = affine.load %in[%y, %x + 2] : memref<${H + 4}x${W + 4}xi8>
      %in_y_xp2_wide = arith.extui %in_y_xp2 : i8 to i32
      %prod2 = arith.muli %c6, %in_y_xp2_wide : i32
      %sum2 = arith.addi %sum, %prod2 : i32
      %in_y_xp3 = affine.load %in[%y, %x + 3] : memref<${H + 4}x${W + 4}xi8>
      %in_y_xp3_wide = arith.extui %in_y_xp3 : i8 to i32
      %prod3 = arith.muli %c4, %in_y_xp3_wide : i32
      %sum3 = arith.addi %sum2, %prod3 : i32
      %in_y_xp4 = affine.load %in[%y, %x + 4] : memref<${H + 4}x${W + 4}xi8>
      %in_y_xp4_wide = arith.extui %in_y_xp4 : i8 to i32
      %sum4 = arith.addi %sum3, %in_y_xp4_wide : i32
      %narrow = arith.trunci %sum4 : i32 to i16
      affine.store %narrow, %rows[%y, %x] : memref<${H + 4}x${W}xi16>
    }
  }
  affine.for %y = 0 to ${H} {
    affine.for %x = 0 to ${W} {
      %rows_yx = affine.load %rows[%y, %x] : memref<${H + 4}x${W}xi16>
      %rows_yx_wide = arith.extsi %rows_yx : i16 to i32
      %rows_yp1_x = affine.load %rows[%y + 1, %x] : memref<${H + 4}x${W}xi16>
      %rows_yp1_x_wide = arith.extsi %rows_yp1_x : i16 to i32
      %prod = arith.muli %c4, %rows_yp1_x_wide : i32
      %sum = arith.addi %rows_yx_wide, %prod : i32
      %rows_yp2_x = affine.load %rows[%y + 2, %x] : memref<${H + 4}x${W}xi16>
      %rows_yp2_x_wide = arith.extsi %rows_yp2_x : i16 to i32
      %prod2 = arith.muli %c6, %rows_yp2_x_wide : i32
      %sum2 = arith.addi %sum, %prod2 : i32
      %rows_yp3_x = affine.load %rows[%y + 3, %x] : memref<${H + 4}x${W}xi16>
      %rows_yp3_x_wide = arith.extsi %rows_yp3_x : i16 to i32
      %prod3 = arith.muli %c4, %rows_yp3_x_wide : i32
      %sum3 = arith.addi %sum2, %prod3 : i32
      %rows_yp4_x = affine.load %rows[%y + 4, %x] : memref<${H + 4}x${W}xi16>
      %rows_yp4_x_wide = arith.extsi %rows_yp4_x : i16 to i32
      %sum4 = arith.addi %sum3, %rows_yp4_x_wide : i32
      %sum5 = arith.addi %sum4, %c128 : i32
      %shifted = arith.shrsi %sum5, %c8 : i32
      %narrow = arith.trunci %shifted : i32 to i8
      affine.store %narrow, %blur[%y, %x] : memref<${H}x${W}xi8>
    }
  }
  affine.for %y = 0 to ${H} {
    affine.for %x = 0 to ${W} {
      %in_yp2_xp2 = affine.load %in[%y + 2, %x + 2] : memref<${H + 4}x${W + 4}xi8>
      %in_yp2_xp2_wide = arith.extui %in_yp2_xp2 : i8 to i32
      %prod = arith.muli %c2, %in_yp2_xp2_wide : i32
      %blur_yx = affine.load %blur[%y, %x] : memref<${H}x${W}xi8>
      %blur_yx_wide = arith.extui %blur_yx : i8 to i32
      %diff = arith.subi %prod, %blur_yx_wide : i32
      %most = arith.maxsi %diff, %c0 : i32
      %least = arith.minsi %most, %c255 : i32
      %narrow = arith.trunci %least : i32 to i8
      affine.store %narrow, %out[%y, %x] : memref<${H}x${W}xi8>
    }
  }
  return
}
