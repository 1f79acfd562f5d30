module {
  func.func @main() {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c3 = arith.constant 3 : index
    %cst = arith.constant dense<0> : vector<4xindex>
    %alloca = memref.alloca() : memref<4xindex>
    vector.store %cst, %alloca[%c0] : memref<4xindex>, vector<4xindex>
    %c0_i32 = arith.constant 0 : i32
    gomp.parallel @main.omp_parallel.0 threads %c0_i32 captures %alloca : memref<4xindex>
    %0 = vector.load %alloca[%c0] : memref<4xindex>, vector<4xindex>
    vector.print %0 : vector<4xindex>
    return
  }
  func.func private @main.omp_parallel.0(%arg0: memref<4xindex>) {
    %c0 = arith.constant 0 : index
    %c3 = arith.constant 3 : index
    %c1 = arith.constant 1 : index
    scf.for %arg1 = %c0 to %c3 step %c1 {
      %c2_i32 = arith.constant 2 : i32
      %0 = func.call @GOMP_sections_start(%c2_i32) : (i32) -> i32
      %1 = scf.while (%arg2 = %0) : (i32) -> i32 {
        %c0_i32 = arith.constant 0 : i32
        %2 = arith.cmpi ne, %arg2, %c0_i32 : i32
        scf.condition(%2) %arg2 : i32
      } do {
      ^bb0(%arg2: i32):
        %2 = arith.index_castui %arg2 : i32 to index
        scf.index_switch %2 
        case 1 {
          %c0_0 = arith.constant 0 : index
          %c3_1 = arith.constant 3 : index
          %c1_2 = arith.constant 1 : index
          %c0_3 = arith.constant 0 : index
          %false = arith.constant false
          %true = arith.constant true
          %c3_4 = arith.constant 3 : index
          %c0_5 = arith.constant 0 : index
          %c0_6 = arith.constant 0 : index
          %c1_7 = arith.constant 1 : index
          %c0_8 = arith.constant 0 : index
          %c1_9 = arith.constant 1 : index
          scf.for %arg3 = %c0 to %c3 step %c1 {
            %4 = memref.load %arg0[%arg3] : memref<4xindex>
            %5 = arith.addi %4, %arg3 : index
            memref.store %5, %arg0[%arg3] : memref<4xindex>
          }
          scf.yield
        }
        case 2 {
          %4 = memref.load %arg0[%c3] : memref<4xindex>
          %5 = arith.addi %4, %c3 : index
          memref.store %5, %arg0[%c3] : memref<4xindex>
          scf.yield
        }
        default {
        }
        %3 = func.call @GOMP_sections_next() : () -> i32
        scf.yield %3 : i32
      }
      func.call @GOMP_sections_end_nowait() : () -> ()
      func.call @GOMP_barrier() : () -> ()
    }
    return
  }
  func.func private @GOMP_sections_start(i32) -> i32
  func.func private @GOMP_sections_next() -> i32
  func.func private @GOMP_sections_end_nowait()
  func.func private @GOMP_barrier()
}

