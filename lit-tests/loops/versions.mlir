// Unknown sizes give a few versions, and the estimate chooses among them at run time.
// RUN: skewer-opt %s --poly-extract --poly-schedule='vector-bits=256' -o %t
// RUN: FileCheck %s < %t

// With the sizes made constant afterwards, that choice folds.
// RUN: skewer-opt %t --skewer-specialize=arguments=sums:2=4000,sums:3=4000 --skewer-sccp | FileCheck %s --check-prefix=WIDE
// RUN: skewer-opt %t --skewer-specialize=arguments=sums:2=100000,sums:3=8 --skewer-sccp | FileCheck %s --check-prefix=NARROW

// Sizes at which the estimate would wrap around get the version for large ones.
// RUN: skewer-opt %t --skewer-specialize=arguments=sums:2=1073741824,sums:3=1073741824 --skewer-sccp \
// RUN:   | FileCheck %s --check-prefix=WIDE

// Every version is checked, and not only the first.
// RUN: sed '1,/poly.vectorize/! s/\[(i0)\]/[(-i0)]/' %t | not skewer-opt --poly-generate 2>&1 | FileCheck %s --check-prefix=ILLEGAL
// RUN: skewer explain %s | FileCheck %s --check-prefix=EXPLAIN

// CHECK: poly.versions
// WIDE: poly.versions %c0
// NARROW: poly.versions %c{{[1-3]}}
// ILLEGAL: error: illegal schedule
// EXPLAIN: estimates, best first:
// EXPLAIN-NEXT: cycles as written
// EXPLAIN-NEXT: cycles for S0:
// EXPLAIN: version 1
func.func @sums(%a: memref<?xf32>, %b: memref<?x?xf32>, %rows: index, %columns: index) {
  affine.for %i = 0 to %rows {
    affine.for %j = 0 to %columns {
      %sum = affine.load %a[%j] : memref<?xf32>
      %x = affine.load %b[%i, %j] : memref<?x?xf32>
      %next = arith.addf %sum, %x : f32
      affine.store %next, %a[%j] : memref<?xf32>
    }
  }
  return
}
