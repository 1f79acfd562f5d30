// Tiles must not run up to a huge bound where another one, under a modulo, ends the loop: that would never finish.
// RUN: %check-execution

func.func @count(%a: memref<9x13x64xi32>, %n: index) attributes {no_inline} {
  %one = arith.constant 1 : i32
  affine.for %i = 0 to 9 {
    affine.for %j = 0 to min affine_map<(i)[n] -> (n, (2 * i + 2) mod 5 + 9)>(%i)[%n] {
      affine.for %k = 0 to affine_map<(j) -> (j + 6)>(%j) {
        %x = affine.load %a[%i, %j, %k] : memref<9x13x64xi32>
        %next = arith.addi %x, %one : i32
        affine.store %next, %a[%i, %j, %k] : memref<9x13x64xi32>
      }
    }
  }
  return
}

memref.global @counts : memref<9x13x64xi32> = dense<0>

func.func @main() {
  %a = memref.get_global @counts : memref<9x13x64xi32>
  %n = arith.constant 2147483647 : index
  affine.for %round = 0 to 1000 { func.call @count(%a, %n) : (memref<9x13x64xi32>, index) -> () }
  %last = affine.load %a[1, 12, 17] : memref<9x13x64xi32>
  %beyond = affine.load %a[0, 12, 0] : memref<9x13x64xi32>
  // CHECK: 1000
  // CHECK-NEXT: 0
  vector.print %last : i32
  vector.print %beyond : i32
  return
}
