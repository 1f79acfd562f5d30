// Every op prints as it is written, and survives the generic form and bytecode.
// RUN: skewer-opt %s --mlir-print-local-scope | FileCheck %s
// RUN: skewer-opt %s > %t
// RUN: skewer-opt %s --mlir-print-op-generic | skewer-opt | diff - %t
// RUN: skewer-opt %s --emit-bytecode | skewer-opt | diff - %t

func.func @all(%n: index, %a: memref<?xindex>) -> index {
  // CHECK: poly.nest(%arg0) -> index attributes {automatic}
  %last = poly.nest(%n) -> index attributes {automatic} {
    // CHECK: poly.temporary affine_map<()[s0] -> ()> : memref<index>
    %cell = poly.temporary affine_map<()[n] -> ()> : memref<index>
    // CHECK: poly.statement "[p0] -> { S[i] : 0 <= i < p0 }" at [0, 0]
    poly.statement "[p0] -> { S[i] : 0 <= i < p0 }" at [0, 0] {
      // CHECK: poly.apply affine_map<(d0)[s0] -> (d0 + s0)>
      %i = poly.apply affine_map<(i)[n] -> (i + n)>
      // CHECK: poly.load %arg1 at affine_map<(d0)[s0] -> (d0)> : memref<?xindex>
      %x = poly.load %a at affine_map<(i)[n] -> (i)> : memref<?xindex>
      // CHECK: poly.store %{{.*}}, %{{.*}} at affine_map<(d0)[s0] -> ()> : memref<index>
      poly.store %x, %cell at affine_map<(i)[n] -> ()> : memref<index>
    }
    // CHECK: poly.yield %{{.*}} : memref<index>
    poly.yield %cell : memref<index>
  } schedule {
    // CHECK: poly.context "[p0] -> { : p0 >= 0 }"
    poly.context "[p0] -> { : p0 >= 0 }" {
      // CHECK: poly.extension "{ [] -> T[] }"
      poly.extension "{ [] -> T[] }" {
        // CHECK: poly.sequence
        poly.sequence {
          // CHECK: poly.filter "{ T[] }"
          poly.filter "{ T[] }" {
            // CHECK: poly.set
            poly.set {}
          }
          poly.filter "{ S[i] }" {
            // CHECK: poly.mark "here"
            poly.mark "here" {
              // CHECK: poly.tile parallel ["{ S[i] -> [(i)] }"] by [64] attributes {threshold = 9 : i64}
              poly.tile parallel ["{ S[i] -> [(i)] }"] by [64] attributes {threshold = 9} {
                // CHECK: poly.vectorize 4
                poly.vectorize 4 {
                  // CHECK: poly.band ["{ S[i] -> [(i)] }"] attributes {coincident = array<i64: 1>, loop_types = ["separate"], permutable}
                  poly.band ["{ S[i] -> [(i)] }"] attributes {coincident = array<i64: 1>, loop_types = ["separate"], permutable} {}
                }
              }
            }
          }
        }
      }
    }
  // CHECK: } original {
  } original {
    poly.yield %n : index
  }
  return %last : index
}
