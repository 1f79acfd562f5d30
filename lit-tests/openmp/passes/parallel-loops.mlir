// RUN: skewer-opt %s --skewer-parallel-to-omp=remarks=true --verify-diagnostics | FileCheck %s

// CHECK-LABEL: @sizes(
func.func @sizes(%a: memref<?x?xf32>, %n: index, %x: f32) {
  // CHECK: omp.parallel if(%{{.*}}) {
  // CHECK: omp.loop_nest ({{.*}}) collapse(2)
  // expected-remark @below {{runs in parallel}}
  scf.forall (%i, %j) in (%n, 8) {
    memref.store %x, %a[%i, %j] : memref<?x?xf32>
  }
  // CHECK: omp.parallel {
  // expected-remark @below {{runs in parallel}}
  affine.parallel (%i, %j) = (0, 0) to (1000, 1000) {
    affine.store %x, %a[%i, %j] : memref<?x?xf32>
  }
  // CHECK-NOT: omp.parallel
  // expected-remark @below {{left serial: it has too little work}}
  scf.forall (%i) in (4) {
    memref.store %x, %a[%i, %i] : memref<?x?xf32>
  }
  // expected-remark @below {{left serial: it prints}}
  scf.forall (%i) in (%n) {
    vector.print %i : index
  }
  // expected-remark @below {{left serial: it may run OpenMP constructs}}
  scf.forall (%i) in (%n) {
    func.call @orphan() : () -> ()
  }
  return
}

func.func @orphan() {
  omp.barrier
  return
}
