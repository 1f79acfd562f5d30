# RUN: skewer poly codegen %s | FileCheck %s --match-full-lines --implicit-check-not='{{[;(]}}'

# A guard on an outer counter leaves the innermost loop as well.
[n] -> { Clear[j] -> [0, j, 0] : 0 <= j < n; Add[k, j] -> [k, j, 1] : 0 <= k, j < n }
{ : }
{ [k, j, s] -> atomic[0]; [k, j, s] -> separate[1] }

#      CHECK: for (int c0 = 0; c0 < n; c0 += 1) {
# CHECK-NEXT:   if (c0 <= 0) {
# CHECK-NEXT:     for (int c1 = 0; c1 < n; c1 += 1) {
# CHECK-NEXT:       Clear(c1);
# CHECK-NEXT:       Add(c0, c1);
# CHECK-NEXT:     }
# CHECK-NEXT:   } else {
# CHECK-NEXT:     for (int c1 = 0; c1 < n; c1 += 1)
# CHECK-NEXT:       Add(c0, c1);
# CHECK-NEXT:   }
# CHECK-NEXT: }
