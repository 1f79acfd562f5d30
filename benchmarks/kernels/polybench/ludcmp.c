// Solves A x = b through A = L U, with each running difference in a scalar.
#include "../kernel.h"

void kernel(SIZES(int N) double A[RESTRICT N][N], double b[RESTRICT N], double x[RESTRICT N],
            double y[RESTRICT N]) {
  for (int i = 0; i < N; i++) {
    for (int j = 0; j < i; j++) {
      double rest = A[i][j];
      for (int k = 0; k < j; k++)
        rest -= A[i][k] * A[k][j];
      A[i][j] = rest / A[j][j];
    }
    for (int j = i; j < N; j++) {
      double rest = A[i][j];
      for (int k = 0; k < i; k++)
        rest -= A[i][k] * A[k][j];
      A[i][j] = rest;
    }
  }
  // L y = b
  for (int i = 0; i < N; i++) {
    double rest = b[i];
    for (int j = 0; j < i; j++)
      rest -= A[i][j] * y[j];
    y[i] = rest;
  }
  // U x = y
  for (int i = N - 1; i >= 0; i--) {
    double rest = y[i];
    for (int j = i + 1; j < N; j++)
      rest -= A[i][j] * x[j];
    x[i] = rest / A[i][i];
  }
}
