// RUN: skewer-opt %s | skewer-opt --emit-bytecode | skewer-opt | FileCheck %s
// RUN: skewer-opt %s --mlir-print-op-generic | skewer-opt | FileCheck %s

// CHECK-LABEL: @launches
// CHECK-SAME: (%[[N:.*]]: i32, %[[C:.*]]: index, %[[B:.*]]: i1, %[[P:.*]]: !llvm.ptr)
func.func @launches(%n: i32, %c: index, %b: i1, %p: !llvm.ptr) {
  // CHECK: gomp.parallel @f threads %[[N]]{{$}}
  gomp.parallel @f threads %n
  // CHECK: gomp.parallel @f threads %[[N]] captures %[[C]], %[[P]] : index, !llvm.ptr {placement = "spread"}
  gomp.parallel @f threads %n captures %c, %p : index, !llvm.ptr {placement = "spread"}
  // CHECK: gomp.parallel_loop @f threads %[[N]] nonmonotonic_guided count %[[C]] chunk %[[C]] captures %[[B]] : i1
  gomp.parallel_loop @f threads %n nonmonotonic_guided count %c chunk %c captures %b : i1
  // CHECK: gomp.parallel_sections @f threads %[[N]] count 3
  gomp.parallel_sections @f threads %n count 3
  // CHECK: gomp.teams @f teams %[[N]] thread_limit %[[N]] captures %[[P]] : !llvm.ptr
  gomp.teams @f teams %n thread_limit %n captures %p : !llvm.ptr
  // CHECK: gomp.task @f if %[[B]] final %[[B]] priority %[[N]]{{$}}
  gomp.task @f if %b final %b priority %n
  // CHECK: gomp.task @f if %[[B]] final %[[B]] priority %[[N]] depend %[[P]] detach %[[P]] captures %[[C]] : index setup_captures %[[P]] : !llvm.ptr {setup = @g, storage = i64}
  gomp.task @f if %b final %b priority %n depend %p detach %p captures %c : index setup_captures %p : !llvm.ptr {setup = @g, storage = i64}
  // CHECK: gomp.taskloop @f count %[[C]] strict_grainsize %[[C]] if %[[B]] final %[[B]] priority %[[N]] captures %[[P]] : !llvm.ptr
  gomp.taskloop @f count %c strict_grainsize %c if %b final %b priority %n captures %p : !llvm.ptr
  omp.parallel {
    // CHECK: gomp.shared %[[C]], %[[P]] : index, !llvm.ptr
    gomp.shared %c, %p : index, !llvm.ptr
    omp.terminator
  // CHECK: {gomp.default = #gomp.default<"none">}
  } {gomp.default = #gomp.default<"none">}
  return
}
