// Each public function traps if its argument is 5, on one thread of a team. With -1 it gives 7.

omp.critical.declare @named

func.func private @check(%at: index, %bad: index) attributes {no_inline} {
  %scratch = memref.alloc() : memref<16xi64>
  %fine = arith.cmpi ne, %at, %bad : index
  cf.assert %fine, "it is the bad one"
  memref.dealloc %scratch : memref<16xi64>
  return
}

func.func private @count(%counter: memref<i64>) {
  %one = arith.constant 1 : i64
  %old = memref.load %counter[] : memref<i64>
  %new = arith.addi %old, %one : i64
  memref.store %new, %counter[] : memref<i64>
  return
}

func.func private @counter() -> memref<i64> {
  %zero = arith.constant 0 : i64
  %counter = memref.alloc() : memref<i64>
  memref.store %zero, %counter[] : memref<i64>
  return %counter : memref<i64>
}

func.func private @total(%counter: memref<i64>) -> i64 {
  %total = memref.load %counter[] : memref<i64>
  memref.dealloc %counter : memref<i64>
  return %total : i64
}

// Nobody may get past the barrier after a trap.
func.func @barrier(%bad: index) -> i64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c7 = arith.constant 7 : index
  %counter = call @counter() : () -> memref<i64>
  omp.parallel {
    omp.wsloop schedule(dynamic) {
      omp.loop_nest (%i) : index = (%c0) to (%c7) step (%c1) {
        func.call @check(%i, %bad) : (index, index) -> ()
        omp.critical {
          func.call @count(%counter) : (memref<i64>) -> ()
          omp.terminator
        }
        omp.yield
      }
    }
    %so_far = memref.load %counter[] : memref<i64>
    %seven = arith.constant 7 : i64
    %wrong = arith.subi %so_far, %seven : i64
    %address = llvm.inttoptr %wrong : i64 to !llvm.ptr
    %is_wrong = arith.cmpi ne, %so_far, %seven : i64
    scf.if %is_wrong {
      %crash = llvm.load volatile %address : !llvm.ptr -> i64
    }
    omp.terminator
  }
  %total = call @total(%counter) : (memref<i64>) -> i64
  return %total : i64
}

func.func @critical(%bad: index) -> i64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c7 = arith.constant 7 : index
  %counter = call @counter() : () -> memref<i64>
  omp.parallel {
    omp.wsloop {
      omp.loop_nest (%i) : index = (%c0) to (%c7) step (%c1) {
        omp.critical {
          omp.critical(@named) {
            func.call @check(%i, %bad) : (index, index) -> ()
            func.call @count(%counter) : (memref<i64>) -> ()
            omp.terminator
          }
          omp.terminator
        }
        omp.yield
      }
    }
    omp.terminator
  }
  %total = call @total(%counter) : (memref<i64>) -> i64
  return %total : i64
}

func.func @ordered(%bad: index) -> i64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c7 = arith.constant 7 : index
  %counter = call @counter() : () -> memref<i64>
  omp.parallel {
    omp.wsloop ordered(0) schedule(dynamic) {
      omp.loop_nest (%i) : index = (%c0) to (%c7) step (%c1) {
        omp.ordered.region {
          func.call @check(%i, %bad) : (index, index) -> ()
          func.call @count(%counter) : (memref<i64>) -> ()
          omp.terminator
        }
        omp.yield
      }
    }
    omp.terminator
  }
  %total = call @total(%counter) : (memref<i64>) -> i64
  return %total : i64
}

func.func @doacross(%bad: index) -> i64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c7 = arith.constant 7 : index
  %counter = call @counter() : () -> memref<i64>
  omp.parallel {
    omp.wsloop ordered(1) {
      omp.loop_nest (%i) : index = (%c0) to (%c7) step (%c1) {
        %last = arith.subi %i, %c1 : index
        omp.ordered depend_type(dependsink) depend_vec(%last : index) {doacross_num_loops = 1 : i64}
        func.call @check(%i, %bad) : (index, index) -> ()
        func.call @count(%counter) : (memref<i64>) -> ()
        omp.ordered depend_type(dependsource) depend_vec(%i : index) {doacross_num_loops = 1 : i64}
        omp.yield
      }
    }
    omp.terminator
  }
  %total = call @total(%counter) : (memref<i64>) -> i64
  return %total : i64
}

// A nest whose leader traps at once, while its workers get a pipeline further.
func.func @wavefronts(%bad: index) -> i64 {
  %c5 = arith.constant 5 : index
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c7 = arith.constant 7 : index
  %counter = call @counter() : () -> memref<i64>
  omp.parallel {
    omp.wsloop nowait ordered(1) {
      omp.loop_nest (%i) : index = (%c0) to (%c7) step (%c1) {
        %from_five = arith.addi %i, %c5 : index
        func.call @check(%from_five, %bad) : (index, index) -> ()
        omp.ordered depend_type(dependsource) depend_vec(%i : index) {doacross_num_loops = 1 : i64}
        omp.yield
      }
    }
    omp.wsloop nowait ordered(1) {
      omp.loop_nest (%i) : index = (%c0) to (%c7) step (%c1) {
        omp.ordered depend_type(dependsource) depend_vec(%i : index) {doacross_num_loops = 1 : i64}
        omp.yield
      }
    }
    omp.wsloop ordered(1) {
      omp.loop_nest (%i) : index = (%c0) to (%c7) step (%c1) {
        %last = arith.subi %i, %c1 : index
        omp.ordered depend_type(dependsink) depend_vec(%last : index) {doacross_num_loops = 1 : i64}
        %so_far = memref.load %counter[] : memref<i64>
        %place = arith.index_cast %i : index to i64
        %is_in_turn = arith.cmpi eq, %so_far, %place : i64
        cf.assert %is_in_turn, "a step was taken for done"
        func.call @count(%counter) : (memref<i64>) -> ()
        omp.ordered depend_type(dependsource) depend_vec(%i : index) {doacross_num_loops = 1 : i64}
        omp.yield
      }
    }
    omp.barrier
    func.call @check(%c0, %bad) : (index, index) -> ()
    omp.terminator
  } {skewer.nest}
  %total = call @total(%counter) : (memref<i64>) -> i64
  return %total : i64
}

