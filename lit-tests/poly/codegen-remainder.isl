# RUN: skewer poly codegen %s | FileCheck %s --match-full-lines --implicit-check-not='{{[;(]}}'

# In turn: a dividend that is non-negative, one that is bounded above, one whose coefficients are congruent to those
# of a known constraint, one where that holds for the opposite, one where it holds in part, and one of unknown sign.
[a, b, c, d, u] -> { Plain[a mod 8, floor(a/8)] -> [0];
                     Opposite[b mod 8] -> [1];
                     Parallel[(c + d) mod 8] -> [2];
                     Mirrored[(-c - d) mod 8] -> [3];
                     InPart[(a + c + d) mod 8] -> [4];
                     Unknown[floor(u/8)] -> [5] }
[a, b, c, d] -> { : a >= 0 and b <= 0 and c - 7d >= 0 }

#      CHECK: Plain(a % 8, a / 8);
# CHECK-NEXT: Opposite(-((-b + 7) % 8) + 7);
# CHECK-NEXT: Parallel((c - 7 * d) % 8);
# CHECK-NEXT: Mirrored(-((c - 7 * d + 7) % 8) + 7);
# CHECK-NEXT: InPart((a + c - 7 * d) % 8);
# CHECK-NEXT: Unknown(floord(u, 8));
