// mlir-runner's flags, in both spellings, and the type of the result inferred or stated.
// RUN: skewer run %s | FileCheck %s --check-prefix=F32
// RUN: skewer run --O3 -entry-point-result=f32 < %s | FileCheck %s --check-prefix=F32
// RUN: skewer run %s -e hidden -entry-point-result i64 -O0 | FileCheck %s --check-prefix=I64
// RUN: mlir-opt %s --emit-bytecode | skewer run - --e=hidden | FileCheck %s --check-prefix=I64
// RUN: skewer run %s -e hidden --entry-point-result=void | count 0
// F32: {{^}}1.250000e+00{{$}}
// I64: {{^}}-5000000000{{$}}
func.func @main() -> f32 {
  %result = arith.constant 1.25 : f32
  return %result : f32
}

func.func private @hidden() -> i64 {
  %result = arith.constant -5000000000 : i64
  return %result : i64
}

// RUN: skewer run %s -e threads --threads=5 | FileCheck %s --check-prefix=THREADS
// THREADS: {{^}}5{{$}}
func.func private @omp_get_max_threads() -> i32
func.func @threads() -> i32 {
  %count = call @omp_get_max_threads() : () -> i32
  return %count : i32
}

// A library's function comes before Skewer's own.
// RUN: echo 'double rtclock(void) { return 7; }' | cc -x c -shared -fPIC - -o %t.so
// RUN: skewer run %s -e time -shared-libs=libm.so.6,%t.so | FileCheck %s --check-prefix=LIBRARY
// LIBRARY: 7.000000e+00
func.func private @rtclock() -> f64
func.func @time() -> f64 {
  %time = call @rtclock() : () -> f64
  return %time : f64
}

// With the arguments of C's main, the result is the exit status.
// RUN: (skewer run %s -e like_c -- one -two || echo "status $?") | grep -x "status 3"
func.func @like_c(%count: i32, %words: !llvm.ptr) -> i32 {
  return %count : i32
}

// RUN: skewer run %s -dump-object-file -object-filename=%t.o && llvm-nm %t.o | FileCheck %s --check-prefix=OBJECT
// OBJECT: T like_c

// RUN: skewer run %s --time 2>&1 >/dev/null | FileCheck %s --check-prefix=TIME
// TIME: ms parse
// TIME: ms skewer-to-ssa
// TIME: ms compile, in all
// TIME: ms run
