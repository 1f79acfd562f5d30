// Vectors have the processor's full width, and -g records lines.
// RUN: skewer build %s --backend=llvm --emit=asm --target=x86_64 --cpu=x86-64 | FileCheck %s --check-prefix=SSE
// RUN: skewer build %s --backend=llvm --emit=asm --target=x86_64 --cpu=x86-64-v3 | FileCheck %s --check-prefix=AVX2
// RUN: skewer build %s --backend=llvm --emit=asm --target=x86_64 --cpu=x86-64-v4 | FileCheck %s --check-prefix=AVX512
// RUN: skewer build %s --backend=llvm --emit=asm --target=aarch64-linux-gnu | FileCheck %s --check-prefix=NEON
// RUN: skewer build %s --backend=llvm -g -o %t.o && llvm-dwarfdump --verify %t.o
// RUN: llvm-objdump --disassemble --line-numbers %t.o | FileCheck %s --check-prefix=LINES

// SSE: mulps {{.*}}%xmm
// AVX2: vmulps {{.*}}%ymm
// AVX512: vmulps {{.*}}%zmm
// NEON: fmul v{{[0-9]+}}.4s
func.func @square(%values: memref<1024xf32>) {
  affine.for %i = 0 to 1024 {
    %value = affine.load %values[%i] : memref<1024xf32>
    // LINES: targets.mlir:[[@LINE+1]]
    %square = arith.mulf %value, %value : f32
    affine.store %square, %values[%i] : memref<1024xf32>
  }
  return
}
