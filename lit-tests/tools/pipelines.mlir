// The pipelines run in skewer-opt, and `skewer run` takes the output of each.
// RUN: skewer-opt %s --skewer-optimize=ignore-cost > %t.loops && skewer run %t.loops | FileCheck %s
// RUN: skewer-opt %t.loops --skewer-lower > %t.ssa && skewer run %t.ssa | FileCheck %s
// RUN: FileCheck %s --check-prefix=SSA --implicit-check-not=affine. < %t.ssa
// RUN: not skewer-opt %s --skewer-lower=target=vax 2>&1 | FileCheck %s --check-prefix=BAD
// CHECK: {{^}}99{{$}}
// SSA: ssa.func external @main
// BAD: unknown target 'vax'
func.func @main() {
  %buffer = memref.alloca() : memref<100xindex>
  affine.for %i = 0 to 100 {
    affine.store %i, %buffer[%i] : memref<100xindex>
  }
  %last = affine.load %buffer[99] : memref<100xindex>
  vector.print %last : index
  return
}
