// RUN: rm -rf %t && mkdir -p '%t/a, b' && cd '%t/a, b'

// An entry point named main need not have C's type. Its result is printed, but an i32 is the exit status.
// RUN: echo 'int from_c(void) { return 42; }' | cc -x c - -shared -fPIC -o './-lib $(x).so'
// RUN: for backend in cranelift llvm; do \
// RUN:   skewer build %s --backend=$backend --emit=exe -o '@my $program' --shared-libs='-lib $(x).so' \
// RUN:   && './@my $program' | FileCheck %s \
// RUN:   && skewer build %s --backend=$backend --emit=exe -e status -o status --shared-libs='-lib $(x).so' \
// RUN:   && { ./status; test $? = 42; } || exit; \
// RUN: done
// CHECK: 2.500000e+00
// RUN: not './@my $program' 2>&1 >/dev/full | FileCheck %s --check-prefix=FULL
// FULL: error: cannot write the program's output: No space left on device

// A failed build leaves the old output, and nothing else.
// RUN: mkdir out && echo old > out/program
// RUN: not skewer build %s --emit=exe -e status -o out/program 2>&1 | FileCheck %s --check-prefix=UNRESOLVED
// RUN: not skewer build %s --emit=exe -e takes -o out/program 2>&1 | FileCheck %s --check-prefix=TYPE
// RUN: not skewer build %s --emit=exe -e absent -o out/program 2>&1 | FileCheck %s --check-prefix=ABSENT
// RUN: not env SKEWER_CC=./no-compiler skewer build %s --emit=shared -o out/program 2>&1 | FileCheck %s --check-prefix=CC
// RUN: not env SKEWER_LIBRARY_DIR=out skewer build %s --emit=exe -o out/program 2>&1 | FileCheck %s --check-prefix=HELPERS
// RUN: not skewer build %s --target=riscv64-linux-gnu -o out/program 2>&1 | FileCheck %s --check-prefix=TARGET
// RUN: not skewer build %s --target=aarch64 --cpu=x86-64 -o out/program 2>&1 | FileCheck %s --check-prefix=CPU
// RUN: not skewer build out/program -o out/../out/program 2>&1 | FileCheck %s --check-prefix=SAME
// RUN: test "$(ls -A out) $(cat out/program)" = "program old"
// ABSENT: error: the entry point 'absent' is not defined
// CC: error: cannot run the C compiler './no-compiler'
// HELPERS: libskewer_print.a is missing
// TARGET: unknown target 'riscv64-linux-gnu'; the targets are x86_64-unknown-linux-gnu and aarch64-unknown-linux-gnu
// CPU: unknown CPU 'x86-64' for this target; its CPUs are
// SAME: the output would replace the input

// UNRESOLVED: program.mlir:[[@LINE+1]]:1: error: unresolved symbol 'from_c'
func.func private @from_c() -> i32

func.func @main() -> f32 {
  vector.print str "start\n"
  %result = arith.constant 2.5 : f32
  return %result : f32
}

func.func @status() -> i32 {
  %status = func.call @from_c() : () -> i32
  return %status : i32
}

// TYPE: program.mlir:[[@LINE+1]]:1: error: the entry point 'takes' has the type (f32) -> (), but it must take nothing
func.func @takes(%real: f32) {
  return
}
