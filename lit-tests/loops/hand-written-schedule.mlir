// A schedule that is edited in the extracted IR is honoured if it is legal, and refused if not.
// RUN: skewer-opt %s --poly-extract -o %t
// RUN: sed 's/\[(i1)\]/[(-i1)]/' %t | skewer explain - | FileCheck %s
// RUN: sed 's/\[(i0)\]/[(-i0)]/' %t | not skewer build --emit=ssa - 2>&1 | FileCheck %s --check-prefix=ILLEGAL
// RUN: sed 's/\[(i0)\]/[(-i0)]/; s/schedule {/& poly.context "{ [] : false }" {/; s/} original/} &/' %t \
// RUN:   | not skewer build --emit=ssa - 2>&1 | FileCheck %s --check-prefix=ILLEGAL
// RUN: sed 's/schedule {/& poly.extension "{ [] -> S0[0, 0] }" {/; s/} original/} &/' %t \
// RUN:   | not skewer build --emit=ssa - 2>&1 | FileCheck %s --check-prefix=EXTENSION
// RUN: skewer explain --svg --ignore-cost %s | FileCheck %s --check-prefix=SVG

// CHECK: loops:
// CHECK: S0(c0, -c1)
// ILLEGAL: error: illegal schedule:
// EXTENSION: error: {{.*}}would run instances that the nest does not have
// SVG: <svg
// SVG: <line
// SVG: <circle
// SVG: </svg>
func.func @f(%a: memref<20x20xindex>) {
  affine.for %i = 1 to 20 {
    affine.for %j = 0 to 19 {
      %x = affine.load %a[%i - 1, %j + 1] : memref<20x20xindex>
      %y = arith.addi %x, %j : index
      affine.store %y, %a[%i, %j] : memref<20x20xindex>
    }
  }
  return
}
