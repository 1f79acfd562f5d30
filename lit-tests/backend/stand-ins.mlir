// The bytes of this displacement are those of the instruction that stands in for a broadcast on x86-64. Neither may
// be mistaken for the other.
// RUN: %check-execution

ssa.global internal @numbers {alignment = 8, data = "\00\00\00\00\00\00\08\40", size = 8}

ssa.func external @square_twice(%below: !ssa.ptr) -> f64 attributes {no_inline} {
  %distance = ssa.constant 0x3579e2c4 : i64
  %address = ssa.ptr_add %below, %distance
  %number = ssa.load %address : f64
  %both = ssa.splat %number : vector<2xf64>
  %squares = ssa.fmul %both, %both : vector<2xf64>
  %sums = ssa.fma %both, %both, %squares : vector<2xf64>
  %last = ssa.constant 1 : i64
  %sum = ssa.extract %sums[%last] : vector<2xf64>
  ssa.return %sum : f64
}

ssa.func external @printF64(f64)

// CHECK: {{^}}18{{$}}
ssa.func external @main() {
  %numbers = ssa.address_of @numbers
  %back = ssa.constant -0x3579e2c4 : i64
  %below = ssa.ptr_add %numbers, %back
  %result = ssa.call @square_twice(%below) : (!ssa.ptr) -> f64
  ssa.call @printF64(%result) : (f64) -> ()
  ssa.return
}
