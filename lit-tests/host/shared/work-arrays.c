// Arrays that all iterations use: each thread gets a copy only if nothing passes through them, and they end as they would.
// RUN: clang -O2 %s -o %t.plain -lm && %t.plain > %t.expected
// RUN: %sharing clang -O2 %shared && %same
#include "../Inputs/shared.h"

// CHECK: in lines: 2 calls, {{.*}} shared
// CHECK-NEXT: in lines: 2 calls, {{.*}} serial: one iteration may touch
KERNEL void lines(int n, int filled, int used, double *x, double *work) {
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < filled; j++)
      work[j] = x[i * n + j] * 2;
    for (int j = 1; j < used; j++)
      x[i * n + j] = work[j] - work[j - 1];
    work[n] = i;
  }
}

// What the array ends as depends on the data.
// CHECK-NEXT: in sometimes: 1 call, {{.*}} serial: a work array may carry values
KERNEL void sometimes(int n, double *x, double *last) {
  for (int i = 0; i < n; i++) {
    if (x[i] > 60)
      *last = i;
    x[i] += 1;
  }
}

static double scratch[N], scale;
__attribute__((noinline)) static void fill(int n, const double *from) {
  for (int j = 0; j < n; j += 2) {
    scratch[j] = from[j];
    if (j + 1 == n)
      break;
    scratch[j + 1] = from[j + 1] * scale;
  }
}

// CHECK-NEXT: in globals: 1 call, {{.*}} shared
KERNEL double globals(int n, double *x) {
  for (int i = 0; i < n; i++) {
    scale = i;
    fill(2, x + i * n);
    x[i * n] = scratch[1] + scratch[0] + scratch[9];
  }
  return scale + scratch[1];
}

struct pair {
  double re, im;
};
// CHECK-NEXT: in locals: 1 call, {{.*}} shared
KERNEL void locals(int n, int m, struct pair *x, const int *order) {
  for (int i = 0; i < n; i++) {
    struct pair fixed[N], varying[m];
    for (int j = 0; j < m; j++)
      fixed[j] = varying[j] = x[i * m + j];
    for (int j = 0; j < m; j++)
      x[i * m + j] = j % 2 ? fixed[order[j]] : varying[order[j]];
  }
}

// A gathered read leads into the work array, after the last thread has already written that.
// CHECK-NEXT: in gathered: 1 call, {{.*}} shared
// CHECK-NEXT: in gathered: 1 call, {{.*}} serial: a subscript from memory led into
KERNEL void gathered(int n, double *x, double *work, const double *from, const int *order) {
  for (int i = 0; i < n; i++) {
    double first = from[order[i]];
    for (int j = 0; j < 4; j++)
      work[j] = first + j;
    x[i] = work[1] * work[3];
  }
}

int main(void) {
  CASE(lines(N, N, N, a, b));
  CASE(lines(N, N / 2, N, a, b));
  CASE(lines(N, N, N + 1, a, b));
  CASE(lines(N, N, N, a, a + 500));
  CASE(sometimes(N, a, b));
  CASE(scratch[9] = 5, data.result = globals(N, a));
  CASE(locals(N, N, (struct pair *)a, v));
  CASE(gathered(N, a, b, c, v));
  CASE(gathered(N, a, b, b, v));
}
