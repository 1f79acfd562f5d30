// A program that traps says what happened and where, after its own output, and exits with status 1.
// DEFINE: %{fails} = sh -c '"$@" 2>&1; test $? = 1' - skewer run %s

func.func @divide(%lhs: i32, %rhs: i32) -> i32 attributes {no_inline} {
  // RUN: %{fails} -e by_zero | FileCheck %s --check-prefix=ZERO
  // ZERO: {{^}}7
  // ZERO-NEXT: traps.mlir:[[@LINE+3]]:15: error: division by zero, in function 'divide'
  // RUN: %{fails} -e overflow | FileCheck %s --check-prefix=OVERFLOW
  // OVERFLOW: traps.mlir:[[@LINE+1]]:15: error: overflow in the division of the smallest integer by -1, in function 'divide'
  %quotient = arith.divsi %lhs, %rhs : i32
  return %quotient : i32
}

func.func @by_zero() -> i32 {
  %seven = arith.constant 7 : i32
  %zero = arith.constant 0 : i32
  vector.print %seven : i32
  %result = call @divide(%seven, %zero) : (i32, i32) -> i32
  return %result : i32
}

func.func @overflow() -> i32 {
  %smallest = arith.constant -2147483648 : i32
  %minus_one = arith.constant -1 : i32
  %result = call @divide(%smallest, %minus_one) : (i32, i32) -> i32
  return %result : i32
}

func.func @assertion() {
  %false = arith.constant false
  // RUN: %{fails} -e assertion | FileCheck %s --check-prefix=ASSERT
  // ASSERT: traps.mlir:[[@LINE+1]]:3: error: {{.*}}it is so, in function 'assertion'
  cf.assert %false, "it is so"
  return
}

func.func @out_of_range() -> f32 {
  %buffer = memref.alloca() : memref<4xf32>
  %four = arith.constant 4 : index
  // RUN: %{fails} -e out_of_range --check-bounds | FileCheck %s --check-prefix=BOUNDS
  // BOUNDS: traps.mlir:[[@LINE+1]]:12: error: {{.*}}, in function 'out_of_range'
  %value = memref.load %buffer[%four] : memref<4xf32>
  return %value : f32
}

// RUN: %{fails} -e wild | FileCheck %s --check-prefix=WILD
// WILD: traps.mlir: error: invalid memory access or stack overflow, in function 'wild'
func.func @wild() -> i32 {
  %null = llvm.mlir.zero : !llvm.ptr
  %value = llvm.load volatile %null : !llvm.ptr -> i32
  return %value : i32
}

// RUN: %{fails} -e endless -O0 | FileCheck %s --check-prefix=ENDLESS
// ENDLESS: traps.mlir: error: invalid memory access or stack overflow, in function 'endless'
func.func @endless() {
  call @endless() : () -> ()
  return
}

// RUN: %{fails} -e endless_worker -O0 --threads=2 | FileCheck %s --check-prefix=ENDLESS
// RUN: %{fails} -e endless_worker -O0 --threads=2 --backend=llvm | FileCheck %s --check-prefix=ENDLESS
func.func @endless_worker() {
  %second = arith.constant 1 : i32
  omp.parallel {
    omp.masked filter(%second : i32) {
      func.call @endless() : () -> ()
      omp.terminator
    }
    omp.terminator
  }
  return
}

// RUN: %{fails} -e by_zero --backend=llvm | FileCheck %s --check-prefix=ZERO
// RUN: %{fails} -e assertion --backend=llvm | FileCheck %s --check-prefix=ASSERT
// RUN: %{fails} -e out_of_range --check-bounds --backend=llvm | FileCheck %s --check-prefix=BOUNDS

// A loop that would be vectorised and run on threads is checked all the same.
func.func @one_too_far() {
  %buffer = memref.alloc() : memref<64x64xf32>
  %one = arith.constant 1.0 : f32
  affine.for %i = 0 to 64 {
    affine.for %j = 0 to 64 {
      // RUN: %{fails} -e one_too_far --check-bounds --ignore-cost | FileCheck %s --check-prefix=LOOP
      // LOOP: traps.mlir:[[@LINE+1]]:7: error: {{.*}}, in function 'one_too_far'
      affine.store %one, %buffer[%i, %j + 1] : memref<64x64xf32>
    }
  }
  return
}
