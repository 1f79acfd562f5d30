// Pearson's correlation between the M columns of X, which hold N samples each.
#include "../kernel.h"

void kernel(SIZES(int M, int N) double X[RESTRICT N][M], double R[RESTRICT M][M],
            double mean[RESTRICT M], double spread[RESTRICT M]) {
  double samples = N;
  for (int j = 0; j < M; j++) {
    mean[j] = 0.0;
    for (int i = 0; i < N; i++)
      mean[j] += X[i][j];
    mean[j] /= samples;
  }
  for (int j = 0; j < M; j++) {
    spread[j] = 0.0;
    for (int i = 0; i < N; i++)
      spread[j] += (X[i][j] - mean[j]) * (X[i][j] - mean[j]);
    double deviation = sqrt(spread[j] / samples);
    // A nearly constant column is left unscaled.
    spread[j] = deviation <= 0.1 ? 1.0 : deviation;
  }
  for (int i = 0; i < N; i++)
    for (int j = 0; j < M; j++) {
      X[i][j] -= mean[j];
      X[i][j] /= sqrt(samples) * spread[j];
    }
  for (int i = 0; i < M - 1; i++) {
    R[i][i] = 1.0;
    for (int j = i + 1; j < M; j++) {
      R[i][j] = 0.0;
      for (int k = 0; k < N; k++)
        R[i][j] += X[k][i] * X[k][j];
      R[j][i] = R[i][j];
    }
  }
  R[M - 1][M - 1] = 1.0;
}
