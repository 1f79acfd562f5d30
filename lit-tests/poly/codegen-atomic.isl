# RUN: skewer poly codegen %s | FileCheck %s --match-full-lines --implicit-check-not='{{[;(]}}'

# Each statement appears once, although A's domain has two parts and B runs past both.
domain: "[n] -> { A[i] : 0 <= i < n and (i < 4 or i > 9); B[i] : 0 <= i < n }"
child:
  schedule: "[{ A[i] -> [i]; B[i] -> [i + 1] }]"
  options: "{ atomic[x] }"
  child:
    sequence:
    - filter: "{ A[i] }"
    - filter: "{ B[i] }"

#      CHECK: for (int c0 = 0; c0 <= n; c0 += 1) {
# CHECK-NEXT:   if (n >= c0 + 1 && (c0 <= 3 || c0 >= 10))
# CHECK-NEXT:     A(c0);
# CHECK-NEXT:   if (c0 >= 1)
# CHECK-NEXT:     B(c0 - 1);
# CHECK-NEXT: }