func.func @tasks(%bad: index) -> i64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c7 = arith.constant 7 : index
  %one = arith.constant 1 : i64
  %counter = call @counter() : () -> memref<i64>
  omp.parallel {
    omp.single {
      %token = llvm.alloca %one x i64 : (i64) -> !llvm.ptr
      omp.taskgroup {
        scf.for %i = %c0 to %c7 step %c1 {
          omp.task depend(taskdependinout -> %token : !llvm.ptr) {
            omp.task {
              func.call @check(%i, %bad) : (index, index) -> ()
              omp.terminator
            }
            omp.taskwait
            func.call @count(%counter) : (memref<i64>) -> ()
            omp.terminator
          }
        }
        omp.terminator
      }
      omp.terminator
    }
    omp.terminator
  }
  %total = call @total(%counter) : (memref<i64>) -> i64
  return %total : i64
}

func.func @tasks_outside_a_region(%bad: index) -> i64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c7 = arith.constant 7 : index
  %counter = call @counter() : () -> memref<i64>
  omp.taskgroup {
    scf.for %i = %c0 to %c7 step %c1 {
      omp.task {
        func.call @check(%i, %bad) : (index, index) -> ()
        func.call @count(%counter) : (memref<i64>) -> ()
        omp.terminator
      }
    }
    omp.terminator
  }
  %total = call @total(%counter) : (memref<i64>) -> i64
  return %total : i64
}

func.func @nested(%bad: index) -> i64 {
  %counter = call @counter() : () -> memref<i64>
  omp.parallel {
    omp.single {
      %inner = func.call @barrier(%bad) : (index) -> i64
      memref.store %inner, %counter[] : memref<i64>
      omp.terminator
    }
    omp.barrier
    omp.terminator
  }
  %total = call @total(%counter) : (memref<i64>) -> i64
  return %total : i64
}

func.func @league(%bad: index) -> i64 {
  %five = arith.constant 5 : index
  %seven = arith.constant 7 : i32
  %counter = call @counter() : () -> memref<i64>
  omp.teams num_teams(%seven : i32 to %seven : i32) {
    func.call @check(%five, %bad) : (index, index) -> ()
    func.call @count(%counter) : (memref<i64>) -> ()
    omp.terminator
  }
  %total = call @total(%counter) : (memref<i64>) -> i64
  return %total : i64
}

// The loop optimiser makes this a nest.
func.func @nest(%bad: index) -> i64 {
  %five = arith.constant 5 : index
  %c49 = arith.constant 49 : i64
  %c7 = arith.constant 7 : i64
  %c0 = arith.constant 0 : i64
  %all = memref.alloc() : memref<64xi64>
  affine.for %i = 0 to 64 {
    %is_bad = arith.cmpi eq, %i, %bad : index
    %divisor = arith.select %is_bad, %c0, %c7 : i64
    %quotient = arith.divsi %c49, %divisor : i64
    affine.store %quotient, %all[%i] : memref<64xi64>
  }
  %one = memref.load %all[%five] : memref<64xi64>
  memref.dealloc %all : memref<64xi64>
  return %one : i64
}

func.func private @omp_set_nest_lock(!llvm.ptr)
func.func private @omp_unset_nest_lock(!llvm.ptr)
llvm.mlir.global internal @lock(dense<0> : vector<2xi64>) : vector<2xi64>

omp.declare_reduction @sum : i64 init {
^bb0(%original: i64):
  %zero = arith.constant 0 : i64
  omp.yield(%zero : i64)
} combiner {
^bb0(%a: i64, %b: i64):
  %sum = arith.addi %a, %b : i64
  omp.yield(%sum : i64)
}

// The trap is in a task of a reduction, which holds a lock of the program's twice.
func.func @locked_reduction(%bad: index) -> i64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c7 = arith.constant 7 : index
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %lock = llvm.mlir.addressof @lock : !llvm.ptr
  %total = llvm.alloca %one x i64 : (i64) -> !llvm.ptr
  llvm.store %zero, %total : i64, !llvm.ptr
  omp.parallel {
    omp.single {
      omp.taskgroup task_reduction(@sum %total -> %shared : !llvm.ptr) {
        scf.for %i = %c0 to %c7 step %c1 {
          omp.task in_reduction(@sum %shared -> %own : !llvm.ptr) {
            func.call @omp_set_nest_lock(%lock) : (!llvm.ptr) -> ()
            func.call @omp_set_nest_lock(%lock) : (!llvm.ptr) -> ()
            func.call @check(%i, %bad) : (index, index) -> ()
            func.call @omp_unset_nest_lock(%lock) : (!llvm.ptr) -> ()
            func.call @omp_unset_nest_lock(%lock) : (!llvm.ptr) -> ()
            %old = llvm.load %own : !llvm.ptr -> i64
            %new = arith.addi %old, %one : i64
            llvm.store %new, %own : i64, !llvm.ptr
            omp.terminator
          }
        }
        omp.terminator
      }
      omp.terminator
    }
    omp.terminator
  }
  %result = llvm.load %total : !llvm.ptr -> i64
  return %result : i64
}
