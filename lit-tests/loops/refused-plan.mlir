// A plan of the optimiser's own that the check refuses costs only speed. Here the plan is spoilt on its way.
// RUN: skewer-opt %s --poly-extract --poly-schedule=ignore-cost=true | sed 's/\[(i0)\]/[(-i0)]/' > %t
// RUN: skewer-opt %t --poly-generate=fall-back=true -o %t.loops 2>&1 | FileCheck %s --check-prefix=WARNING
// RUN: skewer run %t.loops | FileCheck %s

// A schedule that arrives with the input is the user's, whoever first wrote it.
// RUN: not skewer run %t 2>&1 | FileCheck %s --check-prefix=ERROR
// RUN: not skewer run -O0 %t 2>&1 | FileCheck %s --check-prefix=ERROR
// RUN: not skewer-opt %t --poly-generate 2>&1 | FileCheck %s --check-prefix=ERROR

// WARNING: warning: left as it is, as the check refused its plan:
// ERROR: error: illegal schedule:
// CHECK: 171
memref.global @a : memref<20x20xindex> = dense<0>

func.func @main() {
  %a = memref.get_global @a : memref<20x20xindex>
  affine.for %i = 1 to 20 {
    affine.for %j = 0 to 19 {
      %x = affine.load %a[%i - 1, %j + 1] : memref<20x20xindex>
      %y = arith.addi %x, %j : index
      affine.store %y, %a[%i, %j] : memref<20x20xindex>
    }
  }
  %last = affine.load %a[19, 0] : memref<20x20xindex>
  vector.print %last : index
  return
}
