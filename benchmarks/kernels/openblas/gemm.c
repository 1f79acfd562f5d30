// polybench/gemm.c as one library call. The header comes before the sizes are defined.
#include <cblas.h>

#include "../kernel.h"

void kernel(SIZES(int NI, int NJ, int NK) double alpha, double beta, double C[RESTRICT NI][NJ],
            double A[RESTRICT NI][NK], double B[RESTRICT NK][NJ]) {
  cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, NI, NJ, NK, alpha, A[0], NK, B[0], NJ,
              beta, C[0], NJ);
}
