// RUN: export OMP_CANCELLATION=true && %check-execution
// A cancelled thread leaves through loops and branches of every kind, and the others leave at their next barrier.

func.func private @omp_get_thread_num() -> i32

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %c9 = arith.constant 9 : index
  %zero = arith.constant 0 : i32
  %three = arith.constant 3 : i32
  %last = memref.alloca() : memref<index>
  omp.parallel num_threads(%three : i32) {
    %me = func.call @omp_get_thread_num() : () -> i32
    %leads = arith.cmpi eq, %me, %zero : i32
    affine.for %round = 0 to 9 {
      %sum = scf.for %i = %c0 to %c9 step %c1 iter_args(%so_far = %c0) -> index {
        %next = arith.addi %so_far, %i : index
        scf.if %leads {
          memref.store %next, %last[] : memref<index>
          scf.index_switch %round
          case 2 {
            scf.while (%k = %c0) : (index) -> index {
              %more = arith.cmpi slt, %k, %i : index
              scf.condition(%more) %k : index
            } do {
            ^bb0(%k: index):
              memref.alloca_scope {
                %now = arith.cmpi eq, %k, %c5 : index
                omp.cancel cancellation_construct_type(parallel) if(%now)
              }
              %after = arith.addi %k, %c1 : index
              scf.yield %after : index
            }
            scf.yield
          }
          default {
          }
        }
        scf.yield %next : index
      }
      omp.single {
        vector.print %sum : index
        omp.terminator
      }
    }
    vector.print str "not reached\n"
    omp.terminator
  }
  // Another thread may run the third single before it learns of the cancellation.
  // CHECK-COUNT-2: 36
  // CHECK-NOT: not reached
  // CHECK: {{^}}21
  %seen = memref.load %last[] : memref<index>
  vector.print %seen : index

  // A static loop stops at the iteration that cancels it, and the next loop runs whole.
  // CHECK-NEXT: 5
  // CHECK-NEXT: 8
  %one = arith.constant 1 : i32
  omp.parallel num_threads(%one : i32) {
    scf.for %stop = %c5 to %c9 step %c1 {
      omp.wsloop {
        omp.loop_nest (%i) : index = (%c0) to (%c9) step (%c1) {
          memref.store %i, %last[] : memref<index>
          %at_stop = arith.cmpi eq, %i, %stop : index
          %is_first = arith.cmpi eq, %stop, %c5 : index
          %now = arith.andi %at_stop, %is_first : i1
          omp.cancel cancellation_construct_type(loop) if(%now)
          omp.yield
        }
      }
      %reached = memref.load %last[] : memref<index>
      vector.print %reached : index
    }
    omp.terminator
  }
  return
}
