// The shortest distances between all pairs of N vertices.
#include "../kernel.h"

void kernel(SIZES(int N) int D[RESTRICT N][N]) {
  for (int k = 0; k < N; k++)
    for (int i = 0; i < N; i++)
      for (int j = 0; j < N; j++)
        D[i][j] = min(D[i][j], D[i][k] + D[k][j]);
}
