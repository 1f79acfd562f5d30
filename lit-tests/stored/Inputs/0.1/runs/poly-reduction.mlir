#map = affine_map<(d0)[s0] -> ()>
#map1 = affine_map<(d0)[s0] -> (d0)>
#map2 = affine_map<(d0) -> (d0)>
module {
  func.func @total(%arg0: index, %arg1: memref<?xi32>, %arg2: memref<i32>) attributes {no_inline} {
    poly.nest(%arg0) attributes {poly.spent = 319 : i64} {
      poly.statement "[p0] -> { S0[i0] : 0 <= i0 < p0 }" at [0, 0] {
        %0 = poly.load %arg2 at #map : memref<i32>
        %1 = poly.load %arg1 at #map1 : memref<?xi32>
        %2 = arith.addi %0, %1 : i32
        poly.store %2, %arg2 at #map : memref<i32>
      }
      poly.yield
    } schedule {
      poly.tile reduction ["[p0] -> { S0[i0] -> [(i0)] }"] by [0] {
        poly.band ["[p0] -> { S0[i0] -> [(i0)] }"] {
        }
      }
    } original {
      affine.for %arg3 = 0 to %arg0 {
        %0 = affine.load %arg1[%arg3] : memref<?xi32>
        %1 = affine.load %arg2[] : memref<i32>
        %2 = arith.addi %1, %0 : i32
        affine.store %2, %arg2[] : memref<i32>
      }
      poly.yield
    }
    return
  }
  func.func @main() {
    %c1001 = arith.constant 1001 : index
    %c7_i32 = arith.constant 7 : i32
    %alloc = memref.alloc(%c1001) : memref<?xi32>
    %alloc_0 = memref.alloc() : memref<i32>
    affine.store %c7_i32, %alloc_0[] : memref<i32>
    poly.nest() attributes {poly.spent = 62 : i64} {
      poly.statement "{ S0[i0] : 0 <= i0 <= 1000 }" at [0, 0] {
        %1 = poly.apply #map2
        %2 = arith.index_cast %1 : index to i32
        poly.store %2, %alloc at #map2 : memref<?xi32>
      }
      poly.yield
    } schedule {
      poly.tile parallel ["{ S0[i0] -> [(i0)] }"] by [0] {
        poly.vectorize 2 {
          poly.band ["{ S0[i0] -> [(i0)] }"] attributes {coincident = array<i64: 1>} {
          }
        }
      }
    } original {
      affine.for %arg0 = 0 to %c1001 {
        %1 = arith.index_cast %arg0 : index to i32
        affine.store %1, %alloc[%arg0] : memref<?xi32>
      }
      poly.yield
    }
    call @total(%c1001, %alloc, %alloc_0) : (index, memref<?xi32>, memref<i32>) -> ()
    %0 = affine.load %alloc_0[] : memref<i32>
    vector.print %0 : i32
    return
  }
}

