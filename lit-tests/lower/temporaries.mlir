// A trap frees only the buffers that nothing outside the call can know of.
// RUN: skewer-opt %s --skewer-mark-temporaries | FileCheck %s

func.func private @outside(memref<4xf32>)

// CHECK-LABEL: @make
// CHECK: memref.alloc() {skewer.temporary}
func.func @make() -> memref<4xf32> {
  %buffer = memref.alloc() : memref<4xf32>
  return %buffer : memref<4xf32>
}

// CHECK-LABEL: @chosen_and_compared
// CHECK: call @make() {skewer.temporary}
func.func @chosen_and_compared(%other: memref<4xf32>, %which: i1, %limit: index) -> i1 {
  %made = call @make() : () -> memref<4xf32>
  %chosen = arith.select %which, %made, %other : memref<4xf32>
  %address = memref.extract_aligned_pointer_as_index %chosen : memref<4xf32> -> index
  %is_below = arith.cmpi ult, %address, %limit : index
  return %is_below : i1
}

func.func private @keep(%buffer: memref<?xf32>, %home: memref<memref<?xf32>>) {
  memref.store %buffer, %home[] : memref<memref<?xf32>>
  return
}

// CHECK-LABEL: @escapes
// CHECK-COUNT-3: memref.alloc() : memref
func.func @escapes(%home: memref<memref<?xf32>>, %n: index) -> index {
  %stored = memref.alloc() : memref<4xf32>
  %carried = affine.for %i = 0 to %n iter_args(%same = %stored) -> memref<4xf32> {
    affine.yield %same : memref<4xf32>
  }
  %view = memref.cast %carried : memref<4xf32> to memref<?xf32>
  call @keep(%view, %home) : (memref<?xf32>, memref<memref<?xf32>>) -> ()
  %passed = memref.alloc() : memref<4xf32>
  call @outside(%passed) : (memref<4xf32>) -> ()
  %exposed = memref.alloc() : memref<4xf32>
  %address = memref.extract_aligned_pointer_as_index %exposed : memref<4xf32> -> index
  return %address : index
}

// CHECK-LABEL: @only_lent
// CHECK: memref.alloc() {skewer.temporary}
func.func @only_lent() {
  %lent = memref.alloc() : memref<4xf32>
  call @outside(%lent) : (memref<4xf32>) -> ()
  memref.dealloc %lent : memref<4xf32>
  return
}
