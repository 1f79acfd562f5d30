// Each legal list of directives is honoured, and leaves the result as it is.
// RUN: skewer run -O0 %s > %t
// RUN: skewer run %s | diff - %t
// RUN: skewer explain %s | FileCheck %s

// CHECK: flow dependences:
// CHECK-NEXT: S0[i0, i1] -> S0[i0 + 1, i1 - 1]
// CHECK: mark: "serial tiles: 4 of { S0[i0, i1] -> [(i0)] } x 8 of { S0[i0, i1] -> [(i0 + i1)] }"
// CHECK: loops:
// CHECK: S0(c1, c0 - c1)
func.func @skewed(%a: memref<20x20xindex>) attributes {no_inline} {
  affine.for %i = 1 to 20 {
    affine.for %j = 0 to 19 {
      %x = affine.load %a[%i - 1, %j + 1] : memref<20x20xindex>
      %y = arith.addi %x, %j : index
      affine.store %y, %a[%i, %j] : memref<20x20xindex>
    }
  } {skewer.schedule = "skew(2, 1, 1) tile(4, 8) interchange(2, 1)"}
  return
}

// CHECK: loops:
// CHECK: on threads
// CHECK: S0(c0, -c1) x 4
func.func @inner_parallel(%a: memref<20x20xindex>) attributes {no_inline} {
  affine.for %i = 1 to 20 {
    affine.for %j = 0 to 19 {
      %x = affine.load %a[%i - 1, %j + 1] : memref<20x20xindex>
      %y = arith.addi %x, %j : index
      affine.store %y, %a[%i, %j] : memref<20x20xindex>
    }
  } {skewer.schedule = "parallel(2) vectorize(2, 4) reverse(2)"}
  return
}

// CHECK: loops:
// CHECK-COUNT-3: S0(
func.func @unrolled(%a: memref<20x20xindex>) attributes {no_inline} {
  affine.for %i = 1 to 20 {
    affine.for %j = 0 to 19 {
      %x = affine.load %a[%i - 1, %j + 1] : memref<20x20xindex>
      %y = arith.addi %x, %j : index
      affine.store %y, %a[%i, %j] : memref<20x20xindex>
    }
  } {skewer.schedule = "unroll(2, 3)"}
  return
}

// CHECK: loops:
// CHECK-COUNT-4: S0(
// CHECK-NOT: S0(
// CHECK: flow dependences:
func.func @tile_unrolled(%a: memref<20x20xindex>) attributes {no_inline} {
  affine.for %i = 1 to 20 {
    affine.for %j = 0 to 20 {
      %x = affine.load %a[%i - 1, %j] : memref<20x20xindex>
      %y = arith.addi %x, %j : index
      affine.store %y, %a[%i, %j] : memref<20x20xindex>
    }
  } {skewer.schedule = "tile(8, 4) unroll(2)"}
  return
}

// CHECK: loops:
// CHECK-NEXT: for
// CHECK-NEXT: S0(c0)
// CHECK-NEXT: S1(c0)
// CHECK: loops:
// CHECK-NEXT: for
// CHECK-NEXT: S0(c0)
// CHECK-NEXT: for
// CHECK-NEXT: S1(c0)
func.func @fused_and_distributed(%a: memref<20x20xindex>) attributes {no_inline} {
  affine.for %i = 0 to 20 { affine.store %i, %a[0, %i] : memref<20x20xindex> } {skewer.schedule = "fuse"}
  affine.for %i = 0 to 20 { affine.store %i, %a[1, %i] : memref<20x20xindex> }
  affine.for %i = 0 to 20 {
    affine.store %i, %a[2, %i] : memref<20x20xindex>
    affine.store %i, %a[3, %i] : memref<20x20xindex>
  } {skewer.schedule = "distribute"}
  return
}

func.func @show(%a: memref<20x20xindex>) attributes {no_inline} {
  affine.for %i = 0 to 400 {
    %x = affine.load %a[%i floordiv 20, %i mod 20] : memref<20x20xindex>
    vector.print %x : index
  }
  return
}

func.func @main() {
  %a = memref.alloc() : memref<20x20xindex>
  affine.for %i = 0 to 20 { affine.for %j = 0 to 20 { affine.store %i, %a[%i, %j] : memref<20x20xindex> } }
  func.call @skewed(%a) : (memref<20x20xindex>) -> ()
  func.call @show(%a) : (memref<20x20xindex>) -> ()
  func.call @inner_parallel(%a) : (memref<20x20xindex>) -> ()
  func.call @show(%a) : (memref<20x20xindex>) -> ()
  func.call @unrolled(%a) : (memref<20x20xindex>) -> ()
  func.call @show(%a) : (memref<20x20xindex>) -> ()
  func.call @tile_unrolled(%a) : (memref<20x20xindex>) -> ()
  func.call @show(%a) : (memref<20x20xindex>) -> ()
  func.call @fused_and_distributed(%a) : (memref<20x20xindex>) -> ()
  func.call @show(%a) : (memref<20x20xindex>) -> ()
  return
}
