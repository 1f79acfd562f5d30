// Constants cross into a parallel region, whether it is outlined before or after.
// RUN: skewer-opt %s --skewer-sccp --skewer-outline-omp | FileCheck %s
// RUN: skewer-opt %s --skewer-outline-omp --skewer-sccp | FileCheck %s

// CHECK-LABEL: func.func private @work.omp_parallel
// CHECK: %[[SQUARE:.*]] = arith.constant 49 : i32
// CHECK: vector.print %[[SQUARE]]
func.func private @work(%x: i32) {
  omp.parallel {
    %square = arith.muli %x, %x : i32
    vector.print %square : i32
    omp.terminator
  }
  return
}

func.func @main() {
  %seven = arith.constant 7 : i32
  func.call @work(%seven) : (i32) -> ()
  return
}
