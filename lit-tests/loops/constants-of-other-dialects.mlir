// RUN: %check-execution

// A vector loop uses constants whose attributes are not numbers of their own type.
memref.global @numbers : memref<40xi64> = dense<3>

func.func @main() {
  %a = memref.get_global @numbers : memref<40xi64>
  %five = llvm.mlir.constant(5 : index) : i64
  %poison = ub.poison : i64
  %undefined = llvm.mlir.undef : i64
  affine.for %i = 0 to 40 {
    %x = affine.load %a[%i] : memref<40xi64>
    %counter = arith.index_cast %i : index to i64
    %sum = arith.addi %x, %five : i64
    %is_early = arith.cmpi slt, %counter, %x : i64
    %first = arith.select %is_early, %poison, %sum : i64
    %second = arith.select %is_early, %undefined, %first : i64
    affine.store %second, %a[%i] : memref<40xi64>
  }
  %result = affine.load %a[9] : memref<40xi64>
  // CHECK: {{^}}8{{$}}
  vector.print %result : i64
  return
}
