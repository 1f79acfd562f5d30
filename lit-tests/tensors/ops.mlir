// The ops that are written in terms of others, and views of views.
// RUN: %check-on-heap
// RUN: skewer-opt %t.mlir --skewer-prepare -o /dev/null

!t = tensor<4xi32>

func.func private @show_square(%square: tensor<2x2xi32>) {
  %flat = tensor.collapse_shape %square [[0, 1]] : tensor<2x2xi32> into !t
  call @show(%flat) : (!t) -> ()
  return
}

func.func private @same(%t: tensor<*xi32>) -> tensor<*xi32> attributes {no_inline} {
  return %t : tensor<*xi32>
}

func.func private @views() {
  %grid = arith.constant dense<[[0, 1, 2, 3], [4, 5, 6, 7], [8, 9, 10, 11], [12, 13, 14, 15]]> : tensor<4x4xi32>
  %corners = tensor.extract_slice %grid[0, 0] [2, 2] [3, 3] : tensor<4x4xi32> to tensor<2x2xi32>
  %flat = tensor.collapse_shape %corners [[0, 1]] : tensor<2x2xi32> into !t
  // CHECK: ( 0, 3, 12, 15 )
  call @show(%flat) : (!t) -> ()
  %column = tensor.extract_slice %grid[0, 1] [4, 1] [1, 1] : tensor<4x4xi32> to !t
  %folded = tensor.expand_shape %column [[0, 1]] output_shape [2, 2] : !t into tensor<2x2xi32>
  // CHECK-NEXT: ( 1, 5, 9, 13 )
  call @show_square(%folded) : (tensor<2x2xi32>) -> ()
  %unranked = tensor.cast %corners : tensor<2x2xi32> to tensor<*xi32>
  %copy = call @same(%unranked) : (tensor<*xi32>) -> tensor<*xi32>
  %shape = arith.constant dense<4> : tensor<1xi32>
  %ranked = tensor.reshape %copy(%shape) : (tensor<*xi32>, tensor<1xi32>) -> !t
  // CHECK-NEXT: ( 0, 3, 12, 15 )
  call @show(%ranked) : (!t) -> ()
  // Of two dimensions of size 1 whose strides are both unknown, the second is dropped.
  %step = arith.constant 1 : index
  %cube = tensor.expand_shape %grid [[0], [1, 2]] output_shape [4, 4, 1] : tensor<4x4xi32> into tensor<4x4x1xi32>
  %row = tensor.extract_slice %cube[2, 0, 0] [1, 4, 1] [%step, 1, %step] : tensor<4x4x1xi32> to tensor<1x4xi32>
  %line = tensor.collapse_shape %row [[0, 1]] : tensor<1x4xi32> into !t
  // CHECK-NEXT: ( 8, 9, 10, 11 )
  call @show(%line) : (!t) -> ()
  // The source overlaps where it goes.
  %t = call @counting() : () -> !t
  %front = tensor.extract_slice %t[0] [2] [1] : !t to tensor<2xi32>
  %spread = tensor.insert_slice %front into %t[1] [2] [2] : tensor<2xi32> into !t
  // CHECK-NEXT: ( 1, 1, 3, 2 )
  call @show(%spread) : (!t) -> ()
  return
}

