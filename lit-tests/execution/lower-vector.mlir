// Vectors of any rank: moving lanes, and reducing them.
// RUN: %check-execution

func.func @main() {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %seven = arith.constant 7 : i32
  %m = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : vector<2x3xi32>
  %pair = arith.constant dense<[10, -20]> : vector<2xi32>

  %turned = vector.transpose %m, [1, 0] : vector<2x3xi32> to vector<3x2xi32>
  vector.print %turned : vector<3x2xi32>
  // CHECK: ( ( 1, 4 ), ( 2, 5 ), ( 3, 6 ) )
  %recast = vector.shape_cast %m : vector<2x3xi32> to vector<3x1x2xi32>
  %spread = vector.broadcast %recast : vector<3x1x2xi32> to vector<3x2x2xi32>
  %cycled = vector.transpose %spread, [1, 2, 0] : vector<3x2x2xi32> to vector<2x2x3xi32>
  vector.print %cycled : vector<2x2x3xi32>
  // CHECK-NEXT: ( ( ( 1, 3, 5 ), ( 2, 4, 6 ) ), ( ( 1, 3, 5 ), ( 2, 4, 6 ) ) )
  %slice = vector.extract_strided_slice %m {offsets = [0, 1], sizes = [2, 2], strides = [1, 1]} : vector<2x3xi32> to vector<2x2xi32>
  vector.print %slice : vector<2x2xi32>
  // CHECK-NEXT: ( ( 2, 3 ), ( 5, 6 ) )
  %patched = vector.insert_strided_slice %pair, %m {offsets = [1, 1], strides = [1]} : vector<2xi32> into vector<2x3xi32>
  vector.print %patched : vector<2x3xi32>
  // CHECK-NEXT: ( ( 1, 2, 3 ), ( 4, 10, -20 ) )
  %shuffled = vector.shuffle %slice, %turned [4, 0, 2] : vector<2x2xi32>, vector<3x2xi32>
  vector.print %shuffled : vector<3x2xi32>
  // CHECK-NEXT: ( ( 3, 6 ), ( 2, 3 ), ( 1, 4 ) )
  %woven = vector.interleave %m, %patched : vector<2x3xi32> -> vector<2x6xi32>
  vector.print %woven : vector<2x6xi32>
  // CHECK-NEXT: ( ( 1, 1, 2, 2, 3, 3 ), ( 4, 4, 5, 10, 6, -20 ) )
  %even, %odd = vector.deinterleave %woven : vector<2x6xi32> -> vector<2x3xi32>
  vector.print %odd : vector<2x3xi32>
  // CHECK-NEXT: ( ( 1, 2, 3 ), ( 4, 10, -20 ) )
  %changed = vector.insert %seven, %m[%c1, %c2] : i32 into vector<2x3xi32>
  %row = vector.extract %changed[%c1] : vector<3xi32> from vector<2x3xi32>
  vector.print %row : vector<3xi32>
  // CHECK-NEXT: ( 4, 5, 7 )
  %halves = vector.bitcast %slice : vector<2x2xi32> to vector<2x4xi16>
  vector.print %halves : vector<2x4xi16>
  // CHECK-NEXT: ( ( 2, 0, 3, 0 ), ( 5, 0, 6, 0 ) )
  %point = vector.broadcast %seven : i32 to vector<i32>
  vector.print %point : vector<i32>
  // CHECK-NEXT: ( 7 )

  %mask = vector.create_mask %c1, %c2 : vector<2x3xi1>
  vector.print %mask : vector<2x3xi1>
  // CHECK-NEXT: ( ( 1, 1, 0 ), ( 0, 0, 0 ) )
  %sums = vector.multi_reduction <add>, %m, %pair [1] : vector<2x3xi32> to vector<2xi32>
  vector.print %sums : vector<2xi32>
  // CHECK-NEXT: ( 16, -5 )
  %some = vector.mask %mask { vector.multi_reduction <mul>, %m, %pair [1] : vector<2x3xi32> to vector<2xi32> } : vector<2x3xi1> -> vector<2xi32>
  vector.print %some : vector<2xi32>
  // CHECK-NEXT: ( 20, -20 )
  %least = vector.reduction <minui>, %pair : vector<2xi32> into i32
  vector.print %least : i32
  // CHECK-NEXT: {{^10$}}
  %outer = vector.outerproduct %pair, %row, %m : vector<2xi32>, vector<3xi32>
  vector.print %outer : vector<2x3xi32>
  // CHECK-NEXT: ( ( 41, 52, 73 ), ( -76, -95, -134 ) )
  %product = vector.contract {
    indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>, affine_map<(i, j, k) -> (j, i)>],
    iterator_types = ["parallel", "parallel", "reduction"]
  } %patched, %turned, %slice : vector<2x3xi32>, vector<3x2xi32> into vector<2x2xi32>
  vector.print %product : vector<2x2xi32>
  // CHECK-NEXT: ( ( 16, -33 ), ( 37, -48 ) )
  %running, %last = vector.scan <add>, %m, %pair {inclusive = false, reduction_dim = 1} : vector<2x3xi32>, vector<2xi32>
  vector.print %running : vector<2x3xi32>
  // CHECK-NEXT: ( ( 10, 11, 13 ), ( -20, -16, -11 ) )
  vector.print %last : vector<2xi32>
  // CHECK-NEXT: ( 13, -11 )
  return
}
