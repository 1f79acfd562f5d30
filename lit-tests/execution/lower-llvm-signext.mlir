// A callee may read all 32 bits of an argument that its caller extends, as `abs` does here.
// RUN: %check-execution

llvm.func @abs(i32) -> i32

llvm.func @apply(%function: !llvm.ptr, %number: i8) -> i32 attributes {no_inline} {
  %result = llvm.call %function(%number) : !llvm.ptr, (i8 {llvm.signext}) -> i32
  llvm.return %result : i32
}

func.func @main() {
  %abs = llvm.mlir.addressof @abs : !llvm.ptr
  %number = llvm.mlir.constant(-5 : i8) : i8
  %size = llvm.call @apply(%abs, %number) : (!llvm.ptr, i8) -> i32
  // CHECK: {{^5$}}
  vector.print %size : i32
  return
}
