// On x86-64 Cranelift writes a prefetch as a store, whose bytes are then replaced. None may be left: these addresses
// cannot be written, and one displacement looks like such a store itself.
// RUN: %check-execution

ssa.global internal @number {alignment = 8, data = "\00\00\00\00\00\00\08\40", size = 8}

ssa.func external @hints(%null: !ssa.ptr, %index: i64) attributes {no_inline} {
  ssa.prefetch %null
  %near = ssa.constant 8 : i64
  %indexed = ssa.ptr_add %null, %index
  %first = ssa.ptr_add %indexed, %near
  ssa.prefetch %first
  %far = ssa.constant 0x1000 : i64
  %second = ssa.ptr_add %null, %far
  ssa.prefetch %second
  ssa.return
}

ssa.func external @look_alike(%null: !ssa.ptr) attributes {no_inline} {
  %distance = ssa.constant 0x00a500c6 : i64
  %address = ssa.ptr_add %null, %distance
  ssa.prefetch %address
  ssa.return
}

ssa.func external @printF64(f64)

// CHECK: {{^}}3{{$}}
ssa.func external @main() {
  %zero = ssa.constant 0 : i64
  %null = ssa.inttoptr %zero : i64 to !ssa.ptr
  ssa.call @hints(%null, %zero) : (!ssa.ptr, i64) -> ()
  ssa.call @look_alike(%null) : (!ssa.ptr) -> ()
  %number = ssa.address_of @number
  ssa.prefetch %number
  %value = ssa.load %number : f64
  ssa.call @printF64(%value) : (f64) -> ()
  ssa.return
}
