# RUN: skewer poly codegen %s | FileCheck %s --match-full-lines --implicit-check-not='{{[;(]}}'

# Marks stay in place, a parameter named like a counter moves the counters aside, and a bound past `int` widens them.
domain: "[c0] -> { S[i] : c0 <= i <= 5000000000 }"
child:
  mark: "outer"
  child:
    schedule: "[{ S[i] -> [i] }]"
    child:
      mark: "inner"

#      CHECK: // outer
# CHECK-NEXT: for (long c_0 = c0; c_0 <= 5000000000; c_0 += 1) {
# CHECK-NEXT:   // inner
# CHECK-NEXT:   S(c_0);
# CHECK-NEXT: }
