// Each thread starts from the initial value, and the second one's change is its own.
// RUN: %check-execution

llvm.mlir.global internal thread_local @count(5 : i64) : i64
llvm.mlir.global external thread_local @step(2 : i64) : i64
llvm.func @pthread_create(!llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr) -> i32
llvm.func @pthread_join(i64, !llvm.ptr) -> i32

llvm.func @advance(%unused: !llvm.ptr) -> !llvm.ptr {
  %count = llvm.mlir.addressof @count : !llvm.ptr
  %step = llvm.mlir.addressof @step : !llvm.ptr
  %old = llvm.load %count : !llvm.ptr -> i64
  %by = llvm.load %step : !llvm.ptr -> i64
  %new = llvm.add %old, %by : i64
  llvm.store %new, %count : i64, !llvm.ptr
  vector.print %new : i64
  llvm.return %unused : !llvm.ptr
}

llvm.func @main() {
  %null = llvm.mlir.zero : !llvm.ptr
  %one = llvm.mlir.constant(1 : i32) : i32
  // CHECK: 7
  %first = llvm.call @advance(%null) : (!llvm.ptr) -> !llvm.ptr
  %handle = llvm.alloca %one x i64 : (i32) -> !llvm.ptr
  %advance = llvm.mlir.addressof @advance : !llvm.ptr
  // CHECK-NEXT: 7
  %created = llvm.call @pthread_create(%handle, %null, %advance, %null) : (!llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr) -> i32
  %thread = llvm.load %handle : !llvm.ptr -> i64
  %joined = llvm.call @pthread_join(%thread, %null) : (i64, !llvm.ptr) -> i32
  // CHECK-NEXT: 9
  %second = llvm.call @advance(%null) : (!llvm.ptr) -> !llvm.ptr
  llvm.return
}
