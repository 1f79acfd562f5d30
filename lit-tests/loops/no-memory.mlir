// Loops that allocate nothing as written still run when there is no memory for panels or temporaries.
// RUN: skewer run --ignore-cost --serial %s | FileCheck %s
// RUN: skewer-opt %s --skewer-optimize='ignore-cost=true serial=true' | FileCheck %s --check-prefix=IR

llvm.func @malloc(%size: i64) -> !llvm.ptr {
  %null = llvm.mlir.zero : !llvm.ptr
  llvm.return %null : !llvm.ptr
}

!square = memref<40x40xi32>
memref.global @twos : !square = dense<2>
memref.global @product : !square = dense<1>

// IR-LABEL: @packed
// IR: memref.alloc() {{.*}}skewer.may_fail
func.func @packed(%a: !square, %c: !square) attributes {no_inline} {
  linalg.matmul ins(%a, %a : !square, !square) outs(%c : !square)
  return
}

// IR-LABEL: @carried
// IR: memref.alloc() {{.*}}skewer.may_fail
func.func @carried(%c: !square) -> i32 attributes {no_inline} {
  %zero = arith.constant 0 : i32
  %total = affine.for %i = 0 to 40 iter_args(%outer = %zero) -> i32 {
    %row = affine.for %j = 0 to 40 iter_args(%sum = %outer) -> i32 {
      %x = affine.load %c[%i, %j] : !square
      %next = arith.addi %sum, %x : i32
      affine.yield %next : i32
    }
    affine.yield %row : i32
  }
  return %total : i32
}

func.func @main() {
  %a = memref.get_global @twos : !square
  %c = memref.get_global @product : !square
  func.call @packed(%a, %c) : (!square, !square) -> ()
  %total = func.call @carried(%c) : (!square) -> i32
  // CHECK: 257600
  vector.print %total : i32
  return
}
