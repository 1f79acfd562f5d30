// Calls, inner loops that end early, and ways out that the threads must never take.
// RUN: clang++ -O2 %s -o %t.plain -lm && %t.plain > %t.expected
// RUN: %sharing clang++ -O2 %shared && %same
#include "../Inputs/shared.h"
#include <complex>
#include <stdexcept>
#include <vector>

__attribute__((noinline)) static int steps(std::complex<double> point) {
  int count = 0;
  for (auto z = point; std::norm(z) < 4; z = z * z + point)
    if (++count == 50)
      break;
  return count;
}

// CHECK: in escape: 1 call, {{.*}} shared
KERNEL void escape(int n, const double *x, int *count) {
  for (int i = 0; i < n; i++)
    count[i] = steps({x[i] / 90, x[i + 1] / 90});
}

// CHECK-NEXT: in logged: 1 call, {{.*}} shared
// CHECK-NEXT: in logged: 1 call, {{.*}} serial: it may leave early
KERNEL void logged(int n, double *x, const bool *is_verbose) {
  for (int i = 0; i < n; i++) {
    if (*is_verbose)
      printf("%d\n", i);
    x[i] /= 3;
  }
}

// CHECK-NEXT: in checked: 1 call, {{.*}} shared
KERNEL void checked(size_t n, const std::vector<double> &x, double *y) {
  for (size_t i = 0; i < n; i++)
    y[i] = x.at(i) / 3;
}

// CHECK: in ragged: 1 call, {{.*}} shared
KERNEL void ragged(std::vector<std::vector<double>> &rows) {
  for (auto &row : rows)
    for (size_t j = 1; j < row.size(); j++)
      row[j] += row[j - 1];
}

// CHECK-NEXT: in backwards: 1 call, {{.*}} shared
KERNEL long backwards(double *x, long i, long step) {
  do
    x[i] *= i;
  while ((i -= step) > 0);
  return i;
}

PLAIN void with_vectors() {
  std::vector<double> x(b, b + N);
  checked(N, x, c);
  try {
    checked(N + 1, x, a);
  } catch (const std::out_of_range &) {
    u[0] = 1;
  }
  std::vector<std::vector<double>> rows;
  for (int i = 0; i < N; i++)
    rows.emplace_back(a + i, a + i + v[i]);
  ragged(rows);
  for (auto &row : rows)
    data.result += row.empty() ? 0 : row.back();
}

int main() {
  static const bool no = false, yes = true;
  CASE(escape(1000, a, u));
  CASE(logged(N, a, &no));
  CASE(logged(9, a, &yes));
  CASE(with_vectors());
  CASE(data.result = backwards(a, 1000, 7));
}
