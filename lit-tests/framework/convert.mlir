// RUN: skewer-opt %testing %s --skewer-convert | FileCheck %s --implicit-check-not=fixed --implicit-check-not=cast
// RUN: skewer-opt %testing %s --test-expand-squares | FileCheck %s --check-prefix=PARTIAL

// A lowering sees the old types, and may make an op that needs lowering in turn.
// CHECK-LABEL: @square(%arg0: i32) -> i32
//  CHECK-NEXT: %0 = arith.muli %arg0, %arg0 : i32
//  CHECK-NEXT: %c8_i32 = arith.constant 8
//  CHECK-NEXT: %1 = arith.shrsi %0, %c8_i32
//  CHECK-NEXT: return %1 : i32
// PARTIAL: fixed.mul %arg0, %arg0 : !fixed.number<8>
func.func @square(%x: !fixed.number<8>) -> !fixed.number<8> {
  %r = fixed.square %x : !fixed.number<8>
  return %r : !fixed.number<8>
}

// Calls, loops, branches and buffers take the new types with no pattern of their own.
// CHECK-LABEL: @structure(%arg0: i32, %arg1: memref<?xi32>, %arg2: index) -> i32
//  CHECK-NEXT: scf.for {{.*}} iter_args(%[[CARRIED:.*]] = %arg0) -> (i32)
//  CHECK-NEXT: call @square(%[[CARRIED]]) : (i32) -> i32
//  CHECK-NEXT: memref.store {{.*}} : memref<?xi32>
//       CHECK: ^bb1(%[[LAST:.*]]: i32):
//  CHECK-NEXT: return %[[LAST]]
// Patterns leave legal ops alone.
// PARTIAL: fixed.to_bits
func.func @structure(%bits: i32, %buffer: memref<?x!fixed.number<8>>, %n: index) -> i32 {
  %x = fixed.from_bits %bits : !fixed.number<8>
  %r = scf.for %i = %n to %n step %n iter_args(%y = %x) -> !fixed.number<8> {
    %z = func.call @square(%y) : (!fixed.number<8>) -> !fixed.number<8>
    memref.store %z, %buffer[%i] : memref<?x!fixed.number<8>>
    scf.yield %z : !fixed.number<8>
  }
  cf.br ^end(%r : !fixed.number<8>)
^end(%last: !fixed.number<8>):
  %out = fixed.to_bits %last : !fixed.number<8>
  return %out : i32
}

// A dialect that has no lowerings stays, and its ops keep their types.
// CHECK: %[[OLD:.*]] = builtin.unrealized_conversion_cast %arg0 : i32 to !fixed.number<1>
// CHECK-NEXT: t.write %[[OLD]] : !fixed.number<1>
func.func @other(%x: !fixed.number<1>) {
  t.write %x : !fixed.number<1>
  return
}
