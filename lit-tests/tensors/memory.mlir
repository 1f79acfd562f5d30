// Tensors beside globals and the program's own memrefs.
// RUN: %check-on-heap
// RUN: skewer-opt %t.mlir --skewer-prepare -o /dev/null

!t = tensor<4xi32>
!m = memref<4xi32>

ml_program.global private mutable @state(dense<1> : !t) : !t
ml_program.global private mutable @steps(5 : i32) : i32
ml_program.global private mutable @history(dense<[1, 2]> : tensor<2xi32>) : tensor<?xi32>
ml_program.global private @weights(dense<[1, 10, 100, 1000]> : !t) : !t

func.func private @double_state() {
  %old = ml_program.global_load @state : !t
  %new = arith.addi %old, %old : !t
  ml_program.global_store @state = %new : !t
  return
}

// A loaded value outlasts a store, in a callee or here, and an update that is not stored stays out of the global.
func.func private @globals() {
  %c0 = arith.constant 0 : index
  %first = ml_program.global_load @state : !t
  call @double_state() : () -> ()
  %second = ml_program.global_load @state : !t
  %weights = ml_program.global_load_const @weights : !t
  ml_program.global_store @state = %weights : !t
  %steps = ml_program.global_load @steps : i32
  %third = ml_program.global_load @state : !t
  %changed = tensor.insert %steps into %third[%c0] : !t
  // CHECK: ( 1, 1, 1, 1 )
  // CHECK-NEXT: ( 2, 2, 2, 2 )
  // CHECK-NEXT: ( 5, 10, 100, 1000 )
  // CHECK-NEXT: ( 1, 10, 100, 1000 )
  call @show(%first) : (!t) -> ()
  call @show(%second) : (!t) -> ()
  call @show(%changed) : (!t) -> ()
  %fourth = ml_program.global_load @state : !t
  call @show(%fourth) : (!t) -> ()
  return
}

func.func private @remember(%x: i32) {
  %old = ml_program.global_load @history : tensor<?xi32>
  %last = tensor.from_elements %x : tensor<1xi32>
  %new = tensor.concat dim(0) %old, %last : (tensor<?xi32>, tensor<1xi32>) -> tensor<?xi32>
  ml_program.global_store @history = %new : tensor<?xi32>
  return
}

// A tensor keeps what the memref held, and a write to the buffer of a tensor does not reach the tensor.
func.func private @snapshots() {
  %c0 = arith.constant 0 : index
  %nine = arith.constant 9 : i32
  %t = call @counting() : () -> !t
  %own = memref.alloc() : !m
  bufferization.materialize_in_destination %t in writable %own : (!t, !m) -> ()
  %before = bufferization.to_tensor %own restrict : !m to !t
  %view = memref.subview %own[1] [2] [1] : !m to memref<2xi32, strided<[1], offset: 1>>
  memref.store %nine, %view[%c0] : memref<2xi32, strided<[1], offset: 1>>
  %after = bufferization.to_tensor %own : !m to !t
  memref.dealloc %own : !m
  %shown = bufferization.to_buffer %t : !t to !m
  memref.store %nine, %shown[%c0] : !m
  %written = bufferization.to_tensor %shown restrict : !m to !t
  // CHECK-NEXT: ( 1, 2, 3, 4 )
  // CHECK-NEXT: ( 1, 9, 3, 4 )
  // CHECK-NEXT: ( 9, 2, 3, 4 )
  // CHECK-NEXT: ( 1, 2, 3, 4 )
  call @show(%before) : (!t) -> ()
  call @show(%after) : (!t) -> ()
  call @show(%written) : (!t) -> ()
  call @show(%t) : (!t) -> ()
  return
}

// The buffers of tensors pass from one iteration to the next, and the program frees none.
func.func private @carried() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %t = call @counting() : () -> !t
  %first = bufferization.to_buffer %t : !t to !m
  %last = scf.for %i = %c0 to %c5 step %c1 iter_args(%buffer = %first) -> !m {
    %old = bufferization.to_tensor %buffer restrict : !m to !t
    %new = arith.addi %old, %old : !t
    %next = bufferization.to_buffer %new : !t to !m
    scf.yield %next : !m
  }
  %r = bufferization.to_tensor %last restrict : !m to !t
  // CHECK-NEXT: ( 32, 64, 96, 128 )
  call @show(%r) : (!t) -> ()
  return
}

func.func private @release(%buffer: !m) {
  memref.dealloc %buffer : !m
  return
}

// The program frees the buffer of a constant in a callee, and two names of one clone at once.
func.func private @freed_by_hand() {
  %yes = arith.constant true
  %constant = arith.constant dense<[1, 2, 3, 4]> : !t
  %buffer = bufferization.to_buffer %constant read_only : !t to !m
  %clone = bufferization.clone %buffer : !m to !m
  %kept = bufferization.clone %buffer : !m to !m
  call @release(%buffer) : (!m) -> ()
  %owned = bufferization.dealloc (%clone, %clone, %kept : !m, !m, !m) if (%yes, %yes, %yes) retain (%kept : !m)
  // CHECK-NEXT: 1
  vector.print %owned : i1
  %r = bufferization.to_tensor %kept restrict : !m to !t
  // CHECK-NEXT: ( 1, 2, 3, 4 )
  call @show(%r) : (!t) -> ()
  memref.dealloc %kept : !m
  return
}

func.func private @test() {
  %three = arith.constant 3 : i32
  %four = arith.constant 4 : i32
  call @globals() : () -> ()
  call @snapshots() : () -> ()
  call @carried() : () -> ()
  call @freed_by_hand() : () -> ()
  call @remember(%three) : (i32) -> ()
  call @remember(%four) : (i32) -> ()
  %history = ml_program.global_load @history : tensor<?xi32>
  %known = tensor.cast %history : tensor<?xi32> to !t
  // CHECK-NEXT: ( 1, 2, 3, 4 )
  call @show(%known) : (!t) -> ()
  // Only the buffer of @history is left.
  // CHECK-NEXT: live buffers: 1
  return
}
