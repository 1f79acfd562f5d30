# No constant is large, but a product of two is.
# RUN: skewer poly codegen %s | FileCheck %s
# CHECK: for (long c0 = 0; c0 <= 99999; c0 += 1)
{ S[i, j] -> [i, 100000i + j] : 0 <= i < 100000 and 0 <= j < 3 }
