// A conversion of types leaves a legal op as it is. Functions, loops, loads and stores take the new types.
// RUN: skewer-opt %testing %s --pass-pipeline='builtin.module(test-widen)' | FileCheck %s

// CHECK-LABEL: @sums(%arg0: f32, %arg1: memref<4xf32>, %arg2: index) -> f32
// CHECK: scf.for {{.*}} iter_args(%[[SO_FAR:.*]] = %arg0) -> (f32)
// CHECK-NEXT: %[[NEXT:.*]] = memref.load {{.*}} : memref<4xf32>
// CHECK-NEXT: %[[X:.*]] = builtin.unrealized_conversion_cast %[[SO_FAR]] : f32 to f16
// CHECK-NEXT: %[[Y:.*]] = builtin.unrealized_conversion_cast %[[NEXT]] : f32 to f16
// CHECK-NEXT: %[[SUM:.*]] = arith.addf %[[X]], %[[Y]] : f16
// CHECK-NEXT: %[[ONE:.*]] = arith.constant 1.0{{.*}} : f16
// CHECK-NEXT: %[[OUT:.*]] = arrays.hypot %[[SUM]], %[[ONE]] : f16
// CHECK-NEXT: %[[WIDE:.*]] = builtin.unrealized_conversion_cast %[[OUT]] : f16 to f32
// CHECK-NEXT: scf.yield %[[WIDE]] : f32
func.func @sums(%start: f16, %all: memref<4xf16>, %n: index) -> f16 {
  %total = scf.for %i = %n to %n step %n iter_args(%so_far = %start) -> f16 {
    %next = memref.load %all[%i] : memref<4xf16>
    %sum = arith.addf %so_far, %next : f16
    %one = arith.constant 1.0 : f16
    %out = arrays.hypot %sum, %one : f16
    scf.yield %out : f16
  }
  return %total : f16
}

// The body and the terminator of a legal op keep their types with it.
// CHECK-LABEL: @nest(%arg0: tensor<4xf32>) -> tensor<4xf32>
// CHECK: ^bb0(%[[IN:.*]]: f16):
// CHECK-NEXT: %[[NEGATED:.*]] = arith.negf %[[IN]] : f16
// CHECK-NEXT: linalg.yield %[[NEGATED]] : f16
// CHECK: builtin.unrealized_conversion_cast {{.*}} : tensor<4xf16> to tensor<4xf32>
func.func @nest(%all: tensor<4xf16>) -> tensor<4xf16> {
  %out = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%all : tensor<4xf16>) {
  ^bb0(%x: f16):
    %y = arith.negf %x : f16
    linalg.yield %y : f16
  } -> tensor<4xf16>
  return %out : tensor<4xf16>
}
