// The message of a trap does not go through a function of the program.
// RUN: not skewer run %s 2>&1 | FileCheck %s
// RUN: not skewer run %s --backend=llvm 2>&1 | FileCheck %s

func.func @write(%buffer: memref<?xf32>, %at: index, %value: f32) {
  memref.store %value, %buffer[%at] : memref<?xf32>
  return
}

func.func @main() {
  %false = arith.constant false
  // CHECK: error: {{.*}}it is so, in function 'main'
  cf.assert %false, "it is so"
  return
}
