// The sample covariance between the M columns of X, which hold N samples each.
#include "../kernel.h"

void kernel(SIZES(int M, int N) double X[RESTRICT N][M], double C[RESTRICT M][M],
            double mean[RESTRICT M]) {
  double samples = N;
  for (int j = 0; j < M; j++) {
    mean[j] = 0.0;
    for (int i = 0; i < N; i++)
      mean[j] += X[i][j];
    mean[j] /= samples;
  }
  for (int i = 0; i < N; i++)
    for (int j = 0; j < M; j++)
      X[i][j] -= mean[j];
  for (int i = 0; i < M; i++)
    for (int j = i; j < M; j++) {
      C[i][j] = 0.0;
      for (int k = 0; k < N; k++)
        C[i][j] += X[k][i] * X[k][j];
      C[i][j] /= samples - 1.0;
      C[j][i] = C[i][j];
    }
}
