// A loop is shared around calls into another file, as far as the summaries that the linker finds allow.
// RUN: clang -O2 -c -DCALLEES %s -o %t.plain.o && clang -O2 %s %t.plain.o -o %t.plain -lm && %t.plain > %t.expected
// RUN: %sharing clang -O2 -fpass-plugin=%plugin -c -DCALLEES %s -o %t.o
// RUN: %sharing clang -O2 %t.o %shared && %same
// RUN: %sharing clang -O2 -flto -fpass-plugin=%plugin -c -DCALLEES %s -o %t.lto.o
// RUN: %sharing clang -O2 -flto %t.lto.o %shared && %same

// Callees that were compiled without the plugin have no summary.
// RUN: %sharing clang -O2 %t.plain.o %shared && %t | diff - %t.expected
// RUN: SKEWER_REPORT=1 %t 2>&1 > /dev/null | FileCheck %s --check-prefix=UNKNOWN --implicit-check-not=shared
// UNKNOWN: in rows: {{.*}} serial: it calls a function that has unknown effects, or was compiled without the plugin

// Nor has a function that takes the place of the one that was summarised.
// RUN: %sharing clang -O2 -fPIC -fpass-plugin=%plugin -c -DCALLEES %s -o %t.pic.o
// RUN: %sharing clang -O2 -fPIC -shared -fpass-plugin=%plugin -Dmain=run %s %t.pic.o -o %t.so -lm
// RUN: clang -DINTERPOSER %s %t.so -o %t.host && SKEWER_REPORT=1 %t.host 2>&1 | FileCheck %s --check-prefix=OTHER
// OTHER: in rows: {{.*}} serial: it calls a function that has unknown effects
// OTHER: in values: {{.*}} shared

void scale(double *row, int n);
double root(double x);
void fill(double *work, const int *n, double value);
double total(const double *work, const int *n);
void count_down(double *x, int *n);
void keep(double *work, double **place);
void set_row(int i, int n);
extern double table[];

#if defined(INTERPOSER)
int run(void), calls;
void scale(double *row, int n) { *row = calls++; }
int main(void) { return run(); }

#elif defined(CALLEES)
#include <math.h>
#include <stdio.h>
double table[4000];
void scale(double *row, int n) {
  if (n > 100)
    puts("long");
  for (int j = 0; j < n; j++)
    row[j] *= 1.5;
}
double root(double x) { return sqrt(x) + log(x + 80); }
void fill(double *work, const int *n, double value) {
  for (int j = 0; j < *n; j++)
    work[j] = value + j;
}
double total(const double *work, const int *n) {
  double sum = 0;
  for (int j = 0; j < *n; j++)
    sum += work[j];
  return sum;
}
void count_down(double *x, int *n) { *x = --*n; }
void keep(double *work, double **place) { *work = 1, *place = work; }
void set_row(int i, int n) {
  for (int j = 0; j < n; j++)
    table[i * 60 + j] = i + 0.5 * j;
}

#else
#include "../Inputs/shared.h"

// CHECK: in rows: 1 call, {{.*}} shared
// CHECK-NEXT: in rows: 1 call, {{.*}} serial: one iteration may touch
// CHECK-NEXT: in rows: 1 call, {{.*}} serial: it may leave early
KERNEL void rows(int n, int stride, int length, double *x) {
  for (int i = 0; i < n; i++)
    scale(x + i * stride, length);
}

// CHECK-NEXT: in values: 1 call, {{.*}} shared
KERNEL void values(int n, double *x, const double *y) {
  for (int i = 0; i < n; i++)
    x[i] = root(y[i]);
}

// Only the callees write and read the work array, whose length they take by reference.
// CHECK: in work_array: 2 calls, {{.*}} shared
// CHECK-NEXT: in work_array: 1 call, {{.*}} serial: one iteration may touch
KERNEL void work_array(int n, int filled, int used, double *x, double *work) {
  for (int i = 0; i < n; i++) {
    int length = filled;
    fill(work, &length, x[i]);
    length = used;
    x[i] = total(work, &length);
  }
}

// CHECK-NEXT: in carried: 1 call, {{.*}} serial: a work array may carry values
KERNEL void carried(int n, double *x, double *work) {
  for (int i = 0; i < n; i++) {
    x[i] = total(work, &n);
    fill(work, &n, x[i]);
  }
}

// CHECK-NEXT: in only_read: 1 call, {{.*}} shared
// CHECK-NEXT: in only_read: 1 call, {{.*}} serial: one iteration may touch
KERNEL void only_read(int n, double *x, const double *y) {
  for (int i = 0; i < n; i++) {
    int length = i + 1;
    x[i] = total(y, &length) + y[0];
  }
}

// CHECK-NEXT: in changed_variable: 1 call, {{.*}} serial
KERNEL void changed_variable(int n, double *x) {
  for (int i = 0; i < n; i++) {
    int left = i;
    count_down(x + i, &left);
    x[i] += left;
  }
}

// The same where LLVM duplicates the call, as it would if the variable could not change.
// CHECK-NEXT: in changed_flag: 1 call, {{.*}} serial
KERNEL void changed_flag(int n, double *x, double *y) {
  for (int i = 0; i < n; i++) {
    int flag = i % 3 & 1;
    if (flag)
      y[i] = 1;
    count_down(x + i, &flag);
    if (flag)
      y[i] += 2;
  }
}

// The address of a thread's copy must not get out.
// CHECK-NEXT: in kept_address: 1 call, {{.*}} serial
static double *places[N];
KERNEL double kept_address(int n, double *work) {
  for (int i = 0; i < n; i++)
    keep(work, places + i);
  return places[0] - work;
}

// The callee writes a global, which the loop may also read.
// CHECK: in by_number: 1 call, {{.*}} shared
// CHECK-NEXT: in by_number: 2 calls, {{.*}} serial: one iteration may touch
KERNEL double by_number(int n, int length, double *x, const double *y) {
  for (int i = 0; i < n; i++) {
    set_row(i, length);
    x[i] = y[i];
  }
  return table[61] + table[120];
}

int main(void) {
  CASE(rows(N, N, N, a));
  CASE(rows(N, N, N + 1, a));
  CASE(rows(N, 200, 101, a));
  CASE(values(LENGTH, b, a));
  CASE(work_array(N, 20, 20, a, b));
  CASE(work_array(N, 20, 30, a, b));
  CASE(work_array(N, 20, 20, a, a + 50));
  CASE(carried(N, a, b));
  CASE(only_read(N, a, b));
  CASE(only_read(N, a + 1, a));
  CASE(changed_variable(N, a));
  CASE(changed_flag(N, a, b));
  CASE(data.result = kept_address(N, a));
  CASE(data.result = by_number(N, N, a, b));
  CASE(data.result = by_number(N, N + 1, a, b));
  CASE(data.result = by_number(N, N, a, table));
  return 0;
}
#endif
