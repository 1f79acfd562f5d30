// Math functions, on scalars and vectors of each float type.
// RUN: %check-execution

// A function of the program's may have the name of one in libm.
func.func @exp(%x: f64) -> f64 attributes {no_inline} {
  %power = math.exp %x : f64
  %negated = arith.negf %power : f64
  return %negated : f64
}

func.func @classes(%x: vector<6xf32>) attributes {no_inline} {
  %nan = math.isnan %x : vector<6xf32>
  %infinite = math.isinf %x : vector<6xf32>
  %finite = math.isfinite %x : vector<6xf32>
  %normal = math.isnormal %x : vector<6xf32>
  vector.print %nan : vector<6xi1>
  vector.print %infinite : vector<6xi1>
  vector.print %finite : vector<6xi1>
  vector.print %normal : vector<6xi1>
  return
}

func.func @main() {
  %one = arith.constant 1.0 : f64
  %minus_e = call @exp(%one) : (f64) -> f64
  // CHECK: -2.71828
  vector.print %minus_e : f64

  %x = arith.constant dense<[[2.5, -2.5], [0.25, 9.0]]> : vector<2x2xf16>
  %rounded = math.round %x : vector<2x2xf16>
  // CHECK-NEXT: ( ( 3, -3 ), ( 0, 9 ) )
  vector.print %rounded : vector<2x2xf16>

  %bases = arith.constant dense<[2.0, -2.0, 0.0, 3.0]> : vector<4xf32>
  %exponents = arith.constant dense<[-3, 5, 0, 1]> : vector<4xi32>
  %powers = math.fpowi %bases, %exponents : vector<4xf32>, vector<4xi32>
  // CHECK-NEXT: ( 0.125, -32, 1, 3 )
  vector.print %powers : vector<4xf32>

  %whole = arith.constant dense<[-1, -3, 0, 7]> : vector<4xi32>
  %whole_powers = math.ipowi %whole, %exponents : vector<4xi32>
  // CHECK-NEXT: ( -1, -243, 1, 7 )
  vector.print %whole_powers : vector<4xi32>

  %odd = arith.constant dense<[0x7FC00000, 0xFF800000, 0x80000000, 0x007FFFFF, 0x80800000, 0x7F7FFFFF]> : vector<6xi32>
  %floats = arith.bitcast %odd : vector<6xi32> to vector<6xf32>
  // CHECK-NEXT: ( 1, 0, 0, 0, 0, 0 )
  // CHECK-NEXT: ( 0, 1, 0, 0, 0, 0 )
  // CHECK-NEXT: ( 0, 0, 1, 1, 1, 1 )
  // CHECK-NEXT: ( 0, 0, 0, 0, 1, 1 )
  call @classes(%floats) : (vector<6xf32>) -> ()

  %z = complex.constant [3.0, 4.0] : complex<f64>
  %cell = memref.alloca() : memref<complex<f64>>
  memref.store %z, %cell[] : memref<complex<f64>>
  %loaded = memref.load %cell[] : memref<complex<f64>>
  %square = complex.mul %z, %loaded : complex<f64>
  %real = complex.re %square : complex<f64>
  %size = complex.abs %square : complex<f64>
  // CHECK-NEXT: -7
  vector.print %real : f64
  // CHECK-NEXT: 25
  vector.print %size : f64
  return
}
