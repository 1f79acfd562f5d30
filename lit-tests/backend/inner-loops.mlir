// The machine code of inner loops.
// RUN: skewer build %s -O1 --emit=asm --target=x86_64-linux-gnu --cpu=x86-64-v3 | FileCheck %s

// A register tile accumulates in place, and broadcasts straight from memory.
// CHECK-LABEL: tile:
// CHECK:      vpbroadcastq (%{{.*}},8), %xmm
// CHECK-NEXT: vmovupd (%{{.*}}), %xmm
// CHECK-NEXT: vfmadd231pd
// CHECK-NEXT: vmovupd 16(%{{.*}}), %xmm
// CHECK-NEXT: vfnmadd231pd
// CHECK-NEXT: addq $1
// CHECK-NEXT: cmpq
// CHECK-NEXT: jl -
func.func @tile(%a: memref<100xf64>, %b: memref<100x4xf64>, %start: vector<2xf64>) -> (vector<2xf64>, vector<2xf64>) {
  %sums:2 = affine.for %k = 0 to 100 iter_args(%left = %start, %right = %start) -> (vector<2xf64>, vector<2xf64>) {
    %b0 = affine.vector_load %b[%k, 0] : memref<100x4xf64>, vector<2xf64>
    %b1 = affine.vector_load %b[%k, 2] : memref<100x4xf64>, vector<2xf64>
    %scalar = affine.load %a[%k] : memref<100xf64>
    %splat = vector.broadcast %scalar : f64 to vector<2xf64>
    %negated = arith.negf %splat : vector<2xf64>
    %0 = vector.fma %splat, %b0, %left : vector<2xf64>
    %1 = vector.fma %negated, %b1, %right : vector<2xf64>
    affine.yield %0, %1 : vector<2xf64>, vector<2xf64>
  }
  return %sums#0, %sums#1 : vector<2xf64>, vector<2xf64>
}

// An unaligned load is an operand, a mask stays a vector, and the splat is made once.
// CHECK-LABEL: clamp:
// CHECK:      vbroadcastss %xmm
// CHECK:      vaddps (%{{.*}},4), %xmm
// CHECK-NEXT: vcmp{{.*}}ps
// CHECK-NEXT: {{vpblendvb|vblendvps}}
// CHECK-NEXT: vmovups %xmm{{.*}},4)
// CHECK-NEXT: addq $4
// CHECK-NEXT: cmpq
// CHECK-NEXT: jl -
func.func @clamp(%a: memref<100xf32>, %limit: f32, %shift: vector<4xf32>) {
  affine.for %i = 0 to 100 step 4 {
    %old = affine.vector_load %a[%i] : memref<100xf32>, vector<4xf32>
    %limits = vector.broadcast %limit : f32 to vector<4xf32>
    %sum = arith.addf %shift, %old : vector<4xf32>
    %below = arith.cmpf olt, %sum, %limits : vector<4xf32>
    %new = arith.select %below, %shift, %limits : vector<4xi1>, vector<4xf32>
    affine.vector_store %new, %a[%i] : memref<100xf32>, vector<4xf32>
  }
  return
}
