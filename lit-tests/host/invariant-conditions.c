// Conditions that a nest does not change leave it whole, whichever way they go. So does a root that may set errno.
// RUN: clang -O1 -c %s -o %t.o && gcc %t.o %counted -o %t && %t > %t.expected 2> /dev/null
// RUN: env SKEWER_OPTIONS=ignore-cost clang -O1 -fpass-plugin=%plugin -Rpass=skewer -Werror -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=REMARK
// RUN: gcc %t.o %counted -o %t && %t 2> %t.log | diff - %t.expected && FileCheck %s < %t.log

#include "Inputs/cases.h"
#include <errno.h>
#include <math.h>

KERNEL void product(int n, double beta, double *z, const double *x, const double *y) {
  // REMARK: invariant-conditions.c:[[@LINE+1]]:3: remark: {{.*}}in registers
  for (int i = 0; i < n; i++) {
    if (beta == 0)
      for (int j = 0; j < n; j++)
        z[i * n + j] = 0;
    else if (beta != 1)
      for (int j = 0; j < n; j++)
        z[i * n + j] *= beta;
    for (int k = 0; k < n; k++)
      for (int j = 0; j < n; j++)
        z[i * n + j] += x[i * n + k] * y[k * n + j];
  }
}

KERNEL void biased(int n, double *x, const double *bias) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      x[i * n + j] = x[i * n + j] / 2 + (bias ? bias[j] : 1);
}

KERNEL void optional(int n, double *x, double *y, const int *length) {
  for (int i = 0; i < n; i++) {
    x[i] /= 3;
    if (length)
      for (int j = 0; j < *length; j++)
        y[i * 20 + j] = x[i];
  }
}

KERNEL int roots(int n, double x[n][n], double shift, int before) {
  errno = before;
  // REMARK: invariant-conditions.c:[[@LINE+1]]:3: remark: {{.*}}parallel
  for (int i = 0; i < n; i++) {
    double root = sqrt(x[i][0] + shift);
    for (int j = 1; j < n; j++)
      x[i][j] = root > 1 ? x[i][j] / root : 0;
  }
  return errno;
}

// It reads errno through a pointer, so it must see each change at once.
KERNEL void watching(int n, double *x, const double *y, const int *watched) {
  for (int i = 0; i < n; i++)
    x[i] = *watched + (sqrt(y[i] + 70) > 3);
}

// Sums that must keep their order run for several columns at a time.
KERNEL void substitute(int n, double x[n][n], const double y[n][n]) {
  // REMARK: invariant-conditions.c:[[@LINE+1]]:3: remark: {{.*}}in registers
  for (int j = 0; j < n; j++)
    for (int i = n - 1; i >= 0; i--) {
      for (int k = i + 1; k < n; k++)
        x[j][i] -= y[i][k] * x[j][k];
      x[j][i] /= 99 + y[i][i];
    }
}

// The guard looks for zeros, so that the nest need not. A zero must still keep an infinity out of the sum.
KERNEL void skipping(int n, double z[n][n], const double x[n][n], const double y[n][n]) {
  // REMARK: invariant-conditions.c:[[@LINE+1]]:3: remark: {{.*}}in registers
  for (int i = 0; i < n; i++)
    for (int k = 0; k <= i; k++)
      if (x[i][k] != 0)
        for (int j = 0; j < n; j++)
          z[i][j] += x[i][k] * y[k][j];
}

int main(void) {
  // CHECK-COUNT-3: product({{.*}}: parallel
  CASE(product(50, 0, a, b, c));
  CASE(product(50, 1, a, b, c));
  CASE(product(50, 0.5, a, b, c));
  // CHECK-COUNT-2: biased({{.*}}: parallel
  CASE(biased(50, a, b));
  CASE(biased(50, a, NULL));
  // CHECK-COUNT-2: optional({{.*}}: parallel
  CASE(optional(500, a, b, v + 1));
  CASE(optional(500, a, b, NULL));
  // CHECK-COUNT-2: roots({{.*}}: parallel
  CASE(result = roots(60, (void *)a, 0, 7));
  CASE(result = roots(60, (void *)a, 100, 7));
  CASE(errno = 0, watching(2000, b, a, &errno));
  // CHECK: substitute({{.*}}: parallel
  CASE(substitute(61, (void *)a, (void *)c));
  // CHECK: b[1] = 0, skipping({{.*}}: parallel
  CASE(b[1] = 0, skipping(50, (void *)a, (void *)b, (void *)c));
  CASE(b[2499] = -0.0, c[2499] = INFINITY, skipping(50, (void *)a, (void *)b, (void *)c));
  CASE(c[0] = -1, c[50] = INFINITY, b[50] = b[51] = 1, skipping(50, (void *)(b + 51), (void *)b, (void *)c));
}
