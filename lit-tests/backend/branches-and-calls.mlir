// Switches, and values that Cranelift has no type for as arguments and results.
// RUN: %check-execution

func.func @pick(%small: i8, %wide: i100) -> i32 attributes {no_inline} {
  %c1 = arith.constant 1 : i32
  %c2 = arith.constant 2 : i32
  %c3 = arith.constant 3 : i32
  %c4 = arith.constant 4 : i32
  cf.switch %small : i8, [default: ^other, -1: ^done(%c1 : i32), 0: ^done(%c2 : i32)]
^other:
  cf.switch %wide : i100, [default: ^done(%c4 : i32), 5: ^done(%c3 : i32)]
^done(%picked: i32):
  return %picked : i32
}

func.func @reverse(%a: i1, %b: f16, %c: i128, %d: vector<5xi1>, %e: vector<9xf64>, %f: i7)
    -> (i7, vector<9xf64>, vector<5xi1>, i128, f16, i1) attributes {no_inline} {
  return %f, %e, %d, %c, %b, %a : i7, vector<9xf64>, vector<5xi1>, i128, f16, i1
}

func.func @main() {
  %minus = arith.constant -1 : i8
  %seven = arith.constant 7 : i8
  %five = arith.constant 5 : i100
  %high = arith.constant 0x10000000000000005 : i100
  // CHECK: {{^}}1
  // CHECK-NEXT: 3
  // CHECK-NEXT: 4
  %0 = call @pick(%minus, %five) : (i8, i100) -> i32
  %1 = call @pick(%seven, %five) : (i8, i100) -> i32
  %2 = call @pick(%seven, %high) : (i8, i100) -> i32
  vector.print %0 : i32
  vector.print %1 : i32
  vector.print %2 : i32

  %a = arith.constant true
  %b = arith.constant 1.5 : f16
  %c = arith.constant 0x30000000000000000 : i128
  %d = arith.constant dense<[true, false, false, true, true]> : vector<5xi1>
  %e = arith.constant dense<[1., 2., 3., 4., 5., 6., 7., 8., 9.]> : vector<9xf64>
  %f = arith.constant -3 : i7
  %r:6 = call @reverse(%a, %b, %c, %d, %e, %f)
      : (i1, f16, i128, vector<5xi1>, vector<9xf64>, i7) -> (i7, vector<9xf64>, vector<5xi1>, i128, f16, i1)
  %c64 = arith.constant 64 : i128
  %shifted = arith.shrui %r#3, %c64 : i128
  %top = arith.trunci %shifted : i128 to i64
  // CHECK-NEXT: -3
  // CHECK-NEXT: ( 1, 2, 3, 4, 5, 6, 7, 8, 9 )
  // CHECK-NEXT: ( 1, 0, 0, 1, 1 )
  // CHECK-NEXT: 3
  // CHECK-NEXT: 1.5
  // CHECK-NEXT: 1
  vector.print %r#0 : i7
  vector.print %r#1 : vector<9xf64>
  vector.print %r#2 : vector<5xi1>
  vector.print %top : i64
  vector.print %r#4 : f16
  vector.print %r#5 : i1
  return
}
