// A recurrence must not move past a later loop that only another statement has.
// RUN: skewer run %s -O2 --ignore-cost --backend=cranelift | FileCheck %s
// CHECK: kernel 1012760
// CHECK-NEXT: -2193900974896706390
// CHECK-NEXT: 747162471441228089
// CHECK-NEXT: kernel 1012760
// CHECK-NEXT: -2193900974896706390
// CHECK-NEXT: 747162471441228089

func.func @kernel1012760(%A4: memref<8x8xi64>, %A6: memref<8x8xi64>) {
  %c4_i32 = arith.constant 4 : i32
  %c8_i32 = arith.constant 8 : i32
  %c0_i32 = arith.constant 0 : i32
  %c1_i32 = arith.constant 1 : i32
  %c3_i64 = arith.constant 3 : i64
  scf.for %i7 = %c0_i32 to %c4_i32 step %c1_i32 : i32 {
    scf.for %i8 = %c0_i32 to %c8_i32 step %c1_i32 : i32 {
      scf.for %i9 = %c0_i32 to %c8_i32 step %c1_i32 : i32 {
        %1 = arith.index_cast %i8 : i32 to index
        %2 = arith.index_cast %i9 : i32 to index
        %3 = memref.load %A4[%1, %2] : memref<8x8xi64>
        %4 = arith.index_cast %i9 : i32 to index
        %5 = arith.index_cast %i7 : i32 to index
        %6 = memref.load %A4[%4, %5] : memref<8x8xi64>
        %7 = arith.addi %3, %6 : i64
        %8 = arith.index_cast %i8 : i32 to index
        %9 = arith.index_cast %i9 : i32 to index
        memref.store %7, %A6[%8, %9] : memref<8x8xi64>
      }
      %10 = arith.index_cast %i7 : i32 to index
      %11 = arith.index_cast %i8 : i32 to index
      memref.store %c3_i64, %A4[%10, %11] : memref<8x8xi64>
    }
  }
  return
}
func.func @run1012760() {
  %c640_index = arith.constant 640 : index
  %c80_index = arith.constant 80 : index
  %c1281_i64 = arith.constant 1281 : i64
  %c1282_i64 = arith.constant 1282 : i64
  %c64_index = arith.constant 64 : index
  vector.print str "kernel 1012760\n"
  %pool_A4 = memref.alloc(%c640_index) : memref<?xi8>
  func.call @fill_i64(%pool_A4, %c80_index, %c1281_i64) : (memref<?xi8>, index, i64) -> ()
  %pool_A6 = memref.alloc(%c640_index) : memref<?xi8>
  func.call @fill_i64(%pool_A6, %c80_index, %c1282_i64) : (memref<?xi8>, index, i64) -> ()
  %1 = memref.view %pool_A4[%c64_index][%c64_index] : memref<?xi8> to memref<?xi64>
  %A4 = memref.reinterpret_cast %1 to offset: [0], sizes: [8, 8], strides: [8, 1] : memref<?xi64> to memref<8x8xi64>
  %2 = memref.view %pool_A6[%c64_index][%c64_index] : memref<?xi8> to memref<?xi64>
  %A6 = memref.reinterpret_cast %2 to offset: [0], sizes: [8, 8], strides: [8, 1] : memref<?xi64> to memref<8x8xi64>
  func.call @kernel1012760(%A4, %A6) : (memref<8x8xi64>, memref<8x8xi64>) -> ()
  func.call @print_i64(%pool_A4, %c80_index) : (memref<?xi8>, index) -> ()
  func.call @print_i64(%pool_A6, %c80_index) : (memref<?xi8>, index) -> ()
  return
}
func.func @main() {
  %team2 = arith.constant 2 : i32
  func.call @omp_set_num_threads(%team2) : (i32) -> ()
  func.call @run1012760() : () -> ()
  %team5 = arith.constant 5 : i32
  func.call @omp_set_num_threads(%team5) : (i32) -> ()
  func.call @run1012760() : () -> ()
  return
}
func.func private @fill_i64(%pool: memref<?xi8>, %length: index, %seed: i64) attributes {no_inline} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %spread = arith.constant 12 : i64
  %all = memref.view %pool[%c0][%length] : memref<?xi8> to memref<?xi64>
  scf.for %i = %c0 to %length step %c1 iter_args(%state = %seed) -> i64 {
    %next = func.call @mix(%state, %seed) : (i64, i64) -> i64
    %small = arith.remsi %next, %spread : i64
    %value = arith.bitcast %small : i64 to i64
    memref.store %value, %all[%i] : memref<?xi64>
    scf.yield %next : i64
  }
  return
}
func.func private @omp_set_num_threads(i32)
func.func private @print_i64(%pool: memref<?xi8>, %length: index) attributes {no_inline} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %seed = arith.constant 1 : i64
  %all = memref.view %pool[%c0][%length] : memref<?xi8> to memref<?xi64>
  %checksum = scf.for %i = %c0 to %length step %c1 iter_args(%hash = %seed) -> i64 {
    %value = memref.load %all[%i] : memref<?xi64>
    %bits = func.call @bits_i64(%value) : (i64) -> i64
    %next = func.call @mix(%hash, %bits) : (i64, i64) -> i64
    scf.yield %next : i64
  }
  vector.print %checksum : i64
  memref.dealloc %pool : memref<?xi8>
  return
}
func.func private @bits_i64(%value: i64) -> i64 {
  %bits = arith.bitcast %value : i64 to i64
  %wide = arith.bitcast %bits : i64 to i64
  return %wide : i64
}
func.func private @mix(%hash: i64, %value: i64) -> i64 {
  %factor = arith.constant 6364136223846793005 : i64
  %half = arith.constant 29 : i64
  %sum = arith.addi %hash, %value : i64
  %product = arith.muli %sum, %factor : i64
  %high = arith.shrui %product, %half : i64
  %mixed = arith.xori %product, %high : i64
  return %mixed : i64
}
