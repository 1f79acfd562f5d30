#map = affine_map<()[s0] -> ()>
#map1 = affine_map<(d0)[s0] -> (d0 + s0)>
#map2 = affine_map<(d0)[s0] -> (d0)>
#map3 = affine_map<(d0)[s0] -> ()>
module {
  func.func @all(%arg0: index, %arg1: memref<?xindex>) -> index {
    %0 = poly.nest(%arg0) -> index attributes {automatic} {
      %1 = poly.temporary #map : memref<index>
      poly.statement "[p0] -> { S[i] : 0 <= i < p0 }" at [0, 0] {
        %2 = poly.apply #map1
        %3 = poly.load %arg1 at #map2 : memref<?xindex>
        poly.store %3, %1 at #map3 : memref<index>
      }
      poly.yield %1 : memref<index>
    } schedule {
      poly.context "[p0] -> { : p0 >= 0 }" {
        poly.extension "{ [] -> T[] }" {
          poly.sequence {
            poly.filter "{ T[] }" {
              poly.set {
              }
            }
            poly.filter "{ S[i] }" {
              poly.mark "here" {
                poly.tile parallel ["{ S[i] -> [(i)] }"] by [64] attributes {threshold = 9 : i64} {
                  poly.vectorize 4 {
                    poly.band ["{ S[i] -> [(i)] }"] attributes {coincident = array<i64: 1>, loop_types = ["separate"], permutable} {
                    }
                  }
                }
              }
            }
          }
        }
      }
    } original {
      poly.yield %arg0 : index
    }
    return %0 : index
  }
}

