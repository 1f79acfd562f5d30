// The ways in which people write loops are all raised, and give the bits that plain clang gives.
// RUN: clang -O1 -fno-math-errno -c %s -o %t.o && gcc %t.o %counted -o %t && %t > %t.expected 2> /dev/null
// RUN: env SKEWER_OPTIONS=ignore-cost clang -O1 -fno-math-errno -fpass-plugin=%plugin -Werror -c %s -o %t.o
// RUN: gcc %t.o %counted -o %t && %t 2> %t.log | diff - %t.expected && FileCheck %s < %t.log

// So are the rotated and guarded loops of optimised IR, through opt.
// RUN: clang -O1 -fno-math-errno -fno-builtin-memset -fno-builtin-memcpy -fno-unroll-loops -S -emit-llvm %s -o %t.ll
// RUN: env SKEWER_OPTIONS=ignore-cost opt -load-pass-plugin %plugin -passes=skewer %t.ll | llc -O1 -relocation-model=pic -filetype=obj -o %t.o
// RUN: gcc %t.o %counted -o %t && %t 2> %t.log | diff - %t.expected && FileCheck %s --check-prefix=OPT < %t.log

#include "Inputs/cases.h"
#include <math.h>

KERNEL void by_hand(int n, int m, double *x, const double *y) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      x[i * m + j] += y[j * n + i];
}

KERNEL void padded(long n, double *x, const double *y) {
  for (long i = 0; i <= n; i++)
    for (long j = 0; j <= n; j++)
      x[i * (n + 1) + j] = y[i] * j;
}

KERNEL void sizes(size_t n, size_t m, double x[n][m], const double *y) {
  for (size_t i = 0; i != n; i++)
    for (size_t j = 0; j < m; j++)
      x[i][m - 1 - j] += y[j];
}

KERNEL void wrapping(unsigned n, unsigned from, double *x) {
  for (unsigned i = 0; i < n; i++)
    for (unsigned j = 0; j < n; j++)
      x[from + i * n + j] += i;
}

KERNEL void downwards(int n, double x[][50], const double *y) {
  for (int i = n - 1; i >= 0; i--)
    for (int j = i; j > 0; j -= 3)
      x[i][j] -= y[i - j];
}

KERNEL void walk(int n, int m, double *x, const double *y) {
  for (int i = 0; i < n; i++)
    for (const double *p = y; p != y + m; p++)
      *x++ = *p + i;
}

KERNEL void between(double *first, double *last) {
  while (first < last)
    *first++ *= 3;
}

KERNEL void at_least_once(int n, double *x) {
  int i = 0;
  do
    x[i] += i;
  while (++i < n);
}

KERNEL double used_after(int n, double *x, const double *y) {
  double last = -1;
  int i, j = 5;
  for (i = 0; i < n; i++)
    x[i] = sqrt(y[i]);
  for (j = 2; j < n; j += 2)
    last = last / 2 + x[j];
  return last + 1000 * i + j;
}

KERNEL void row_sums(int n, double x[n][n], double *sums) {
  for (int i = 0; i < n; i++) {
    double sum = 0;
    for (int j = 0; j <= i; j++)
      sum += x[i][j];
    sums[i] = sum;
  }
}

KERNEL void on_data(int n, int *x, const int *y) {
  for (int i = 0; i < n; i++)
    if (y[i] != 0 && x[i] > 0)
      x[i] = x[i] / y[i] + (i - 20) / 3 + (i - 20) % 3;
    else
      x[i] = -x[i];
}

