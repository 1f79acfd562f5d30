// Summaries and the plans that name them do not change what a program needs in order to link, nor which function runs.
// DEFINE: %{cc} = env SKEWER_OPTIONS=ignore-cost,tiles=0 clang -O2 -ffunction-sections -fpass-plugin=%plugin %s
// RUN: %{cc} -c -DCALLEES -o %t.o
// RUN: %{cc} %t.o -Wl,--gc-sections -o %t && SKEWER_REPORT=1 %t 2>&1 | FileCheck %s
// CHECK-DAG: in main: 1 call, {{.*}} shared
// CHECK-DAG: 1000

// RUN: clang -O2 -c -DOTHER %s -o %t.other.o
// RUN: %{cc} %t.other.o %t.o -Wl,--gc-sections,--allow-multiple-definition -o %t && SKEWER_REPORT=1 %t 2>&1 | FileCheck %s --check-prefix=OTHER
// RUN: clang -O2 -c -DOTHER -Dstep=__wrap_step %s -o %t.other.o
// RUN: %{cc} %t.other.o %t.o -Wl,--gc-sections,--wrap=step -o %t && SKEWER_REPORT=1 %t 2>&1 | FileCheck %s --check-prefix=OTHER
// OTHER-DAG: in main: 1 call, {{.*}} serial: it calls a function that has unknown effects
// OTHER-DAG: 500500

// No file defines these.
void bad_size(int n), missing(double *x);
extern double nowhere;

void step(double *x, int n);

#if defined(OTHER)
void step(double *x, int n) { *x = x[-1] + 1; }

#elif defined(CALLEES)
void step(double *x, int n) {
  if (__builtin_constant_p(n) && n < 0)
    bad_size(n), nowhere = 1;
  *x += 1;
}
void unused(double *x) { *x *= 2, missing(x); }

#else
#include <stdio.h>
double x[1001];
int main(int count, char **arguments) {
  for (int i = 1; i <= 1000; i++) {
    if (__builtin_constant_p(count) && count < 0)
      bad_size(count);
    step(x + i, count);
  }
  double sum = 0;
#pragma clang loop vectorize(disable)
  for (int i = 1; i <= 1000; i++)
    sum += x[i];
  printf("%.0f\n", sum);
}
#endif
