// RUN: %check-execution
// Updates that one instruction can do, that need a loop, and that need the lock.

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rounds = arith.constant 2000 : index
  %four = arith.constant 4 : i32
  %one = arith.constant 1 : i16
  %step = complex.constant [1.0, 2.0] : complex<f64>
  %down = memref.alloca() : memref<i16>
  %flip = memref.alloca() : memref<i16>
  %count = memref.alloca() : memref<index>
  %z = memref.alloca() : memref<complex<f64>>
  %tickets = memref.alloca() : memref<index>
  memref.store %one, %down[] : memref<i16>
  memref.store %one, %flip[] : memref<i16>
  memref.store %c0, %count[] : memref<index>
  memref.store %c0, %tickets[] : memref<index>
  omp.atomic.write %z = %step : memref<complex<f64>>, complex<f64>
  omp.parallel num_threads(%four : i32) {
    %ticket = memref.alloca() : memref<index>
    scf.for %i = %c0 to %rounds step %c1 {
      omp.atomic.update %down : memref<i16> {
      ^bb0(%old: i16):
        %new = arith.subi %old, %one : i16
        omp.yield(%new : i16)
      }
      omp.atomic.update %flip : memref<i16> {
      ^bb0(%old: i16):
        %new = arith.subi %one, %old : i16
        omp.yield(%new : i16)
      }
      omp.atomic.update %z : memref<complex<f64>> {
      ^bb0(%old: complex<f64>):
        %new = complex.add %old, %step : complex<f64>
        omp.yield(%new : complex<f64>)
      }
      omp.atomic.capture memory_order(seq_cst) {
        omp.atomic.read %ticket = %count : memref<index>, memref<index>, index
        omp.atomic.update %count : memref<index> {
        ^bb0(%old: index):
          %new = arith.addi %c1, %old : index
          omp.yield(%new : index)
        }
      }
      %mine = memref.load %ticket[] : memref<index>
      omp.atomic.update %tickets : memref<index> {
      ^bb0(%old: index):
        %new = arith.addi %old, %mine : index
        omp.yield(%new : index)
      }
    }
    omp.terminator
  }
  // CHECK: -7999
  %a = memref.load %down[] : memref<i16>
  vector.print %a : i16
  // CHECK-NEXT: {{^1$}}
  %b = memref.load %flip[] : memref<i16>
  vector.print %b : i16
  // CHECK-NEXT: 16002
  %c = memref.load %z[] : memref<complex<f64>>
  %im = complex.im %c : complex<f64>
  vector.print %im : f64
  // The sum of 0 to 7999.
  // CHECK-NEXT: 31996000
  %d = memref.load %tickets[] : memref<index>
  vector.print %d : index
  return
}
