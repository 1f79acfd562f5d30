// A directive that nothing will follow gets a remark.
// RUN: skewer build %s -o /dev/null --remarks -O0 2>&1 | FileCheck %s
// RUN: skewer build %s -o /dev/null --remarks -O1 2>&1 | FileCheck %s
// RUN: skewer build %s -o /dev/null --remarks --check-bounds 2>&1 | FileCheck %s
// RUN: skewer build %s -o /dev/null -O1 2>&1 | count 0
// RUN: skewer build %s -o /dev/null --remarks 2>&1 | not grep ignored

func.func @fill(%array: memref<64xf32>, %value: f32) {
  // CHECK: :[[@LINE+1]]:3: remark: the directives are ignored
  affine.for %i = 0 to 64 {
    affine.store %value, %array[%i] : memref<64xf32>
  } {skewer.schedule = "vectorize(1, 4)"}
  return
}
