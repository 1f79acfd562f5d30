// A `malloc` and a `free` that count live buffers. Fresh and freed memory hold patterns, and none is used twice.
llvm.func @calloc(i64, i64) -> !llvm.ptr
llvm.mlir.global internal @live(0 : i64) : i64

llvm.func internal @malloc(%size: i64) -> !llvm.ptr {
  %one = llvm.mlir.constant(1 : i64) : i64
  %header = llvm.mlir.constant(16 : i64) : i64
  %fresh = llvm.mlir.constant(91 : i8) : i8
  %total = llvm.add %size, %header : i64
  %start = llvm.call @calloc(%total, %one) : (i64, i64) -> !llvm.ptr
  llvm.store %size, %start : i64, !llvm.ptr
  %memory = llvm.getelementptr %start[16] : (!llvm.ptr) -> !llvm.ptr, i8
  "llvm.intr.memset"(%memory, %fresh, %size) <{isVolatile = false}> : (!llvm.ptr, i8, i64) -> ()
  %live = llvm.mlir.addressof @live : !llvm.ptr
  %before = llvm.atomicrmw add %live, %one seq_cst : !llvm.ptr, i64
  llvm.return %memory : !llvm.ptr
}

llvm.func internal @free(%memory: !llvm.ptr) {
  %one = llvm.mlir.constant(1 : i64) : i64
  %freed = llvm.mlir.constant(109 : i8) : i8
  %start = llvm.getelementptr %memory[-16] : (!llvm.ptr) -> !llvm.ptr, i8
  %size = llvm.load %start : !llvm.ptr -> i64
  "llvm.intr.memset"(%memory, %freed, %size) <{isVolatile = false}> : (!llvm.ptr, i8, i64) -> ()
  %live = llvm.mlir.addressof @live : !llvm.ptr
  %before = llvm.atomicrmw sub %live, %one seq_cst : !llvm.ptr, i64
  llvm.return
}

func.func private @show(%t: tensor<4xi32>) attributes {no_inline} {
  %c0 = arith.constant 0 : index
  %pad = arith.constant -1 : i32
  %lanes = vector.transfer_read %t[%c0], %pad : tensor<4xi32>, vector<4xi32>
  vector.print %lanes : vector<4xi32>
  return
}

// (1, 2, 3, 4), in a buffer that the caller owns.
func.func private @counting() -> tensor<4xi32> attributes {no_inline} {
  %t = arith.constant dense<[1, 2, 3, 4]> : tensor<4xi32>
  return %t : tensor<4xi32>
}

func.func @main() {
  call @test() {no_inline} : () -> ()
  %live = llvm.mlir.addressof @live : !llvm.ptr
  %count = llvm.load %live : !llvm.ptr -> i64
  vector.print str "live buffers: "
  vector.print %count : i64
  return
}
