// The program's OpenMP stays its own, on any runtime. A nest in one of its regions adds no threads.
// RUN: %with-plugin %libomp && %t
// RUN: clang -O2 -fpass-plugin=%plugin -c -xc %S/../Inputs/invisible.h -o %t.nest.o
// DEFINE: %{gcc} = gcc -fopenmp -I%S/../Inputs -DELSEWHERE %s %t.nest.o -o %t
// RUN: %{gcc} && %t && env OMP_PROC_BIND=close %t && env LD_LIBRARY_PATH=%stage/lib/skewer/gomp %t
// RUN: %{gcc} -static 2> /dev/null && %t
// With tiers, LLVM's thread would be counted too.
// RUN: %with-jit -DJIT='"builtin"' -DBACKEND='"cranelift"' -fopenmp && %run-jit

#include "invisible.h"

#include <omp.h>

int main(void) {
  int numbers = 0;
#pragma omp parallel num_threads(4) reduction(| : numbers)
  {
    numbers = 1 << omp_get_thread_num();
    CHECK_THAT(divides_right(1, 3) && omp_get_num_threads() == 4);
  }
  CHECK_THAT(numbers == 15 && count_threads() == 4);
  CHECK_THAT(divides_right(1, 3) && count_threads() > 4);
}
