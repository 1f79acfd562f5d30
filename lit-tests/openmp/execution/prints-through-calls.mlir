// RUN: %check-execution --threads=4
// RUN: skewer run %s --ignore-cost --remarks 2>&1 | FileCheck %s --check-prefix=REMARK

// Recursion keeps the calls from being inlined.
func.func @show(%n: index, %depth: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %is_last = arith.cmpi eq, %depth, %c0 : index
  scf.if %is_last {
    vector.print %n : index
  } else {
    %less = arith.subi %depth, %c1 : index
    func.call @show(%n, %less) : (index, index) -> ()
  }
  return
}

func.func @descend(%depth: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %goes_on = arith.cmpi ne, %depth, %c0 : index
  scf.if %goes_on {
    %less = arith.subi %depth, %c1 : index
    func.call @descend(%less) : (index) -> ()
  }
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  // REMARK: :[[@LINE+1]]:3: remark: left serial: it calls a function that may print
  scf.parallel (%i) = (%c0) to (%c4) step (%c1) {
    func.call @show(%i, %i) : (index, index) -> ()
  }
  // REMARK: :[[@LINE+1]]:3: remark: runs in parallel
  scf.parallel (%i) = (%c0) to (%c4) step (%c1) {
    func.call @descend(%i) : (index) -> ()
  }
  return
}
// CHECK: 0
// CHECK-NEXT: 1
// CHECK-NEXT: 2
// CHECK-NEXT: 3
