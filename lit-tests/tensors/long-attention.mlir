// Scores that are too large for any cache pass through slabs of many rows, and are never stored whole.
// RUN: skewer run %s --backend=cranelift -O0 > %t.plain
// RUN: skewer run %s --backend=cranelift | diff %t.plain -
// RUN: skewer-opt %s --skewer-prepare='kernels vector-bits=256 cores=2 remarks' 2>&1 | FileCheck %s

// CHECK: remark: a kernel on threads, for each of {{[0-9]+}} slabs: {{[0-9]+}}x2100 sums of 16 {{.*}}x16 sums of 2100
// CHECK-NOT: @arena
!rows = tensor<2100x16xi32>
!scores = tensor<2100x2100xi32>
#both = affine_map<(i, j) -> (i, j)>
#row = affine_map<(i, j) -> (i)>
func.func private @attend(%x: !rows) -> !rows attributes {no_inline} {
  %no_scores = arith.constant dense<0> : !scores
  %scores = linalg.matmul
      indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (j, k)>, affine_map<(i, j, k) -> (i, j)>]
      ins(%x, %x : !rows, !rows) outs(%no_scores : !scores) -> !scores
  %lowest = arith.constant dense<0> : tensor<2100xi32>
  %best = linalg.reduce { arith.maxsi } ins(%scores : !scores) outs(%lowest : tensor<2100xi32>) dimensions = [1]
  %shares = linalg.generic {indexing_maps = [#both, #row, #both], iterator_types = ["parallel", "parallel"]}
      ins(%scores, %best : !scores, tensor<2100xi32>) outs(%no_scores : !scores) {
  ^bb0(%score: i32, %most: i32, %old: i32):
    %share = arith.subi %score, %most : i32
    linalg.yield %share : i32
  } -> !scores
  %zeros = arith.constant dense<0> : !rows
  %mixed = linalg.matmul ins(%shares, %x : !scores, !rows) outs(%zeros : !rows) -> !rows
  return %mixed : !rows
}

func.func @main() {
  %x = tensor.generate {
  ^bb0(%i: index, %j: index):
    %mixed = arith.xori %i, %j : index
    %number = arith.index_cast %mixed : index to i32
    tensor.yield %number : i32
  } : !rows
  %y = call @attend(%x) : (!rows) -> !rows
  %base = arith.constant 31 : i32
  %zero = arith.constant dense<0> : tensor<i32>
  %all = linalg.reduce ins(%y : !rows) outs(%zero : tensor<i32>) dimensions = [0, 1] (%element: i32, %sum: i32) {
    %scaled = arith.muli %sum, %base : i32
    %next = arith.addi %scaled, %element : i32
    linalg.yield %next : i32
  }
  %checksum = tensor.extract %all[] : tensor<i32>
  vector.print %checksum : i32
  return
}
