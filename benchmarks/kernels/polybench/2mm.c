// Two chained matrix multiplies: D = alpha A B C + beta D.
#include "../kernel.h"

void kernel(SIZES(int NI, int NJ, int NK, int NL) double alpha, double beta,
            double AB[RESTRICT NI][NJ], double A[RESTRICT NI][NK], double B[RESTRICT NK][NJ],
            double C[RESTRICT NJ][NL], double D[RESTRICT NI][NL]) {
  for (int i = 0; i < NI; i++)
    for (int j = 0; j < NJ; j++) {
      AB[i][j] = 0.0;
      for (int k = 0; k < NK; k++)
        AB[i][j] += alpha * A[i][k] * B[k][j];
    }
  for (int i = 0; i < NI; i++)
    for (int j = 0; j < NL; j++) {
      D[i][j] *= beta;
      for (int k = 0; k < NJ; k++)
        D[i][j] += AB[i][k] * C[k][j];
    }
}
