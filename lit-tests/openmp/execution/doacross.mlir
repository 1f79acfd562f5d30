// RUN: %check-execution
// Each cell waits for two neighbours. The far corner counts the paths through a 16 by 16 grid: 32 choose 16.

func.func @fill(%paths: memref<18x18xi64>) {
  %one = arith.constant 1 : i64
  affine.for %i = 0 to 18 {
    affine.for %j = 0 to 18 {
      affine.store %one, %paths[%i, %j] : memref<18x18xi64>
    }
  }
  return
}

func.func @by_rows(%paths: memref<18x18xi64>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c16 = arith.constant 16 : index
  %c17 = arith.constant 17 : index
  %three = arith.constant 3 : i32
  call @fill(%paths) : (memref<18x18xi64>) -> ()
  omp.parallel num_threads(%three : i32) {
    omp.wsloop ordered(2) schedule(static = %three : i32) {
      omp.loop_nest (%i, %j) : index = (%c1, %c1) to (%c17, %c17) step (%c1, %c1) {
        %row = arith.subi %i, %c1 : index
        %column = arith.subi %j, %c1 : index
        omp.ordered depend_type(dependsink) depend_vec(%row, %j, %i, %column : index, index, index, index) {doacross_num_loops = 2 : i64}
        %x = memref.load %paths[%row, %j] : memref<18x18xi64>
        %y = memref.load %paths[%i, %column] : memref<18x18xi64>
        %sum = arith.addi %x, %y : i64
        memref.store %sum, %paths[%i, %j] : memref<18x18xi64>
        omp.ordered depend_type(dependsource) depend_vec(%i, %j : index, index) {doacross_num_loops = 2 : i64}
        omp.yield
      }
    }
    omp.terminator
  }
  %corner = memref.load %paths[%c16, %c16] : memref<18x18xi64>
  vector.print %corner : i64
  return
}

func.func @collapsed_backwards(%paths: memref<18x18xi64>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c16 = arith.constant 16 : index
  %back = arith.constant -1 : index
  %three = arith.constant 3 : i32
  call @fill(%paths) : (memref<18x18xi64>) -> ()
  omp.parallel num_threads(%three : i32) {
    omp.wsloop ordered(2) schedule(dynamic) {
      omp.loop_nest (%i, %j) : index = (%c16, %c16) to (%c0, %c0) step (%back, %back) collapse(2) {
        %row = arith.addi %i, %c1 : index
        %column = arith.addi %j, %c1 : index
        omp.ordered depend_type(dependsink) depend_vec(%row, %j, %i, %column : index, index, index, index) {doacross_num_loops = 2 : i64}
        %x = memref.load %paths[%row, %j] : memref<18x18xi64>
        %y = memref.load %paths[%i, %column] : memref<18x18xi64>
        %sum = arith.addi %x, %y : i64
        memref.store %sum, %paths[%i, %j] : memref<18x18xi64>
        omp.ordered depend_type(dependsource) depend_vec(%i, %j : index, index) {doacross_num_loops = 2 : i64}
        omp.yield
      }
    }
    omp.terminator
  }
  %corner = memref.load %paths[%c1, %c1] : memref<18x18xi64>
  vector.print %corner : i64
  return
}

func.func @main() {
  %paths = memref.alloca() : memref<18x18xi64>
  // CHECK: 601080390
  call @by_rows(%paths) : (memref<18x18xi64>) -> ()
  // CHECK-NEXT: 601080390
  call @collapsed_backwards(%paths) : (memref<18x18xi64>) -> ()
  return
}
