# RUN: skewer poly codegen %s | FileCheck %s --match-full-lines --implicit-check-not='{{[;(]}}'

# The class of full tiles gets a loop of its own, with no `min`.
[n] -> { S[i] -> [floor(i/8), i] : 0 <= i < n }
[n] -> { : n >= 0 }
[n] -> { [t, i] -> separation_class[[0] -> [0]] : 8t + 7 < n }

#      CHECK: for (int c0 = 0; c0 < n / 8; c0 += 1)
# CHECK-NEXT:   for (int c1 = 8 * c0; c1 <= 8 * c0 + 7; c1 += 1)
# CHECK-NEXT:     S(c1);
# CHECK-NEXT: for (int c1 = 8 * (n / 8); c1 < n; c1 += 1)
# CHECK-NEXT:   S(c1);
