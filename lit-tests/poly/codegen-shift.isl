# RUN: skewer poly codegen %s | FileCheck %s --match-full-lines --implicit-check-not='{{[;(]}}'

# Statements that take turns share one iteration, with no test of the remainder.
[n] -> { A[i] -> [3i + 1] : 0 <= i < n; B[i] -> [3i + 3] : 0 <= i < n; C[i] -> [3i + 2] : 0 <= i < n }

#      CHECK: for (int c0 = 0; c0 < n; c0 += 1) {
# CHECK-NEXT:   A(c0);
# CHECK-NEXT:   C(c0);
# CHECK-NEXT:   B(c0);
# CHECK-NEXT: }
