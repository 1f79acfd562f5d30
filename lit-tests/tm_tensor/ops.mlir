// RUN: %check-execution
// RUN: skewer-opt %s | skewer-opt --mlir-print-op-generic | skewer-opt --skewer-convert -o %t
// RUN: not grep '= tm_tensor' %t
// RUN: skewer run %t | FileCheck %s

func.func private @printMemrefF32(tensor<*xf32>)
func.func private @printMemrefI32(tensor<*xi32>)

func.func @floats(%t: tensor<?x?xf32>) {
  %u = tensor.cast %t : tensor<?x?xf32> to tensor<*xf32>
  call @printMemrefF32(%u) : (tensor<*xf32>) -> ()
  return
}

func.func @ints(%t: tensor<?x?xi32>) {
  %u = tensor.cast %t : tensor<?x?xi32> to tensor<*xi32>
  call @printMemrefI32(%u) : (tensor<*xi32>) -> ()
  return
}

// The body is not commutative, so the order of its arguments shows.
// CHECK: [1, 12, 123]
// CHECK-NEXT: [4, 45, 456]
// CHECK: 456
// CHECK: [7, 8, 9]
// CHECK-NEXT: [71, 82, 93]
func.func @scans() {
  %ten = arith.constant 10 : i32
  %c1 = arith.constant 1 : index
  %fixed = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %in = tensor.cast %fixed : tensor<2x3xi32> to tensor<?x?xi32>
  %rows = arith.constant dense<0> : tensor<2xi32>
  %a:2 = tm_tensor.scan dimension(1) inclusive(true) ins(%in : tensor<?x?xi32>) outs(%in, %rows : tensor<?x?xi32>, tensor<2xi32>) {
  ^bb0(%total: i32, %next: i32):
    %shifted = arith.muli %total, %ten : i32
    %sum = arith.addi %shifted, %next : i32
    tm_tensor.yield %sum : i32
  } -> tensor<?x?xi32>, tensor<2xi32>
  call @ints(%a#0) : (tensor<?x?xi32>) -> ()
  %last = tensor.extract %a#1[%c1] : tensor<2xi32>
  vector.print %last : i32
  %seeds = arith.constant dense<[7, 8, 9]> : tensor<3xi32>
  %b:2 = tm_tensor.scan dimension(0) inclusive(false) ins(%in : tensor<?x?xi32>) outs(%in, %seeds : tensor<?x?xi32>, tensor<3xi32>) {
  ^bb0(%total: i32, %next: i32):
    %shifted = arith.muli %total, %ten : i32
    %sum = arith.addi %shifted, %next : i32
    tm_tensor.yield %sum : i32
  } -> tensor<?x?xi32>, tensor<3xi32>
  call @ints(%b#0) : (tensor<?x?xi32>) -> ()
  return
}

// Single elements with swapped columns, a repeated place and a negative one; then parts of rows.
// CHECK: [0, 0, 13]
// CHECK-NEXT: [2, 0, 4]
// CHECK: [7, 8, 13]
// CHECK-NEXT: [5, 6, 4]
func.func @scatters() {
  %ten = arith.constant 10 : i32
  %fixed = arith.constant dense<0> : tensor<2x3xi32>
  %zeros = tensor.cast %fixed : tensor<2x3xi32> to tensor<?x?xi32>
  %values = arith.constant dense<[1, 2, 3, 4]> : tensor<4xi32>
  %places = arith.constant dense<[[2, 0], [0, 1], [2, 0], [-1, -1]]> : tensor<4x2xi64>
  %a = tm_tensor.scatter {dimension_map = array<i64: 1, 0>} unique_indices(false) ins(%values, %places : tensor<4xi32>, tensor<4x2xi64>) outs(%zeros : tensor<?x?xi32>) {
  ^bb0(%new: i32, %old: i32):
    %shifted = arith.muli %old, %ten : i32
    %sum = arith.addi %shifted, %new : i32
    tm_tensor.yield %sum : i32
  } -> tensor<?x?xi32>
  call @ints(%a) : (tensor<?x?xi32>) -> ()
  %slices = arith.constant dense<[[[5, 6]], [[7, 8]]]> : tensor<2x1x2xi32>
  %rows = arith.constant dense<[[1], [0]]> : tensor<2x1xi32>
  %b = tm_tensor.scatter {dimension_map = array<i64: 0>} unique_indices(true) ins(%slices, %rows : tensor<2x1x2xi32>, tensor<2x1xi32>) outs(%a : tensor<?x?xi32>) {
  ^bb0(%new: i32, %old: i32):
    tm_tensor.yield %new : i32
  } -> tensor<?x?xi32>
  call @ints(%b) : (tensor<?x?xi32>) -> ()
  return
}

// Ties keep their order, and a NaN is the greatest.
// CHECK: [nan, 7, 3, 3, -1]
// CHECK: [1, 4, 0, 3, 2]
// CHECK: [-1, 3, 3]
// CHECK: [2, 0, 3]
func.func @orders() {
  %keys = arith.constant dense<[[3.0, 0x7FC00000, -1.0, 3.0, 7.0]]> : tensor<1x5xf32>
  %places = arith.constant dense<[[0, 1, 2, 3, 4]]> : tensor<1x5xi32>
  %a:2 = tm_tensor.sort dimension(1) outs(%keys, %places : tensor<1x5xf32>, tensor<1x5xi32>) {
  ^bb0(%x: f32, %y: f32, %i: i32, %j: i32):
    %in_order = arith.cmpf oge, %x, %y : f32
    tm_tensor.yield %in_order : i1
  } -> tensor<1x5xf32>, tensor<1x5xi32>
  %a0 = tensor.cast %a#0 : tensor<1x5xf32> to tensor<?x?xf32>
  %a1 = tensor.cast %a#1 : tensor<1x5xi32> to tensor<?x?xi32>
  call @floats(%a0) : (tensor<?x?xf32>) -> ()
  call @ints(%a1) : (tensor<?x?xi32>) -> ()
  %worst = arith.constant dense<0x7F800000> : tensor<1x3xf32>
  %nowhere = arith.constant dense<2147483647> : tensor<1x3xi32>
  %b:2 = tm_tensor.topk dimension(1) ins(%keys : tensor<1x5xf32>) outs(%worst, %nowhere : tensor<1x3xf32>, tensor<1x3xi32>) {
  ^bb0(%x: f32, %y: f32):
    %is_better = arith.cmpf olt, %x, %y : f32
    tm_tensor.yield %is_better : i1
  } -> tensor<1x3xf32>, tensor<1x3xi32>
  %b0 = tensor.cast %b#0 : tensor<1x3xf32> to tensor<?x?xf32>
  %b1 = tensor.cast %b#1 : tensor<1x3xi32> to tensor<?x?xi32>
  call @floats(%b0) : (tensor<?x?xf32>) -> ()
  call @ints(%b1) : (tensor<?x?xi32>) -> ()
  return
}

// Sorts three columns of %n scrambled keys, and counts those that are not where counting the smaller ones puts them.
func.func @misplaced(%n: index) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %zero = arith.constant 0 : i32
  %keys = tensor.generate %n {
  ^bb0(%i: index, %j: index):
    %mixed = affine.apply affine_map<(i, j, n) -> (((i * 7919 + j * 613 + n * 57) mod 101) mod 13)>(%i, %j, %n)
    tensor.yield %mixed : index
  } : tensor<?x3xindex>
  %places = tensor.generate %n {
  ^bb0(%i: index, %j: index):
    tensor.yield %i : index
  } : tensor<?x3xindex>
  %sorted:2 = tm_tensor.sort dimension(0) outs(%places, %keys : tensor<?x3xindex>, tensor<?x3xindex>) {
  ^bb0(%i: index, %j: index, %x: index, %y: index):
    %in_order = arith.cmpi sle, %x, %y : index
    tm_tensor.yield %in_order : i1
  } -> tensor<?x3xindex>, tensor<?x3xindex>
  %all = scf.for %j = %c0 to %c3 step %c1 iter_args(%before = %zero) -> i32 {
    %column = scf.for %i = %c0 to %n step %c1 iter_args(%wrong = %before) -> i32 {
      %key = tensor.extract %keys[%i, %j] : tensor<?x3xindex>
      %rank = scf.for %k = %c0 to %n step %c1 iter_args(%count = %c0) -> index {
        %other = tensor.extract %keys[%k, %j] : tensor<?x3xindex>
        %is_less = arith.cmpi slt, %other, %key : index
        %is_tie = arith.cmpi eq, %other, %key : index
        %is_earlier = arith.cmpi slt, %k, %i : index
        %precedes = arith.select %is_tie, %is_earlier, %is_less : i1
        %step = arith.select %precedes, %c1, %c0 : index
        %next = arith.addi %count, %step : index
        scf.yield %next : index
      }
      %found = tensor.extract %sorted#0[%rank, %j] : tensor<?x3xindex>
      %differs = arith.cmpi ne, %found, %i : index
      %one = arith.extui %differs : i1 to i32
      %next = arith.addi %wrong, %one : i32
      scf.yield %next : i32
    }
    scf.yield %column : i32
  }
  return %all : i32
}

// CHECK: misplaced: 0
func.func @sorts_of_every_length() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c70 = arith.constant 70 : index
  %zero = arith.constant 0 : i32
  %all = scf.for %n = %c0 to %c70 step %c1 iter_args(%sum = %zero) -> i32 {
    %wrong = func.call @misplaced(%n) : (index) -> i32
    %next = arith.addi %sum, %wrong : i32
    scf.yield %next : i32
  }
  vector.print str "misplaced: "
  vector.print %all : i32
  return
}

