// What the verifiers refuse.
// RUN: skewer-opt %s --split-input-file --verify-diagnostics

// expected-error @+1 {{cannot take or give index, which is no machine type}}
ssa.func external @f(index)

// -----

// expected-error @+1 {{is internal, so it needs a body}}
ssa.func internal @f()

// -----

// expected-error @+1 {{has a block that takes index}}
ssa.func internal @f() {
  ssa.return
^unused(%i: index):
  ssa.return
}

// -----

// expected-error @+1 {{needs an alignment that is a power of two, not 3}}
ssa.global external @g {alignment = 3, size = 4}

// -----

// expected-error @+1 {{has a negative size}}
ssa.global external @g {alignment = 1, size = -4}

// -----

// expected-error @+1 {{needs data to be internal or to have pointers}}
ssa.global internal @g {alignment = 4, size = 4}

// -----

// expected-error @+1 {{has 3 bytes of data, but a size of 2}}
ssa.global internal @g {alignment = 1, data = "abc", size = 2}

// -----

// expected-error @+1 {{needs each pointer as [offset, @symbol, addend]}}
ssa.global internal @g {alignment = 8, data = "", pointers = [[0, @g]], size = 8}

// -----

// expected-error @+1 {{has pointers that overlap}}
ssa.global internal @g {alignment = 8, data = "", pointers = [[4, @g, 0], [0, @g, 0]], size = 16}

// -----

// expected-error @+1 {{has no room for a pointer at offset 4}}
ssa.global internal @g {alignment = 8, data = "", pointers = [[4, @g, 0]], size = 8}

// -----

// expected-error @+1 {{needs the attribute 'priority'}}
ssa.constructor @f

// -----

ssa.func internal @f(%i: i32) {
  // expected-error @+1 {{must return (), as its function does}}
  ssa.return %i : i32
}

// -----

ssa.func internal @f(%i: i32) {
  // expected-error @+1 {{type mismatch for bb argument}}
  ssa.br ^next(%i : i32)
^next(%x: i64):
  ssa.return
}

// -----

ssa.func internal @f(%i: i32) {
  // expected-error @+1 {{operand 'condition' must be}}
  "ssa.cond_br"(%i)[^next, ^next] {operandSegmentSizes = array<i32: 1, 0, 0>} : (i32) -> ()
^next:
  ssa.return
}

// -----

ssa.func internal @f(%i: i32) {
  // expected-error @+1 {{has 2 values for 1 cases}}
  ssa.switch %i : i32, ^next, [1 : i32, 2 : i32][^next]
^next:
  ssa.return
}

// -----

ssa.func internal @f(%i: i32) {
  // expected-error @+1 {{needs values of type i32, not 1 : i64}}
  ssa.switch %i : i32, ^next, [1][^next]
^next:
  ssa.return
}

// -----

ssa.func internal @f(%i: i32) {
  // expected-error @+1 {{has two cases for 1 : i32}}
  ssa.switch %i : i32, ^next, [1 : i32, 1 : i32][^next, ^next]
^next:
  ssa.return
}

// -----

ssa.func internal @f() {
  // expected-error @+1 {{must be the last operation}}
  ssa.unreachable
  ssa.return
}

// -----

ssa.func internal @f() {
  // expected-error @+1 {{needs the attribute 'message'}}
  "ssa.trap"() : () -> ()
}

// -----

ssa.func internal @f() {
  // expected-error @+1 {{result 'address' must be}}
  %0 = "ssa.address_of"() {symbol = @f} : () -> i64
  ssa.return
}

// -----

ssa.func internal @f() {
  // expected-error @+1 {{result 'results' must be}}
  %0 = ssa.call @f() : () -> index
  ssa.return
}

// -----

ssa.func internal @f(%i: i32, %p: !ssa.ptr) {
  // expected-error @+1 {{has more fixed arguments than its 1}}
  ssa.call_indirect %p(%i) {fixed = 2} : (i32) -> ()
  ssa.return
}

// -----

ssa.func internal @f() {
  // expected-error @+1 {{result 'out' must be}}
  %0 = ssa.constant 1 : index
  ssa.return
}

// -----

ssa.func internal @f() {
  // expected-error @+1 {{needs a number or a dense vector}}
  %0 = ssa.constant "one" : i32
  ssa.return
}

// -----

ssa.func internal @f() {
  // expected-error @+1 {{result 'out' must be}}
  %0 = ssa.undefined : vector<2x2xf32>
  ssa.return
}

// -----

ssa.func internal @f(%x: f32) {
  // expected-error @+1 {{operand 'lhs' must be}}
  %0 = ssa.add %x, %x : f32
  ssa.return
}

