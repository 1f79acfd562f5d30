// LLVM IR that carries the nests' runtime is input like any other, whether Skewer or the plugin wrote it.
// RUN: skewer build %S/../Inputs/divide.mlir --emit=llvm -o %t.ll && grep -q '^module asm' %t.ll
// RUN: clang -O2 -fpass-plugin=%plugin -I%S/../Inputs %s -S -emit-llvm -o %t.main.ll && grep -q '^module asm' %t.main.ll
// RUN: skewer build %t.ll --emit=llvm -o %t.again.ll && grep -c 'runtime begins' %t.again.ll | grep -x 1
// RUN: for backend in cranelift llvm; do \
// RUN:   skewer build %t.again.ll --backend=$backend -o %t.o && gcc %with-object && %t || exit; \
// RUN:   skewer run %t.main.ll --backend=$backend || exit; \
// RUN: done

// Other assembly beside it is still refused.
// RUN: echo 'module asm "nop"' >> %t.ll && not skewer build %t.ll -o %t.o 2>&1 | FileCheck %s
// CHECK: error: the module has assembly, which is not supported: "nop"

#include "invisible.h"

int main(void) {
  float *from = filled(6), *to = filled(0);
  divide(to, from, 3);
  CHECK_THAT(to[0] == 2 && to[CELLS - 1] == 2 && count_threads() >= 4);
}
