// The shortest distances between all pairs of N vertices.
func.func @kernel(%D: memref<${N}x${N}xi32>)
    attributes {no_inline} {
  affine.for %k = 0 to ${N} {
    affine.for %i = 0 to ${N} {
      affine.for %j = 0 to ${N} {
        %D_ij = affine.load %D[%i, %j] : memref<${N}x${N}xi32>
        %D_ik = affine.load %D[%i, %k] : memref<${N}x${N}xi32>
        %D_kj = affine.load %D[%k, %j] : memref<${N}x${N}xi32>
        %sum = arith.addi %D_ik, %D_kj : i32
        %least = arith.minsi %D_ij, %sum : i32
        affine.store %least, %D[%i, %j] : memref<${N}x${N}xi32>
      }
    }
  }
  return
}