// -----

ssa.func internal @f(%i: i32, %n: i64) {
  // expected-error @+1 {{operand 'rhs' must be i32 to match 'lhs'}}
  %0 = "ssa.sdiv"(%i, %n) : (i32, i64) -> i32
  ssa.return
}

// -----

ssa.func internal @f(%m: vector<2xi1>) {
  // expected-error @+1 {{needs a whole number of bytes}}
  %0 = ssa.byteswap %m : vector<2xi1>
  ssa.return
}

// -----

ssa.func internal @f(%i: i32) {
  // expected-error @+1 {{operand 'lhs' must be}}
  %0 = ssa.fadd %i, %i : i32
  ssa.return
}

// -----

ssa.func internal @f(%i: i32) {
  // expected-error @+1 {{operand 'input' must be}}
  %0 = ssa.sqrt %i : i32
  ssa.return
}

// -----

ssa.func internal @f(%i: i32) {
  // expected-error @+1 {{operand 'lhs' must be}}
  %0 = ssa.fma %i, %i, %i : i32
  ssa.return
}

// -----

ssa.func internal @f(%x: f32) {
  // expected-error @+1 {{operand 'lhs' must be}}
  %0 = ssa.icmp eq %x, %x : f32
  ssa.return
}

// -----

ssa.func internal @f(%i: i32) {
  // expected-error @+1 {{operand 'lhs' must be}}
  %0 = ssa.fcmp oeq %i, %i : i32
  ssa.return
}

// -----

ssa.func internal @f(%v: vector<4xf32>, %m: vector<2xi1>) {
  // expected-error @+1 {{needs as many lanes in its values as in its condition}}
  %0 = ssa.select %m, %v, %v : vector<2xi1>, vector<4xf32>
  ssa.return
}

// -----

ssa.func internal @f(%i: i32) {
  // expected-error @+1 {{cannot convert i32 to i32}}
  %0 = ssa.trunc %i : i32 to i32
  ssa.return
}

// -----

ssa.func internal @f(%n: i64) {
  // expected-error @+1 {{cannot convert i64 to i32}}
  %0 = ssa.zext %n : i64 to i32
  ssa.return
}

// -----

ssa.func internal @f(%m: vector<2xi1>) {
  // expected-error @+1 {{cannot convert vector<2xi1> to i64}}
  %0 = ssa.sext %m : vector<2xi1> to i64
  ssa.return
}

// -----

ssa.func internal @f(%x: f32) {
  // expected-error @+1 {{cannot convert f32 to f64}}
  %0 = ssa.fptrunc %x : f32 to f64
  ssa.return
}

// -----

ssa.func internal @f(%x: f32) {
  // expected-error @+1 {{cannot convert f32 to f16}}
  %0 = ssa.fpext %x : f32 to f16
  ssa.return
}

// -----

ssa.func internal @f(%i: i32) {
  // expected-error @+1 {{cannot convert i32 to i64}}
  %0 = ssa.fptosi %i : i32 to i64
  ssa.return
}

// -----

ssa.func internal @f(%x: f32) {
  // expected-error @+1 {{cannot convert f32 to f64}}
  %0 = ssa.fptoui %x : f32 to f64
  ssa.return
}

// -----

ssa.func internal @f(%x: f32) {
  // expected-error @+1 {{cannot convert f32 to f64}}
  %0 = ssa.sitofp %x : f32 to f64
  ssa.return
}

// -----

ssa.func internal @f(%i: i32) {
  // expected-error @+1 {{cannot convert i32 to i64}}
  %0 = ssa.uitofp %i : i32 to i64
  ssa.return
}

// -----

ssa.func internal @f(%n: i64) {
  // expected-error @+1 {{cannot convert i64 to !ssa.ptr}}
  %0 = ssa.bitcast %n : i64 to !ssa.ptr
  ssa.return
}

// -----

ssa.func internal @f(%v: vector<4xf32>) {
  // expected-error @+1 {{cannot convert vector<4xf32> to i64}}
  %0 = ssa.bitcast %v : vector<4xf32> to i64
  ssa.return
}

// -----

ssa.func internal @f(%p: !ssa.ptr) {
  // expected-error @+1 {{cannot convert !ssa.ptr to i32}}
  %0 = ssa.ptrtoint %p : !ssa.ptr to i32
  ssa.return
}

// -----

ssa.func internal @f(%i: i32) {
  // expected-error @+1 {{cannot convert i32 to !ssa.ptr}}
  %0 = ssa.inttoptr %i : i32 to !ssa.ptr
  ssa.return
}

// -----

