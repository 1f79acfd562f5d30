// A three-point average, from A to B and back at each step.
#include "../kernel.h"

void kernel(SIZES(int T, int N) double A[RESTRICT N], double B[RESTRICT N]) {
  for (int t = 0; t < T; t++) {
    for (int i = 1; i < N - 1; i++)
      B[i] = 0.33333 * (A[i - 1] + A[i] + A[i + 1]);
    for (int i = 1; i < N - 1; i++)
      A[i] = 0.33333 * (B[i - 1] + B[i] + B[i + 1]);
  }
}
