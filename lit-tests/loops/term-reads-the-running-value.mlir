// Each loop looks like a sum, but its term reads the running value, so it must not be split among lanes.
// RUN: %check-execution

func.func @through_a_second_store(%a: memref<2xi64>, %x: memref<100xi64>) attributes {no_inline} {
  affine.for %k = 0 to 100 {
    %sum = affine.load %a[0] : memref<2xi64>
    %copy = affine.load %a[1] : memref<2xi64>
    %item = affine.load %x[%k] : memref<100xi64>
    %term = arith.xori %copy, %item : i64
    %next = arith.addi %sum, %term : i64
    affine.store %next, %a[0] : memref<2xi64>
    affine.store %next, %a[1] : memref<2xi64>
  }
  return
}

func.func @through_an_equal_subscript(%a: memref<2xi64>, %x: memref<100xi64>) attributes {no_inline} {
  affine.for %i = 0 to 1 {
    affine.for %k = 0 to 100 {
      %sum = affine.load %a[0] : memref<2xi64>
      %same = affine.load %a[%i] : memref<2xi64>
      %item = affine.load %x[%k] : memref<100xi64>
      %term = arith.xori %same, %item : i64
      %next = arith.addi %sum, %term : i64
      affine.store %next, %a[0] : memref<2xi64>
    }
  }
  return
}

func.func @main() {
  %one = arith.constant 1 : i64
  %a = memref.alloca() : memref<2xi64>
  %x = memref.alloca() : memref<100xi64>
  affine.for %k = 0 to 100 {
    %item = arith.index_cast %k : index to i64
    affine.store %item, %x[%k] : memref<100xi64>
  }
  affine.for %i = 0 to 2 { affine.store %one, %a[%i] : memref<2xi64> }
  func.call @through_a_second_store(%a, %x) : (memref<2xi64>, memref<100xi64>) -> ()
  %first = affine.load %a[0] : memref<2xi64>
  // CHECK: -101
  vector.print %first : i64
  func.call @through_an_equal_subscript(%a, %x) : (memref<2xi64>, memref<100xi64>) -> ()
  %second = affine.load %a[0] : memref<2xi64>
  // CHECK-NEXT: -101
  vector.print %second : i64
  return
}
