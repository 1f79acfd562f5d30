/* Prints a checksum of a transform that FFTW computes with OpenMP. */
#include "../programs/check.h"

#include <fftw3.h>

#define N 256

int main(void) {
    uint64_t seed = 1;
    double checksum = 0;
    CHECK(fftw_init_threads());
    fftw_plan_with_nthreads(omp_get_max_threads());
    fftw_complex *grid = fftw_alloc_complex(N * N);
    fftw_plan plan = fftw_plan_dft_2d(N, N, grid, grid, FFTW_FORWARD, FFTW_ESTIMATE);
    for (int i = 0; i < N * N; i++) grid[i][0] = next_random(&seed) / 1e9, grid[i][1] = 0;
    fftw_execute(plan);
    for (int i = 0; i < N * N; i++) checksum += grid[i][i % 2] * (i % 17 - 8);
    printf("%a\n", checksum);
}
