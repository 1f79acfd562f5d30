// One type becomes several in functions, calls, branches and loops. Hand-written syntax parses back.
// RUN: skewer-opt %testing %s | skewer-opt %testing | FileCheck %s --check-prefix=SYNTAX
// RUN: skewer-opt %testing %s --skewer-convert | FileCheck %s --implicit-check-not=tuple.of --implicit-check-not=_cast
// RUN: sed '/tuple.log/d' %s | skewer-opt %testing --skewer-convert | skewer run %testing | FileCheck %s --check-prefix=OUT

!pair = !tuple.of<i32 * i32>
!all = !tuple.of<!pair * !tuple.of<nothing> * f32>

// A lowering declares what it calls, once.
// CHECK: func.func private @log(i32)
// CHECK-NOT: func.func private @log

// SYNTAX: @step(%arg0: !tuple.of<!tuple.of<i32 * i32> * !tuple.of<nothing> * f32> {t.mark}) {{.*}} #tuple.span<-1 to 5>
// CHECK: @step(%arg0: i32 {t.mark}, %arg1: i32 {t.mark}, %arg2: f32 {t.mark}) -> (i32, i32, f32)
func.func @step(%all: !all {t.mark}) -> !all attributes {span = #tuple.span<-1 to 5>} {
  %pair = tuple.get %all[0] : !all -> !pair
  %none = tuple.get %all[1] : !all -> !tuple.of<nothing>
  %x = tuple.get %all[2] : !all -> f32
  %a = tuple.get %pair[0] : !pair -> i32
  %b = tuple.get %pair[1] : !pair -> i32
  // SYNTAX: tuple.log %{{.*}} in 0 to 99 : i32
  // CHECK: call @log(%arg0)
  tuple.log %a in 0 to 99 : i32
  tuple.log %b in 0 to 99 : i32
  %sum = arith.addi %a, %b : i32
  %twice = arith.addf %x, %x : f32
  %next = tuple.make(%b, %sum) : (i32, i32) -> !pair
  %r = tuple.make(%next, %none, %twice) : (!pair, !tuple.of<nothing>, f32) -> !all
  return %r : !all
}

func.func @main() {
  %one = arith.constant 1 : i32
  %half = arith.constant 0.5 : f32
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c6 = arith.constant 6 : index
  %ones = tuple.make(%one, %one) : (i32, i32) -> !pair
  %none = tuple.make() : () -> !tuple.of<nothing>
  %first = tuple.make(%ones, %none, %half) : (!pair, !tuple.of<nothing>, f32) -> !all
  // CHECK: scf.for {{.*}} -> (i32, i32, f32)
  %last = scf.for %i = %c0 to %c6 step %c1 iter_args(%all = %first) -> !all {
    %next = func.call @step(%all) : (!all) -> !all
    scf.yield %next : !all
  }
  %x = tuple.get %last[2] : !all -> f32
  %pair = tuple.get %last[0] : !all -> !pair
  %grew = arith.cmpf ogt, %x, %half : f32
  cf.cond_br %grew, ^choose(%pair, %one : !pair, i32), ^show(%ones : !pair)
^choose(%kept: !pair, %which: i32):
  cf.switch %which : i32, [default: ^show(%ones : !pair), 0: ^show(%ones : !pair), 1: ^show(%kept : !pair)]
^show(%shown: !pair):
  %b = tuple.get %shown[1] : !pair -> i32
  // OUT: 21
  // OUT-NEXT: 32
  vector.print %b : i32
  vector.print %x : f32
  return
}
