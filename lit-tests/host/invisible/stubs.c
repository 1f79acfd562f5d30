// A nest calls none of the program's functions that have OpenMP's names, or names that ISO C leaves to it.
// RUN: clang -O2 -fpass-plugin=%plugin -w -c %s -o %t.o
// RUN: clang -O2 -I%S/../Inputs -xc - -c -o %t.main.o <<< $'#define ELSEWHERE\n#include "invisible.h"\n \
// RUN:   int main(void) { CHECK_THAT(divides_right(1, 3) && count_threads() == 4); }'
// RUN: clang %t.o %t.main.o -o %t && %t
// RUN: clang -O2 -fpass-plugin=%plugin -w -DBESIDE_LIBGOMP -c %s -o %t.o
// RUN: clang %t.o %t.main.o -lgomp -o %t && %t

#define NEVER(name) void name(void) { __builtin_trap(); }
NEVER(omp_get_thread_num) NEVER(omp_get_num_threads) NEVER(omp_get_max_threads) NEVER(omp_get_level)
NEVER(omp_in_parallel) NEVER(omp_get_proc_bind)
#ifndef BESIDE_LIBGOMP
NEVER(read) NEVER(write) NEVER(open) NEVER(close) NEVER(bcmp) NEVER(sysconf) NEVER(sched_yield) NEVER(sigprocmask)
#endif

void divide(float *restrict to, const float *restrict from, float by) {
  for (int i = 0; i < 1024; i++)
    for (int j = 0; j < 1024; j++)
      to[i * 1024 + j] = from[i * 1024 + j] / by;
}
