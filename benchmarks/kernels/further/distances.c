// The Euclidean distance from each row of X to each row of Y, with sizes known at run time.
#include "../kernel.h"

void kernel(SIZES(int M, int N, int D) double X[RESTRICT M][D], double Y[RESTRICT N][D],
            double out[RESTRICT M][N]) {
  for (int i = 0; i < M; i++)
    for (int j = 0; j < N; j++) {
      double squares = 0.0;
      for (int d = 0; d < D; d++) {
        double gap = X[i][d] - Y[j][d];
        squares += gap * gap;
      }
      out[i][j] = sqrt(squares);
    }
}
