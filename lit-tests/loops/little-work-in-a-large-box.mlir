// The generated loops must not walk a box that the program's own iterations leave nearly empty: that would never finish.
// RUN: skewer run --remarks %s 2>&1 | FileCheck %s

// The empty loop goes innermost.
func.func @empty(%a: memref<?x?x?xf32>, %none: index, %many: index) attributes {no_inline} {
  %one = arith.constant 1.0 : f32
  affine.for %t = 0 to %none {
    affine.for %i = 0 to %many {
      affine.for %j = 0 to %many { affine.store %one, %a[%j, %i, %t] : memref<?x?x?xf32> }
    }
  }
  return
}

// Skewed, a short row over many steps is a thin diagonal in the grid of tiles.
func.func @narrow(%a: memref<?xi32>, %steps: index, %n: index) attributes {no_inline} {
  affine.for %t = 0 to %steps {
    affine.for %i = 1 to %n {
      %left = affine.load %a[%i - 1] : memref<?xi32>
      %right = affine.load %a[%i + 1] : memref<?xi32>
      %most = arith.maxsi %left, %right : i32
      affine.store %most, %a[%i] : memref<?xi32>
    }
  }
  return
}

// A band of a product is as thin a diagonal.
func.func @banded(%a: memref<?xi32>, %b: memref<?xi32>, %c: memref<?x?xi32>, %n: index, %width: index) attributes {no_inline} {
  affine.for %i = 0 to %n {
    affine.for %j = affine_map<(i) -> (i)>(%i) to affine_map<(i)[w] -> (i + w)>(%i)[%width] {
      affine.for %k = 0 to %width {
        %x = affine.load %a[%i + %k] : memref<?xi32>
        %y = affine.load %b[%j + %k] : memref<?xi32>
        %sum = affine.load %c[%i, %j - %i] : memref<?x?xi32>
        %product = arith.muli %x, %y : i32
        %next = arith.addi %sum, %product : i32
        affine.store %next, %c[%i, %j - %i] : memref<?x?xi32>
      }
    }
  }
  return
}

memref.global @row : memref<5xi32> = dense<[1, 2, 3, 4, 9]>

func.func @main() {
  %none = arith.constant 0 : index
  %many = arith.constant 2000000000 : index
  %nothing = memref.alloc(%many, %many, %none) : memref<?x?x?xf32>
  func.call @empty(%nothing, %none, %many) : (memref<?x?x?xf32>, index, index) -> ()

  %row = memref.get_global @row : memref<5xi32>
  %any = memref.cast %row : memref<5xi32> to memref<?xi32>
  %steps = arith.constant 50000000 : index
  %n = arith.constant 4 : index
  func.call @narrow(%any, %steps, %n) : (memref<?xi32>, index, index) -> ()
  %all = vector.load %row[%none] : memref<5xi32>, vector<5xi32>
  // CHECK: ( 1, 9, 9, 9, 9 )
  vector.print %all : vector<5xi32>

  %rows = arith.constant 20000000 : index
  %width = arith.constant 1 : index
  %three = arith.constant 3 : i32
  %threes = memref.alloc(%rows) : memref<?xi32>
  %band = memref.alloc(%rows, %width) : memref<?x?xi32>
  linalg.fill ins(%three : i32) outs(%threes : memref<?xi32>)
  linalg.fill ins(%three : i32) outs(%band : memref<?x?xi32>)
  func.call @banded(%threes, %threes, %band, %rows, %width) : (memref<?xi32>, memref<?xi32>, memref<?x?xi32>, index, index) -> ()
  %corner = affine.load %band[19999999, 0] : memref<?x?xi32>
  // CHECK-NEXT: 12
  vector.print %corner : i32
  return
}
