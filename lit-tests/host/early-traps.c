// The guard runs no load or division that the loops would not run.
// RUN: clang -O1 -Xclang -disable-llvm-passes -S -emit-llvm %s -o %t.ll
// RUN: for options in "" ignore-cost; do \
// RUN:   SKEWER_OPTIONS=$options opt -load-pass-plugin %plugin -passes=skewer %t.ll -o %t.bc && \
// RUN:   llc -O0 -relocation-model=pic -filetype=obj %t.bc -o %t.o && gcc %t.o -lgomp -o %t && %t > %t.out && \
// RUN:   FileCheck %s < %t.out || exit; \
// RUN: done
// CHECK: 0 0 42 0

#include <stdio.h>

int x[4][9000], y[9000] = {[3] = 42};

// As a signed number, `low` is below `high`.
__attribute__((noinline)) void unsigned_load(unsigned low, unsigned high, const int *n) {
  for (unsigned i = low; i < high; i++)
    for (int j = 0; j < *n; j++)
      x[0][j] += 1;
}

__attribute__((noinline)) void unsigned_division(unsigned low, unsigned high, int n, int d) {
  for (unsigned i = low; i < high; i++)
    for (int j = 0; j < n / d; j++)
      x[1][j] += 1;
}

// The first loop sets the pointer that the second follows.
__attribute__((noinline)) void copied_pointer(int **to, const char *from, int n) {
  for (int i = 0; i < sizeof *to; i++)
    ((char *)to)[i] = from[i];
  for (int i = 0; i < n; i++)
    x[2][i] = y[i + **to];
}

// The first loop makes the second empty.
__attribute__((noinline)) void cleared_count(int *counts, int n, int d) {
  for (int i = 0; i < 4; i++)
    counts[i] = 0;
  for (int i = 0; i < counts[1]; i++)
    x[3][i] = y[i + n / d];
}

// As above, but the division says how far the second loop writes into the counts themselves.
__attribute__((noinline)) void cleared_own_count(int *counts, int n, int d) {
  for (int i = 0; i < 4; i++)
    counts[i] = 0;
  for (int i = 0; i < counts[1]; i++)
    counts[i + n / d] = 1;
}

// The first loop sets the pointer that says how far the second writes.
__attribute__((noinline)) void own_pointer(int **to, const char *from) {
  for (int i = 0; i < sizeof *to; i++)
    ((char *)to)[i] = from[i];
  for (int i = 0; i < **to; i++)
    ((char *)to)[i + sizeof *to] = 1;
}

// The first row clears the count before the second, the first with any iteration, would divide.
__attribute__((noinline)) void cleared_in_the_first_row(int *counts, int n, int d, int rows) {
  for (int i = 0; i < rows; i++) {
    for (int j = 0; j < i; j++)
      for (int k = 0; k < counts[0]; k++)
        counts[k + n / d] = j;
    counts[i] = 0;
  }
}

int main(void) {
  int three = 3, *set = &three, *unset = 0, counts[4] = {5000, 5000, 5000, 5000};
  unsigned_load(-1, 5, 0);
  unsigned_division(-1, 5, 7, 0);
  copied_pointer(&unset, (const char *)&set, 5000);
  cleared_count(counts, 3, 0);
  int *pointers[2] = {0};
  counts[1] = 5000, cleared_own_count(counts, 3, 0);
  own_pointer(pointers, (const char *)&set);
  counts[0] = 5000, cleared_in_the_first_row(counts, 3, 0, 4);
  printf("%d %d %d %d\n", x[0][0], x[1][0], x[2][0], x[3][0]);
}
