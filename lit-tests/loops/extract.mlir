// RUN: skewer-opt %s --poly-extract=ignore-cost=true --mlir-print-local-scope | FileCheck %s

// A sum that ends up in an element lives there, and needs no temporary.
// CHECK-LABEL: @sum_into_element
// CHECK-NOT: poly.temporary
// CHECK: poly.statement "[p0] -> { S0[i0] : 0 <= i0 < p0 }" at [0, 0]
// CHECK: poly.statement "[p0] -> { S1[i0, i1] : {{.*}} }" at [0, 1, 0]
// CHECK: poly.store %{{.*}}, %arg1 at affine_map<(d0, d1)[s0] -> (d0)>
// CHECK-NOT: poly.statement
// CHECK: schedule
func.func @sum_into_element(%a: memref<?x?xf32>, %sums: memref<?xf32>, %n: index) {
  %zero = arith.constant 0.0 : f32
  affine.for %i = 0 to %n {
    %sum = affine.for %j = 0 to %n iter_args(%part = %zero) -> f32 {
      %x = affine.load %a[%i, %j] : memref<?x?xf32>
      %next = arith.addf %part, %x : f32
      affine.yield %next : f32
    }
    affine.store %sum, %sums[%i] : memref<?xf32>
  }
  return
}

// Here the element's old value is still needed, so the sum gets a place for each row.
// CHECK-LABEL: @sum_beside_element
// CHECK: poly.temporary affine_map<() -> (50)> : memref<50xf32>
func.func @sum_beside_element(%a: memref<50x50xf32>, %sums: memref<50xf32>) {
  %zero = arith.constant 0.0 : f32
  affine.for %i = 0 to 50 {
    %sum = affine.for %j = 0 to 50 iter_args(%part = %zero) -> f32 {
      %x = affine.load %a[%i, %j] : memref<50x50xf32>
      %next = arith.addf %part, %x : f32
      affine.yield %next : f32
    }
    %old = affine.load %sums[%i] : memref<50xf32>
    %new = arith.mulf %old, %sum : f32
    affine.store %new, %sums[%i] : memref<50xf32>
  }
  return
}

// An scf loop with a step counts its iterations, and an affine condition cuts the domain.
// CHECK-LABEL: @step_and_condition
// CHECK: poly.statement "{ S0[i0] : 3 <= i0 <= 9 }"
// CHECK: poly.store %arg1, %arg0 at affine_map<(d0) -> (d0 * 3 + 2)>
func.func @step_and_condition(%a: memref<32xf32>, %x: f32) {
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c10 = arith.constant 10 : index
  %c32 = arith.constant 32 : index
  scf.for %i = %c2 to %c32 step %c3 {
    %late = arith.cmpi sgt, %i, %c10 : index
    scf.if %late { memref.store %x, %a[%i] : memref<32xf32> }
  }
  return
}

// The iteration that writes the pivot becomes a statement of its own.
// CHECK-LABEL: @pivot
// CHECK-COUNT-3: poly.statement {{.*}} at [0, 0, 0]
func.func @pivot(%a: memref<40xi32>) {
  affine.for %k = 0 to 40 {
    affine.for %j = 0 to 40 {
      %x = affine.load %a[%j] : memref<40xi32>
      %p = affine.load %a[%k] : memref<40xi32>
      %y = arith.addi %x, %p : i32
      affine.store %y, %a[%j] : memref<40xi32>
    }
  }
  return
}

// Each iteration gets its own scratch row, and the last one's is copied out.
// CHECK-LABEL: @scratch_row
// CHECK: poly.temporary {{.*}} : memref<30x20xf32>
// CHECK: poly.statement "{ Out{{.}}[i0, 29] : 0 <= i0 <= 19 }"
func.func @scratch_row(%a: memref<30x20xf32>, %row: memref<20xf32>) {
  affine.for %i = 0 to 30 {
    affine.for %j = 0 to 20 {
      %x = affine.load %a[%i, 19 - %j] : memref<30x20xf32>
      affine.store %x, %row[%j] : memref<20xf32>
    }
    affine.for %j = 0 to 20 {
      %x = affine.load %row[%j] : memref<20xf32>
      affine.store %x, %a[%i, %j] : memref<30x20xf32>
    }
  }
  return
}
