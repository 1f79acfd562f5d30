memref.global "private" @calls : memref<i64> = dense<0>

// Counts its calls in a variable that both tiers must share.
func.func @scale(%x: memref<?xf32>, %by: f32) -> i64 {
  %c0 = arith.constant 0 : index
  %n = memref.dim %x, %c0 : memref<?xf32>
  affine.for %i = 0 to %n {
    %old = affine.load %x[%i] : memref<?xf32>
    %new = arith.mulf %old, %by : f32
    affine.store %new, %x[%i] : memref<?xf32>
  }
  %calls = memref.get_global @calls : memref<i64>
  %before = memref.load %calls[] : memref<i64>
  %one = arith.constant 1 : i64
  %now = arith.addi %before, %one : i64
  memref.store %now, %calls[] : memref<i64>
  return %now : i64
}

// y = m * x, and then y[0] = x . x: sums in registers, and one that stands alone.
func.func @products(%m: memref<61x203xf32>, %x: memref<203xf32>, %y: memref<61xf32>) {
  affine.for %i = 0 to 61 {
    affine.for %k = 0 to 203 {
      %a = affine.load %m[%i, %k] : memref<61x203xf32>
      %b = affine.load %x[%k] : memref<203xf32>
      %sum = affine.load %y[%i] : memref<61xf32>
      %product = arith.mulf %a, %b FLAGS : f32
      %next = arith.subf %sum, %product FLAGS : f32
      affine.store %next, %y[%i] : memref<61xf32>
    }
  }
  %zero = arith.constant 0.0 : f32
  %three = arith.constant 3.0 : f32
  %dot = affine.for %k = 0 to 203 iter_args(%sum = %zero) -> f32 {
    %b = affine.load %x[%k] : memref<203xf32>
    %third = arith.divf %b, %three FLAGS : f32
    %product = arith.mulf %b, %third FLAGS : f32
    %next = arith.addf %sum, %product FLAGS : f32
    affine.yield %next : f32
  }
  affine.store %dot, %y[0] : memref<61xf32>
  return
}

// Its results come back in memory.
func.func @quotients(%x: tensor<?xi64>, %by: i64) -> tensor<?xi64> {
  %y = linalg.map ins(%x : tensor<?xi64>) outs(%x : tensor<?xi64>) (%a: i64, %unused: i64) {
    %quotient = arith.divsi %a, %by : i64
    linalg.yield %quotient : i64
  }
  return %y : tensor<?xi64>
}

memref.global "private" @kept : memref<memref<?xi64>> = uninitialized

func.func private @filled(%n: index, %value: i64) -> memref<?xi64> attributes {no_inline} {
  %buffer = memref.alloc(%n) : memref<?xi64>
  linalg.fill ins(%value : i64) outs(%buffer : memref<?xi64>)
  return %buffer : memref<?xi64>
}

// Only this caller shows that the buffer of @filled outlives a trap.
func.func @keep_and_divide(%value: i64, %by: i64) -> i64 {
  %n = arith.constant 8 : index
  %buffer = func.call @filled(%n, %value) : (index, i64) -> memref<?xi64>
  %kept = memref.get_global @kept : memref<memref<?xi64>>
  memref.store %buffer, %kept[] : memref<memref<?xi64>>
  %quotient = arith.divsi %value, %by : i64
  return %quotient : i64
}

func.func @take_kept() -> i64 {
  %c0 = arith.constant 0 : index
  %kept = memref.get_global @kept : memref<memref<?xi64>>
  %buffer = memref.load %kept[] : memref<memref<?xi64>>
  %value = memref.load %buffer[%c0] : memref<?xi64>
  memref.dealloc %buffer : memref<?xi64>
  return %value : i64
}
