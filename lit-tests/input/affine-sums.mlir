// MLIR's parser takes `x + ((x floordiv q) * q - 1)` for a remainder.
// REQUIRES: skewer-opt
// RUN: %check-execution
// RUN: skewer-opt %s --emit-bytecode -o %t && skewer run %t | FileCheck %s

func.func @main() {
  %x = arith.constant 10 : index
  %q = arith.constant 3 : index
  %plain = affine.apply affine_map<(d0) -> (d0 + ((d0 floordiv 4) * 4 - 1))>(%x)
  // CHECK: {{^17$}}
  vector.print %plain : index
  %symbolic = affine.apply affine_map<(i)[n] -> (i + 2 + ((-1 + n * (i floordiv n))))>(%x)[%q]
  // CHECK-NEXT: {{^20$}}
  vector.print %symbolic : index
  %remainder = affine.apply affine_map<(i)[n] -> (i + (0 - (i floordiv n) * n))>(%x)[%q]
  // CHECK-NEXT: {{^1$}}
  vector.print %remainder : index
  affine.if affine_set<(i) : (i <= 10, i + ((i floordiv 4) * 4 - 1) == 17)>(%x) {
    // CHECK-NEXT: x + ((x floordiv 4) * 4 - 1)
    vector.print str "x + ((x floordiv 4) * 4 - 1)\n"
  }
  %buffer = memref.alloca() : memref<20xindex>
  affine.for %i = 0 to 20 {
    affine.store %i, %buffer[%i] : memref<20xindex>
  }
  %found = affine.load %buffer[%x + (symbol(%q) * (%x floordiv symbol(%q)) // one less
                                     - 1)] : memref<20xindex>
  // CHECK-NEXT: {{^18$}}
  vector.print %found : index
  return
}
