// A program's own stubs of OpenMP's routines do not make every thread do all of the work.
// RUN: clang -O2 -fpass-plugin=%plugin -Werror -c %s -o %t.o
// RUN: gcc %t.o -lgomp -o %t && env OMP_NUM_THREADS=3 %t | FileCheck %s
// RUN: clang -O2 -fpass-plugin=%plugin -Werror -DALL -c %s -o %t.o
// RUN: gcc %t.o -lgomp -o %t && env OMP_NUM_THREADS=3 %t | FileCheck %s
// CHECK: {{^}}999{{$}}

#include <stdio.h>

int omp_get_thread_num(void) { return 0; }
int omp_get_num_threads(void) { return 1; }
#ifdef ALL
int omp_get_max_threads(void) { return 1; }
int omp_get_level(void) { return 0; }
int omp_get_ancestor_thread_num(int level) { return level == 0 ? 0 : -1; }
int omp_get_team_size(int level) { return level == 0 ? 1 : -1; }
#endif

double x[999][999];

int main(void) {
  for (int i = 0; i < 999; i++)
    for (int j = 0; j < 999; j++)
      x[i][j] += 1;
  double trace = 0;
  for (int i = 0; i < 999; i++)
    trace += x[i][i];
  printf("%.0f\n", trace);
}