func.func private @assembly() {
  %c0 = arith.constant 0 : index
  %t = call @counting() : () -> !t
  %rows = arith.constant dense<[[3], [0]]> : tensor<2x1xi32>
  %ends = tensor.gather %t[%rows] gather_dims([0]) : (!t, tensor<2x1xi32>) -> tensor<2xi32>
  %padded = tensor.pad %ends low[1] high[1] {
  ^bb0(%i: index):
    %place = arith.index_cast %i : index to i32
    tensor.yield %place : i32
  } : tensor<2xi32> to !t
  // CHECK-NEXT: ( 0, 4, 1, 3 )
  call @show(%padded) : (!t) -> ()
  %new = arith.constant dense<[[70], [80]]> : tensor<2x1xi32>
  %scattered = tensor.scatter %new into %t[%rows] scatter_dims([0]) unique : (tensor<2x1xi32>, !t, tensor<2x1xi32>) -> !t
  // CHECK-NEXT: ( 80, 2, 3, 70 )
  call @show(%scattered) : (!t) -> ()
  %mask = arith.constant dense<[false, true, true, false]> : vector<4xi1>
  %nines = arith.constant dense<9> : vector<4xi32>
  %masked = vector.mask %mask { vector.transfer_write %nines, %t[%c0] {in_bounds = [true]} : vector<4xi32>, !t } : vector<4xi1> -> !t
  // CHECK-NEXT: ( 1, 9, 9, 4 )
  call @show(%masked) : (!t) -> ()
  return
}

func.func private @tiles() {
  %c0 = arith.constant 0 : index
  %pad = arith.constant -1 : i32
  %plain = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %room = tensor.empty() : tensor<2x2x2xi32>
  %packed = linalg.pack %plain padding_value(%pad : i32) outer_dims_perm = [1, 0] inner_dims_pos = [1] inner_tiles = [2]
      into %room : tensor<2x3xi32> -> tensor<2x2x2xi32>
  %lanes = vector.transfer_read %packed[%c0, %c0, %c0], %pad : tensor<2x2x2xi32>, vector<2x2x2xi32>
  // CHECK-NEXT: ( ( ( 1, 2 ), ( 4, 5 ) ), ( ( 3, -1 ), ( 6, -1 ) ) )
  vector.print %lanes : vector<2x2x2xi32>
  %back = tensor.empty() : tensor<2x3xi32>
  %unpacked = linalg.unpack %packed outer_dims_perm = [1, 0] inner_dims_pos = [1] inner_tiles = [2]
      into %back : tensor<2x2x2xi32> -> tensor<2x3xi32>
  %rows = vector.transfer_read %unpacked[%c0, %c0], %pad : tensor<2x3xi32>, vector<2x3xi32>
  // CHECK-NEXT: ( ( 1, 2, 3 ), ( 4, 5, 6 ) )
  vector.print %rows : vector<2x3xi32>
  return
}

// In place on a memref, with numbers whose exponentials overflow.
func.func private @softmax() {
  %c0 = arith.constant 0 : index
  %scores = arith.constant dense<[1000.0, 0xFF800000, 1000.0, 0.0]> : vector<4xf32>
  %row = memref.alloca() : memref<4xf32>
  vector.store %scores, %row[%c0] : memref<4xf32>, vector<4xf32>
  linalg.softmax dimension(0) ins(%row : memref<4xf32>) outs(%row : memref<4xf32>)
  %shares = vector.load %row[%c0] : memref<4xf32>, vector<4xf32>
  // CHECK-NEXT: ( 0.5, 0, 0.5, 0 )
  vector.print %shares : vector<4xf32>
  return
}

// A reduction of nothing leaves the output as it was, though its body does not read it.
func.func private @no_iterations(%nothing: tensor<4x?xi32>) attributes {no_inline} {
  %t = arith.constant dense<[1, 2, 3, 4]> : !t
  %last = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>], iterator_types = ["parallel", "reduction"]}
      ins(%nothing : tensor<4x?xi32>) outs(%t : !t) {
  ^bb0(%x: i32, %old: i32):
    linalg.yield %x : i32
  } -> !t
  // CHECK-NEXT: ( 1, 2, 3, 4 )
  call @show(%last) : (!t) -> ()
  return
}

func.func private @test() {
  %c0 = arith.constant 0 : index
  call @views() : () -> ()
  call @assembly() : () -> ()
  call @tiles() : () -> ()
  call @softmax() : () -> ()
  %nothing = tensor.empty(%c0) : tensor<4x?xi32>
  call @no_iterations(%nothing) : (tensor<4x?xi32>) -> ()
  // CHECK-NEXT: live buffers: 0
  return
}
