#map = affine_map<(d0)[s0] -> (d0)>
#map1 = affine_map<(d0)[s0] -> (d0 + s0)>
module {
  func.func @all(%arg0: index, %arg1: memref<?xindex>, %arg2: index, %arg3: i1) {
    poly.nest(%arg0) {
      poly.statement "[p0] -> { S[i] : 0 <= i < p0 }" at [0, 0] {
        %0 = poly.load %arg1 at #map : memref<?xindex>
        poly.store %0, %arg1 at #map1 : memref<?xindex>
      }
      poly.yield
    } schedule {
      poly.when %arg3 : i1 {
        poly.versions %arg2 {
          poly.filter "{ S[i] }" {
            poly.group "S" possible {
              poly.tile registers ["{ S[i] -> [(i)] }", "{ S[i] -> [(0)] }"] by [8, 0] attributes {in_place = array<i64: 1, 0>} {
                poly.band ["{ S[i] -> [(i)] }"] {
                }
              }
            }
          }
          poly.filter "{ S[i] }" {
            poly.group "S" blocked attributes {obstacle = ["S", "S"], transposed = 0 : i64} {
              poly.band ["{ S[i] -> [(i)] }"] {
              }
            }
          }
          poly.filter "{ S[i] }" {
            poly.group "S" unwanted {
              poly.tile parallel ["{ S[i] -> [(i)] }"] by [64] attributes {grains = array<i64: 4>} {
              }
            }
          }
        }
      }
    } original {
      poly.yield
    }
    return
  }
}

