// DEFINE: %{clang} = clang -O2 -S -emit-llvm -fpass-plugin=%plugin %s -o -
// RUN: clang -O2 -S -emit-llvm %s -o %t.plain

// RUN: %{clang} -g -Rpass=skewer 2> %t.log | FileCheck %s --check-prefix=CODE && FileCheck %s < %t.log
// CODE: call void @__skewer_nest_0_scale_{{[0-9]+}}(
// CODE: define internal {{.*}}void @__skewer_nest_0_scale_{{[0-9]+}}(
// CODE: call void @skewer_nest_run(

// Under -g the nest has the lines of its source.
// RUN: clang -O2 -g -c -fpass-plugin=%plugin %s -o %t.o && llvm-dwarfdump --verify %t.o
// RUN: llvm-nm -l %t.o | FileCheck %s --check-prefix=LINES
// LINES: __skewer_nest_0_scale_{{[0-9]+[[:space:]].*}}options.c:{{[1-9]}}

// RUN: env SKEWER_OPTIONS=threads=0 %{clang} | FileCheck %s --check-prefix=SERIAL --implicit-check-not=skewer_nest_run
// SERIAL: call void @__skewer_nest_0_scale_{{[0-9]+}}(
// RUN: env SKEWER_OPTIONS='only=sc*e' %{clang} | FileCheck %s --check-prefix=CODE
// RUN: env SKEWER_OPTIONS=only=other %{clang} | diff - %t.plain
// RUN: env SKEWER_OPTIONS='skip=*ale' %{clang} | diff - %t.plain
// RUN: env SKEWER_OPTIONS=fast not %{clang} 2>&1 | FileCheck %s --check-prefix=BAD
// BAD: error: skewer: bad option 'fast' in SKEWER_OPTIONS

// Whatever becomes of the compiler, the host warns and goes on with the function untouched.
// RUN: printf '#!/bin/sh\nkill -SEGV $$\n' > %t.crash && printf '#!/bin/sh\nexec sleep 60\n' > %t.hang
// RUN: chmod +x %t.crash %t.hang
// RUN: for compiler in %t.crash %t.hang,timeout=1 %t.missing true echo; do \
// RUN:   SKEWER_OPTIONS=share=0,compiler=$compiler %{clang} 2> %t.log | diff - %t.plain || exit; \
// RUN:   FileCheck %s --check-prefix=FAILED < %t.log || exit; \
// RUN: done
// FAILED: warning: skewer: loops are left as they are:

void scale(int n, double x[n][n]) {
  // CHECK: options.c:[[@LINE+1]]:3: remark: {{.*}}parallel along loop{{.*}} [-Rpass=skewer]
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      x[j][i] *= 2;
}
