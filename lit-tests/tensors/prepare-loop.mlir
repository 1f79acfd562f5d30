// A loop that makes a tensor in each iteration frees the one before.
// RUN: skewer-opt %s --skewer-prepare | FileCheck %s

// CHECK:     %[[NO:.*]] = arith.constant false
// CHECK:     scf.for {{.*}} iter_args(%[[OLD:.*]] = %{{.*}}, %[[OWNED:.*]] = %[[NO]])
// CHECK:       %[[NEW:.*]] = memref.alloc
// CHECK:       %[[BASE:[a-z_0-9]*]], {{.*}} = memref.extract_strided_metadata %[[OLD]]
// CHECK:       scf.if %[[OWNED]]
// CHECK-NEXT:    memref.dealloc %[[BASE]]
// CHECK:       scf.yield %[[NEW]]
func.func @turn_often(%start: tensor<8x8xf32>, %steps: index) -> tensor<8x8xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %end = scf.for %step = %c0 to %steps step %c1 iter_args(%m = %start) -> tensor<8x8xf32> {
    %empty = tensor.empty() : tensor<8x8xf32>
    %turned = linalg.transpose ins(%m : tensor<8x8xf32>) outs(%empty : tensor<8x8xf32>) permutation = [1, 0]
    scf.yield %turned : tensor<8x8xf32>
  }
  return %end : tensor<8x8xf32>
}
