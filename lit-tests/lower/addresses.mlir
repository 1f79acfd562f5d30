// What a loop does not change is computed outside it, and each access is left with an addressing mode.
// RUN: skewer-opt %s --skewer-to-ssa | FileCheck %s

// CHECK-LABEL: @stencil
// CHECK:      ^[[OUTER:bb[0-9]+]](%[[I:[0-9]+]]: i64):
// CHECK:        %[[ROW_BYTES:.*]] = ssa.mul %[[I]]
// CHECK-NEXT:   %[[ROW:.*]] = ssa.ptr_add %arg1, %[[ROW_BYTES]]
// CHECK:        %[[ROW_BELOW:.*]] = ssa.ptr_add %{{.*}}, %[[ROW_BYTES]]
// CHECK:      ^[[INNER:bb[0-9]+]](%[[J:[0-9]+]]: i64):
// CHECK-NEXT:   %[[BYTES:.*]] = ssa.shl %[[J]]
// CHECK-NEXT:   %[[HERE:.*]] = ssa.ptr_add %[[ROW]], %[[BYTES]]
// CHECK-NEXT:   %[[RIGHT:.*]] = ssa.ptr_add %[[HERE]]
// CHECK-NEXT:   ssa.load %[[RIGHT]] {scope = 2 : i64}
// CHECK-NEXT:   %[[BELOW:.*]] = ssa.ptr_add %[[ROW_BELOW]], %[[BYTES]]
// CHECK-NEXT:   ssa.load %[[BELOW]]
// CHECK-NEXT:   ssa.fadd
// CHECK-NEXT:   ssa.store %{{.*}}, %[[HERE]]
// CHECK-NEXT:   %[[NEXT:.*]] = ssa.add %[[J]]
// CHECK-NEXT:   ssa.icmp slt %[[NEXT]]
// CHECK-NEXT:   ssa.cond_br %{{.*}}, ^[[INNER]](%[[NEXT]] : i64)
func.func @stencil(%a: memref<?x?xf64>, %n: index) {
  %c1 = arith.constant 1 : index
  affine.for %i = 0 to %n {
    affine.for %j = 0 to %n {
      %right = affine.load %a[%i, %j + 1] {skewer.scope = 2} : memref<?x?xf64>
      %next_row = arith.addi %i, %c1 : index
      %below = memref.load %a[%next_row, %j] : memref<?x?xf64>
      %sum = arith.addf %right, %below : f64
      affine.store %sum, %a[%i, %j] : memref<?x?xf64>
    }
  }
  return
}

// A division that can trap stays behind the loop's guard.
// CHECK-LABEL: @division
// CHECK:       ssa.cond_br
// CHECK:       ssa.sdiv
// CHECK-NEXT:  ssa.store
func.func @division(%cell: memref<i64>, %n: index, %d: i64) {
  affine.for %i = 0 to %n {
    %quotient = arith.divsi %d, %d : i64
    affine.store %quotient, %cell[] : memref<i64>
  }
  return
}

// What the type says of a memref survives a trip through its descriptor.
// CHECK-LABEL: @through_a_struct
// CHECK:       %[[BYTES:.*]] = ssa.constant 408 : i64
// CHECK-NEXT:  %[[ADDRESS:.*]] = ssa.ptr_add %arg1, %[[BYTES]]
// CHECK-NEXT:  ssa.load %[[ADDRESS]]
!descriptor = !llvm.struct<(ptr, ptr, i64, array<2 x i64>, array<2 x i64>)>
func.func @through_a_struct(%parts: !descriptor) -> f32 {
  %a = builtin.unrealized_conversion_cast %parts : !descriptor to memref<9x100xf32>
  %element = affine.load %a[1, 2] : memref<9x100xf32>
  return %element : f32
}
