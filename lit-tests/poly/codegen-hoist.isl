# RUN: skewer poly codegen %s | FileCheck %s --match-full-lines --implicit-check-not='{{[;(]}}'

# Each guard stands as far out as it can, the context removes `n >= 5`, and `m >= 1` is left to the inner loop.
[n, m, f] -> { A[i, j] -> [i, 0, j] : 0 <= i < n and 0 <= j < m and f = 1 and n >= 5;
               B[i, j] -> [i, 1, j] : 2 <= i < n and 0 <= j < m and f = 1 }
[n] -> { : n >= 10 }
{ [i, s, j] -> atomic[x] }

#      CHECK: if (f == 1)
# CHECK-NEXT:   for (int c0 = 0; c0 < n; c0 += 1) {
# CHECK-NEXT:     for (int c2 = 0; c2 < m; c2 += 1)
# CHECK-NEXT:       A(c0, c2);
# CHECK-NEXT:     if (c0 >= 2)
# CHECK-NEXT:       for (int c2 = 0; c2 < m; c2 += 1)
# CHECK-NEXT:         B(c0, c2);
# CHECK-NEXT:   }
