// The cast reads a descriptor through a pointer, so it must not leave its condition.
// RUN: %check-execution

func.func @copy_if(%is_given: i1, %from: memref<*xi32>, %to: memref<8xi32>, %n: index) attributes {no_inline} {
  affine.for %i = 0 to %n {
    scf.if %is_given {
      %ranked = memref.cast %from : memref<*xi32> to memref<?xi32>
      %x = memref.load %ranked[%i] : memref<?xi32>
      memref.store %x, %to[%i] : memref<8xi32>
    }
  }
  return
}

memref.global @to : memref<8xi32> = dense<7>

func.func @main() {
  %false = arith.constant false
  %n = arith.constant 8 : index
  %to = memref.get_global @to : memref<8xi32>
  %null = llvm.mlir.zero : !llvm.struct<(i64, ptr)>
  %none = builtin.unrealized_conversion_cast %null : !llvm.struct<(i64, ptr)> to memref<*xi32>
  func.call @copy_if(%false, %none, %to, %n) : (i1, memref<*xi32>, memref<8xi32>, index) -> ()
  %first = affine.load %to[0] : memref<8xi32>
  // CHECK: 7
  vector.print %first : i32
  return
}
