# RUN: skewer poly codegen %s | FileCheck %s --match-full-lines --implicit-check-not='{{[;(]}}'

# No loop is left. The copies follow the stride, and each guard shelters the later ones.
[lo, n] -> { S[i] -> [i] : lo <= i < n and i < lo + 12 and (i - lo) mod 4 = 0 }
{ : }
{ [i] -> unroll[0] }

#      CHECK: if (n >= lo + 1) {
# CHECK-NEXT:   S(lo);
# CHECK-NEXT:   if (n >= lo + 5) {
# CHECK-NEXT:     S(lo + 4);
# CHECK-NEXT:     if (n >= lo + 9)
# CHECK-NEXT:       S(lo + 8);
# CHECK-NEXT:   }
# CHECK-NEXT: }
