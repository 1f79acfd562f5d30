// A quantised matrix multiply: 8-bit operands and 32-bit sums.
func.func @kernel(%A: memref<${NI}x${NK}xi8>, %B: memref<${NK}x${NJ}xi8>,
                  %C: memref<${NI}x${NJ}xi32>)
    attributes {no_inline} {
  %c0 = arith.constant 0 : i32
  affine.for %i = 0 to ${NI} {
    affine.for %j = 0 to ${NJ} {
      %total_end = affine.for %k = 0 to ${NK} iter_args(%total = %c0) -> (i32) {
        %A_ik = affine.load %A[%i, %k] : memref<${NI}x${NK}xi8>
        %A_ik_wide = arith.extsi %A_ik : i8 to i32
        %B_kj = affine.load %B[%k, %j] : memref<${NK}x${NJ}xi8>
        %B_kj_wide = arith.extsi %B_kj : i8 to i32
        %prod = arith.muli %A_ik_wide, %B_kj_wide : i32
        %total_next = arith.addi %total, %prod : i32
        affine.yield %total_next : i32
      }
      affine.store %total_end, %C[%i, %j] : memref<${NI}x${NJ}xi32>
    }
  }
  return
}
