// The passes that lower tensors fold what they meet, and would get these wrong.
// RUN: %check-execution

func.func @main() {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : f64
  %angle = math.atan2 %zero, %zero : f64
  // CHECK: {{^0$}}
  vector.print %angle : f64

  %small = arith.constant dense<(1.0, 2.0)> : tensor<2x2xcomplex<f32>>
  %large = arith.constant dense<(1.0e10, 0.0)> : tensor<2x2xcomplex<f32>>
  %empty = tensor.empty() : tensor<2x2xcomplex<f32>>
  %restored = linalg.map ins(%small, %large : tensor<2x2xcomplex<f32>>, tensor<2x2xcomplex<f32>>)
      outs(%empty : tensor<2x2xcomplex<f32>>) (%lhs: complex<f32>, %rhs: complex<f32>, %old: complex<f32>) {
    %difference = complex.sub %lhs, %rhs : complex<f32>
    %sum = complex.add %difference, %rhs : complex<f32>
    linalg.yield %sum : complex<f32>
  }
  // Each element is now 2i, so this is 1 + 2i - 4 - 4.
  %squared = linalg.matmul ins(%restored, %restored : tensor<2x2xcomplex<f32>>, tensor<2x2xcomplex<f32>>)
      outs(%small : tensor<2x2xcomplex<f32>>) -> tensor<2x2xcomplex<f32>>
  %first = tensor.extract %squared[%c0, %c0] : tensor<2x2xcomplex<f32>>
  %real = complex.re %first : complex<f32>
  // CHECK-NEXT: {{^-7$}}
  vector.print %real : f32

  %terms = arith.constant dense<[1, 2]> : vector<2xi32>
  %start = arith.constant dense<[10, 20]> : vector<2xi32>
  %mask = arith.constant dense<[false, true]> : vector<2xi1>
  %sums = vector.multi_reduction <add>, %terms, %start [] : vector<2xi32> to vector<2xi32>
  %some = vector.mask %mask {
    vector.multi_reduction <add>, %terms, %start [] : vector<2xi32> to vector<2xi32>
  } : vector<2xi1> -> vector<2xi32>
  // CHECK-NEXT: ( 11, 22 )
  // CHECK-NEXT: ( 10, 22 )
  vector.print %sums : vector<2xi32>
  vector.print %some : vector<2xi32>
  return
}
