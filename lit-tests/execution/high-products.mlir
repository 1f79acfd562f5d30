// The top bits of a wide product of i16s keep their sign. LLVM's x86-64 code generator, left alone, loses it.
// RUN: %check-execution

func.func @scale(%a: vector<4xi16>, %b: vector<4xi16>) attributes {no_inline} {
  %x = arith.extsi %a : vector<4xi16> to vector<4xi64>
  %y = arith.extsi %b : vector<4xi16> to vector<4xi64>
  %product = arith.muli %x, %y : vector<4xi64>
  %c20 = arith.constant dense<20> : vector<4xi64>
  %shifted = arith.shrsi %product, %c20 : vector<4xi64>
  %short = arith.trunci %shifted : vector<4xi64> to vector<4xi16>
  // CHECK: ( 858, -859, -1, 0 )
  vector.print %short : vector<4xi16>

  %odd = arith.extsi %a : vector<4xi16> to vector<4xi48>
  %factor = arith.constant dense<8432> : vector<4xi48>
  %odd_product = arith.muli %odd, %factor : vector<4xi48>
  %c32 = arith.constant dense<32> : vector<4xi48>
  %signs = arith.shrsi %odd_product, %c32 : vector<4xi48>
  %short_signs = arith.trunci %signs : vector<4xi48> to vector<4xi16>
  // CHECK-NEXT: ( 0, -1, -1, 0 )
  vector.print %short_signs : vector<4xi16>
  return
}

func.func @main() {
  %a = arith.constant dense<[30000, -30000, -1, 1]> : vector<4xi16>
  %b = arith.constant dense<30000> : vector<4xi16>
  call @scale(%a, %b) : (vector<4xi16>, vector<4xi16>) -> ()
  return
}
