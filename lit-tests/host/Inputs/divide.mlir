// The nest of invisible.h, for `skewer build` and the JIT.
func.func @divide_cells(%to: memref<1024x1024xf32>, %from: memref<1024x1024xf32>, %by: f32)
    attributes {llvm.emit_c_interface} {
  affine.for %i = 0 to 1024 {
    affine.for %j = 0 to 1024 {
      %cell = affine.load %from[%i, %j] : memref<1024x1024xf32>
      %quotient = arith.divf %cell, %by : f32
      affine.store %quotient, %to[%i, %j] : memref<1024x1024xf32>
    }
  }
  return
}
