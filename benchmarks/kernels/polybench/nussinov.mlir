// Nussinov's RNA folding: best[i][j] is the most nested pairs among bases i to j.
func.func @kernel(%base: memref<${N}xi8>, %best: memref<${N}x${N}xi32>)
    attributes {no_inline} {
  %c3 = arith.constant 3 : i32
  %c1 = arith.constant 1 : i32
  %c0 = arith.constant 0 : i32
  affine.for %i_back = 0 to ${N} {
    %i = affine.apply affine_map<(back) -> (${N - 1} - back)>(%i_back)
    affine.for %j = affine_map<(i) -> (i + 1)>(%i) to ${N} {
      %best_ij = affine.load %best[%i, %j] : memref<${N}x${N}xi32>
      %best_i_jm1 = affine.load %best[%i, %j - 1] : memref<${N}x${N}xi32>
      %most = arith.maxsi %best_ij, %best_i_jm1 : i32
      affine.store %most, %best[%i, %j] : memref<${N}x${N}xi32>
      %best_ij2 = affine.load %best[%i, %j] : memref<${N}x${N}xi32>
      %best_ip1_j = affine.load %best[%i + 1, %j] : memref<${N}x${N}xi32>
      %most2 = arith.maxsi %best_ij2, %best_ip1_j : i32
      affine.store %most2, %best[%i, %j] : memref<${N}x${N}xi32>
      // Two bases pair if their codes sum to 3, unless they are neighbours.
      affine.if affine_set<(i, j) : (j - i - 2 >= 0)>(%i, %j) {
        %best_ij3 = affine.load %best[%i, %j] : memref<${N}x${N}xi32>
        %best_ip1_jm1 = affine.load %best[%i + 1, %j - 1] : memref<${N}x${N}xi32>
        %base_i = affine.load %base[%i] : memref<${N}xi8>
        %base_i_wide = arith.extsi %base_i : i8 to i32
        %base_j = affine.load %base[%j] : memref<${N}xi8>
        %base_j_wide = arith.extsi %base_j : i8 to i32
        %sum = arith.addi %base_i_wide, %base_j_wide : i32
        %equal = arith.cmpi eq, %sum, %c3 : i32
        %chosen = arith.select %equal, %c1, %c0 : i32
        %sum2 = arith.addi %best_ip1_jm1, %chosen : i32
        %most3 = arith.maxsi %best_ij3, %sum2 : i32
        affine.store %most3, %best[%i, %j] : memref<${N}x${N}xi32>
      } else {
        %best_ij3 = affine.load %best[%i, %j] : memref<${N}x${N}xi32>
        %best_ip1_jm1 = affine.load %best[%i + 1, %j - 1] : memref<${N}x${N}xi32>
        %most3 = arith.maxsi %best_ij3, %best_ip1_jm1 : i32
        affine.store %most3, %best[%i, %j] : memref<${N}x${N}xi32>
      }
      affine.for %k = affine_map<(i) -> (i + 1)>(%i) to affine_map<(j) -> (j)>(%j) {
        %best_ij3 = affine.load %best[%i, %j] : memref<${N}x${N}xi32>
        %best_ik = affine.load %best[%i, %k] : memref<${N}x${N}xi32>
        %best_kp1_j = affine.load %best[%k + 1, %j] : memref<${N}x${N}xi32>
        %sum = arith.addi %best_ik, %best_kp1_j : i32
        %most3 = arith.maxsi %best_ij3, %sum : i32
        affine.store %most3, %best[%i, %j] : memref<${N}x${N}xi32>
      }
    }
  }
  return
}
