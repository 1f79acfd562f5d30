// A contraction of two rank-4 tensors over two axes, with both operands transposed.
#include "../kernel.h"

void kernel(SIZES(int NA, int NB, int NC, int ND, int NE, int NF)
            double X[RESTRICT NA][NE][NB][NF], double Y[RESTRICT ND][NF][NC][NE],
            double Z[RESTRICT NA][NB][NC][ND]) {
  for (int a = 0; a < NA; a++)
    for (int b = 0; b < NB; b++)
      for (int c = 0; c < NC; c++)
        for (int d = 0; d < ND; d++)
          for (int e = 0; e < NE; e++)
            for (int f = 0; f < NF; f++)
              Z[a][b][c][d] += X[a][e][b][f] * Y[d][f][c][e];
}
