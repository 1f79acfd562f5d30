// The two products in a biconjugate gradient step: s = A^T r and q = A p.
#include "../kernel.h"

void kernel(SIZES(int M, int N) double A[RESTRICT N][M], double s[RESTRICT M],
            double q[RESTRICT N], double p[RESTRICT M], double r[RESTRICT N]) {
  for (int j = 0; j < M; j++)
    s[j] = 0.0;
  for (int i = 0; i < N; i++) {
    q[i] = 0.0;
    for (int j = 0; j < M; j++) {
      s[j] += r[i] * A[i][j];
      q[i] += A[i][j] * p[j];
    }
  }
}
