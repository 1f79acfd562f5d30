// What cannot be raised gets a remark that says why, and the object is exactly what clang makes alone.
// RUN: clang -O2 -g -c %s -o %t.expected
// RUN: env SKEWER_OPTIONS=compiler=false,share=0 clang -O2 -g -c -fpass-plugin=%plugin -Werror %s -o %t.o && cmp %t.o %t.expected
// RUN: env SKEWER_OPTIONS=share=0 clang -O2 -c -fpass-plugin=%plugin %remarks -fno-caret-diagnostics %s -o /dev/null 2>&1 | FileCheck %s

#include <math.h>
void effect(int);

void refused(int n, double *x, volatile int *port, _Atomic int *shared, const int *order) {
  // CHECK: refusals.c:[[@LINE+1]]:3: remark: left as it is: the call of 'effect' at [[@LINE+2]]:5 may have side effects [-Rpass-missed=skewer]
  for (int i = 0; i < n; i++)
    effect(i);
  // CHECK: the store at [[@LINE+2]]:13 is volatile or atomic
  for (int i = 0; i < n; i++)
    port[i] = i;
  // CHECK: is volatile or atomic
  for (int i = 0; i < n; i++)
    shared[i] = i;
  // CHECK: the call of 'log' at [[@LINE+2]]:12 may set errno
  for (int i = 0; i < n; i++)
    x[i] = log(x[i]);
  // CHECK: the store at [[@LINE+2]]:17 has an address that is not affine
  for (int i = 0; i < n; i++)
    x[order[i]] = i;
  // C's division rounds towards zero.
  // CHECK: the store at [[@LINE+2]]:14 has an address that is not affine
  for (int i = -n; i < n; i++)
    x[i / 2] = i;
  // CHECK: the loop at [[@LINE+1]]:3 does not count to a bound that is affine
  for (int i = 1; i < n; i *= 2)
    x[i] = i;
  // CHECK: the loop at [[@LINE+1]]:3 is a single cheap loop
  for (int i = 0; i < n; i++)
    x[i] += 1;
  // CHECK: the loop at [[@LINE+1]]:3 is a single cheap loop
  for (int i = 0; i < 100000; i++)
    x[i] += 1;
  // CHECK: the loop at [[@LINE+1]]:3 only fills memory
  for (int i = 0; i < 16; i++)
    for (int j = 0; j < n; j++)
      x[258 * i + j] = 15;
  // CHECK: the loop at [[@LINE+1]]:3 has too few iterations to gain
  for (int i = 0; i < 4; i++)
    for (int j = 0; j < 4; j++)
      x[4 * i + j] += 1;
  // CHECK: the loop at [[@LINE+1]]:3 has more than one exit
  for (int i = 0; i < n; i++) {
    x[i] += 1;
    if (x[i] > 5)
      break;
  }
}

void into_the_middle(int n, double *x) {
  // CHECK: remark: left as it is: the function jumps into the middle of a loop
  if (n % 2)
    goto odd;
  while (n > 0) {
    x[--n] = 0;
  odd:
    x[--n] = 1;
  }
}

void with_labels(int n, double *x) {
  static void *const places[] = {&&first, &&second};
  // CHECK: refusals.c:[[@LINE+1]]:3: remark: left as it is: the function takes the address of a label
  for (int i = 0; i < n; i++)
    x[i] /= 3;
  goto *places[n % 2];
first:
  effect(1);
second:
  effect(2);
}
