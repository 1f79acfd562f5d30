// C += A B with sizes known at run time, called often on matrices too small for threads.
#include "../kernel.h"

void kernel(SIZES(int NI, int NJ, int NK) double A[RESTRICT NI][NK], double B[RESTRICT NK][NJ],
            double C[RESTRICT NI][NJ]) {
  for (int i = 0; i < NI; i++)
    for (int k = 0; k < NK; k++)
      for (int j = 0; j < NJ; j++)
        C[i][j] += A[i][k] * B[k][j];
}
