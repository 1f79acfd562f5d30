// Solves L x = b by forward substitution.
#include "../kernel.h"

void kernel(SIZES(int N) double L[RESTRICT N][N], double x[RESTRICT N], double b[RESTRICT N]) {
  for (int i = 0; i < N; i++) {
    x[i] = b[i];
    for (int j = 0; j < i; j++)
      x[i] -= L[i][j] * x[j];
    x[i] /= L[i][i];
  }
}
