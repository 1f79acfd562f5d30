// Upstream's folder forgets the accumulator here.
// RUN: %check-execution

func.func @main() {
  %terms = arith.constant dense<[1, 2]> : vector<2xi32>
  %start = arith.constant dense<[10, 20]> : vector<2xi32>
  %sums = vector.multi_reduction <add>, %terms, %start [] : vector<2xi32> to vector<2xi32>
  // CHECK: ( 11, 22 )
  vector.print %sums : vector<2xi32>
  return
}
