// General matrix multiply: C = alpha A B + beta C.
#include "../kernel.h"

void kernel(SIZES(int NI, int NJ, int NK) double alpha, double beta, double C[RESTRICT NI][NJ],
            double A[RESTRICT NI][NK], double B[RESTRICT NK][NJ]) {
  for (int i = 0; i < NI; i++) {
    for (int j = 0; j < NJ; j++)
      C[i][j] *= beta;
    for (int k = 0; k < NK; k++)
      for (int j = 0; j < NJ; j++)
        C[i][j] += alpha * A[i][k] * B[k][j];
  }
}
