# RUN: skewer poly codegen %s | FileCheck %s --match-full-lines --implicit-check-not='{{[;(]}}'

# A shifted pair is peeled at both ends, and no guard is left.
domain: "[n] -> { A[i] : 0 <= i < n; B[i] : 0 <= i < n }"
child:
  context: "[n] -> { [] : n >= 1 }"
  child:
    schedule: "[{ A[i] -> [i]; B[i] -> [i + 1] }]"
    options: "{ separate[x] }"
    child:
      sequence:
      - filter: "{ A[i] }"
      - filter: "{ B[i] }"

#      CHECK: A(0);
# CHECK-NEXT: for (int c0 = 1; c0 < n; c0 += 1) {
# CHECK-NEXT:   A(c0);
# CHECK-NEXT:   B(c0 - 1);
# CHECK-NEXT: }
# CHECK-NEXT: B(n - 1);
