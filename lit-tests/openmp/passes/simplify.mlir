// RUN: skewer-opt %s --skewer-simplify-omp | FileCheck %s

func.func private @unknown()

// The second region reads what the first wrote, so a barrier stays. The third touches other memory.
// CHECK-LABEL: @merge(
// CHECK: arith.addf
// CHECK-NEXT: omp.parallel
// CHECK-NEXT: memref.store
// CHECK-NEXT: omp.barrier
// CHECK-NEXT: memref.load
// CHECK-NEXT: memref.store
// CHECK-NEXT: omp.terminator
// CHECK-NOT: omp.parallel
func.func @merge(%x: f32) {
  %a = memref.alloc() : memref<f32>
  %b = memref.alloc() : memref<f32>
  omp.parallel {
    memref.store %x, %a[] : memref<f32>
    omp.terminator
  }
  %y = arith.addf %x, %x : f32
  omp.parallel {
    %v = memref.load %a[] : memref<f32>
    omp.terminator
  }
  omp.parallel {
    memref.store %y, %b[] : memref<f32>
    omp.terminator
  }
  return
}

// Another team size, a store in between, and a call each keep regions apart.
// CHECK-LABEL: @apart(
// CHECK-COUNT-4: omp.parallel
func.func @apart(%n: i32, %a: memref<i32>) {
  omp.parallel num_threads(%n : i32) {
    omp.terminator
  }
  omp.parallel {
    omp.terminator
  }
  memref.store %n, %a[] : memref<i32>
  omp.parallel {
    omp.terminator
  }
  omp.parallel {
    func.call @unknown() : () -> ()
    omp.terminator
  }
  return
}

// CHECK-LABEL: @hoist(
// CHECK: omp.parallel
// CHECK-NEXT: scf.for
// CHECK-NEXT: arith.addi
// CHECK-NEXT: omp.wsloop nowait {
// CHECK: omp.barrier
// CHECK-NEXT: }
// CHECK-NEXT: omp.terminator
func.func @hoist(%a: memref<?xf32>, %n: index, %x: f32) {
  %c1 = arith.constant 1 : index
  scf.for %t = %c1 to %n step %c1 {
    %end = arith.addi %t, %n : index
    omp.parallel {
      omp.wsloop {
        omp.loop_nest (%i) : index = (%t) to (%end) step (%c1) {
          memref.store %x, %a[%i] : memref<?xf32>
          omp.yield
        }
      }
      omp.terminator
    }
  }
  return
}

// One thread could write what another has yet to load; and a team cannot change its size.
// CHECK-LABEL: @stay(
// CHECK: scf.for
// CHECK-NEXT: memref.load
// CHECK-NEXT: omp.parallel
// CHECK: scf.for
// CHECK-NEXT: omp.parallel
func.func @stay(%a: memref<i32>, %n: i32) {
  scf.for %t = %n to %n step %n : i32 {
    %v = memref.load %a[] : memref<i32>
    omp.parallel {
      memref.store %v, %a[] : memref<i32>
      omp.terminator
    }
  }
  scf.for %t = %n to %n step %n : i32 {
    omp.parallel num_threads(%t : i32) {
      omp.terminator
    }
  }
  return
}

// Arguments may overlap, so only the barriers at the edges and the repeated one go.
// CHECK-LABEL: @barriers(
// CHECK: omp.parallel
// CHECK-NEXT: memref.store
// CHECK-NEXT: omp.barrier
// CHECK-NEXT: omp.single nowait
func.func @barriers(%a: memref<i32>, %b: memref<i32>, %n: i32) {
  omp.parallel {
    omp.barrier
    memref.store %n, %a[] : memref<i32>
    omp.barrier
    omp.barrier
    omp.single {
      memref.store %n, %b[] : memref<i32>
      omp.terminator
    }
    omp.terminator
  }
  return
}

// The last barrier keeps a frame alive for the threads that know an address in it.
// CHECK-LABEL: @frame(
// CHECK: omp.barrier
func.func @frame(%board: !llvm.ptr, %n: i32) {
  omp.parallel {
    %own = llvm.alloca %n x i32 : (i32) -> !llvm.ptr
    llvm.store %own, %board : !llvm.ptr, !llvm.ptr
    omp.barrier
    omp.terminator
  }
  return
}
