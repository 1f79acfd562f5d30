// Upstream's folders get these wrong.
// RUN: %check-execution

// Lowering this loop leaves the other functions alone.
func.func @clear(%buffer: memref<100xf32>) {
  %zero = arith.constant 0.0 : f32
  affine.parallel (%i) = (0) to (100) {
    affine.store %zero, %buffer[%i] : memref<100xf32>
  }
  return
}

func.func @undo(%small: complex<f32>, %large: complex<f32>) attributes {no_inline} {
  %difference = complex.sub %small, %large : complex<f32>
  %restored = complex.add %difference, %large : complex<f32>
  %real = complex.re %restored : complex<f32>
  vector.print %real : f32
  %power = complex.exp %small : complex<f32>
  %logarithm = complex.log %power : complex<f32>
  %angle = complex.im %logarithm : complex<f32>
  vector.print %angle : f32
  return
}

func.func @quarter(%x: index) -> i64 attributes {no_inline} {
  %sum = affine.parallel (%i) = (0) to (100000) reduce ("addi") -> i64 {
    %quarter = affine.apply affine_map<()[x] -> (x ceildiv 4)>()[%x]
    %once = affine.if affine_set<(i) : (i - 7 == 0)>(%i) -> i64 {
      %signed = arith.index_cast %quarter : index to i64
      affine.yield %signed : i64
    } else {
      %zero = arith.constant 0 : i64
      affine.yield %zero : i64
    }
    affine.yield %once : i64
  }
  return %sum : i64
}

func.func @main() {
  %zero = arith.constant 0.0 : f64
  %minus_zero = arith.constant -0.0 : f64
  %east = math.atan2 %zero, %zero : f64
  %west = math.atan2 %zero, %minus_zero : f64
  // CHECK: {{^0$}}
  // CHECK-NEXT: 3.14159
  vector.print %east : f64
  vector.print %west : f64

  %small = complex.constant [1.0 : f32, 7.0 : f32] : complex<f32>
  %large = complex.constant [1.0e10 : f32, 0.0 : f32] : complex<f32>
  // CHECK-NEXT: {{^0$}}
  // CHECK-NEXT: {{^}}0.7168
  call @undo(%small, %large) : (complex<f32>, complex<f32>) -> ()

  %least = arith.constant -9223372036854775808 : index
  %quarter = call @quarter(%least) : (index) -> i64
  // CHECK-NEXT: -2305843009213693952
  vector.print %quarter : i64
  return
}
