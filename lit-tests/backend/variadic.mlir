// Variadic calls and definitions, with arguments of both kinds past their registers. The C library is the judge.
// RUN: %check-execution

ssa.global internal @format {alignment = 1, constant, data = "%ld %g %ld %g %ld %g %ld %g %ld %g %ld %g %ld %g %ld %g %g %g\0A", size = 64}
ssa.func external @printf(!ssa.ptr) -> i32 attributes {variadic}
ssa.func external @vprintf(!ssa.ptr, !ssa.ptr) -> i32

// The named arguments leave no integer register, and reach the stack themselves.
ssa.func internal @crowded(%a: i64, %b: i64, %c: i64, %d: i64, %e: i64, %f: i64, %g: i64, %h: i64, %x: f64, %format: !ssa.ptr) attributes {variadic} {
  %size = ssa.constant 32 : i64
  %list = ssa.alloca %size align 8
  ssa.va_start %list
  %count = ssa.call @vprintf(%format, %list) : (!ssa.ptr, !ssa.ptr) -> i32
  ssa.return
}

ssa.func internal @forward(%format: !ssa.ptr) attributes {variadic} {
  %size = ssa.constant 32 : i64
  %list = ssa.alloca %size align 8
  ssa.va_start %list
  %count = ssa.call @vprintf(%format, %list) : (!ssa.ptr, !ssa.ptr) -> i32
  ssa.return
}

ssa.func external @main() {
  %format = ssa.address_of @format
  %1 = ssa.constant 1 : i64
  %2 = ssa.constant 2 : i64
  %3 = ssa.constant 3 : i64
  %x = ssa.constant 0.5 : f64
  %y = ssa.constant 1.5 : f64
  %z = ssa.constant 2.5 : f64
  // CHECK-COUNT-4: {{^}}1 0.5 2 1.5 3 2.5 1 0.5 2 1.5 3 2.5 1 0.5 2 1.5 2.5 0.5{{$}}
  %direct = ssa.call @printf(%format, %1, %x, %2, %y, %3, %z, %1, %x, %2, %y, %3, %z, %1, %x, %2, %y, %z, %x)
      : (!ssa.ptr, i64, f64, i64, f64, i64, f64, i64, f64, i64, f64, i64, f64, i64, f64, i64, f64, f64, f64) -> i32
  %printf = ssa.address_of @printf
  %indirect = ssa.call_indirect %printf(%format, %1, %x, %2, %y, %3, %z, %1, %x, %2, %y, %3, %z, %1, %x, %2, %y, %z, %x) {fixed = 1}
      : (!ssa.ptr, i64, f64, i64, f64, i64, f64, i64, f64, i64, f64, i64, f64, i64, f64, i64, f64, f64, f64) -> i32
  ssa.call @forward(%format, %1, %x, %2, %y, %3, %z, %1, %x, %2, %y, %3, %z, %1, %x, %2, %y, %z, %x)
      : (!ssa.ptr, i64, f64, i64, f64, i64, f64, i64, f64, i64, f64, i64, f64, i64, f64, i64, f64, f64, f64) -> ()
  ssa.call @crowded(%3, %3, %3, %3, %3, %3, %3, %3, %z, %format, %1, %x, %2, %y, %3, %z, %1, %x, %2, %y, %3, %z, %1, %x, %2, %y, %z, %x)
      : (i64, i64, i64, i64, i64, i64, i64, i64, f64, !ssa.ptr,
         i64, f64, i64, f64, i64, f64, i64, f64, i64, f64, i64, f64, i64, f64, i64, f64, f64, f64) -> ()
  ssa.return
}
