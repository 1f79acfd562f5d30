// Three matrix multiplies: G = (A B) (C D).
#include "../kernel.h"

void kernel(SIZES(int NI, int NJ, int NK, int NL, int NM) double AB[RESTRICT NI][NJ],
            double A[RESTRICT NI][NK], double B[RESTRICT NK][NJ], double CD[RESTRICT NJ][NL],
            double C[RESTRICT NJ][NM], double D[RESTRICT NM][NL], double G[RESTRICT NI][NL]) {
  for (int i = 0; i < NI; i++)
    for (int j = 0; j < NJ; j++) {
      AB[i][j] = 0.0;
      for (int k = 0; k < NK; k++)
        AB[i][j] += A[i][k] * B[k][j];
    }
  for (int i = 0; i < NJ; i++)
    for (int j = 0; j < NL; j++) {
      CD[i][j] = 0.0;
      for (int k = 0; k < NM; k++)
        CD[i][j] += C[i][k] * D[k][j];
    }
  for (int i = 0; i < NI; i++)
    for (int j = 0; j < NL; j++) {
      G[i][j] = 0.0;
      for (int k = 0; k < NJ; k++)
        G[i][j] += AB[i][k] * CD[k][j];
    }
}
