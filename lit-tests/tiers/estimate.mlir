// RUN: skewer run --remarks -e small %s 2>&1 | FileCheck %s --check-prefix=SMALL
// RUN: not skewer run --remarks -e large %s 2>&1 | FileCheck %s --check-prefix=LARGE

// A nest cannot change tiers once it has begun, so its sizes decide before it does.
// SMALL-NOT: LLVM
// SMALL: 1
// SMALL-NOT: LLVM
// LARGE: remark: 'smooth' moved up to LLVM before a call that was estimated at {{[0-9]+}} ms
func.func private @exit(i32)

func.func private @smooth(%steps: index, %n: index, %a: memref<?xf64>) attributes {no_inline} {
  %limit = arith.constant 100 : index
  %is_large = arith.cmpi sgt, %steps, %limit : index
  scf.if %is_large {
    // The test need not sit through the nest.
    %status = arith.constant 3 : i32
    func.call @exit(%status) : (i32) -> ()
  }
  affine.for %t = 0 to %steps {
    affine.for %i = 1 to %n {
      %left = affine.load %a[%i - 1] : memref<?xf64>
      %own = affine.load %a[%i] : memref<?xf64>
      %new = arith.mulf %left, %own : f64
      affine.store %new, %a[%i] : memref<?xf64>
    }
  }
  return
}

func.func private @run(%steps: index) attributes {no_inline} {
  %n = arith.constant 100000 : index
  %one = arith.constant 1.0 : f64
  %a = memref.alloc(%n) : memref<?xf64>
  linalg.fill ins(%one : f64) outs(%a : memref<?xf64>)
  call @smooth(%steps, %n, %a) : (index, index, memref<?xf64>) -> ()
  %last = affine.load %a[99999] : memref<?xf64>
  vector.print %last : f64
  return
}

func.func @small() {
  %steps = arith.constant 2 : index
  call @run(%steps) : (index) -> ()
  return
}

func.func @large() {
  %steps = arith.constant 1000000 : index
  call @run(%steps) : (index) -> ()
  return
}

// The loops that are no nests are estimated too.
// RUN: skewer run --remarks -e small_region %s 2>&1 | FileCheck %s --check-prefix=SMALL
// RUN: not skewer run --remarks -e large_region %s 2>&1 | FileCheck %s --check-prefix=REGION
// REGION: remark: 'triangle' moved up to LLVM before a call that was estimated at {{[0-9]+}} ms
func.func private @triangle(%n: i32, %sum: memref<i32>) attributes {no_inline} {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %is_large = arith.cmpi sgt, %n, %one : i32
  scf.if %is_large {
    func.call @exit(%one) : (i32) -> ()
  }
  omp.parallel {
    omp.wsloop {
      omp.loop_nest (%i) : i32 = (%zero) to (%n) step (%one) {
        %end = arith.addi %i, %one : i32
        scf.for %j = %zero to %end step %one : i32 {
          %old = memref.atomic_rmw addi %one, %sum[] : (i32, memref<i32>) -> i32
        }
        omp.yield
      }
    }
    omp.terminator
  }
  return
}

memref.global "private" @sum : memref<i32> = dense<0>

func.func @small_region() {
  %n = arith.constant 1 : i32
  %sum = memref.get_global @sum : memref<i32>
  call @triangle(%n, %sum) : (i32, memref<i32>) -> ()
  %total = memref.load %sum[] : memref<i32>
  vector.print %total : i32
  return
}

func.func @large_region() {
  %n = arith.constant 1000000 : i32
  %sum = memref.get_global @sum : memref<i32>
  call @triangle(%n, %sum) : (i32, memref<i32>) -> ()
  return
}
