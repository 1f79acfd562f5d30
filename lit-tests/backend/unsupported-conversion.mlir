// Going through i128 would lose the top bits.
// RUN: not skewer build --emit=obj %s -o %t 2>&1 | FileCheck %s

func.func @widest(%x: i256) -> f128 {
  // CHECK: :[[#@LINE+1]]:8: error: 'ssa.sitofp' op from i256 to f128 is not supported by Cranelift
  %y = arith.sitofp %x : i256 to f128
  return %y : f128
}
