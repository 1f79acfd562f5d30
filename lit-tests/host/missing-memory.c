// A raised array's size comes from its subscripts, and proves nothing: only what the program touches may be touched.
// RUN: clang -O2 -fpass-plugin=%plugin -Werror -c %s -o %t.o
// RUN: gcc %t.o -lgomp -o %t && %t | FileCheck %s

#include <stdio.h>

#define N 300
float weights[N][N], out[N][N];

__attribute__((noinline)) void optional_bias(float *bias) {
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++)
      out[j][i] = weights[j][i] > 0 ? bias[i] * weights[j][i] : 1;
}

int main(void) {
  float *volatile none = 0;
  optional_bias(none);
  // CHECK: 1.0
  printf("%.1f\n", out[5][5]);
}
