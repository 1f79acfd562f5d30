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
