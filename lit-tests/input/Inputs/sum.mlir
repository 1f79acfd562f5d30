// Prints the sum of the squares below 100.
func.func @main() {
  %zero = arith.constant 0 : index
  %sum = affine.for %i = 0 to 100 iter_args(%partial = %zero) -> index {
    %square = arith.muli %i, %i : index
    %next = arith.addi %partial, %square : index
    affine.yield %next : index
  }
  vector.print %sum : index
  return
}