// The scores of the first row are 0 and 1, for weights of 1 / (1 + e) and e / (1 + e). The last row is hidden whole.
// CHECK: [2.46212, 17.3106]
// CHECK-NEXT: [3, 20]
// CHECK-NEXT: [0, 0]
// With a scale of 0, only the mask counts.
// CHECK: [2, 15]
// CHECK-NEXT: [1, 10]
// CHECK-NEXT: [0, 0]
func.func @attention() {
  %fixed = arith.constant dense<[[[1.0, 1.0, 0.0, 0.0], [1.0, 0.0, 0.0, 0.0], [1.0, 1.0, 1.0, 1.0]]]> : tensor<1x3x4xf32>
  %q = tensor.cast %fixed : tensor<1x3x4xf32> to tensor<?x?x?xf32>
  %k = arith.constant dense<[[[0.0, 0.0, 5.0, 5.0], [1.0, 1.0, 0.0, 0.0]]]> : tensor<1x2x4xf32>
  %v = arith.constant dense<[[[1.0, 10.0], [3.0, 20.0]]]> : tensor<1x2x2xf32>
  %shown = arith.constant dense<[[[true, true], [false, true], [false, false]]]> : tensor<1x3x2xi1>
  %old = arith.constant dense<9.0> : tensor<1x3x2xf32>
  %a = tm_tensor.attention ins(%q, %k, %v, %shown : tensor<?x?x?xf32>, tensor<1x2x4xf32>, tensor<1x2x2xf32>, tensor<1x3x2xi1>) outs(%old : tensor<1x3x2xf32>) -> tensor<1x3x2xf32>
  %a2 = tensor.collapse_shape %a [[0, 1], [2]] : tensor<1x3x2xf32> into tensor<3x2xf32>
  %a3 = tensor.cast %a2 : tensor<3x2xf32> to tensor<?x?xf32>
  call @floats(%a3) : (tensor<?x?xf32>) -> ()

  %hq = arith.constant dense<1.0> : tensor<3x4xf16>
  %hk = arith.constant dense<2.0> : tensor<2x4xf16>
  %hv = arith.constant dense<[[1.0, 10.0], [3.0, 20.0]]> : tensor<2x2xf16>
  %bias = arith.constant dense<[[5.0, 5.0], [0.0, 0xFC00], [0xFC00, 0xFC00]]> : tensor<3x2xf16>
  %blank = tensor.empty() : tensor<3x2xf16>
  %b = tm_tensor.attention {scale = 0.0 : f64} ins(%hq, %hk, %hv, %bias : tensor<3x4xf16>, tensor<2x4xf16>, tensor<2x2xf16>, tensor<3x2xf16>) outs(%blank : tensor<3x2xf16>) -> tensor<3x2xf16>
  %b2 = arith.extf %b : tensor<3x2xf16> to tensor<3x2xf32>
  %b3 = tensor.cast %b2 : tensor<3x2xf32> to tensor<?x?xf32>
  call @floats(%b3) : (tensor<?x?xf32>) -> ()
  return
}

func.func @main() {
  call @scans() : () -> ()
  call @scatters() : () -> ()
  call @orders() : () -> ()
  call @sorts_of_every_length() : () -> ()
  call @attention() : () -> ()
  return
}
