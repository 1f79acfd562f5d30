// Variables and bins that all iterations add to, or choose among.
// RUN: clang -O2 %s -o %t.plain -lm && %t.plain > %t.expected
// RUN: %sharing clang -O2 %shared && %same
#include "../Inputs/shared.h"
#include <math.h>

// CHECK: in histogram: 1 call, {{.*}} shared
// CHECK-NEXT: in histogram: 1 call, {{.*}} serial: one iteration may touch
// CHECK-NEXT: in histogram: 1 call, {{.*}} beyond its bins
KERNEL void histogram(int n, const int *sample, int *count, double *y) {
  for (int i = 0; i < n; i++)
    count[sample[i]] -= i, y[i] += 1;
}

// CHECK-NEXT: in both: 1 call, {{.*}} shared
KERNEL void both(int n, const int *sample, int *count, int *total) {
  for (int i = 0; i < n; i++)
    count[sample[i]]++, total[sample[i]] += i;
}

// CHECK-NEXT: in integers: 1 call, {{.*}} shared
KERNEL double integers(int n, const int *x) {
  int sum = 5, least = 100, any = 0, j = 0;
  unsigned greatest = 3;
  long bits = 1;
  for (int i = 0; i < n; i++)
    for (j = 0; j < N; j++) {
      int each = x[i * N + j];
      sum -= each, bits ^= each;
      if (each < least)
        least = each;
      greatest = greatest > (unsigned)each ? greatest : each;
      if (each == 17)
        any = 4;
    }
  return sum + least * 1e3 + greatest * 0.1 + any * 0.5 + bits * 0.25 + j;
}

// CHECK-NEXT: in skipping: 3 calls, {{.*}} shared
KERNEL double skipping(int n, const double *x, double best) {
  for (int i = 0; i < n; i++)
    if (x[i] > best)
      best = x[i];
  return best;
}

// A NaN wins here, and then loses to whatever comes next.
// CHECK-NEXT: in taking: 4 calls, {{.*}} shared
KERNEL double taking(int n, const double *x, double best) {
  for (int i = 0; i < n; i++)
    best = best < x[i] ? best : x[i];
  return best;
}

// CHECK-NEXT: in ordered: 1 call, {{.*}} shared
KERNEL double ordered(int n, const double *x, double *y) {
  double sum = 0.1;
  float other = 0;
  for (int i = 0; i < n; i++) {
    sum += exp(x[i] / 9) * x[i];
    if (x[i] > 0)
      other -= sinf(y[i] = log(x[i]));
  }
  return sum * other;
}

// The last function to fail decides.
// CHECK-NEXT: in errors: 3 calls, {{.*}} shared
KERNEL void errors(int n, const double *x, double *y) {
  for (int i = 0; i < n; i++)
    y[i] = isnan(log(x[i]));
}

int main(void) {
  CASE(histogram(1000, v, u, a));
  CASE(v[900] = -3, histogram(1000, v, u + 10, a));
  CASE(histogram(N, v, v + 30, a));
  CASE(both(1000, v, u, u + N));
  CASE(data.result = integers(N, u));
  CASE(a[3] = a[N - 1] = NAN, data.result = skipping(N, a, 0));
  CASE(data.result = isnan(skipping(N, a, NAN)));
  CASE(a[0] = a[1] = a[3] = -1, a[2] = -0.0, a[4] = a[5] = 0, data.result = skipping(6, a, -5));
  CASE(data.result = taking(N, a, 0));
  CASE(a[N - 4] = NAN, data.result = taking(N, a, -1000));
  CASE(a[N - 1] = NAN, data.result = isnan(taking(N, a, 0)));
  CASE(b[2] = 0, b[N - 2] = -0.0, data.result = taking(N, b, 0));
  CASE(data.result = ordered(1000, a, b));
  CASE(errors(N, b, c));
  CASE(b[2] = -1, b[35] = 0, errors(N, b, c));
  CASE(b[2] = 0, b[35] = -1, errors(N, b, c));
}
