// What cannot be lowered is an error at its place.
// RUN: skewer-opt %s --skewer-to-ssa --split-input-file --verify-diagnostics

func.func @unknown_op() {
  // expected-error @+1 {{'gpu.barrier' op has no lowering to ssa}}
  gpu.barrier
  return
}

// -----

// expected-error @+1 {{the type 'tensor<2xf32>' has no lowering to ssa}}
func.func private @tensor(tensor<2xf32>)

// -----

// expected-error @+1 {{the type 'vector<[4]xf32>' has no lowering to ssa}}
func.func private @scalable(vector<[4]xf32>)

// -----

// expected-error @+1 {{has no lowering to ssa}}
func.func private @not_strided(memref<8xf32, affine_map<(i) -> (i mod 3)>>)

// -----

// expected-error @+1 {{a value of 1000000000 parts is too large: keep it in memory}}
llvm.func @huge(!llvm.array<1000000000 x i8>)

// -----

// expected-error @+1 {{'memref.global' op is too large}}
memref.global @huge : memref<4611686018427387904x4xf32> = uninitialized

// -----

func.func @cast(%x: f32) -> i64 {
  // expected-error @+1 {{joins types that do not lower to the same machine values}}
  %y = builtin.unrealized_conversion_cast %x : f32 to i64
  return %y : i64
}

// -----

func.func @wide_atomic(%m: memref<i128>, %x: i128) {
  // expected-error @+1 {{an atomic access needs 8, 16, 32 or 64 bits, not 'i128'}}
  %old = memref.atomic_rmw addi %x, %m[] : (i128, memref<i128>) -> i128
  return
}

// -----

llvm.func @intrinsic() {
  // expected-error @+1 {{the intrinsic 'x86.sse2.pause' is not known}}
  llvm.call_intrinsic "llvm.x86.sse2.pause"() : () -> ()
  llvm.return
}

// -----

llvm.func @short_intrinsic(%x: f32) {
  // expected-error @+1 {{does not have the operands and results of 'llvm.pow.f32'}}
  %0 = llvm.call_intrinsic "llvm.pow.f32"(%x) : (f32) -> f32
  llvm.return
}

// -----

ssa.func internal @undeclared() {
  // expected-error @+1 {{names 'missing', which is not declared}}
  %0 = ssa.address_of @missing
  ssa.return
}

// -----

ssa.func internal @mismatch(%x: f32) {
  // expected-error @+1 {{does not fit 'mismatch', whose type is (f32) -> ()}}
  ssa.call @mismatch(%x, %x) : (f32, f32) -> ()
  ssa.return
}

// -----

// expected-error @+1 {{'far' has an alignment above the limit of 268435456}}
memref.global @far : memref<i32> = dense<1> {alignment = 4611686018427387904}

// -----

llvm.mlir.global internal thread_local @own(5 : i32) : i32
// expected-error @+1 {{'shared' cannot start as the address of 'own', which differs in each thread}}
llvm.mlir.global internal @shared() : !llvm.ptr {
  %own = llvm.mlir.addressof @own : !llvm.ptr
  llvm.return %own : !llvm.ptr
}

// -----

func.func @words_of_bytes(%bytes: memref<?xi8>, %at: index) -> vector<4xi32> {
  %pad = arith.constant 0 : i8
  // expected-error @+1 {{needs a vector and a memref of one element type}}
  %words = vector.transfer_read %bytes[%at], %pad : memref<?xi8>, vector<4xi32>
  return %words : vector<4xi32>
}

// -----

func.func private @free(%buffer: memref<?xf32>) {
  // expected-error @+1 {{needs the library function 'free', but the module defines that name as something else}}
  memref.dealloc %buffer : memref<?xf32>
  return
}
