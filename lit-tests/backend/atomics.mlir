// Each atomic update gives what the one before it left.
// RUN: %check-execution

ssa.global internal @cell {alignment = 8, data = "", size = 8}
ssa.func external @printI64(i64)
ssa.func external @printNewline()
ssa.func internal @show(%value: i16) {
  %wide_value = ssa.sext %value : i16 to i64
  ssa.call @printI64(%wide_value) : (i64) -> ()
  ssa.call @printNewline() : () -> ()
  ssa.return
}

ssa.func external @main() {
  %cell = ssa.address_of @cell
  // CHECK: {{^}}0{{$}}
  %for_exchange = ssa.constant 7 : i16
  %exchange = ssa.atomic_rmw exchange seq_cst %cell, %for_exchange : i16
  ssa.call @show(%exchange) : (i16) -> ()
  // CHECK-NEXT: {{^}}7{{$}}
  %for_add = ssa.constant 5 : i16
  %add = ssa.atomic_rmw add seq_cst %cell, %for_add : i16
  ssa.call @show(%add) : (i16) -> ()
  // CHECK-NEXT: {{^}}12{{$}}
  %for_sub = ssa.constant 20 : i16
  %sub = ssa.atomic_rmw sub seq_cst %cell, %for_sub : i16
  ssa.call @show(%sub) : (i16) -> ()
  // CHECK-NEXT: {{^}}-8{{$}}
  %for_and = ssa.constant -3 : i16
  %and = ssa.atomic_rmw and seq_cst %cell, %for_and : i16
  ssa.call @show(%and) : (i16) -> ()
  // CHECK-NEXT: {{^}}-8{{$}}
  %for_nand = ssa.constant 127 : i16
  %nand = ssa.atomic_rmw nand seq_cst %cell, %for_nand : i16
  ssa.call @show(%nand) : (i16) -> ()
  // CHECK-NEXT: {{^}}-121{{$}}
  %for_or = ssa.constant 8 : i16
  %or = ssa.atomic_rmw or seq_cst %cell, %for_or : i16
  ssa.call @show(%or) : (i16) -> ()
  // CHECK-NEXT: {{^}}-113{{$}}
  %for_xor = ssa.constant -1 : i16
  %xor = ssa.atomic_rmw xor seq_cst %cell, %for_xor : i16
  ssa.call @show(%xor) : (i16) -> ()
  // CHECK-NEXT: {{^}}112{{$}}
  %for_smin = ssa.constant -2 : i16
  %smin = ssa.atomic_rmw smin seq_cst %cell, %for_smin : i16
  ssa.call @show(%smin) : (i16) -> ()
  // CHECK-NEXT: {{^}}-2{{$}}
  %for_umin = ssa.constant 9 : i16
  %umin = ssa.atomic_rmw umin seq_cst %cell, %for_umin : i16
  ssa.call @show(%umin) : (i16) -> ()
  // CHECK-NEXT: {{^}}9{{$}}
  %for_umax = ssa.constant -5 : i16
  %umax = ssa.atomic_rmw umax seq_cst %cell, %for_umax : i16
  ssa.call @show(%umax) : (i16) -> ()
  // CHECK-NEXT: {{^}}-5{{$}}
  %for_smax = ssa.constant 3 : i16
  %smax = ssa.atomic_rmw smax seq_cst %cell, %for_smax : i16
  ssa.call @show(%smax) : (i16) -> ()

  // CHECK-NEXT: {{^}}3{{$}}
  %refused = ssa.compare_exchange acq_rel %cell, %for_add, %for_sub : i16
  %swapped = ssa.compare_exchange acq_rel %cell, %refused, %for_nand : i16
  ssa.call @show(%swapped) : (i16) -> ()
  ssa.fence seq_cst
  // CHECK-NEXT: {{^}}127{{$}}
  %loaded = ssa.atomic_load acquire %cell : i16
  ssa.call @show(%loaded) : (i16) -> ()

  // CHECK-NEXT: {{^}}2{{$}}
  %two = ssa.constant 2.0 : f32
  ssa.atomic_store release %two, %cell : f32
  %float = ssa.atomic_load relaxed %cell : f32
  %whole = ssa.fptosi %float : f32 to i16
  ssa.call @show(%whole) : (i16) -> ()
  ssa.return
}
