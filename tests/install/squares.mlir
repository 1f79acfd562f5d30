// The sum of the squares below 1000.
func.func @main() -> i64 {
  %squares = memref.alloc() : memref<1000xi64>
  affine.for %i = 0 to 1000 {
    %number = arith.index_cast %i : index to i64
    %square = arith.muli %number, %number : i64
    affine.store %square, %squares[%i] : memref<1000xi64>
  }
  %zero = arith.constant 0 : i64
  %total = affine.for %i = 0 to 1000 iter_args(%sum = %zero) -> i64 {
    %square = affine.load %squares[%i] : memref<1000xi64>
    %next = arith.addi %sum, %square : i64
    affine.yield %next : i64
  }
  memref.dealloc %squares : memref<1000xi64>
  return %total : i64
}
