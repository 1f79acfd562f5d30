// The sum of two matrix-vector products: y = alpha A x + beta B x.
#include "../kernel.h"

void kernel(SIZES(int N) double alpha, double beta, double A[RESTRICT N][N],
            double B[RESTRICT N][N], double Ax[RESTRICT N], double x[RESTRICT N],
            double y[RESTRICT N]) {
  for (int i = 0; i < N; i++) {
    Ax[i] = 0.0;
    y[i] = 0.0;
    for (int j = 0; j < N; j++) {
      Ax[i] += A[i][j] * x[j];
      y[i] += B[i][j] * x[j];
    }
    y[i] = alpha * Ax[i] + beta * y[i];
  }
}
