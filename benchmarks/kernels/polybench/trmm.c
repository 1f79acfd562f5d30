// B = alpha A^T B in place, where A is lower triangular with a unit diagonal.
#include "../kernel.h"

void kernel(SIZES(int M, int N) double alpha, double A[RESTRICT M][M], double B[RESTRICT M][N]) {
  for (int i = 0; i < M; i++)
    for (int j = 0; j < N; j++) {
      for (int k = i + 1; k < M; k++)
        B[i][j] += A[k][i] * B[k][j];
      B[i][j] *= alpha;
    }
}
