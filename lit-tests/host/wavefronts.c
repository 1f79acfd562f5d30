// Wavefronts run in a team of any size, and with no iterations.
// RUN: env SKEWER_OPTIONS=ignore-cost clang -O2 -fpass-plugin=%plugin %remarks %s -o %t 2>&1 | FileCheck %s
// RUN: for threads in 1 2 3 19; do OMP_NUM_THREADS=$threads %t | grep -x 35345263800 || exit; done

#include <stdio.h>

__attribute__((noinline)) void count(int n, long paths[n][n]) {
  // CHECK: [[@LINE+1]]:3: remark: {{.*}}wavefronts
  for (int i = 1; i < n; i++)
    for (int j = 1; j < n; j++)
      paths[i][j] = paths[i - 1][j] + paths[i][j - 1];
}

int main(void) {
  long paths[20][20];
  for (int i = 0; i < 20; i++)
    paths[0][i] = paths[i][0] = 1;
  count(0, (void *)paths);
  count(1, (void *)paths);
  count(20, paths);
  printf("%ld\n", paths[19][19]);
}
