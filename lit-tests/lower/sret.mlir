// RUN: not skewer build %s --target=aarch64-linux-gnu -o %t.o 2>&1 | FileCheck %s

// The pointer belongs in x8, which `ssa` cannot say.
// CHECK: sret.mlir:[[@LINE+1]]:1: error: 'llvm.func' op has an sret argument, which is not supported on aarch64
llvm.func @make(!llvm.ptr {llvm.sret = !llvm.array<4 x i64>})

llvm.func @fill(%result: !llvm.ptr) {
  llvm.call @make(%result) : (!llvm.ptr) -> ()
  llvm.return
}
