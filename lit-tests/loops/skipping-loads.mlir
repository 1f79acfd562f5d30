// Loads of every second, third and fourth element, up to the last one of their array.
// RUN: skewer-opt %s --skewer-optimize=ignore-cost=true | FileCheck %s --check-prefix=IR
// RUN: %check-execution

// IR-LABEL: @pick
// IR: vector.shuffle
func.func @pick(%pairs: memref<73xi16>, %triples: memref<37x3xi16>, %quads: memref<37x4xi16>, %out: memref<37xi16>)
    attributes {no_inline} {
  affine.for %i = 0 to 37 {
    %x = affine.load %pairs[2 * %i] : memref<73xi16>
    %y = affine.load %triples[%i, 2] : memref<37x3xi16>
    %z = affine.load %quads[%i, 1] : memref<37x4xi16>
    %sum = arith.addi %x, %y : i16
    %all = arith.addi %sum, %z : i16
    affine.store %all, %out[%i] : memref<37xi16>
  }
  return
}

func.func @main() {
  %numbers = memref.alloca() : memref<148xi16>
  affine.for %i = 0 to 148 {
    %x = arith.index_cast %i : index to i16
    affine.store %x, %numbers[%i] : memref<148xi16>
  }
  %pairs = memref.reinterpret_cast %numbers to offset: [0], sizes: [73], strides: [1]
    : memref<148xi16> to memref<73xi16>
  %triples = memref.reinterpret_cast %numbers to offset: [0], sizes: [37, 3], strides: [3, 1]
    : memref<148xi16> to memref<37x3xi16>
  %quads = memref.reinterpret_cast %numbers to offset: [0], sizes: [37, 4], strides: [4, 1]
    : memref<148xi16> to memref<37x4xi16>
  %out = memref.alloca() : memref<37xi16>
  func.call @pick(%pairs, %triples, %quads, %out)
    : (memref<73xi16>, memref<37x3xi16>, memref<37x4xi16>, memref<37xi16>) -> ()
  %zero = arith.constant 0 : index
  %all = vector.load %out[%zero] : memref<37xi16>, vector<37xi16>
  // CHECK: ( 3, 12, 21, 30, 39, 48, 57, 66, 75, 84, 93, 102, 111, 120, 129, 138, 147, 156, 165, 174,
  // CHECK-SAME: 183, 192, 201, 210, 219, 228, 237, 246, 255, 264, 273, 282, 291, 300, 309, 318, 327 )
  vector.print %all : vector<37xi16>
  return
}
