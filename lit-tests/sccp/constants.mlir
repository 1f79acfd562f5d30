// RUN: skewer-opt %s --skewer-sccp=check --split-input-file | FileCheck %s

// The guess that %x stays 1 proves itself, and the other arm goes.
// CHECK-LABEL: @loop
// CHECK: %[[ONE:.*]] = arith.constant 1 : i32
// CHECK-NOT: arith.addi
// CHECK: return %[[ONE]]
func.func @loop(%again: i1) -> i32 {
  %one = arith.constant 1 : i32
  cf.br ^top(%one : i32)
^top(%x: i32):
  %same = arith.cmpi eq, %x, %one : i32
  cf.cond_br %same, ^join(%x : i32), ^grow
^grow:
  %more = arith.addi %x, %one : i32
  cf.br ^join(%more : i32)
^join(%y: i32):
  cf.cond_br %again, ^top(%y : i32), ^done
^done:
  return %y : i32
}

// An equal integer is that integer, but a float that equals 0.0 may be -0.0.
// CHECK-LABEL: @conditions
// CHECK: %[[SEVEN:.*]] = arith.constant 7 : i32
// CHECK: vector.print %[[SEVEN]]
// CHECK: } else {
// CHECK-NEXT: vector.print %arg0
// CHECK: vector.print %arg1
func.func @conditions(%x: i32, %real: f32) {
  %one = arith.constant 1 : i32
  %six = arith.constant 6 : i32
  %is_six = arith.cmpi eq, %x, %six : i32
  scf.if %is_six {
    %next = arith.addi %x, %one : i32
    vector.print %next : i32
  } else {
    vector.print %x : i32
  }
  %zero = arith.constant 0.0 : f32
  %is_zero = arith.cmpf oeq, %real, %zero : f32
  scf.if %is_zero {
    vector.print %real : f32
  }
  return
}

// One known field or lane survives beside unknown ones.
// CHECK-LABEL: @parts
// CHECK-NEXT: %[[FIVE:.*]] = arith.constant 5 : i32
// CHECK-NEXT: return %[[FIVE]], %[[FIVE]]
func.func @parts(%pair: !llvm.struct<(i32, array<2 x i32>)>, %row: vector<2x2xi32>, %x: i32) -> (i32, i32) {
  %five = arith.constant 5 : i32
  %a = llvm.insertvalue %five, %pair[1, 1] : !llvm.struct<(i32, array<2 x i32>)>
  %b = llvm.insertvalue %x, %a[1, 0] : !llvm.struct<(i32, array<2 x i32>)>
  %field = llvm.extractvalue %b[1, 1] : !llvm.struct<(i32, array<2 x i32>)>
  %c = vector.insert %five, %row[1, 0] : i32 into vector<2x2xi32>
  %d = vector.insert %x, %c[0, 1] : i32 into vector<2x2xi32>
  %lane = vector.extract %d[1, 0] : i32 from vector<2x2xi32>
  return %field, %lane : i32, i32
}

// -----

// A private function knows what all its calls pass, its own too; one whose address is taken does not.
// CHECK-LABEL: @recursive
// CHECK: %[[FOUR:.*]] = arith.constant 4 : i32
// CHECK: return %[[FOUR]]
// CHECK-LABEL: @escapes
// CHECK-NEXT: return %arg0
func.func private @recursive(%again: i1, %x: i32) -> i32 {
  %r = scf.if %again -> i32 {
    %false = arith.constant false
    %deeper = func.call @recursive(%false, %x) : (i1, i32) -> i32
    scf.yield %deeper : i32
  } else {
    scf.yield %x : i32
  }
  return %r : i32
}
func.func private @escapes(%x: i32) -> i32 {
  return %x : i32
}
func.func @caller(%again: i1) -> ((i32) -> i32) {
  %four = arith.constant 4 : i32
  %a = func.call @recursive(%again, %four) : (i1, i32) -> i32
  %b = func.call @escapes(%a) : (i32) -> i32
  %address = func.constant @escapes : (i32) -> i32
  return %address : (i32) -> i32
}

// -----

// CHECK-LABEL: @machine
// CHECK-NEXT: %[[SIX:.*]] = ssa.constant 6 : i64
// CHECK-NEXT: ssa.br ^bb1
// CHECK-NEXT: ^bb1:
// CHECK-NEXT: ssa.return %[[SIX]]
// CHECK-NEXT: }
ssa.func external @machine(%x: i64) -> i64 {
  %two = ssa.constant 2 : i64
  %three = ssa.constant 3 : i64
  %less = ssa.icmp ult %two, %three : i64
  ssa.cond_br %less, ^yes, ^no
^yes:
  %six = ssa.mul %two, %three : i64
  ssa.return %six : i64
^no:
  ssa.return %x : i64
}
