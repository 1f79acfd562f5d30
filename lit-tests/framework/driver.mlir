// skewer-opt takes mlir-opt's flags, and input as people have it.
// REQUIRES: skewer-opt
// RUN: skewer-opt %s > %t.clean
// RUN: (printf '\357\273\277'; sed 's/$/\r/' %s) | skewer-opt | diff - %t.clean
// RUN: skewer-opt %s --emit-bytecode -o '%t with spaces' && skewer-opt '%t with spaces' | diff - %t.clean
// RUN: skewer-opt %testing %s --cse --test-double --canonicalize --mlir-print-ir-after-all --mlir-timing 2>&1 \
// RUN:   | FileCheck %s
// RUN: skewer-opt %testing --show-dialects | FileCheck %s --check-prefix=DIALECTS
// RUN: skewer-opt %testing --help | FileCheck %s --check-prefix=HELP

// CHECK: IR Dump After CSE
// CHECK: IR Dump After test-patterns
// CHECK: IR Dump After Canonicalizer
// CHECK: Execution time report
// CHECK: test-patterns
// DIALECTS: arith,{{.*}},fixed,{{.*}},ssa,t,
// HELP: --load-plugin=FILE
// HELP: --test-patterns - Apply the named patterns

// A failure leaves the output file as it was, and a full disk is an error.
// RUN: echo old > %t.out && echo 'func.func @cut(' | not skewer-opt -o %t.out && grep -qx old %t.out
// RUN: not skewer-opt %s -o %t.absent/out 2>&1 | FileCheck %s --check-prefix=WRITE
// RUN: not skewer-opt %s > /dev/full
// RUN: not skewer-opt %t.absent 2>&1 | FileCheck %s --check-prefix=READ
// WRITE: error: cannot write {{.*}}absent/out
// READ: error: cannot read '{{.*}}absent': No such file

// RUN: not skewer-opt /dev/zero 2>&1 | FileCheck %s --check-prefix=BINARY
// RUN: not skewer-opt %testing_plugin 2>&1 | FileCheck %s --check-prefix=BINARY
// RUN: %python -c 'print("module {\n" * 100000)' | not skewer-opt 2>&1 | FileCheck %s --check-prefix=DEEP
// RUN: truncate -s 2G %t.huge && not skewer-opt %t.huge 2>&1 | FileCheck %s --check-prefix=LARGE && rm %t.huge
// BINARY: :1:1: error: the input is binary, and neither MLIR text nor bytecode
// DEEP: <stdin>:257:8: error: the nesting is deeper than the limit of 256
// LARGE: error: {{.*}} larger than the limit of 1 GiB

func.func @f(%x: i32) -> i32 {
  return %x : i32
}
