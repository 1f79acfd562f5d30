// A func.func and its calls keep the attributes that an llvm.func would.
// RUN: %check-execution

llvm.mlir.global internal constant @format("%.1f\0A\00")
func.func private @printf(!llvm.ptr, f64) -> i32 attributes {func.varargs = true}

func.func private @overwrite(%copy: !llvm.ptr {llvm.byval = f64}) -> f64 {
  %old = llvm.load %copy : !llvm.ptr -> f64
  %new = arith.addf %old, %old : f64
  llvm.store %new, %copy : f64, !llvm.ptr
  return %new : f64
}

func.func @main() {
  %one = arith.constant 1 : i64
  %start = arith.constant 1.5 : f64
  %place = llvm.alloca %one x f64 : (i64) -> !llvm.ptr
  llvm.store %start, %place : f64, !llvm.ptr
  %first = func.call @overwrite(%place) : (!llvm.ptr) -> f64
  %address = func.constant @overwrite : (!llvm.ptr) -> f64
  %second = func.call_indirect %address(%place) {arg_attrs = [{llvm.byval = f64}]} : (!llvm.ptr) -> f64
  %kept = llvm.load %place : !llvm.ptr -> f64
  %both = arith.addf %first, %second : f64
  %all = arith.addf %both, %kept : f64
  %format = llvm.mlir.addressof @format : !llvm.ptr
  // CHECK: {{^}}7.5{{$}}
  %printed = func.call @printf(%format, %all) : (!llvm.ptr, f64) -> i32
  return
}
