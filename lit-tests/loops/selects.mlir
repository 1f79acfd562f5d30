// RUN: skewer-opt %s --poly-extract | FileCheck %s --check-prefix=IR
// RUN: skewer-opt %s --skewer-optimize | FileCheck %s --check-prefix=VECTOR
// RUN: %check-execution

memref.global constant @table : memref<300xi32> = dense<49>

// Nested conditionals whose arms all store to one element.
// IR-LABEL: @clamp
// IR: poly.statement
// IR-NOT: scf.if
// IR-COUNT-2: arith.select
// IR: original
func.func @clamp(%a: memref<300xi32>, %b: memref<300xi32>) attributes {no_inline} {
  %low = arith.constant 100 : i32
  %high = arith.constant 200 : i32
  %table = memref.get_global @table : memref<300xi32>
  affine.for %i = 0 to 300 {
    %x = affine.load %a[%i] : memref<300xi32>
    %is_low = arith.cmpi slt, %x, %low : i32
    scf.if %is_low {
      affine.store %low, %b[%i] : memref<300xi32>
    } else {
      %is_high = arith.cmpi sgt, %x, %high : i32
      scf.if %is_high {
        %listed = affine.load %table[299 - %i] : memref<300xi32>
        affine.store %listed, %b[%i] : memref<300xi32>
      } else {
        affine.store %x, %b[%i] : memref<300xi32>
      }
    }
  }
  return
}

// The condition may be all that keeps the load in range.
// IR-LABEL: @guarded_load
// IR: poly.statement
// IR: scf.if
// IR: original
func.func @guarded_load(%a: memref<300xi32>, %b: memref<300xi32>) attributes {no_inline} {
  %zero = arith.constant 0 : i32
  affine.for %i = 0 to 300 {
    %x = affine.load %a[%i] : memref<300xi32>
    %is_later = arith.cmpi sgt, %x, %zero : i32
    %y = scf.if %is_later -> i32 {
      %before = affine.load %a[%i - 1] : memref<300xi32>
      scf.yield %before : i32
    } else {
      scf.yield %zero : i32
    }
    affine.store %y, %b[%i] : memref<300xi32>
  }
  return
}

// The condition may be all that says that an array exists.
// IR-LABEL: @optional_array
// IR: poly.statement
// IR: scf.if
// IR-NEXT: poly.load
// IR: original
func.func @optional_array(%a: memref<300xi32>, %bias: memref<300xi32>, %has_bias: i1) {
  affine.for %i = 0 to 300 {
    scf.if %has_bias {
      %x = affine.load %bias[%i] : memref<300xi32>
      affine.store %x, %a[%i] : memref<300xi32>
    }
  }
  return
}

// IR-LABEL: @guarded_division
// IR: poly.statement
// IR: scf.if
// IR: original
func.func @guarded_division(%a: memref<300xi32>, %b: memref<300xi32>) attributes {no_inline} {
  %zero = arith.constant 0 : i32
  affine.for %i = 0 to 300 {
    %x = affine.load %a[%i] : memref<300xi32>
    %divides = arith.cmpi ne, %x, %zero : i32
    %y = scf.if %divides -> i32 {
      %one = arith.divsi %x, %x : i32
      scf.yield %one : i32
    } else {
      scf.yield %zero : i32
    }
    affine.store %y, %b[%i] : memref<300xi32>
  }
  return
}

// Another thread may own the elements that are not stored to, so the store is masked.
// IR-LABEL: @one_sided_store
// IR: poly.statement
// IR: scf.if
// IR: original
// VECTOR-LABEL: @one_sided_store
// VECTOR: vector.maskedstore
func.func @one_sided_store(%a: memref<300xi32>, %b: memref<300xi32>) attributes {no_inline} {
  %limit = arith.constant 10 : i32
  affine.for %i = 0 to 300 {
    %x = affine.load %a[%i] : memref<300xi32>
    %is_small = arith.cmpi slt, %x, %limit : i32
    scf.if %is_small { affine.store %limit, %b[%i] : memref<300xi32> }
  }
  return
}

// The elements that are not stored to do not even exist.
func.func @other_side(%a: memref<300xi32>, %b: memref<300xi32>) attributes {no_inline} {
  %limit = arith.constant 295 : i32
  affine.for %i = 0 to 300 {
    %x = affine.load %a[%i] : memref<300xi32>
    %is_small = arith.cmpi slt, %x, %limit : i32
    scf.if %is_small {
    } else {
      %twice = arith.addi %x, %x : i32
      affine.store %twice, %b[%i - 295] : memref<300xi32>
    }
  }
  return
}

func.func @print_sum(%b: memref<300xi32>) attributes {no_inline} {
  %zero = arith.constant 0 : i32
  %sum = affine.for %i = 0 to 300 iter_args(%known = %zero) -> i32 {
    %x = affine.load %b[%i] : memref<300xi32>
    %next = arith.addi %known, %x : i32
    affine.yield %next : i32
  }
  vector.print %sum : i32
  return
}

func.func @main() {
  %a = memref.alloca() : memref<300xi32>
  %b = memref.alloca() : memref<300xi32>
  affine.for %i = 0 to 300 {
    %x = arith.index_cast %i : index to i32
    affine.store %x, %a[%i] : memref<300xi32>
  }
  // 100 * 100 + (100 + ... + 200) + 99 * 49
  // CHECK: 30001
  func.call @clamp(%a, %b) : (memref<300xi32>, memref<300xi32>) -> ()
  func.call @print_sum(%b) : (memref<300xi32>) -> ()
  // CHECK-NEXT: 44551
  func.call @guarded_load(%a, %b) : (memref<300xi32>, memref<300xi32>) -> ()
  func.call @print_sum(%b) : (memref<300xi32>) -> ()
  // CHECK-NEXT: 299
  func.call @guarded_division(%a, %b) : (memref<300xi32>, memref<300xi32>) -> ()
  func.call @print_sum(%b) : (memref<300xi32>) -> ()
  // CHECK-NEXT: 390
  func.call @one_sided_store(%a, %b) : (memref<300xi32>, memref<300xi32>) -> ()
  func.call @print_sum(%b) : (memref<300xi32>) -> ()
  // CHECK-NEXT: 3310
  func.call @other_side(%a, %b) : (memref<300xi32>, memref<300xi32>) -> ()
  func.call @print_sum(%b) : (memref<300xi32>) -> ()
  return
}
