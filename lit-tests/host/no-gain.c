// A nest that is raised, but that the optimiser leaves as it is, is a miss, and without a summary the object is what
// clang makes alone.
// RUN: clang -O2 -c %s -o %t.expected
// RUN: env SKEWER_OPTIONS=share=0 clang -O2 -c -fpass-plugin=%plugin %s -o %t.o && cmp %t.o %t.expected
// RUN: clang -O2 -c -fpass-plugin=%plugin %remarks %s -o /dev/null 2>&1 | FileCheck %s

void scan(double *x) {
  // CHECK: no-gain.c:[[@LINE+1]]:3: remark: left serial: {{.*}} [-Rpass-missed=skewer]
  for (int i = 1; i < 2000000; i++)
    x[i] += x[i - 1];
}