ssa.func internal @f(%x: f32) {
  // expected-error @+1 {{result 'out' must be}}
  %0 = ssa.splat %x : f32
  ssa.return
}

// -----

ssa.func internal @f(%x: f32) {
  // expected-error @+1 {{result 'out' must be}}
  %0 = ssa.splat %x : vector<2x2xf32>
  ssa.return
}

// -----

ssa.func internal @f(%i: i32, %v: vector<4xf32>) {
  // expected-error @+1 {{operand 'lane' must be}}
  %0 = "ssa.extract"(%v, %i) : (vector<4xf32>, i32) -> f32
  ssa.return
}

// -----

ssa.func internal @f(%i: i32, %n: i64, %v: vector<4xf32>) {
  // expected-error @+1 {{operand 'value' must be f32}}
  %0 = "ssa.insert"(%i, %v, %n) : (i32, vector<4xf32>, i64) -> vector<4xf32>
  ssa.return
}

// -----

ssa.func internal @f(%v: vector<4xf32>) {
  // expected-error @+1 {{cannot make vector<3xf32> from 2 lanes}}
  %0 = ssa.shuffle %v, %v [0, 1] : vector<4xf32> to vector<3xf32>
  ssa.return
}

// -----

ssa.func internal @f(%v: vector<4xf32>) {
  // expected-error @+1 {{picks lane 8 of 8}}
  %0 = ssa.shuffle %v, %v [0, 8] : vector<4xf32> to vector<2xf32>
  ssa.return
}

// -----

ssa.func internal @f(%i: i32, %p: !ssa.ptr) {
  // expected-error @+1 {{operand 'offset' must be}}
  %0 = "ssa.ptr_add"(%p, %i) : (!ssa.ptr, i32) -> !ssa.ptr
  ssa.return
}

// -----

ssa.func internal @f(%n: i64) {
  // expected-error @+1 {{needs an alignment that is a power of two, not 0}}
  %0 = ssa.alloca %n align 0
  ssa.return
}

// -----

ssa.func internal @f() {
  // expected-error @+1 {{result 'mark' must be}}
  %0 = "ssa.stack_save"() : () -> i64
  ssa.return
}

// -----

ssa.func internal @f(%n: i64) {
  // expected-error @+1 {{operand 'mark' must be}}
  "ssa.stack_restore"(%n) : (i64) -> ()
  ssa.return
}

// -----

ssa.func internal @f(%p: !ssa.ptr) {
  // expected-error @+1 {{result 'value' must be}}
  %0 = ssa.load %p : index
  ssa.return
}

// -----

ssa.func internal @f(%i: i32, %n: i64) {
  // expected-error @+1 {{operand 'address' must be}}
  "ssa.store"(%i, %n) : (i32, i64) -> ()
  ssa.return
}

// -----

ssa.func internal @f(%n: i64) {
  // expected-error @+1 {{operand 'address' must be}}
  "ssa.prefetch"(%n) : (i64) -> ()
  ssa.return
}

// -----

ssa.func internal @f(%p: !ssa.ptr) {
  // expected-error @+1 {{needs a scalar of 8, 16, 32 or 64 bits, not i1}}
  %0 = ssa.atomic_load relaxed %p : i1
  ssa.return
}

// -----

ssa.func internal @f(%p: !ssa.ptr) {
  // expected-error @+1 {{cannot be release}}
  %0 = ssa.atomic_load release %p : i32
  ssa.return
}

// -----

ssa.func internal @f(%i: i32, %p: !ssa.ptr) {
  // expected-error @+1 {{cannot be acq_rel}}
  ssa.atomic_store acq_rel %i, %p : i32
  ssa.return
}

// -----

ssa.func internal @f(%w: i128, %p: !ssa.ptr) {
  // expected-error @+1 {{needs a scalar of 8, 16, 32 or 64 bits, not i128}}
  %0 = ssa.atomic_rmw add relaxed %p, %w : i128
  ssa.return
}

// -----

ssa.func internal @f(%w: i128, %p: !ssa.ptr) {
  // expected-error @+1 {{needs a scalar of 8, 16, 32 or 64 bits, not i128}}
  %0 = ssa.compare_exchange relaxed %p, %w, %w : i128
  ssa.return
}

// -----

ssa.func internal @f() {
  // expected-error @+1 {{attribute 'ordering' must be one of}}
  "ssa.fence"() {ordering = "weak"} : () -> ()
  ssa.return
}

// -----

ssa.func internal @f(%p: !ssa.ptr) {
  // expected-error @+1 {{must be in a variadic function}}
  ssa.va_start %p
  ssa.return
}
