// A function without effects is not thereby a math function, nor the same in every iteration.
// RUN: env SKEWER_OPTIONS=ignore-cost clang -O2 -fpass-plugin=%plugin -Werror -c %s -o %t.o
// RUN: clang -DLIBRARY -c %s -o %t.library.o && gcc %t.o %t.library.o -lgomp -lm -o %t && %t | FileCheck %s
// CHECK: 5 2 1

#ifdef LIBRARY
double fmuladd(double a, double b, double c) { return a + b * c; }
int one(void) { return 1; }
int two(void) { return 2; }
#else
#include <stdio.h>

__attribute__((const)) double fmuladd(double, double, double);
int one(void), two(void);
double x[9000];
int y[2][9000];

__attribute__((noinline)) void named(int n) {
  for (int i = 0; i < n; i++)
    x[i] = fmuladd(i, 2, 1);
}

__attribute__((noinline)) void chosen(int n) {
  for (int i = 0; i < 2; i++) {
    __attribute__((const)) int (*pick)(void) = i ? one : two;
    for (int j = 0; j < n; j++)
      y[i][j + pick()] = j;
  }
}

int main(void) {
  named(5000);
  chosen(5000);
  printf("%.0f %d %d\n", x[3], y[1][3], y[0][3]);
}
#endif
