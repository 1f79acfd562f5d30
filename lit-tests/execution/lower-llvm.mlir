// The llvm dialect: layout, globals, byval and variadic arguments.
// RUN: %check-execution

!node = !llvm.struct<(i8, ptr, array<3 x i16>, f64)>
!big = !llvm.struct<packed (i64, i64, i32, i8)>

llvm.mlir.global internal constant @format("%d %.2f %s\0A\00")
llvm.mlir.global internal constant @word("layout\00")
llvm.mlir.global internal @rows(dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>) : !llvm.array<2 x vector<3xi32>>
llvm.mlir.global internal @counter(5 : i32) : i32
llvm.mlir.global internal constant @node() : !node {
  %zero = llvm.mlir.zero : !node
  %word = llvm.mlir.addressof @word : !llvm.ptr
  %tail = llvm.getelementptr %word[3] : (!llvm.ptr) -> !llvm.ptr, i8
  %short = llvm.mlir.constant(-9 : i16) : i16
  %real = llvm.mlir.constant(2.5 : f64) : f64
  %0 = llvm.insertvalue %tail, %zero[1] : !node
  %1 = llvm.insertvalue %short, %0[2, 2] : !node
  %2 = llvm.insertvalue %real, %1[3] : !node
  llvm.return %2 : !node
}
// No relocation can say this, so it is computed at start-up.
llvm.mlir.global internal constant @distance() : i64 {
  %word = llvm.mlir.addressof @word : !llvm.ptr
  %tail = llvm.getelementptr %word[6] : (!llvm.ptr) -> !llvm.ptr, i8
  %start = llvm.ptrtoint %word : !llvm.ptr to i64
  %end = llvm.ptrtoint %tail : !llvm.ptr to i64
  %distance = llvm.sub %end, %start : i64
  llvm.return %distance : i64
}
llvm.mlir.global_ctors ctors = [@double_counter], priorities = [200 : i32], data = [#llvm.zero]

llvm.func @printf(!llvm.ptr, ...) -> i32

llvm.func @show(%number: i32, %real: f64, %text: !llvm.ptr) {
  %format = llvm.mlir.addressof @format : !llvm.ptr
  %0 = llvm.call @printf(%format, %number, %real, %text) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i32, f64, !llvm.ptr) -> i32
  llvm.return
}

llvm.func @double_counter() {
  %counter = llvm.mlir.addressof @counter : !llvm.ptr
  %five = llvm.load volatile %counter : !llvm.ptr -> i32
  %0 = llvm.atomicrmw add %counter, %five seq_cst : !llvm.ptr, i32
  llvm.return
}

// The callee changes only its own copy.
llvm.func @spoil(%scale: f32, %copy: !llvm.ptr {llvm.byval = !big}, %added: i8) -> i8 attributes {no_inline} {
  %field = llvm.getelementptr %copy[0, 3] : (!llvm.ptr) -> !llvm.ptr, !big
  %old = llvm.load %field : !llvm.ptr -> i8
  llvm.store %added, %field : i8, !llvm.ptr
  %factor = llvm.fptosi %scale : f32 to i8
  %scaled = llvm.mul %old, %factor : i8
  %sum = llvm.add %scaled, %added : i8
  llvm.return %sum : i8
}

// Adds `count` pairs of an integer and a double; ten do not fit in registers.
llvm.func @add_pairs(%count: i32, ...) -> f64 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %zero = llvm.mlir.constant(0.0 : f64) : f64
  %list = llvm.alloca %one x !llvm.array<4 x i64> : (i32) -> !llvm.ptr
  llvm.intr.vastart %list : !llvm.ptr
  llvm.br ^next(%count, %zero : i32, f64)
^next(%left: i32, %sum: f64):
  %whole = llvm.va_arg %list : (!llvm.ptr) -> i32
  %real = llvm.va_arg %list : (!llvm.ptr) -> f64
  %weight = llvm.sitofp %whole : i32 to f64
  %more = llvm.intr.fmuladd(%weight, %real, %sum) : (f64, f64, f64) -> f64
  %fewer = llvm.sub %left, %one : i32
  %again = llvm.icmp "sgt" %left, %one : i32
  llvm.cond_br %again, ^next(%fewer, %more : i32, f64), ^done
^done:
  llvm.intr.vaend %list : !llvm.ptr
  llvm.return %more : f64
}

llvm.func @main() {
  %address = llvm.mlir.addressof @node : !llvm.ptr
  %node = llvm.load %address : !llvm.ptr -> !node
  %text = llvm.extractvalue %node[1] : !node
  %real = llvm.extractvalue %node[3] : !node
  %at_20 = llvm.getelementptr %address[20] : (!llvm.ptr) -> !llvm.ptr, i8
  %short = llvm.load %at_20 : !llvm.ptr -> i16
  %number = llvm.sext %short : i16 to i32
  // CHECK: -9 2.50 out
  llvm.call @show(%number, %real, %text) : (i32, f64, !llvm.ptr) -> ()

  // A row of three is padded to four.
  %rows = llvm.mlir.addressof @rows : !llvm.ptr
  %at_5 = llvm.getelementptr %rows[5] : (!llvm.ptr) -> !llvm.ptr, i32
  %five = llvm.load %at_5 : !llvm.ptr -> i32
  %distance_address = llvm.mlir.addressof @distance : !llvm.ptr
  %distance = llvm.load %distance_address : !llvm.ptr -> i64
  %six = llvm.uitofp %distance : i64 to f64
  // CHECK-NEXT: 5 6.00 out
  llvm.call @show(%five, %six, %text) : (i32, f64, !llvm.ptr) -> ()

  %one = llvm.mlir.constant(1 : i32) : i32
  %three = llvm.mlir.constant(3 : i8) : i8
  %ten = llvm.mlir.constant(10.0 : f32) : f32
  %big = llvm.alloca %one x !big : (i32) -> !llvm.ptr
  "llvm.intr.memset.inline"(%big, %three) {isVolatile = false, len = 21 : i64} : (!llvm.ptr, i8) -> ()
  %first = llvm.call @spoil(%ten, %big, %three) : (f32, !llvm.ptr, i8) -> i8
  %second = llvm.call @spoil(%ten, %big, %first) : (f32, !llvm.ptr {llvm.byval = !big}, i8) -> i8
  %third = llvm.call @spoil(%ten, %big, %second) : (f32, !llvm.ptr, i8) -> i8
  %spoiled = llvm.zext %third : i8 to i32
  %counter = llvm.mlir.addressof @counter : !llvm.ptr
  %count = llvm.load %counter atomic acquire {alignment = 4 : i64} : !llvm.ptr -> i32
  %sum = llvm.call @add_pairs(%count, %one, %real, %one, %real, %one, %real, %one, %real, %one, %real, %one, %real, %one, %real, %one, %real, %five, %real, %number, %six)
    vararg(!llvm.func<f64 (i32, ...)>) : (i32, i32, f64, i32, f64, i32, f64, i32, f64, i32, f64, i32, f64, i32, f64, i32, f64, i32, f64, i32, f64) -> f64
  // CHECK-NEXT: 93 -21.50 out
  llvm.call @show(%spoiled, %sum, %text) : (i32, f64, !llvm.ptr) -> ()
  llvm.return
}
