// Nussinov's RNA folding: best[i][j] is the most nested pairs among bases i to j.
#include "../kernel.h"

void kernel(SIZES(int N) int8_t base[RESTRICT N], int best[RESTRICT N][N]) {
  for (int i = N - 1; i >= 0; i--)
    for (int j = i + 1; j < N; j++) {
      best[i][j] = max(best[i][j], best[i][j - 1]);
      best[i][j] = max(best[i][j], best[i + 1][j]);
      // Two bases pair if their codes sum to 3, unless they are neighbours.
      if (i < j - 1)
        best[i][j] = max(best[i][j], best[i + 1][j - 1] + (base[i] + base[j] == 3 ? 1 : 0));
      else
        best[i][j] = max(best[i][j], best[i + 1][j - 1]);
      for (int k = i + 1; k < j; k++)
        best[i][j] = max(best[i][j], best[i][k] + best[k + 1][j]);
    }
}
