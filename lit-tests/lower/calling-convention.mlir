// RUN: skewer-opt %s --skewer-to-ssa=target=x86_64-linux-gnu > %t
// RUN: FileCheck %s --check-prefixes=CHECK,X86 < %t
// RUN: skewer-opt %s --skewer-to-ssa=target=aarch64-linux-gnu | FileCheck %s --check-prefixes=CHECK,ARM
// The pass leaves its own output alone.
// RUN: skewer-opt %t --skewer-to-ssa | diff - %t

// CHECK:      ssa.func external @same(%arg0: !ssa.ptr, %arg1: !ssa.ptr {noalias}, %arg2: i64, %arg3: i64, %arg4: i64, %arg5: f32, %arg6: f32)
// CHECK-SAME:   -> (!ssa.ptr, !ssa.ptr, i64, i64, i64)
// CHECK-SAME:   skewer.signature = (memref<?xf32>, complex<f32>) -> memref<?xf32>
// CHECK:      ssa.func external @_mlir_ciface_same(%[[RESULT:.*]]: !ssa.ptr, %[[BUFFER:.*]]: !ssa.ptr, %arg2: f32, %arg3: f32) {
// CHECK:        ssa.load %[[BUFFER]] : !ssa.ptr
// CHECK:        %[[PARTS:.*]]:5 = ssa.call @same
// CHECK:        ssa.store %[[PARTS]]#0, %[[RESULT]]
func.func @same(%m: memref<?xf32> {llvm.noalias}, %z: complex<f32>) -> memref<?xf32> attributes {llvm.emit_c_interface} {
  return %m : memref<?xf32>
}

// CHECK:      ssa.func internal @from_c(%arg0: i64, %arg1: !ssa.ptr) -> i32
// CHECK:        %[[SLOT:.*]] = ssa.alloca
// CHECK:        ssa.call @_mlir_ciface_from_c(%[[SLOT]]) : (!ssa.ptr) -> i32
func.func private @from_c(memref<*xf32>) -> si32 attributes {llvm.emit_c_interface}

// CHECK: ssa.func external @by_value(!ssa.ptr {align = 8 : i64, byval = 16 : i64}, i32, f64)
llvm.func @by_value(!llvm.ptr {llvm.byval = !llvm.struct<(i64, i32)>}, i32, f64)

// On aarch64, an array that does not fit the registers uses them up, and goes on the stack whole.
// X86: ssa.func external @late(f32, f32, f32, f32, f32, f32, f32, f32, f32)
// ARM: ssa.func external @late(f32, f32, f32, f32, f32, f32, f32, f32, !ssa.ptr {align = 8 : i64, byval = 12 : i64})
llvm.func @late(!llvm.array<6 x f32>, !llvm.array<3 x f32>)

// Ops of ssa may stand among the others.
// CHECK:      ssa.func internal @mixed(%arg0: i64) -> i64
// CHECK-NEXT:   %0 = ssa.popcount %arg0
// CHECK-NEXT:   ssa.return %0
func.func private @mixed(%i: index) -> i64 {
  %bits = builtin.unrealized_conversion_cast %i : index to i64
  %count = ssa.popcount %bits : i64
  return %count : i64
}
