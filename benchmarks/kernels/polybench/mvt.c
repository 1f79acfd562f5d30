// x1 += A y1 and x2 += A^T y2.
#include "../kernel.h"

void kernel(SIZES(int N) double x1[RESTRICT N], double x2[RESTRICT N], double y1[RESTRICT N],
            double y2[RESTRICT N], double A[RESTRICT N][N]) {
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++)
      x1[i] += A[i][j] * y1[j];
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++)
      x2[i] += A[j][i] * y2[j];
}
