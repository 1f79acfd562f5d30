// Multiplies the last axis of the tensor A by the matrix C, in place, through one scratch row.
#include "../kernel.h"

void kernel(SIZES(int NR, int NQ, int NP) double A[RESTRICT NR][NQ][NP],
            double C[RESTRICT NP][NP], double row[RESTRICT NP]) {
  for (int r = 0; r < NR; r++)
    for (int q = 0; q < NQ; q++) {
      for (int p = 0; p < NP; p++) {
        row[p] = 0.0;
        for (int s = 0; s < NP; s++)
          row[p] += A[r][q][s] * C[s][p];
      }
      for (int p = 0; p < NP; p++)
        A[r][q][p] = row[p];
    }
}
