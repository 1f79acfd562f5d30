// The llvm dialect lacks these floats, so they travel to a region as integers.
// RUN: %check-execution --threads=2

func.func @show(%byte: f8E4M3FN, %pair: vector<2xf8E5M2>, %single: tf32) attributes {no_inline} {
  omp.parallel {
    omp.single {
      %byte_bits = arith.bitcast %byte : f8E4M3FN to i8
      %pair_bits = arith.bitcast %pair : vector<2xf8E5M2> to vector<2xi8>
      %single_bits = arith.bitcast %single : tf32 to i19
      // CHECK: {{^56$}}
      // CHECK-NEXT: ( 60, 64 )
      // CHECK-NEXT: {{^130048$}}
      vector.print %byte_bits : i8
      vector.print %pair_bits : vector<2xi8>
      vector.print %single_bits : i19
      omp.terminator
    }
    omp.terminator
  }
  return
}

func.func @main() {
  %byte = arith.constant 1.0 : f8E4M3FN
  %pair = arith.constant dense<[1.0, 2.0]> : vector<2xf8E5M2>
  %single = arith.constant 1.0 : tf32
  call @show(%byte, %pair, %single) : (f8E4M3FN, vector<2xf8E5M2>, tf32) -> ()
  return
}
