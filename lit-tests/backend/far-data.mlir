// Data beyond the reach of a 32-bit displacement, and pointers within data. Untouched pages cost nothing.
// RUN: skewer run %s | FileCheck %s

ssa.global internal @first {alignment = 8, data = "", size = 5000000000}
ssa.global internal @second {alignment = 65536, data = "", size = 8}
ssa.global internal @links {alignment = 8, constant, data = "", pointers = [[0, @second, 0], [8, @printNewline, 0]], size = 16}
ssa.func external @printI64(i64)
ssa.func external @printNewline()

ssa.func external @main() {
  %first = ssa.address_of @first
  %second = ssa.address_of @second
  %links = ssa.address_of @links
  %value = ssa.constant 42 : i64
  %eight = ssa.constant 8 : i64
  ssa.store %eight, %first : i64
  ssa.store %value, %second : i64
  %linked = ssa.load %links : !ssa.ptr
  %found = ssa.load %linked : i64
  %bits = ssa.ptrtoint %second : !ssa.ptr to i64
  %low = ssa.constant 65535 : i64
  %misaligned = ssa.and %bits, %low : i64
  %sum = ssa.add %found, %misaligned : i64
  // CHECK: {{^}}42{{$}}
  ssa.call @printI64(%sum) : (i64) -> ()
  %slot = ssa.ptr_add %links, %eight
  %newline = ssa.load %slot : !ssa.ptr
  ssa.call_indirect %newline() : () -> ()
  ssa.return
}
