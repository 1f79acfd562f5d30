// Interleaved stores, gathers and short rows all run in whole vectors.
// RUN: %check-execution
// RUN: skewer-opt %s --poly-extract --poly-schedule=threads=false --poly-generate | FileCheck %s --check-prefix=IR
// RUN: skewer build %s --ignore-cost --emit=ssa --remarks 2>&1 >/dev/null | FileCheck %s --check-prefix=REMARK

// IR-LABEL: @interleave
// IR: vector.shuffle {{.*}} [0, 4, 2, 1]
// IR-NOT: vector.extract
// IR: vector.store
func.func @interleave(%a: memref<300xi32>, %b: memref<100xi32>) attributes {no_inline} {
  affine.for %i = 0 to 100 {
    %x = affine.load %b[%i] : memref<100xi32>
    %twice = arith.addi %x, %x : i32
    %thrice = arith.addi %twice, %x : i32
    affine.store %twice, %a[3 * %i + 1] : memref<300xi32>
    affine.store %x, %a[3 * %i] : memref<300xi32>
    affine.store %thrice, %a[3 * %i + 2] : memref<300xi32>
  }
  return
}

// IR-LABEL: @short_rows
// IR: scf.for %{{.*}} = %c0{{.*}} to %c288
func.func @short_rows(%a: memref<100x3xi32>) attributes {no_inline} {
  affine.for %i = 0 to 100 {
    affine.for %j = 0 to 3 {
      %x = affine.load %a[%i, %j] : memref<100x3xi32>
      %square = arith.muli %x, %x : i32
      affine.store %square, %a[%i, %j] : memref<100x3xi32>
    }
  }
  return
}

// The row is affine, so rows are independent, whichever columns they write.
func.func @permute(%to: memref<100x3xi32>, %from: memref<100x3xi32>, %order: memref<3xindex>) attributes {no_inline} {
  // REMARK-DAG: [[@LINE+1]]:3: remark: {{.*}}parallel along loop 1
  affine.for %i = 0 to 100 {
    affine.for %j = 0 to 3 {
      %column = affine.load %order[%j] : memref<3xindex>
      %x = affine.load %from[%i, %j] : memref<100x3xi32>
      memref.store %x, %to[%i, %column] : memref<100x3xi32>
    }
  }
  return
}

func.func @look_up(%to: memref<100xi32>, %table: memref<100x3xi32>) attributes {no_inline} {
  %c2 = arith.constant 2 : index
  %c99 = arith.constant 99 : i32
  // REMARK-DAG: [[@LINE+1]]:3: remark: vectorised along loop 1
  affine.for %i = 0 to 100 {
    %x = affine.load %to[%i] : memref<100xi32>
    %mirrored = arith.subi %c99, %x : i32
    %row = arith.index_cast %mirrored : i32 to index
    %y = memref.load %table[%row, %c2] : memref<100x3xi32>
    affine.store %y, %to[%i] : memref<100xi32>
  }
  return
}

memref.global @order : memref<3xindex> = dense<[2, 0, 1]>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c96 = arith.constant 96 : index
  %c294 = arith.constant 294 : index
  %flat = memref.alloc() : memref<300xi32>
  %numbers = memref.alloc() : memref<100xi32>
  affine.for %i = 0 to 100 {
    %x = arith.index_cast %i : index to i32
    affine.store %x, %numbers[%i] : memref<100xi32>
  }
  func.call @interleave(%flat, %numbers) : (memref<300xi32>, memref<100xi32>) -> ()
  %first = vector.load %flat[%c0] : memref<300xi32>, vector<12xi32>
  // CHECK: ( 0, 0, 0, 1, 2, 3, 2, 4, 6, 3, 6, 9 )
  vector.print %first : vector<12xi32>
  %rows = memref.expand_shape %flat [[0, 1]] output_shape [100, 3] : memref<300xi32> into memref<100x3xi32>
  func.call @short_rows(%rows) : (memref<100x3xi32>) -> ()
  %last = vector.load %flat[%c294] : memref<300xi32>, vector<6xi32>
  // CHECK: ( 9604, 38416, 86436, 9801, 39204, 88209 )
  vector.print %last : vector<6xi32>
  %permuted = memref.alloc() : memref<100x3xi32>
  %order = memref.get_global @order : memref<3xindex>
  func.call @permute(%permuted, %rows, %order) : (memref<100x3xi32>, memref<100x3xi32>, memref<3xindex>) -> ()
  func.call @look_up(%numbers, %permuted) : (memref<100xi32>, memref<100x3xi32>) -> ()
  %found = vector.load %numbers[%c96] : memref<100xi32>, vector<4xi32>
  // CHECK: ( 9, 4, 1, 0 )
  vector.print %found : vector<4xi32>
  return
}
