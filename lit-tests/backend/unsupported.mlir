// RUN: not skewer build %s --backend=cranelift -o %t 2>&1 | FileCheck %s

func.func @extended(%x: f80, %out: memref<f80>) {
  // CHECK: unsupported.mlir:[[@LINE+1]]:10: error: 'ssa.fadd' op on f80 is not supported by Cranelift; use --backend=llvm
  %sum = arith.addf %x, %x : f80
  memref.store %sum, %out[] : memref<f80>
  return
}
