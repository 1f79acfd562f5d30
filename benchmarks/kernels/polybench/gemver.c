// A rank-2 update of A, then x += beta A^T y + z and w += alpha A x.
#include "../kernel.h"

void kernel(SIZES(int N) double alpha, double beta, double A[RESTRICT N][N],
            double u1[RESTRICT N], double v1[RESTRICT N], double u2[RESTRICT N],
            double v2[RESTRICT N], double w[RESTRICT N], double x[RESTRICT N],
            double y[RESTRICT N], double z[RESTRICT N]) {
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++)
      A[i][j] = A[i][j] + u1[i] * v1[j] + u2[i] * v2[j];
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++)
      x[i] += beta * A[j][i] * y[j];
  for (int i = 0; i < N; i++)
    x[i] += z[i];
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++)
      w[i] += alpha * A[i][j] * x[j];
}
