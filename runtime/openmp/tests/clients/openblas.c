/* Prints a checksum of a matrix product that the OpenMP build of OpenBLAS computes. */
#include "../programs/check.h"

#include <cblas.h>

#define N 400

int main(void) {
    static double a[N * N], b[N * N], c[N * N];
    uint64_t seed = 1;
    double checksum = 0;
    CHECK(openblas_get_parallel() == OPENBLAS_OPENMP);
    for (int i = 0; i < N * N; i++) a[i] = next_random(&seed) / 1e9, b[i] = next_random(&seed) / 1e9;
    for (int round = 0; round < 3; round++)
        cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, N, N, N, 1, a, N, b, N, 0.5, c, N);
    for (int i = 0; i < N * N; i++) checksum += c[i] * (i % 17 - 8);
    printf("%d threads: %a\n", openblas_get_num_threads(), checksum);
}
