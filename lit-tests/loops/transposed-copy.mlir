// The copy takes only the elements that the program reads, since no others need exist: here none, if %n is small.
// RUN: skewer-opt %s --poly-extract --poly-schedule | FileCheck %s --check-prefix=PLAN
// RUN: skewer-opt %s --poly-extract --poly-schedule --poly-generate | FileCheck %s

// The plan only asks for the copy, so the statements that it is checked against are the program's own.
// PLAN-NOT: poly.temporary
// PLAN: poly.group {{.*}}transposed = 1
// CHECK: %[[COPY:.*]] = memref.alloc({{.*}} : memref<?x300xi32>
// CHECK: scf.if
// CHECK: memref.store %{{.*}}, %[[COPY]]
// CHECK: vector.load %[[COPY]]
func.func @fold_intervals(%best: memref<300x300xi32>, %n: index) {
  affine.for %back = 0 to %n {
    affine.for %j = affine_map<(back)[n] -> (n - back)>(%back)[%n] to %n {
      affine.for %k = affine_map<(back)[n] -> (n - back)>(%back)[%n] to affine_map<(j) -> (j)>(%j) {
        %left = affine.load %best[symbol(%n) - 1 - %back, %k] : memref<300x300xi32>
        %right = affine.load %best[%k + 1, %j] : memref<300x300xi32>
        %known = affine.load %best[symbol(%n) - 1 - %back, %j] : memref<300x300xi32>
        %joined = arith.addi %left, %right : i32
        %better = arith.maxsi %known, %joined : i32
        affine.store %better, %best[symbol(%n) - 1 - %back, %j] : memref<300x300xi32>
      }
    }
  }
  return
}
