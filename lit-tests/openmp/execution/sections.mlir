// RUN: %check-execution
// Each section runs once, and a loop that ends one section has nothing to do with the next.

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %zeros = arith.constant dense<0> : vector<4xindex>
  %runs = memref.alloca() : memref<4xindex>
  vector.store %zeros, %runs[%c0] : memref<4xindex>, vector<4xindex>
  omp.parallel {
    scf.for %round = %c0 to %c3 step %c1 {
      omp.sections {
        omp.section {
          omp.simd {
            omp.loop_nest (%i) : index = (%c0) to (%c3) step (%c1) {
              %old = memref.load %runs[%i] : memref<4xindex>
              %new = arith.addi %old, %i : index
              memref.store %new, %runs[%i] : memref<4xindex>
              omp.yield
            }
          }
          omp.terminator
        }
        omp.section {
          %old = memref.load %runs[%c3] : memref<4xindex>
          %new = arith.addi %old, %c3 : index
          memref.store %new, %runs[%c3] : memref<4xindex>
          omp.terminator
        }
        omp.terminator
      }
    }
    omp.terminator
  }
  // CHECK: ( 0, 3, 6, 9 )
  %all = vector.load %runs[%c0] : memref<4xindex>, vector<4xindex>
  vector.print %all : vector<4xindex>
  return
}
