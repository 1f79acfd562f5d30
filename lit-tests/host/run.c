// skewer run takes LLVM IR, as text or bitcode, and optimises its nests.
// RUN: clang -S -emit-llvm -g %s -o %t.ll && skewer run --remarks %t.ll 2> %t.log | FileCheck %s
// RUN: FileCheck %s --check-prefix=REMARK < %t.log
// RUN: clang -O1 -c -emit-llvm %s -o %t.bc && skewer run --backend=llvm %t.bc | FileCheck %s
// RUN: skewer run -O0 < %t.ll | FileCheck %s
// CHECK: 3980000 199

// RUN: head -c 200 %t.bc > %t.cut.bc && not skewer run %t.cut.bc 2>&1 | FileCheck %s --check-prefix=CUT
// CUT: cut.bc:1:1: error:
// RUN: printf 'define void @main() {\n  ret i32 %%x\n}\n' > %t.bad.ll && not skewer run %t.bad.ll 2>&1 | FileCheck %s --check-prefix=BAD
// BAD: bad.ll:2:{{[0-9]+}}: error:

int printf(const char *, ...);
enum { N = 200 };
double x[N][N];

int main(int count, char **words) {
  // REMARK: run.c:[[@LINE+1]]:3: remark: {{.*}}vectorised
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++)
      x[j][i] = j;
  double sum = 0;
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++)
      sum += x[i][j];
  printf("%.0f %.0f\n", sum, x[N - 1][3]);
}
