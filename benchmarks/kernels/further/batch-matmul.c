// C[b] = A[b] B[b] for each matrix of a batch.
#include "../kernel.h"

void kernel(SIZES(int NB, int NI, int NJ, int NK) float A[RESTRICT NB][NI][NK],
            float B[RESTRICT NB][NK][NJ], float C[RESTRICT NB][NI][NJ]) {
  for (int b = 0; b < NB; b++)
    for (int i = 0; i < NI; i++)
      for (int j = 0; j < NJ; j++)
        C[b][i][j] = 0.0f;
  for (int b = 0; b < NB; b++)
    for (int i = 0; i < NI; i++)
      for (int j = 0; j < NJ; j++)
        for (int k = 0; k < NK; k++)
          C[b][i][j] += A[b][i][k] * B[b][k][j];
}
