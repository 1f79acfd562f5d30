// Two loops that both carry a dependence run as a pipeline, unless an element needs one above it and to its right.
// RUN: clang -O2 %s -o %t.plain -lm && %t.plain > %t.expected
// RUN: %sharing clang -O2 %shared && %same
#include "../Inputs/shared.h"
#include <math.h>

// CHECK: in relax: 3 calls, {{.*}} shared
// CHECK-NEXT: in relax: 1 call, {{.*}} serial: too little work
// CHECK-NEXT: in relax: 2 calls, {{.*}} serial: one iteration may touch
KERNEL void relax(int n, int m, int pitch, int shift, double *x) {
  for (int i = 1; i <= n; i++)
    for (int j = 1; j <= m; j++) {
      double *own = x + i * pitch + j;
      *own = (own[-1] + own[1] + own[-pitch] + own[shift - pitch] + own[pitch]) / 5;
    }
}

// CHECK-NEXT: in backwards: 1 call, {{.*}} shared
static double pair[2];
KERNEL double backwards(int n, double (*x)[N + 1]) {
  int i, j;
  for (i = n - 1; i >= 0; i--)
    for (j = n - 1; j >= 0; j--) {
      for (int k = 0; k < 2; k++)
        pair[k] = x[i + k][j + 1 - k] * 0.5;
      x[i][j] += pair[0] - pair[1] + x[i + 1][j] / 9 + x[i][j + 1] / 7;
    }
  return pair[0] + i;
}

// CHECK-NEXT: in align: 1 call, {{.*}} shared
KERNEL void align(int n, int *score, const double *one, const double *other) {
  for (int i = 1; i < n; i++)
    for (int j = 1; j < n; j++) {
      int up = score[(i - 1) * n + j], left = score[i * n + j - 1];
      score[i * n + j] = one[i] > other[j] ? score[(i - 1) * n + j - 1] + 1 : up > left ? up : left;
    }
}

// The work array passes from one column to the next.
// CHECK-NEXT: in along_the_row: 1 call, {{.*}} serial: a work array may carry values
KERNEL void along_the_row(int n, double (*x)[N], double *work) {
  for (int i = 1; i < n; i++)
    for (int j = 1; j < n; j++) {
      work[j] = x[i - 1][j] + x[i][j - 1];
      x[i][j] = work[j - 1] / 4;
    }
}

// What is read before a row must not be read again once the row is under way.
// CHECK-NEXT: in before_the_row: 1 call, {{.*}} serial: one iteration may touch
KERNEL void before_the_row(int n, double (*x)[N]) {
  for (int i = 1; i < n; i++) {
    double first = x[i][1];
    for (int j = 1; j < n; j++)
      x[i][j] = (x[i - 1][j] + x[i][j - 1] + first) / 3;
  }
}

// CHECK-NOT: {{local_row|sets_errno|row_starts}}: {{.*}} shared
KERNEL void local_row(int n, double (*x)[N]) {
  for (int i = 1; i < n; i++) {
    double row[N];
    for (int j = 1; j < n; j++) {
      row[j] = x[i - 1][j] + x[i][j - 1];
      x[i][j] = row[j / 2 + (j == 1)] / 4;
    }
  }
}

KERNEL void sets_errno(int n, double (*x)[N]) {
  for (int i = 1; i < n; i++)
    for (int j = 1; j < n; j++)
      x[i][j] = fmin(log(x[i - 1][j]), exp(x[i][j - 1] * 20));
}

KERNEL void row_starts(int n, double (*x)[N]) {
  for (int i = 1; i < n; i++) {
    x[i][0] += 1;
    for (int j = 1; j < n; j++)
      x[i][j] = (x[i - 1][j] + x[i][j - 1]) / 2;
  }
}

int main(void) {
  CASE(relax(N, N, N + 2, 0, a));
  CASE(relax(N, 2, N + 2, -1, a));
  CASE(relax(2, N, N + 2, 0, a));
  CASE(relax(N, 1, N + 2, 0, a));
  CASE(relax(N, N, N + 2, 1, a));
  CASE(relax(N, N, N, 0, a));
  CASE(data.result = backwards(N, (void *)a));
  CASE(align(N, u, a, b));
  CASE(along_the_row(N, (void *)a, b));
  CASE(before_the_row(N, (void *)a));
  CASE(local_row(N, (void *)a));
  CASE(sets_errno(N, (void *)a));
  CASE(row_starts(N, (void *)a));
}
