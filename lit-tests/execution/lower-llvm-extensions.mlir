// Aliases, addresses of labels, and empty assembly.
// RUN: %check-execution

llvm.mlir.global internal constant @numbers(dense<[10, 20, 30]> : tensor<3xi32>) : !llvm.array<3 x i32>
llvm.mlir.alias internal @third : i32 {
  %second = llvm.mlir.addressof @second : !llvm.ptr
  %third = llvm.getelementptr %second[1] : (!llvm.ptr) -> !llvm.ptr, i32
  llvm.return %third : !llvm.ptr
}
llvm.mlir.alias internal @second : i32 {
  %numbers = llvm.mlir.addressof @numbers : !llvm.ptr
  %second = llvm.getelementptr %numbers[1] : (!llvm.ptr) -> !llvm.ptr, i32
  llvm.return %second : !llvm.ptr
}

llvm.func @double_or_square(%doubles: i1, %x: i32) -> i32 attributes {no_inline} {
  %double = llvm.blockaddress <function = @double_or_square, tag = <id = 0>> : !llvm.ptr
  %square = llvm.blockaddress <function = @double_or_square, tag = <id = 1>> : !llvm.ptr
  %label = llvm.select %doubles, %double, %square : i1, !llvm.ptr
  llvm.indirectbr %label : !llvm.ptr, [^square, ^double(%x : i32)]
^double(%y: i32):
  llvm.blocktag <id = 0>
  %sum = llvm.add %y, %y : i32
  llvm.return %sum : i32
^square:
  llvm.blocktag <id = 1>
  %product = llvm.mul %x, %x : i32
  llvm.return %product : i32
}

func.func @main() {
  %yes = arith.constant true
  %no = arith.constant false
  %third = llvm.mlir.addressof @third : !llvm.ptr
  %thirty = llvm.load %third : !llvm.ptr -> i32
  %hidden = llvm.inline_asm has_side_effects "", "=r,r,0,~{memory}" %third, %thirty : (!llvm.ptr, i32) -> i32
  %doubled = llvm.call @double_or_square(%yes, %hidden) : (i1, i32) -> i32
  %squared = llvm.call @double_or_square(%no, %hidden) : (i1, i32) -> i32
  // CHECK: {{^60$}}
  vector.print %doubled : i32
  // CHECK-NEXT: {{^900$}}
  vector.print %squared : i32
  return
}
