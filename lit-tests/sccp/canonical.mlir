// RUN: skewer-opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: @chains
// CHECK-DAG: %[[THREE:.*]] = ssa.constant 3 : i64
// CHECK-DAG: %[[SIXTEEN:.*]] = ssa.constant 16 : i64
// CHECK-DAG: %[[SUM:.*]] = ssa.add %arg0, %[[SIXTEEN]]
// CHECK-DAG: ssa.lshr %[[SUM]], %[[THREE]]
// CHECK-DAG: ssa.ptr_add %arg1, %[[SIXTEEN]]
// CHECK-DAG: ssa.icmp sgt %arg0,
// CHECK-DAG: ssa.zext %arg2 : i8 to i64
ssa.func external @chains(%x: i64, %p: !ssa.ptr, %byte: i8) -> (i64, !ssa.ptr, i1, i64) {
  %eight = ssa.constant 8 : i64
  %a = ssa.add %eight, %x : i64
  %b = ssa.add %a, %eight : i64
  %quotient = ssa.udiv %b, %eight : i64
  %q = ssa.ptr_add %p, %eight
  %r = ssa.ptr_add %q, %eight
  %test = ssa.icmp slt %eight, %x : i64
  %word = ssa.zext %byte : i8 to i32
  %long = ssa.sext %word : i32 to i64
  ssa.return %quotient, %r, %test, %long : i64, !ssa.ptr, i1, i64
}

// What traps or is unspecified stays, and so does `x + 0.0`.
// CHECK-LABEL: @stays
// CHECK: ssa.sdiv
// CHECK: ssa.shl
// CHECK: ssa.fadd
ssa.func external @stays(%x: f32) -> (i8, i8, f32) {
  %least = ssa.constant -128 : i8
  %minus_one = ssa.constant -1 : i8
  %zero = ssa.constant 0.0 : f32
  %a = ssa.sdiv %least, %minus_one : i8
  %b = ssa.shl %minus_one, %least : i8
  %c = ssa.fadd %x, %zero : f32
  ssa.return %a, %b, %c : i8, i8, f32
}

// CHECK-LABEL: @lanes
// CHECK-NEXT: %[[ROW:.*]] = ssa.constant dense<[7, 12]>
// CHECK-NEXT: ssa.br ^bb1
// CHECK-NEXT: ^bb1:
// CHECK-NEXT: ssa.return %[[ROW]]
ssa.func external @lanes(%x: vector<2xi32>) -> vector<2xi32> {
  %row = ssa.constant dense<[1, 2]> : vector<2xi32>
  %first = ssa.constant 0 : i64
  %five = ssa.constant 5 : i32
  %ten = ssa.constant 10 : i32
  %fives = ssa.splat %five : vector<2xi32>
  %changed = ssa.insert %ten, %fives[%first] : vector<2xi32>
  %other = ssa.shuffle %row, %changed [1, 2] : vector<2xi32> to vector<2xi32>
  %addend = ssa.constant dense<[5, 2]> : vector<2xi32>
  %sum = ssa.add %other, %addend : vector<2xi32>
  %true = ssa.constant true
  ssa.cond_br %true, ^yes, ^no
^yes:
  ssa.return %sum : vector<2xi32>
^no:
  ssa.return %x : vector<2xi32>
}
