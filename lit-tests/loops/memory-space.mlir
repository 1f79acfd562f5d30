// The test for overlap takes an array apart within its own memory space.
// RUN: skewer-opt %s --poly-extract --poly-schedule --poly-generate | FileCheck %s

// CHECK: memref.extract_strided_metadata {{.*}} -> memref<f32, 1>
func.func @copy(%from: memref<?xf32, 1>, %to: memref<?xf32, 1>, %n: index) {
  affine.for %i = 0 to %n {
    %x = affine.load %from[%i] : memref<?xf32, 1>
    affine.store %x, %to[%i] : memref<?xf32, 1>
  }
  return
}
