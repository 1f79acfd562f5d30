// RUN: skewer-opt %s --poly-extract=remarks=true --poly-schedule=remarks=true --poly-generate=remarks=true \
// RUN:   --verify-diagnostics | FileCheck %s
// RUN: skewer-opt %s --poly-extract --poly-schedule='remarks=true budget=10' --poly-generate 2>&1 \
// RUN:   | FileCheck %s --check-prefix=BUDGET

// BUDGET: remark: left as it is: the analysis ran out of its work budget
// BUDGET-NOT: omp.parallel
// BUDGET: affine.for

// One test of the three arrays chooses between the tiles and the original.
// CHECK-LABEL: @multiply
// CHECK-COUNT-3: memref.extract_aligned_pointer_as_index
// CHECK: scf.if
// CHECK: omp.parallel
// CHECK: omp.wsloop
// CHECK: scf.for {{.*}} iter_args({{.*}}) -> (vector<2xf64>, vector<2xf64>, vector<2xf64>, vector<2xf64>,
// CHECK: omp.terminator
// CHECK: } else {
// CHECK-NEXT: affine.for
func.func @multiply(%a: memref<600x600xf64>, %b: memref<600x600xf64>, %c: memref<600x600xf64>) {
  // expected-remark-re @below {{tiled {{.*}} sums in registers, vectorised along loop 2, parallel along loop}}
  affine.for %i = 0 to 600 {
    affine.for %j = 0 to 600 {
      affine.for %k = 0 to 600 {
        %x = affine.load %a[%i, %k] : memref<600x600xf64>
        %y = affine.load %b[%k, %j] : memref<600x600xf64>
        %z = affine.load %c[%i, %j] : memref<600x600xf64>
        %product = arith.mulf %x, %y : f64
        %sum = arith.addf %z, %product : f64
        affine.store %sum, %c[%i, %j] : memref<600x600xf64>
      }
    }
  }
  return
}

// CHECK-LABEL: @scan
// CHECK-NEXT: affine.for
func.func @scan(%a: memref<100000xf64>) {
  // expected-remark-re @below {{left serial: the store at {{.*}} feeds the load at {{.*}} in a later iteration}}
  affine.for %i = 1 to 100000 {
    %x = affine.load %a[%i - 1] : memref<100000xf64>
    %y = arith.addf %x, %x : f64
    affine.store %y, %a[%i] : memref<100000xf64>
  }
  return
}

// With a size known only at run time, so is the choice of threads.
// CHECK-LABEL: @fill
// CHECK: omp.parallel
// CHECK: vector.store
// CHECK: omp.terminator
// CHECK: vector.store
func.func @fill(%a: memref<?xf32>, %n: index, %x: f32) {
  // expected-remark @below {{vectorised along loop 1, parallel along loop 1; 2 versions, chosen by the sizes at run time}}
  affine.for %i = 0 to %n { affine.store %x, %a[%i] : memref<?xf32> }
  return
}

// A float sum keeps its order unless its flags free it.
func.func @sums(%a: memref<1000xf32>, %start: f32) -> f32 {
  // expected-remark-re @below {{left serial: the value at {{.*}} is carried from one iteration to the next}}
  %exact = affine.for %i = 0 to 1000 iter_args(%sum = %start) -> f32 {
    %x = affine.load %a[%i] : memref<1000xf32>
    %next = arith.addf %sum, %x : f32
    affine.yield %next : f32
  }
  func.call @opaque() : () -> ()
  // expected-remark @below {{reduction vectorised along loop 1}}
  %loose = affine.for %i = 0 to 1000 iter_args(%sum = %exact) -> f32 {
    %x = affine.load %a[%i] : memref<1000xf32>
    %next = arith.addf %sum, %x fastmath<reassoc> : f32
    affine.yield %next : f32
  }
  return %loose : f32
}

func.func private @opaque()

func.func @refused(%a: memref<1000xf32>, %x: f32) {
  // expected-remark-re @below {{left as it is: the 'func.call' at {{.*}} may have side effects}}
  affine.for %i = 0 to 1000 { func.call @opaque() : () -> () }
  // expected-remark @below {{left as it is: too few iterations to gain}}
  affine.for %i = 0 to 10 { affine.store %x, %a[%i] : memref<1000xf32> }
  return
}
