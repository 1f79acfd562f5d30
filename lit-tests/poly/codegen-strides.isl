# RUN: skewer poly codegen %s | FileCheck %s --match-full-lines --implicit-check-not='{{[;(]}}'

# A has a stride with a parametric offset. B's two strides combine. C's schedule is scaled back.
[n, p] -> { A[i] -> [0, i] : p <= i < n and (i - p) mod 3 = 0;
            B[i] -> [1, i] : 0 <= i < n and i mod 4 = 1 and i mod 6 = 3;
            C[i] -> [2, 5i + 2] : 0 <= i < n }

#      CHECK: for (int c1 = p; c1 < n; c1 += 3)
# CHECK-NEXT:   A(c1);
# CHECK-NEXT: for (int c1 = 9; c1 < n; c1 += 12)
# CHECK-NEXT:   B(c1);
# CHECK-NEXT: for (int c1 = 0; c1 < n; c1 += 1)
# CHECK-NEXT:   C(c1);
