// Where the optimiser expects no gain, or arrays overlap, the host's own loops run, and give the outputs too.
// RUN: env SKEWER_OPTIONS=share=0 clang -O2 -fpass-plugin=%plugin -S -emit-llvm %s -o - | FileCheck %s --check-prefix=IR
// RUN: env SKEWER_OPTIONS=share=0 clang -O2 -fpass-plugin=%plugin %s -o %t && %t | FileCheck %s

// IR-LABEL: @weigh(
// IR: call void @__skewer_nest_
// IR: load i8
// IR: br i1
#include <stdio.h>

__attribute__((noinline)) unsigned weigh(unsigned *to, const unsigned *from, int rows, int columns) {
    unsigned total = 0;
    for (int i = 0; i < rows; i++)
        for (int j = 0; j < columns; j++) total += to[i * columns + j] = from[i * columns + j] * 3 + 1;
    return total;
}

unsigned a[1 << 20], b[1 << 20];

int main(void) {
    // CHECK: 5000 1048576 1048576
    printf("%u ", weigh(a, b, 1, 5000));
    printf("%u ", weigh(a, b, 1024, 1024));
    printf("%u\n", weigh(b, b, 1024, 1024));
}
