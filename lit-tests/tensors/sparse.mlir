// Sparse tensors are values too, and the elements that they do not store count as zeros.
// RUN: %check-on-heap
// RUN: cat %S/Inputs/heap.mlir %s | skewer-opt --skewer-prepare --verify-diagnostics -o /dev/null

#list = #sparse_tensor.encoding<{map = (i) -> (i : compressed)}>
#rows = #sparse_tensor.encoding<{map = (i, j) -> (i : dense, j : compressed)}>
#each = affine_map<(i) -> (i)>
!t = tensor<4xi32>
!s = tensor<4xi32, #list>

// (7, 0, -4, 0)
func.func private @sample() -> !s {
  %dense = arith.constant dense<[7, 0, -4, 0]> : !t
  %sparse = sparse_tensor.convert %dense : !t to !s
  return %sparse : !s
}

func.func private @show_sparse(%s: !s) {
  %dense = sparse_tensor.convert %s : !s to !t
  call @show(%dense) : (!t) -> ()
  return
}

// These stay sparse.
func.func private @extremes(%s: !s) {
  %zero = arith.constant 0 : i32
  %empty = tensor.empty() : !s
  %positive = linalg.generic {indexing_maps = [#each, #each], iterator_types = ["parallel"]} ins(%s : !s) outs(%empty : !s) {
  ^bb0(%x: i32, %old: i32):
    %max = arith.maxsi %x, %zero : i32
    linalg.yield %max : i32
  } -> !s
  // CHECK: ( 7, 0, 0, 0 )
  call @show_sparse(%positive) : (!s) -> ()
  %dense = arith.constant dense<[9, -1, 0, 0]> : !t
  %other = sparse_tensor.convert %dense : !t to !s
  %least = arith.minsi %s, %other : !s
  // CHECK-NEXT: ( 7, -1, -4, 0 )
  call @show_sparse(%least) : (!s) -> ()
  %start = arith.constant dense<100> : tensor<i32>
  %lowest = linalg.reduce { arith.minsi } ins(%positive : !s) outs(%start : tensor<i32>) dimensions = [0]
  %element = tensor.extract %lowest[] : tensor<i32>
  // CHECK-NEXT: {{^0$}}
  vector.print %element : i32
  return
}

func.func private @zeros_matter(%s: !s) {
  %t = call @counting() : () -> !t
  // expected-remark @below {{runs on dense copies of its sparse tensors: the elements that are not stored change its result}}
  %product = linalg.generic {indexing_maps = [#each, #each], iterator_types = ["parallel"]} ins(%s : !s) outs(%t : !t) {
  ^bb0(%x: i32, %old: i32):
    %scaled = arith.muli %x, %old : i32
    linalg.yield %scaled : i32
  } -> !t
  // CHECK-NEXT: ( 7, 0, -12, 0 )
  call @show(%product) : (!t) -> ()
  %start = arith.constant dense<0> : tensor<i32>
  // expected-remark @below {{runs on dense copies}}
  %alternating = linalg.reduce ins(%s : !s) outs(%start : tensor<i32>) dimensions = [0] (%x: i32, %sum: i32) {
    %next = arith.subi %x, %sum : i32
    linalg.yield %next : i32
  }
  %element = tensor.extract %alternating[] : tensor<i32>
  // CHECK-NEXT: {{^-3$}}
  vector.print %element : i32
  return
}

// A loop carries a sparse tensor and a dense one, and what they started from stays as it was.
func.func private @rounds(%s: !s) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %dense = arith.constant dense<[[2, 1, 0, 0], [0, 1, 0, 0], [0, 0, 0, 0], [0, 0, 0, 3]]> : tensor<4x4xi32>
  %matrix = sparse_tensor.convert %dense : tensor<4x4xi32> to tensor<4x4xi32, #rows>
  %ones = arith.constant dense<1> : !t
  %zeros = arith.constant dense<0> : !t
  %doubled, %power = scf.for %i = %c0 to %c3 step %c1 iter_args(%v = %s, %x = %ones) -> (!s, !t) {
    %twice = linalg.generic {indexing_maps = [#each], iterator_types = ["parallel"]} outs(%v : !s) {
    ^bb0(%old: i32):
      %sum = arith.addi %old, %old : i32
      linalg.yield %sum : i32
    } -> !s
    %y = linalg.matvec ins(%matrix, %x : tensor<4x4xi32, #rows>, !t) outs(%zeros : !t) -> !t
    scf.yield %twice, %y : !s, !t
  }
  // CHECK-NEXT: ( 56, 0, -32, 0 )
  // CHECK-NEXT: ( 15, 1, 0, 27 )
  // CHECK-NEXT: ( 7, 0, -4, 0 )
  call @show_sparse(%doubled) : (!s) -> ()
  call @show(%power) : (!t) -> ()
  call @show_sparse(%s) : (!s) -> ()
  bufferization.dealloc_tensor %matrix : tensor<4x4xi32, #rows>
  return
}

// No folder sees the body, and the values outlive the last use of their tensor.
func.func private @stored_elements() {
  %c1 = arith.constant 1 : index
  %s = call @sample() : () -> !s
  %t = call @counting() : () -> !t
  %merged = sparse_tensor.foreach in %s init(%t) : !s, !t -> !t do {
  ^bb0(%i: index, %x: i32, %into: !t):
    %zero = arith.constant 0.0 : f64
    %angle = math.atan2 %zero, %zero : f64
    vector.print %angle : f64
    %next = tensor.insert %x into %into[%i] : !t
    sparse_tensor.yield %next : !t
  }
  // CHECK-NEXT: {{^0$}}
  // CHECK-NEXT: {{^0$}}
  // CHECK-NEXT: ( 7, 2, -4, 4 )
  %values = sparse_tensor.values %s : !s to memref<?xi32>
  call @show(%merged) : (!t) -> ()
  %second = memref.load %values[%c1] : memref<?xi32>
  // CHECK-NEXT: {{^-4$}}
  vector.print %second : i32
  return
}

func.func private @test() {
  %s = call @sample() : () -> !s
  call @extremes(%s) : (!s) -> ()
  call @zeros_matter(%s) : (!s) -> ()
  call @rounds(%s) : (!s) -> ()
  call @stored_elements() : () -> ()
  // CHECK-NEXT: live buffers: 0
  return
}
