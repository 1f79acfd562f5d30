// RUN: skewer-opt %s --skewer-ranges=check | FileCheck %s

// CHECK-LABEL: @counter
// CHECK: scf.for %[[I:[^ ]*]] =
// CHECK-NOT: {{scf.if|arith.maxsi|arith.cmpi}}
// CHECK: arith.divui %[[I]]
// CHECK: arith.andi %[[I]]
// CHECK: arith.minsi %[[I]]
// CHECK: arith.floordivsi %arg0
func.func @counter(%n: index) {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %c8 = arith.constant 8 : index
  scf.for %i = %c0 to %n step %c3 {
    %is_natural = arith.cmpi sge, %i, %c0 : index
    scf.if %is_natural {
      %same = arith.maxsi %i, %c0 : index
      %third = arith.floordivsi %same, %c3 : index
      %rest = arith.remsi %i, %c8 : index
      %capped = arith.minsi %i, %c8 : index
      %any_sign = arith.floordivsi %n, %c3 : index
      func.call @use(%third, %rest, %capped, %any_sign) : (index, index, index, index) -> ()
    }
  }
  return
}
func.func private @use(index, index, index, index)

// A counter that only grows still wraps around to negative numbers.
// CHECK-LABEL: @wraps
// CHECK: arith.cmpi slt
func.func @wraps() {
  %zero = arith.constant 0 : i8
  %one = arith.constant 1 : i8
  cf.br ^top(%zero : i8)
^top(%i: i8):
  %next = arith.addi %i, %one : i8
  %wrapped = arith.cmpi slt, %next, %zero : i8
  cf.cond_br %wrapped, ^done, ^top(%next : i8)
^done:
  return
}
