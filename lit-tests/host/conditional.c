// An array's bounds cover accesses that a condition on data skips, and there may be no memory there.
// RUN: env SKEWER_OPTIONS=ignore-cost clang -O1 -fpass-plugin=%plugin -Werror -c %s -o %t.o
// RUN: gcc %t.o -lgomp -o %t && %t | FileCheck %s
// CHECK: 0 7 0

#include <stdio.h>

__attribute__((noinline)) void gather(int n, const int *wanted, const int *from, int *to) {
  for (int i = 0; i < n; i++)
    to[i] = wanted[i] ? from[i] : 7;
}

__attribute__((noinline)) void scatter(int n, const int *wanted, int *to) {
  for (int i = 0; i < n; i++)
    if (wanted[i])
      to[i] = i;
}

int never[5000], copy[5000];
const int constant[5000] = {0, 1};
int *volatile nowhere;

int main(void) {
  gather(5000, never, nowhere, copy);
  scatter(5000, never, nowhere);
  scatter(5000, never, (int *)constant);
  printf("%d %d %d\n", never[9], copy[9], constant[9]);
}
