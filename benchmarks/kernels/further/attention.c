// Attention with NH heads over N tokens: O = softmax(scale Q K^T) V.
#include "../kernel.h"

void kernel(SIZES(int NH, int N, int D) float scale, float Q[RESTRICT NH][N][D],
            float K[RESTRICT NH][N][D], float V[RESTRICT NH][N][D], float S[RESTRICT NH][N][N],
            float O[RESTRICT NH][N][D]) {
  for (int h = 0; h < NH; h++) {
    for (int i = 0; i < N; i++)
      for (int j = 0; j < N; j++) {
        float dot = 0.0f;
        for (int d = 0; d < D; d++)
          dot += Q[h][i][d] * K[h][j][d];
        S[h][i][j] = scale * dot;
      }
    for (int i = 0; i < N; i++) {
      float peak = S[h][i][0];
      for (int j = 1; j < N; j++)
        peak = S[h][i][j] > peak ? S[h][i][j] : peak;
      float total = 0.0f;
      for (int j = 0; j < N; j++) {
        S[h][i][j] = expf(S[h][i][j] - peak);
        total += S[h][i][j];
      }
      for (int j = 0; j < N; j++)
        S[h][i][j] /= total;
    }
    for (int i = 0; i < N; i++)
      for (int d = 0; d < D; d++) {
        O[h][i][d] = 0.0f;
        for (int j = 0; j < N; j++)
          O[h][i][d] += S[h][i][j] * V[h][j][d];
      }
  }
}
