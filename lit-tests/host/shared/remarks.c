// One remark for a nest names each obstacle as the source has it. A file with nothing to gain is what clang makes alone.
// RUN: clang -O2 -g -c %s -o %t.expected
// RUN: env SKEWER_OPTIONS=compiler=false clang -O2 -g -c -fpass-plugin=%plugin -Werror %s -o %t.o && cmp %t.o %t.expected
// RUN: clang -O2 -g -c -fpass-plugin=%plugin %remarks -fno-caret-diagnostics %s -DGAINS -o %t.o 2>&1 | FileCheck %s --implicit-check-not=remark:

// Shared loops are named after their function and line, and have line tables.
// RUN: llvm-nm -l %t.o | FileCheck %s --check-prefix=NAME

// RUN: clang -O2 -c -fpass-plugin=%plugin -mllvm -skewer-options=skip=gains -Rpass=skewer %s -DGAINS -o %t.o 2>&1 | count 0

void effect(void);
_Thread_local double mine;

void refused(int n, double *x, double *y, const int *order, double (*grid)[n]) {
  // CHECK: remarks.c:[[@LINE+1]]:3: remark: left as it is: the call of 'effect' at [[@LINE+3]]:7 may have side effects: its body is not in this file [
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      effect();
  // CHECK: remark: left as it is: 'x' written at [[@LINE+2]]:10 is read at [[@LINE+2]]:12 in another iteration; 'y' written at [[@LINE+3]]:24 has a subscript from data
  for (int i = 1; i < n; i++) {
    x[i] = x[i - 1] / 3;
    y[(int)grid[0][i]] = i;
  }
  // CHECK: remark: left as it is: the branch at [[@LINE+2]]:{{[0-9]+}} may leave the loop early
  for (int i = 0; i < n; i++)
    if ((x[i] /= 3) > 5)
      break;
  // CHECK: remark: left as it is: the thread-local variable at [[@LINE+2]]:12 has another value on each thread
  for (int i = 0; i < n; i++)
    x[i] = mine;
  // CHECK: remark: left as it is: the loop at [[@LINE+2]]:3 has a pragma that forbids vectorising it
#pragma clang loop vectorize(disable)
  for (int i = 0; i < n; i++)
    x[i] /= 3;
}

#ifdef GAINS
void gains(int n, double *x, double *y, const int *order) {
  // NAME: gains.loop.[[@LINE+2]]{{.*}}remarks.c:[[@LINE+2]]
  // CHECK: remark: shared among threads, {{.*}}; subscripts of 'x' are tested as they are used [-Rpass=skewer]
  for (int i = 0; i < n; i++)
    y[i] = x[order[i]] / 3;
  // CHECK: remark: shared among threads, if a test at run time finds its iterations independent [-Rpass=skewer]
#pragma clang loop vectorize(assume_safety)
  for (int i = 0; i < n; i++)
    y[i] = x[order[i]] / 3;
}
#endif
