// C and C++ call an object and a shared library through the generated header.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: for backend in cranelift llvm; do \
// RUN:   skewer build %s --backend=$backend --ignore-cost -o kernels.o --header=kernels.h \
// RUN:   && cc -std=c99 -Wall -Wextra -Werror -I. %S/Inputs/caller.c kernels.o -fopenmp -o with-object \
// RUN:   && ./with-object | FileCheck %s \
// RUN:   && skewer build %s --backend=$backend --ignore-cost --emit=shared -o libkernels.so \
// RUN:   && c++ -x c++ -Wall -Werror -I. %S/Inputs/caller.c -x none ./libkernels.so -o with-library \
// RUN:   && ./with-library | FileCheck %s || exit; \
// RUN: done
// RUN: FileCheck %s --check-prefix=HEADER --implicit-check-not=hidden < kernels.h

// The library holds the runtime and the print helpers, and shows neither.
// RUN: llvm-nm --dynamic --no-weak libkernels.so | FileCheck %s --check-prefix=SYMBOLS --implicit-check-not=GOMP_ \
// RUN:   --implicit-check-not=printI64 --implicit-check-not=hidden
// SYMBOLS: T scale

// CHECK: 2 4 6 8
// HEADER: /* scale : (f64, memref<?xf64>) -> () */
func.func @scale(%by: f64, %values: memref<?xf64>) attributes {llvm.emit_c_interface} {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %count = memref.dim %values, %zero : memref<?xf64>
  scf.parallel (%i) = (%zero) to (%count) step (%one) {
    %value = memref.load %values[%i] : memref<?xf64>
    %scaled = arith.mulf %value, %by : f64
    memref.store %scaled, %values[%i] : memref<?xf64>
  }
  return
}

// CHECK-NEXT: 2x3 of 1.5
func.func @filled(%value: f32) -> tensor<2x3xf32> {
  %all = tensor.splat %value : tensor<2x3xf32>
  return %all : tensor<2x3xf32>
}

// CHECK-NEXT: 1 -5 -5
func.func @several(%byte: i8) -> (i1, f64, i16) {
  %zero = arith.constant 0 : i8
  %negative = arith.cmpi slt, %byte, %zero : i8
  %real = arith.sitofp %byte : i8 to f64
  %short = arith.extsi %byte : i8 to i16
  return %negative, %real, %short : i1, f64, i16
}

func.func private @hidden(%number: i64) {
  vector.print %number : i64
  return
}

// CHECK-NEXT: 11
// CHECK-NEXT: 12
// HEADER: void mlir_show_it(int64_t argument0) __asm__("show.it");
func.func @show.it(%number: i64) {
  func.call @hidden(%number) : (i64) -> ()
  return
}

// HEADER: void mlir_switch(int64_t argument0) __asm__("switch");
func.func @switch(%number: i64) {
  func.call @hidden(%number) : (i64) -> ()
  return
}

// HEADER: /* C cannot declare *%2F odd%0A"name"%5C : () -> () */
func.func @"*/ odd\0A\"name\"\\"() {
  return
}
