// Division traps with the same message on both back ends, even where LLVM can see that it must.
// RUN: for backend in cranelift llvm; do for level in 0 2; do \
// RUN:   not skewer run %s --backend=$backend -O$level -e by_zero 2>&1 | FileCheck %s --check-prefix=ZERO || exit; \
// RUN:   not skewer run %s --backend=$backend -O$level -e in_one_lane 2>&1 | FileCheck %s --check-prefix=LANE || exit; \
// RUN:   not skewer run %s --backend=$backend -O$level -e overflows 2>&1 | FileCheck %s --check-prefix=OVER || exit; \
// RUN: done; done

func.func @by_zero() -> i32 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  // ZERO: 1
  vector.print %one : i32
  // ZERO-NEXT: traps.mlir:[[@LINE+1]]:15: error: division by zero, in function 'by_zero'
  %quotient = arith.divui %one, %zero : i32
  return %quotient : i32
}

func.func @in_one_lane() {
  %divisors = arith.constant dense<[3, 2, 0, 1]> : vector<4xi16>
  // LANE: traps.mlir:[[@LINE+1]]:11: error: division by zero, in function 'in_one_lane'
  %rest = arith.remsi %divisors, %divisors : vector<4xi16>
  vector.print %rest : vector<4xi16>
  return
}

func.func @overflows() -> i32 {
  %smallest = arith.constant -2147483648 : i32
  %minus_one = arith.constant -1 : i32
  %rest = arith.remsi %smallest, %minus_one : i32
  // OVER: 0
  vector.print %rest : i32
  // OVER-NEXT: error: overflow in the division of the smallest integer by -1, in function 'overflows'
  %quotient = arith.divsi %smallest, %minus_one : i32
  return %quotient : i32
}
