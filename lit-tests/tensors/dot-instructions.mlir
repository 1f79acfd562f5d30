// A product of bytes that was widened first, as torch-mlir writes it, uses each processor's own dot product.
// RUN: skewer-opt %s --skewer-prepare=dot-products=halfwords | FileCheck %s
// RUN: skewer build %s --backend=llvm --emit=asm --target=x86_64 --cpu=x86-64-v3 | FileCheck %s --check-prefix=AVX2
// RUN: skewer build %s --backend=llvm --emit=asm --target=x86_64 --cpu=cascadelake | FileCheck %s --check-prefix=VNNI
// RUN: skewer build %s --backend=llvm --emit=asm --target=aarch64 --cpu=neoverse-n1 | FileCheck %s --check-prefix=ARM
// RUN: skewer build %s --emit=asm --target=x86_64 --cpu=x86-64 | grep pmaddwd
// RUN: skewer build %s --emit=asm --target=x86_64 --cpu=cascadelake | grep vpdpbusd
// RUN: skewer build %s --emit=asm --target=aarch64 --cpu=neoverse-n1 | grep sdot
// RUN: not skewer-opt %s --skewer-prepare=dot-products=nibbles 2>&1 | FileCheck %s --check-prefix=REFUSED

// CHECK-NOT: memref<64x128xi32>
// CHECK: ssa.dot halfwords
// AVX2: vpmaddwd {{.*}}ymm
// The sums stay in their registers from one instruction to the next.
// VNNI: vpdpbusd {{.*}}zmm
// VNNI-NEXT: {{vpdpbusd|vpbroadcastd}}
// VNNI-NEXT: {{vpdpbusd|vpbroadcastd}}
// VNNI-NEXT: {{vpdpbusd|vpbroadcastd}}
// ARM: sdot v{{.*}}.4s
// REFUSED: dot-products is halfwords, bytes, mixed_bytes or none, not 'nibbles'

#same = affine_map<(i, j) -> (i, j)>
func.func @product(%a: tensor<64x128xi8>, %zero_point: i8, %b: tensor<128x256xi8>) -> tensor<64x256xi64> {
  %blank = tensor.empty() : tensor<64x128xi32>
  %wide = linalg.generic {indexing_maps = [#same, #same], iterator_types = ["parallel", "parallel"]}
      ins(%a : tensor<64x128xi8>) outs(%blank : tensor<64x128xi32>) {
  ^bb0(%byte: i8, %unused: i32):
    %value = arith.extui %byte : i8 to i32
    %offset = arith.extui %zero_point : i8 to i32
    %centred = arith.subi %value, %offset : i32
    linalg.yield %centred : i32
  } -> tensor<64x128xi32>
  %zeros = arith.constant dense<0> : tensor<64x256xi64>
  %sums = linalg.matmul ins(%wide, %b : tensor<64x128xi32>, tensor<128x256xi8>) outs(%zeros : tensor<64x256xi64>) -> tensor<64x256xi64>
  return %sums : tensor<64x256xi64>
}
