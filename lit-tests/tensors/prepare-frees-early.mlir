// A buffer that has no second name is freed after its last use. One that a loop hands on is tracked to the end.
// RUN: skewer-opt %s --skewer-prepare | FileCheck %s --check-prefix=IR
// RUN: %check-execution

// IR-LABEL: @chain
// IR: %[[SQUARE:.*]] = memref.alloc
// IR: arith.mulf
// IR: arith.subf
// IR-NOT: arith.addf
// IR: memref.dealloc %[[SQUARE]]
// IR: arith.addf
func.func @chain(%x: tensor<4xf32>) -> f32 attributes {no_inline} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %first = tensor.empty() : tensor<4xf32>
  %square = linalg.mul ins(%x, %x : tensor<4xf32>, tensor<4xf32>) outs(%first : tensor<4xf32>) -> tensor<4xf32>
  %second = tensor.empty() : tensor<4xf32>
  %less = linalg.sub ins(%square, %x : tensor<4xf32>, tensor<4xf32>) outs(%second : tensor<4xf32>) -> tensor<4xf32>
  %grown = scf.for %round = %c0 to %c3 step %c1 iter_args(%old = %less) -> tensor<4xf32> {
    %fresh = tensor.empty() : tensor<4xf32>
    %new = linalg.add ins(%old, %less : tensor<4xf32>, tensor<4xf32>) outs(%fresh : tensor<4xf32>) -> tensor<4xf32>
    scf.yield %new : tensor<4xf32>
  }
  %last = tensor.extract %grown[%c3] : tensor<4xf32>
  return %last : f32
}

func.func @main() {
  %x = arith.constant dense<[1.0, 2.0, 3.0, 4.0]> : tensor<4xf32>
  %result = func.call @chain(%x) : (tensor<4xf32>) -> f32
  // CHECK: 48
  vector.print %result : f32
  return
}
