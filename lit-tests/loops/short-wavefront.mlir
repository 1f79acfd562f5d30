// Fewer time steps than one tile holds are cut into smaller tiles, so that a wavefront has several to run at once.
// RUN: skewer build --backend=llvm --emit=llvm --remarks --target x86_64-unknown-linux-gnu --cpu x86-64-v3 %s -o %t 2>&1 | FileCheck %s
// CHECK: remark: tiled 16x{{.*}}parallel by wavefronts
func.func @relax(%grid: memref<1500x1500xf64>) {
  affine.for %sweep = 0 to 100 {
    affine.for %i = 1 to 1499 {
      affine.for %j = 1 to 1499 {
        %west = affine.load %grid[%i, %j - 1] : memref<1500x1500xf64>
        %east = affine.load %grid[%i, %j + 1] : memref<1500x1500xf64>
        %north = affine.load %grid[%i - 1, %j] : memref<1500x1500xf64>
        %south = affine.load %grid[%i + 1, %j] : memref<1500x1500xf64>
        %two = arith.addf %west, %east : f64
        %three = arith.addf %two, %north : f64
        %four = arith.divf %three, %south : f64
        affine.store %four, %grid[%i, %j] : memref<1500x1500xf64>
      }
    }
  }
  return
}
