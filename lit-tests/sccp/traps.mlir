// RUN: skewer-opt %s --skewer-sccp=check | FileCheck %s

// CHECK-LABEL: @two_zeros
// CHECK: %[[EITHER:.*]] = arith.select
// CHECK: return %[[EITHER]]
func.func @two_zeros(%c: i1) -> f64 {
  %plus = arith.constant 0.0 : f64
  %minus = arith.constant -0.0 : f64
  %either = arith.select %c, %plus, %minus : f64
  return %either : f64
}

// None of these is an identity if %x is NaN or -0.0.
// CHECK-LABEL: @nan
// CHECK: arith.subf
// CHECK: arith.mulf
// CHECK: arith.addf
// CHECK: arith.cmpf
// CHECK: arith.maxnumf
// CHECK: complex.add
func.func @nan(%x: f64, %z: complex<f64>, %w: complex<f64>) -> (f64, f64, f64, i1, f64, complex<f64>) {
  %zero = arith.constant 0.0 : f64
  %least = arith.constant 0xFFF0000000000000 : f64
  %a = arith.subf %x, %x : f64
  %b = arith.mulf %x, %zero : f64
  %c = arith.addf %x, %zero : f64
  %d = arith.cmpf oeq, %x, %x : f64
  %e = arith.maxnumf %x, %least : f64
  %difference = complex.sub %z, %w : complex<f64>
  %f = complex.add %difference, %w : complex<f64>
  return %a, %b, %c, %d, %e, %f : f64, f64, f64, i1, f64, complex<f64>
}

// CHECK-LABEL: @undefined
// CHECK: arith.divsi
// CHECK: arith.remui
// CHECK: arith.divsi
// CHECK: arith.floordivsi
// CHECK: arith.shli
// CHECK: arith.shrsi
func.func @undefined() -> (i64, i64, i64, i64, i64, i64) {
  %zero = arith.constant 0 : i64
  %minus_one = arith.constant -1 : i64
  %least = arith.constant -9223372036854775808 : i64
  %width = arith.constant 64 : i64
  %a = arith.divsi %least, %zero : i64
  %b = arith.remui %least, %zero : i64
  %c = arith.divsi %least, %minus_one : i64
  %d = arith.floordivsi %least, %minus_one : i64
  %e = arith.shli %minus_one, %width : i64
  %f = arith.shrsi %least, %minus_one : i64
  return %a, %b, %c, %d, %e, %f : i64, i64, i64, i64, i64, i64
}

// CHECK-LABEL: @poison
// CHECK: arith.select
// CHECK: arith.addf
func.func @poison(%c: i1) -> (i32, f32) {
  %poison = ub.poison : i32
  %one = arith.constant 1 : i32
  %either = arith.select %c, %poison, %one : i32
  %real = ub.poison : f32
  %two = arith.constant 2.0 : f32
  %sum = arith.addf %real, %two : f32
  return %either, %sum : i32, f32
}

// CHECK-LABEL: @case_by_bits
// CHECK-NOT: "other"
// CHECK: "matched"
// CHECK-NOT: "other"
func.func @case_by_bits() {
  %all_ones = arith.constant -1 : i8
  cf.switch %all_ones : i8, [default: ^other, 255: ^matched]
^matched:
  vector.print str "matched"
  return
^other:
  vector.print str "other"
  return
}

// The folder of `vector.extract` writes a constant position into its op, and 0 is only the first guess.
// CHECK-LABEL: @guess
// CHECK: ^bb1(%[[I:.*]]: index):
// CHECK: vector.extract %{{.*}}[%[[I]]] : vector<2xi32>
func.func @guess(%rows: vector<3x2xi32>, %again: i1) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  cf.br ^loop(%c0 : index)
^loop(%i: index):
  %row = vector.extract %rows[%i] : vector<2xi32> from vector<3x2xi32>
  vector.print %row : vector<2xi32>
  %next = arith.addi %i, %c1 : index
  cf.cond_br %again, ^loop(%next : index), ^done
^done:
  return
}
