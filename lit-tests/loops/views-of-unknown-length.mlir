// A view may claim any size for memory of unknown length. The test for overlap must not wrap around on it.
// RUN: %check-execution
// RUN: skewer run --remarks %s 2>&1 | FileCheck %s --check-prefix=REMARK

!view = memref<?xindex, strided<[1], offset: ?>>
!rows = memref<?x?xindex, strided<[?, 1], offset: ?>>
!vast = memref<4611686018427387904xindex, strided<[1], offset: 3>>

func.func @fresh() -> memref<1003xindex> attributes {no_inline} {
  %all = memref.alloc() : memref<1003xindex>
  affine.for %i = 0 to 1003 { affine.store %i, %all[%i] : memref<1003xindex> }
  return %all : memref<1003xindex>
}

func.func @show(%all: memref<1003xindex>) {
  %last = affine.load %all[1001] : memref<1003xindex>
  vector.print %last : index
  return
}

func.func @shift(%size: index) attributes {no_inline} {
  %all = func.call @fresh() : () -> memref<1003xindex>
  %0 = arith.constant 0 : index
  %3 = arith.constant 3 : index
  %from = memref.reinterpret_cast %all to offset: [%0], sizes: [%size], strides: [1] : memref<1003xindex> to !view
  %to = memref.reinterpret_cast %all to offset: [%3], sizes: [%size], strides: [1] : memref<1003xindex> to !view
  affine.for %i = 0 to 1000 {
    %x = affine.load %from[%i] : !view
    affine.store %x, %to[%i] : !view
  }
  func.call @show(%all) : (memref<1003xindex>) -> ()
  return
}

// Here neither number is large, but their product in bytes wraps around.
func.func @shift_first_row(%count: index, %stride: index) attributes {no_inline} {
  %all = func.call @fresh() : () -> memref<1003xindex>
  %0 = arith.constant 0 : index
  %3 = arith.constant 3 : index
  %n = arith.constant 1000 : index
  %from = memref.reinterpret_cast %all to offset: [%0], sizes: [%count, %n], strides: [%stride, 1] : memref<1003xindex> to !rows
  %to = memref.reinterpret_cast %all to offset: [%3], sizes: [%count, %n], strides: [%stride, 1] : memref<1003xindex> to !rows
  affine.for %i = 0 to 1000 {
    %x = affine.load %from[0, %i] : !rows
    affine.store %x, %to[0, %i] : !rows
  }
  func.call @show(%all) : (memref<1003xindex>) -> ()
  return
}

func.func @shift_vast() {
  %all = func.call @fresh() : () -> memref<1003xindex>
  %to = memref.reinterpret_cast %all to offset: [3], sizes: [4611686018427387904], strides: [1] : memref<1003xindex> to !vast
  // REMARK: [[@LINE+1]]:3: remark: left as it is: its arrays or temporaries overlap or are too large
  affine.for %i = 0 to 1000 {
    %x = affine.load %all[%i] : memref<1003xindex>
    affine.store %x, %to[%i] : !vast
  }
  func.call @show(%all) : (memref<1003xindex>) -> ()
  return
}

// CHECK-COUNT-5: {{^2$}}
func.func @main() {
  %unknown = arith.constant -1 : index
  %most = arith.constant 9223372036854775807 : index
  %wraps_in_bytes = arith.constant 4611686018427387904 : index
  %count = arith.constant 1610612737 : index
  %stride = arith.constant 1073741824 : index
  func.call @shift(%unknown) : (index) -> ()
  func.call @shift(%most) : (index) -> ()
  func.call @shift(%wraps_in_bytes) : (index) -> ()
  func.call @shift_first_row(%count, %stride) : (index, index) -> ()
  func.call @shift_vast() : () -> ()
  return
}
