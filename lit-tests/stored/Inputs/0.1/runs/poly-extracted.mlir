#map = affine_map<(d0, d1, d2)[s0] -> (d0, d1)>
#map1 = affine_map<(d0, d1, d2)[s0] -> (d0, d2)>
#map2 = affine_map<(d0, d1, d2)[s0] -> (d2, d1)>
#map3 = affine_map<(d0, d1, d2)[s0] -> (d1 - 1, d2)>
#map4 = affine_map<(d0, d1, d2)[s0] -> (d1, d2 - 1)>
#map5 = affine_map<(d0, d1, d2)[s0] -> (d1, d2)>
#map6 = affine_map<(d0, d1)[s0] -> (d0 * 3 + d1)>
#map7 = affine_map<(d0, d1)[s0] -> (d0, d1)>
#map8 = affine_map<(d0, d1)[s0] -> (d0 - d1 * 7)>
#map9 = affine_map<(d0, d1)[s0] -> (d1, d0)>
#map10 = affine_map<(d0, d1) -> (d0 * 3 + d1)>
#map11 = affine_map<(d0, d1) -> (d0 - d1 * 7)>
#map12 = affine_map<()[s0] -> ()>
#map13 = affine_map<(d0, d1)[s0] -> ()>
module {
  func.func @product(%arg0: index, %arg1: memref<?x?xi32>, %arg2: memref<?x?xi32>, %arg3: memref<?x?xi32>) attributes {no_inline} {
    poly.nest(%arg0) attributes {automatic} {
      poly.statement "[p0] -> { S0[i0, i1, i2] : 0 <= i0 < p0 and 0 <= i1 < p0 and 0 <= i2 < p0 }" at [0, 0, 0, 0] {
        %0 = poly.load %arg3 at #map : memref<?x?xi32>
        %1 = poly.load %arg1 at #map1 : memref<?x?xi32>
        %2 = poly.load %arg2 at #map2 : memref<?x?xi32>
        %3 = arith.muli %1, %2 : i32
        %4 = arith.addi %0, %3 : i32
        poly.store %4, %arg3 at #map : memref<?x?xi32>
      }
      poly.yield
    } schedule {
      poly.band ["[p0] -> { S0[i0, i1, i2] -> [(i0)] }"] {
        poly.band ["[p0] -> { S0[i0, i1, i2] -> [(i1)] }"] {
          poly.band ["[p0] -> { S0[i0, i1, i2] -> [(i2)] }"] {
          }
        }
      }
    } original {
      affine.for %arg4 = 0 to %arg0 {
        affine.for %arg5 = 0 to %arg0 {
          affine.for %arg6 = 0 to %arg0 {
            %0 = affine.load %arg1[%arg4, %arg6] : memref<?x?xi32>
            %1 = affine.load %arg2[%arg6, %arg5] : memref<?x?xi32>
            %2 = affine.load %arg3[%arg4, %arg5] : memref<?x?xi32>
            %3 = arith.muli %0, %1 : i32
            %4 = arith.addi %2, %3 : i32
            affine.store %4, %arg3[%arg4, %arg5] : memref<?x?xi32>
          }
        }
      }
      poly.yield
    }
    return
  }
  func.func @sweep(%arg0: index, %arg1: memref<?x?xi32>) attributes {no_inline} {
    poly.nest(%arg0) attributes {automatic} {
      poly.statement "[p0] -> { S0[i0, i1, i2] : 0 <= i0 <= 4 and 1 <= i1 < p0 and 1 <= i2 < p0 }" at [0, 0, 0, 0] {
        %0 = poly.load %arg1 at #map3 : memref<?x?xi32>
        %1 = poly.load %arg1 at #map4 : memref<?x?xi32>
        %2 = poly.load %arg1 at #map5 : memref<?x?xi32>
        %3 = arith.xori %0, %1 : i32
        %4 = arith.addi %3, %2 : i32
        poly.store %4, %arg1 at #map5 : memref<?x?xi32>
      }
      poly.yield
    } schedule {
      poly.band ["[p0] -> { S0[i0, i1, i2] -> [(i0)] }"] {
        poly.band ["[p0] -> { S0[i0, i1, i2] -> [(i1)] }"] {
          poly.band ["[p0] -> { S0[i0, i1, i2] -> [(i2)] }"] {
          }
        }
      }
    } original {
      affine.for %arg2 = 0 to 5 {
        affine.for %arg3 = 1 to %arg0 {
          affine.for %arg4 = 1 to %arg0 {
            %0 = affine.load %arg1[%arg3 - 1, %arg4] : memref<?x?xi32>
            %1 = affine.load %arg1[%arg3, %arg4 - 1] : memref<?x?xi32>
            %2 = affine.load %arg1[%arg3, %arg4] : memref<?x?xi32>
            %3 = arith.xori %0, %1 : i32
            %4 = arith.addi %3, %2 : i32
            affine.store %4, %arg1[%arg3, %arg4] : memref<?x?xi32>
          }
        }
      }
      poly.yield
    }
    return
  }
  func.func @fill(%arg0: index, %arg1: memref<?x?xi32>, %arg2: memref<?x?xi32>) attributes {no_inline} {
    poly.nest(%arg0) attributes {automatic} {
      poly.statement "[p0] -> { S0[i0, i1] : 0 <= i0 < p0 and 0 <= i1 < p0 }" at [0, 0, 0] {
        %0 = poly.apply #map6
        %1 = arith.index_cast %0 : index to i32
        poly.store %1, %arg1 at #map7 : memref<?x?xi32>
      }
      poly.statement "[p0] -> { S1[i0, i1] : 0 <= i0 < p0 and 0 <= i1 < p0 }" at [0, 1, 0] {
        %0 = poly.apply #map8
        %1 = arith.index_cast %0 : index to i32
        poly.store %1, %arg2 at #map9 : memref<?x?xi32>
      }
      poly.yield
    } schedule {
      poly.band ["[p0] -> { S0[i0, i1] -> [(i0)]; S1[i0, i1] -> [(i0)] }"] {
        poly.sequence {
          poly.filter "[p0] -> { S0[i0, i1] }" {
            poly.band ["[p0] -> { S0[i0, i1] -> [(i1)] }"] {
            }
          }
          poly.filter "[p0] -> { S1[i0, i1] }" {
            poly.band ["[p0] -> { S1[i0, i1] -> [(i1)] }"] {
            }
          }
        }
      }
    } original {
      affine.for %arg3 = 0 to %arg0 {
        affine.for %arg4 = 0 to %arg0 {
          %0 = affine.apply #map10(%arg3, %arg4)
          %1 = arith.index_cast %0 : index to i32
          affine.store %1, %arg1[%arg3, %arg4] : memref<?x?xi32>
        }
        affine.for %arg4 = 0 to %arg0 {
          %0 = affine.apply #map11(%arg3, %arg4)
          %1 = arith.index_cast %0 : index to i32
          affine.store %1, %arg2[%arg4, %arg3] : memref<?x?xi32>
        }
      }
      poly.yield
    }
    return
  }
  func.func @hash(%arg0: index, %arg1: memref<?x?xi32>) -> i32 attributes {no_inline} {
    %c31_i32 = arith.constant 31 : i32
    %0 = poly.nest(%arg0) -> i32 attributes {automatic} {
      %1 = poly.temporary #map12 : memref<i32>
      %2 = poly.temporary #map12 : memref<i32>
      poly.statement "[p0] -> { S0[] }" at [0] {
        poly.store %c31_i32, %2 at #map12 : memref<i32>
      }
      poly.statement "[p0] -> { S1[i0, i1] : 0 <= i0 < p0 and 0 <= i1 < p0 }" at [1, 0, 0] {
        %3 = poly.load %2 at #map13 : memref<i32>
        %4 = arith.muli %3, %c31_i32 : i32
        %5 = poly.load %arg1 at #map7 : memref<?x?xi32>
        %6 = arith.addi %4, %5 : i32
        poly.store %6, %2 at #map13 : memref<i32>
      }
      poly.statement "[p0] -> { S2[] }" at [2] {
        %3 = poly.load %2 at #map12 : memref<i32>
        poly.store %3, %1 at #map12 : memref<i32>
      }
      poly.yield %1 : memref<i32>
    } schedule {
      poly.sequence {
        poly.filter "[p0] -> { S0[] }" {
        }
        poly.filter "[p0] -> { S1[i0, i1] }" {
          poly.band ["[p0] -> { S1[i0, i1] -> [(i0)] }"] {
            poly.band ["[p0] -> { S1[i0, i1] -> [(i1)] }"] {
            }
          }
        }
        poly.filter "[p0] -> { S2[] }" {
        }
      }
    } original {
      %1 = affine.for %arg2 = 0 to %arg0 iter_args(%arg3 = %c31_i32) -> (i32) {
        %2 = affine.for %arg4 = 0 to %arg0 iter_args(%arg5 = %arg3) -> (i32) {
          %3 = affine.load %arg1[%arg2, %arg4] : memref<?x?xi32>
          %4 = arith.muli %arg5, %c31_i32 : i32
          %5 = arith.addi %4, %3 : i32
          affine.yield %5 : i32
        }
        affine.yield %2 : i32
      }
      poly.yield %1 : i32
    }
    return %0 : i32
  }
  func.func @main() {
    %c150 = arith.constant 150 : index
    %alloc = memref.alloc(%c150, %c150) : memref<?x?xi32>
    %alloc_0 = memref.alloc(%c150, %c150) : memref<?x?xi32>
    %alloc_1 = memref.alloc(%c150, %c150) : memref<?x?xi32>
    call @fill(%c150, %alloc, %alloc_1) : (index, memref<?x?xi32>, memref<?x?xi32>) -> ()
    call @fill(%c150, %alloc_0, %alloc) : (index, memref<?x?xi32>, memref<?x?xi32>) -> ()
    call @product(%c150, %alloc, %alloc_0, %alloc_1) : (index, memref<?x?xi32>, memref<?x?xi32>, memref<?x?xi32>) -> ()
    %0 = call @hash(%c150, %alloc_1) : (index, memref<?x?xi32>) -> i32
    vector.print %0 : i32
    call @sweep(%c150, %alloc_1) : (index, memref<?x?xi32>) -> ()
    %1 = call @hash(%c150, %alloc_1) : (index, memref<?x?xi32>) -> i32
    vector.print %1 : i32
    return
  }
}

