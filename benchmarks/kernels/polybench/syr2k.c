// Symmetric rank-2k update of a lower triangle: C = alpha (A B^T + B A^T) + beta C.
#include "../kernel.h"

void kernel(SIZES(int M, int N) double alpha, double beta, double C[RESTRICT N][N],
            double A[RESTRICT N][M], double B[RESTRICT N][M]) {
  for (int i = 0; i < N; i++) {
    for (int j = 0; j <= i; j++)
      C[i][j] *= beta;
    for (int k = 0; k < M; k++)
      for (int j = 0; j <= i; j++)
        C[i][j] += A[j][k] * alpha * B[i][k] + B[j][k] * alpha * A[i][k];
  }
}
