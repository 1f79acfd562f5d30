// RUN: %check-execution
// Values of every kind reach an outlined region whole, and what a region allocates belongs to one thread.

func.func private @omp_get_thread_num() -> i32

func.func private @twice(%x: i32) -> i32 {
  %y = arith.addi %x, %x : i32
  return %y : i32
}

func.func @kinds(%flag: i1, %rows: vector<2x3xi16>, %z: complex<f32>, %f: (i32) -> i32, %odd: i33,
                 %view: memref<?xi32, strided<[?], offset: ?>>, %any: memref<*xi32>) {
  %c1 = arith.constant 1 : index
  omp.parallel {
    omp.single {
      omp.task {
        vector.print %flag : i1
        vector.print %rows : vector<2x3xi16>
        %im = complex.im %z : complex<f32>
        vector.print %im : f32
        vector.print %odd : i33
        %x = memref.load %view[%c1] : memref<?xi32, strided<[?], offset: ?>>
        %y = func.call_indirect %f(%x) : (i32) -> i32
        vector.print %y : i32
        %rank = memref.rank %any : memref<*xi32>
        vector.print %rank : index
        omp.terminator
      }
      omp.terminator
    }
    omp.terminator
  }
  return
}

memref.global "private" @table : memref<6xi32> = dense<[10, 11, 12, 13, 14, 15]>

func.func @main() {
  %true = arith.constant true
  %rows = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : vector<2x3xi16>
  %z = complex.constant [1.0 : f32, 2.5 : f32] : complex<f32>
  %f = constant @twice : (i32) -> i32
  %odd = arith.constant -4294967295 : i33
  %table = memref.get_global @table : memref<6xi32>
  %part = memref.subview %table[1] [2] [3] : memref<6xi32> to memref<2xi32, strided<[3], offset: 1>>
  %view = memref.cast %part : memref<2xi32, strided<[3], offset: 1>> to memref<?xi32, strided<[?], offset: ?>>
  %any = memref.cast %table : memref<6xi32> to memref<*xi32>
  // CHECK: 1
  // CHECK-NEXT: ( ( 1, 2, 3 ), ( 4, 5, 6 ) )
  // CHECK-NEXT: 2.5
  // CHECK-NEXT: -4294967295
  // CHECK-NEXT: 28
  // CHECK-NEXT: 1
  call @kinds(%true, %rows, %z, %f, %odd, %view, %any)
      : (i1, vector<2x3xi16>, complex<f32>, (i32) -> i32, i33, memref<?xi32, strided<[?], offset: ?>>, memref<*xi32>) -> ()

  %c0 = arith.constant 0 : index
  %four = arith.constant 4 : i32
  omp.parallel num_threads(%four : i32) {
    %own = memref.alloca() : memref<i32>
    %me = func.call @omp_get_thread_num() : () -> i32
    memref.store %me, %own[] : memref<i32>
    omp.barrier
    %kept = memref.load %own[] : memref<i32>
    %place = arith.index_cast %me : i32 to index
    memref.store %kept, %table[%place] : memref<6xi32>
    omp.terminator
  }
  // CHECK-NEXT: ( 0, 1, 2, 3, 14, 15 )
  %all = vector.load %table[%c0] : memref<6xi32>, vector<6xi32>
  vector.print %all : vector<6xi32>
  return
}
