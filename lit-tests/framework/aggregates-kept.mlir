// An op that does more than pass a value on keeps it whole, with casts around it.
// RUN: skewer-opt %testing %s --skewer-convert | FileCheck %s

// CHECK: @f(%arg0: i32, %arg1: f32) -> (i32, f32)
// CHECK-NEXT: %[[WHOLE:.*]] = builtin.unrealized_conversion_cast %arg0, %arg1 : i32, f32 to !tuple.of<i32 * f32>
// CHECK-NEXT: %[[SCALED:.*]] = shop.scale "" %[[WHOLE]]
// CHECK-NEXT: %[[PARTS:.*]]:2 = builtin.unrealized_conversion_cast %[[SCALED]]
// CHECK-NEXT: return %[[PARTS]]#0, %[[PARTS]]#1
func.func @f(%x: !tuple.of<i32 * f32>) -> !tuple.of<i32 * f32> {
  %y = shop.scale "" %x : !tuple.of<i32 * f32>
  return %y : !tuple.of<i32 * f32>
}