KERNEL void borders(int n, double x[n][n], const double y[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      x[i][j] = i > 0 && j < n - 1 ? y[i - 1][j + 1] : y[i][j];
}

static int least(int x, int y) { return x < y ? x : y; }

KERNEL void blocked(int n, double *x) {
  for (int block = 0; block < n; block += 16)
    for (int i = block; i < least(block + 16, n); i++)
      x[i] += block;
}

struct matrix {
  int rows, columns;
  int *data;
};

KERNEL void in_struct(const struct matrix *m) {
  for (int i = 0; i < m->rows; i++)
    for (int j = 0; j < m->columns; j++)
      m->data[i * m->columns + j] = 3;
}

KERNEL void counted_by(const int *count, int *x) {
  for (int i = 0; i < *count; i++)
    x[i] = 2;
}

// The second loop's bound cannot be read ahead of the first.
KERNEL void late_bound(int n, int *index, const int *lengths, double *x) {
  for (int i = 0; i < n; i++)
    index[i] = 1;
  for (int i = 0; i < lengths[index[3] * 1000L]; i++)
    x[i] = 2;
}

KERNEL void shifted(int n, int stride, double *x) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      x[i * stride + j] = x[i * stride + j] / 2 + i;
}

KERNEL void narrow(int n, signed char start, double *x) {
  for (int i = 0; i < n; i++)
    x[(signed char)(start + i)] += i;
}

int main(void) {
  // CHECK: by_hand(40, 30, a, b): parallel
  // OPT: by_hand(40, 30, a, b): parallel
  CASE(by_hand(40, 30, a, b));
  // CHECK: by_hand(40, 30, a, a + 5): serial
  CASE(by_hand(40, 30, a, a + 5));
  CASE(by_hand(0, 30, NULL, NULL));
  CASE(by_hand(40, -1, NULL, NULL));
  // CHECK: padded(30, a, b): parallel
  CASE(padded(30, a, b));
  // CHECK: sizes(30, 20, {{.*}}: parallel
  // OPT: sizes(30, 20, {{.*}}: parallel
  CASE(sizes(30, 20, (void *)a, b));
  // CHECK: wrapping(30, 7, a): parallel
  CASE(wrapping(30, 7, a));
  // CHECK: downwards(50, {{.*}}: parallel
  CASE(downwards(50, (void *)a, b));
  // CHECK: walk(30, 20, a, b): parallel
  CASE(walk(30, 20, a, b));
  // CHECK: between(a + 3, a + 900): parallel
  CASE(between(a + 3, a + 900));
  CASE(between(a + 900, a + 3));
  // CHECK: at_least_once(900, a): parallel
  CASE(at_least_once(900, a));
  CASE(at_least_once(-4, a));
  // CHECK: used_after(901, a, b): parallel
  CASE(result = used_after(901, a, b));
  CASE(result = used_after(1, a, b));
  CASE(result = used_after(-3, a, b));
  // CHECK: row_sums(60, {{.*}}: parallel
  CASE(row_sums(60, (void *)a, b));
  // CHECK: on_data(900, u, v): parallel
  // OPT: on_data(900, u, v): parallel
  CASE(on_data(900, u, v));
  // CHECK: borders(40, {{.*}}: parallel
  CASE(borders(40, (void *)a, (void *)b));
  // CHECK: blocked(900, a): parallel
  CASE(blocked(900, a));
  // CHECK: in_struct({{.*}}30, 20, u}): parallel
  CASE(in_struct(&(struct matrix){30, 20, u}));
  CASE(in_struct(&(struct matrix){0, 20, NULL}));

  // The assumptions fail in these, so the original loops run.
  // CHECK: counted_by(v + 1, u): parallel
  CASE(counted_by(v + 1, u));
  // CHECK: counted_by(v + 1, v): serial
  CASE(counted_by(v + 1, v));
  CASE(u[3] = 1 << 30, late_bound(900, u, v, a));
  // CHECK: shifted(40, 40, a): parallel
  CASE(shifted(40, 40, a));
  // CHECK: shifted(40, 39, a): serial
  CASE(shifted(40, 39, a));
  CASE(shifted(40, -50, a + 5000));
  // CHECK: narrow(200, -100, a + 128): parallel
  CASE(narrow(200, -100, a + 128));
  // CHECK: narrow(900, 100, a + 128): serial
  CASE(narrow(900, 100, a + 128));
}
