"""Ops that have nothing to do with a program, and so must change nothing in it."""

from .builder import Builder
from .program import Op

SPARSE = "tensor<8xf64, #sparse_tensor.encoding<{map = (i) -> (i : compressed)}>>"
# `$F` stands for a new symbol.
DECLARATIONS = {
    "sparse": f"""func.func @$F(%t: {SPARSE}) -> index {{
  %n = sparse_tensor.number_of_entries %t : {SPARSE}
  return %n : index
}}""",
    "tosa": """func.func @$F(%t: tensor<2xi32>) -> tensor<2xi32> {
  %r = tosa.abs %t : (tensor<2xi32>) -> tensor<2xi32>
  return %r : tensor<2xi32>
}""",
    "linalg": """func.func @$F(%m: memref<2xi32>, %x: i32) {
  linalg.fill ins(%x : i32) outs(%m : memref<2xi32>)
  return
}""",
    "affine_parallel": """func.func @$F(%m: memref<2xi32>, %x: i32) {
  affine.parallel (%i) = (0) to (2) {
    affine.store %x, %m[%i] : memref<2xi32>
  }
  return
}""",
    "branch": "func.func @$F() {\n  cf.br ^next\n^next:\n  return\n}",
    "returned_memref": "func.func @$F(%m: memref<4xf32>) -> memref<4xf32> {\n  return %m : memref<4xf32>\n}",
    "stored_memref": """func.func @$F(%m: memref<4xf32>, %slot: memref<memref<4xf32>>) {
  memref.store %m, %slot[] : memref<memref<4xf32>>
  return
}""",
    "global": "ml_program.global private mutable @$F(dense<0> : tensor<i64>) : tensor<i64>",
}
# These stand among the program's own ops. `%$F` stands for a new value.
STATEMENTS = {
    "inner_linalg": """%$F = memref.alloc() : memref<2xi32>
%$F_one = arith.constant 1 : i32
linalg.fill ins(%$F_one : i32) outs(%$F : memref<2xi32>)
memref.dealloc %$F : memref<2xi32>""",
    "inner_tosa": """%$F = arith.constant dense<-1> : tensor<2xi32>
%$F_abs = tosa.abs %$F : (tensor<2xi32>) -> tensor<2xi32>""",
    "inner_affine_parallel": """%$F = memref.alloca() : memref<2xindex>
affine.parallel (%$F_i) = (0) to (2) {
  affine.store %$F_i, %$F[%$F_i] : memref<2xindex>
}""",
    "inner_address": """%$F = memref.alloca() : memref<2xi32>
%$F_address = memref.extract_aligned_pointer_as_index %$F : memref<2xi32> -> index""",
    "inner_branch": "cf.br ^$F\n^$F:",
}


def bystander(b: Builder) -> None:
    """Only for the top block of a function."""
    kind, name = b.random.choice([*DECLARATIONS, *STATEMENTS]), b.symbol("bystander")
    text, declarations = (table.get(kind, "").replace("$F", name) for table in (STATEMENTS, DECLARATIONS))
    b.add(Op(text, [], lambda _: [], f"bystander_{kind}", declarations=declarations))
