// Allocas that no fixed frame can hold.
// RUN: %check-execution

ssa.func external @printI64(i64)
ssa.func external @printNewline()
ssa.func internal @show(%value: i64) {
  ssa.call @printI64(%value) : (i64) -> ()
  ssa.call @printNewline() : () -> ()
  ssa.return
}

// Each round gets new memory, so the nodes form a list.
ssa.func external @sum_of_list(%count: i64) -> i64 {
  %zero = ssa.constant 0 : i64
  %one = ssa.constant 1 : i64
  %eight = ssa.constant 8 : i64
  %size = ssa.constant 16 : i64
  %null = ssa.inttoptr %zero : i64 to !ssa.ptr
  ssa.br ^push(%count, %null : i64, !ssa.ptr)
^push(%left: i64, %head: !ssa.ptr):
  %node = ssa.alloca %size align 8
  %field = ssa.ptr_add %node, %eight
  ssa.store %head, %node : !ssa.ptr
  ssa.store %left, %field : i64
  %fewer = ssa.sub %left, %one : i64
  %more = ssa.icmp ne %fewer, %zero : i64
  ssa.cond_br %more, ^push(%fewer, %node : i64, !ssa.ptr), ^walk(%zero, %node : i64, !ssa.ptr)
^walk(%sum: i64, %at: !ssa.ptr):
  %place = ssa.ptr_add %at, %eight
  %value = ssa.load %place : i64
  %total = ssa.add %sum, %value : i64
  %next = ssa.load %at : !ssa.ptr
  %goes_on = ssa.icmp ne %next, %null : !ssa.ptr
  ssa.cond_br %goes_on, ^walk(%total, %next : i64, !ssa.ptr), ^done
^done:
  ssa.return %total : i64
}

// Gives the low bits of all the addresses, plus what was stored before the loop.
ssa.func external @restored(%size: i64) -> i64 {
  %zero = ssa.constant 0 : i64
  %one = ssa.constant 1 : i64
  %low = ssa.constant 255 : i64
  %rounds = ssa.constant 1000 : i64
  %kept = ssa.alloca %size align 8
  ssa.store %rounds, %kept : i64
  %fixed = ssa.alloca %one align 256
  %start = ssa.ptrtoint %fixed : !ssa.ptr to i64
  ssa.br ^round(%rounds, %start : i64, i64)
^round(%left: i64, %bits: i64):
  %mark = ssa.stack_save
  %buffer = ssa.alloca %size align 256
  ssa.store %left, %buffer : i64
  %address = ssa.ptrtoint %buffer : !ssa.ptr to i64
  %all = ssa.or %bits, %address : i64
  ssa.stack_restore %mark
  %fewer = ssa.sub %left, %one : i64
  %more = ssa.icmp ne %fewer, %zero : i64
  ssa.cond_br %more, ^round(%fewer, %all : i64, i64), ^done
^done:
  %misaligned = ssa.and %all, %low : i64
  %stored = ssa.load %kept : i64
  %result = ssa.add %misaligned, %stored : i64
  ssa.return %result : i64
}

ssa.func external @main() {
  %hundred = ssa.constant 100 : i64
  %sum = ssa.call @sum_of_list(%hundred) : (i64) -> i64
  // CHECK: {{^}}5050{{$}}
  ssa.call @show(%sum) : (i64) -> ()
  %size = ssa.constant 100000 : i64
  %result = ssa.call @restored(%size) : (i64) -> i64
  // CHECK-NEXT: {{^}}1000{{$}}
  ssa.call @show(%result) : (i64) -> ()
  ssa.return
}
