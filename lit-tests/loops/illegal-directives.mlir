// An illegal directive is refused with the dependence that it breaks and a pair of iterations.
// RUN: sed 's/"DIRECTIVE"/"interchange(2, 1)"/' %s | not skewer build --emit=ssa - 2>&1 | FileCheck %s --check-prefix=BROKEN
// RUN: sed 's/"DIRECTIVE"/"tile(4, 4)"/' %s | not skewer build --emit=ssa - 2>&1 | FileCheck %s --check-prefix=BROKEN
// RUN: sed 's/"DIRECTIVE"/"parallel(1)"/' %s | not skewer build --emit=ssa - 2>&1 | FileCheck %s --check-prefix=BROKEN
// RUN: sed 's/"DIRECTIVE"/"reverse(1)"/' %s | not skewer build --emit=ssa - 2>&1 | FileCheck %s --check-prefix=BROKEN
// RUN: sed 's/"DIRECTIVE"/"vectorize(1, 4)"/' %s | not skewer build --emit=ssa - 2>&1 | FileCheck %s --check-prefix=BROKEN
// RUN: sed 's/"DIRECTIVE"/"interchange(3, 1, 2)"/' %s | not skewer build --emit=ssa - 2>&1 | FileCheck %s --check-prefix=UNFIT
// RUN: sed 's/"DIRECTIVE"/"tile(4"/' %s | not skewer build --emit=ssa - 2>&1 | FileCheck %s --check-prefix=UNREAD
// RUN: sed 's/"DIRECTIVE"/"fuse"/' %s | not skewer build --emit=ssa - 2>&1 | FileCheck %s --check-prefix=ALONE

// BROKEN: :[[#@LINE+7]]:3: error: illegal schedule:
// BROKEN-DAG: S0[i0, i1] -> S0[i0 + 1, i1 - 1]
// BROKEN-DAG: S0[{{[0-9]+}}, {{[0-9]+}}]
// UNFIT: error: cannot apply 'interchange' to a perfect nest of 2 loop(s)
// UNREAD: error: cannot read the directive 'tile(4'
// ALONE: error: 'fuse' needs a loop right after this one
func.func @f(%a: memref<20x20xindex>) {
  affine.for %i = 1 to 20 {
    affine.for %j = 0 to 19 {
      %x = affine.load %a[%i - 1, %j + 1] : memref<20x20xindex>
      %y = arith.addi %x, %j : index
      affine.store %y, %a[%i, %j] : memref<20x20xindex>
    }
  } {skewer.schedule = "DIRECTIVE"}
  return
}
