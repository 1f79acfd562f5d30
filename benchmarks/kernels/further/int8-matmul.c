// A quantised matrix multiply: 8-bit operands and 32-bit sums.
#include "../kernel.h"

void kernel(SIZES(int NI, int NJ, int NK) int8_t A[RESTRICT NI][NK], int8_t B[RESTRICT NK][NJ],
            int C[RESTRICT NI][NJ]) {
  for (int i = 0; i < NI; i++)
    for (int j = 0; j < NJ; j++) {
      int total = 0;
      for (int k = 0; k < NK; k++)
        total += A[i][k] * B[k][j];
      C[i][j] = total;
    }
}
