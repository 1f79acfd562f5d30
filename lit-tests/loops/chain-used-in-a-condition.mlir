// A chain of values that only a condition's body needs is computed ahead of that condition, all of it.
// RUN: %check-execution

func.func @keep(%from: memref<4xi32>, %to: memref<4xi32>) attributes {no_inline} {
  %zero = arith.constant 0 : i32
  affine.for %i = 0 to 4 {
    %given = affine.load %from[%i] : memref<4xi32>
    %twice = arith.addi %given, %given : i32
    %square = arith.muli %twice, %twice : i32
    %old = affine.load %to[%i] : memref<4xi32>
    %is_free = arith.cmpi eq, %old, %zero : i32
    scf.if %is_free {
      affine.store %square, %to[%i] : memref<4xi32>
    }
  }
  return
}

memref.global @from : memref<4xi32> = dense<[1, 2, 3, 4]>
memref.global @to : memref<4xi32> = dense<[0, 7, 0, 7]>

func.func @main() {
  %first = arith.constant 0 : index
  %from = memref.get_global @from : memref<4xi32>
  %to = memref.get_global @to : memref<4xi32>
  call @keep(%from, %to) : (memref<4xi32>, memref<4xi32>) -> ()
  %all = vector.load %to[%first] : memref<4xi32>, vector<4xi32>
  // CHECK: ( 4, 7, 36, 7 )
  vector.print %all : vector<4xi32>
  return
}
