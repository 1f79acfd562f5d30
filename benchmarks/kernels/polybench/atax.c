// y = A^T (A x).
#include "../kernel.h"

void kernel(SIZES(int M, int N) double A[RESTRICT M][N], double x[RESTRICT N],
            double y[RESTRICT N], double Ax[RESTRICT M]) {
  for (int j = 0; j < N; j++)
    y[j] = 0.0;
  for (int i = 0; i < M; i++) {
    Ax[i] = 0.0;
    for (int j = 0; j < N; j++)
      Ax[i] += A[i][j] * x[j];
    for (int j = 0; j < N; j++)
      y[j] += A[i][j] * Ax[i];
  }
}
