// Subscripts and bounds from memory: shared when the data allow it, and right when they do not.
// RUN: clang -O2 %s -o %t.plain -lm && %t.plain > %t.expected
// RUN: %sharing clang -O2 %shared && %same
#include "../Inputs/shared.h"

// CHECK: subscripts.c:[[@LINE+3]] in sparse: 1 call, {{.*}} ms, shared among threads
// CHECK-NEXT: in sparse: 2 calls, {{.*}} serial: a subscript from memory led into an array that it writes
KERNEL void sparse(int n, const int *start, const int *column, const double *value, const double *x, double *y) {
  for (int i = 0; i < n; i++) {
    double sum = y[i];
    for (int k = start[i]; k < start[i + 1]; k++)
      sum += value[k] * x[column[k]];
    y[i] = sum;
  }
}

// A value from the written array would steer this one, so it must stop before it reads one.
// CHECK-NEXT: in chase: 1 call, {{.*}} shared
// CHECK-NEXT: in chase: 1 call, {{.*}} serial: a subscript from memory led
KERNEL void chase(int n, const int *first, const double *x, double *y) {
  for (int i = 0; i < n; i++)
    y[i] = (i + (int)x[(int)x[first[i] - 3]]) % 9;
}

// CHECK-NEXT: in rows: 1 call, {{.*}} shared
// CHECK-NEXT: in rows: 2 calls, {{.*}} serial: one iteration may touch what another writes
KERNEL void rows(int n, double **x, double **y) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      y[i][j] = y[i][j] / 3 + x[j][i];
}

PLAIN void with_rows(int repeated, int read) {
  static double *x[N], *y[N];
  for (int i = 0; i < N; i++)
    x[i] = a + 2 * N * i, y[i] = a + 2 * N * i + N;
  y[repeated] = y[0];
  x[5] = read ? y[40] + 1 : x[5];
  rows(N, x, y);
}

// The same pointers with other indexes must not get the same answer.
// CHECK-NEXT: in scatter: 1 call, {{.*}} shared
// CHECK-NEXT: in scatter: 1 call, {{.*}} serial: one iteration may touch
KERNEL void scatter(int n, const int *place, const double *x, double *y) {
  for (int i = 0; i < n; i++)
    y[place[i]] = y[place[i]] * 2 + x[i];
}

// CHECK-NEXT: in clamped: 1 call, {{.*}} shared
// CHECK-NEXT: in clamped: 1 call, {{.*}} serial: one iteration may touch
KERNEL void clamped(int n, const double *x, const double *wind, double *y) {
  for (int i = 0; i < n; i++)
    y[i] = x[i > 0 ? i - 1 : 0] + x[wind[i] > 0 ? i + 1 : i];
}

// CHECK-NEXT: in triangle: 1 call, {{.*}} shared
KERNEL void triangle(int n, double *x) {
  for (int i = 0; i < n; i++)
    for (int j = i; j < n; j++)
      x[i * n + j] *= i + 0.5;
}

// The first store changes the bound and a pointer, which the runtime must not follow as it finds them.
struct cursor {
  double *from;
  long count;
};
// CHECK-NEXT: in rebound: 1 call, {{.*}} serial
KERNEL void rebound(struct cursor *each, struct cursor **via, const struct cursor *same, double *y) {
  for (long i = 0; i < same->count; i++) {
    each[i].count = 9, via[i] = each;
    y[i] = (*(struct cursor *const *)each->from)->count;
  }
}

// CHECK-NEXT: in wraps: 1 call, {{.*}} shared
// CHECK-NEXT: in wraps: 1 call, {{.*}} serial
KERNEL void wraps(int n, double *x) {
  for (int i = 0; i < n; i++)
    x[(unsigned char)(i + 7)] = x[(unsigned char)(i + 7)] / 2 + i;
}

int main(void) {
  CASE(sparse(N, start, v, a, b, c));
  CASE(sparse(N, start, v, a, c, c));
  CASE(sparse(N, start, v, c - 200 + LENGTH / 2, b, c + LENGTH / 2));
  CASE(chase(N, v, b + 3, c));
  CASE(chase(N, v, b + 3, b + 20));
  CASE(with_rows(0, 0));
  CASE(with_rows(50, 0));
  CASE(with_rows(0, 1));
  CASE(scatter(N, v, a, b));
  CASE(v[N - 1] = v[0], scatter(N, v, a, b));
  CASE(clamped(N, a, a, b));
  CASE(clamped(N, a, c, a));
  CASE(triangle(N, a));
  static struct cursor cursors[N], *via[N];
  CASE(cursors[0] = (struct cursor){(double *)via, N}, rebound(cursors, via, cursors, a));
  CASE(wraps(200, a));
  CASE(wraps(600, a));
}
