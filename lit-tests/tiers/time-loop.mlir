// RUN: skewer run --remarks --time %s 2>%t | FileCheck %s && FileCheck %s --check-prefix=MOVED --implicit-check-not='LLVM' <%t
// RUN: skewer run --remarks --backend=cranelift -e brief %s 2>&1 | FileCheck %s --check-prefix=STAYS
// RUN: skewer run --remarks -e brief %s 2>&1 | FileCheck %s --check-prefix=STAYS

// A program's time loop changes tiers between two steps, and the loop that sets it up is never compiled again.
// CHECK: 0
// STAYS-NOT: LLVM
// MOVED: keep the loops for LLVM
func.func private @rtclock() -> f64

func.func private @simulate(%seconds: f64) attributes {no_inline} {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %cells = memref.alloc() : memref<10000xi64>
  linalg.fill ins(%zero : i64) outs(%cells : memref<10000xi64>)
  %start = func.call @rtclock() : () -> f64
  %end = arith.addf %start, %seconds : f64
  %steps = scf.while (%step = %zero) : (i64) -> i64 {
    %now = func.call @rtclock() : () -> f64
    %goes_on = arith.cmpf olt, %now, %end : f64
    scf.condition(%goes_on) %step : i64
  } do {
  ^step(%step: i64):
    // MOVED: time-loop.mlir:[[@LINE+2]]:5: remark: this loop of 'simulate' moved up to LLVM after {{[0-9]+}} ms
    // MOVED-NEXT: ms  LLVM, for 'simulate'
    affine.for %i = 0 to 10000 {
      %old = affine.load %cells[%i] : memref<10000xi64>
      %new = arith.addi %old, %one : i64
      affine.store %new, %cells[%i] : memref<10000xi64>
    }
    %next = arith.addi %step, %one : i64
    scf.yield %next : i64
  }
  %last = affine.load %cells[9999] : memref<10000xi64>
  %missed = arith.subi %steps, %last : i64
  vector.print %missed : i64
  return
}

func.func @main() {
  %seconds = arith.constant 2.0 : f64
  call @simulate(%seconds) : (f64) -> ()
  return
}

func.func @brief() {
  %seconds = arith.constant 0.0 : f64
  call @simulate(%seconds) : (f64) -> ()
  return
}
