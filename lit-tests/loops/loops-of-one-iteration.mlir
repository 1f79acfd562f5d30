// A loop of one iteration changes nothing, wherever it stands.
// RUN: skewer build %s --emit=ssa --remarks 2>&1 >/dev/null | FileCheck %s

// CHECK: remark: {{.*}}sums in registers, vectorised along loop {{[23]}}, parallel along
func.func @batch_of_one(%a: memref<1x128x384xf32>, %b: memref<1x384x512xf32>, %c: memref<1x128x512xf32>) {
  linalg.batch_matmul ins(%a, %b : memref<1x128x384xf32>, memref<1x384x512xf32>) outs(%c : memref<1x128x512xf32>)
  return
}

// CHECK: remark: {{.*}}vectorised along loop 1
func.func @one_column(%a: memref<5000x1xf32>, %b: memref<5000x1xf32>) {
  linalg.add ins(%a, %b : memref<5000x1xf32>, memref<5000x1xf32>) outs(%b : memref<5000x1xf32>)
  return
}
