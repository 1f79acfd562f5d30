# RUN: skewer poly codegen %s | FileCheck %s --match-full-lines --implicit-check-not='{{[;(]}}'

# Full tiles get constant trip counts, and their own options.
domain: "[n] -> { S[i, j] : 0 <= j <= i < n }"
child:
  context: "[n] -> { [] : n >= 1 }"
  child:
    schedule: "[{ S[i, j] -> [floor(i/2)] }, { S[i, j] -> [floor(j/2)] }, { S[i, j] -> [i] }, { S[i, j] -> [j] }]"
    options: "[n] -> { isolate[[] -> [a, b, i, j]] : 2a + 1 < n and b < a; [isolate[] -> unroll[3]] }"

#      CHECK: for (int c0 = 0; c0 < n / 2; c0 += 1) {
# CHECK-NEXT:   for (int c1 = 0; c1 < c0; c1 += 1)
# CHECK-NEXT:     for (int c2 = 2 * c0; c2 <= 2 * c0 + 1; c2 += 1) {
# CHECK-NEXT:       S(c2, 2 * c1);
# CHECK-NEXT:       S(c2, 2 * c1 + 1);
# CHECK-NEXT:     }
# CHECK-NEXT:   for (int c2 = 2 * c0; c2 <= 2 * c0 + 1; c2 += 1)
# CHECK-NEXT:     for (int c3 = 2 * c0; c3 <= c2; c3 += 1)
# CHECK-NEXT:       S(c2, c3);
# CHECK-NEXT: }
# CHECK-NEXT: if ((n + 1) % 2 == 0)
# CHECK-NEXT:   for (int c1 = 0; c1 < (n + 1) / 2; c1 += 1)
# CHECK-NEXT:     for (int c3 = 2 * c1; c3 <= min(n - 1, 2 * c1 + 1); c3 += 1)
# CHECK-NEXT:       S(n - 1, c3);
