"""Writes a program whose weights are read in several orders and as they are, with the checksums to expect."""

import random
import struct
import sys

ROWS, SIDE = 8, 400
rng = random.Random(1)
Matrix = list[list[int]]


def matrix(rows: int) -> Matrix:
    return [[rng.randint(-128, 127) for _ in range(SIDE)] for _ in range(rows)]


def digits(elements: Matrix, letter: str) -> str:
    return b"".join(struct.pack(f"<{SIDE}{letter}", *row) for row in elements).hex()


def product(left: Matrix, columns: Matrix) -> Matrix:
    return [[sum(map(int.__mul__, row, column)) for column in columns] for row in left]


def turned(elements: Matrix) -> Matrix:
    return [list(column) for column in zip(*elements, strict=True)]


def check(name: str, elements: Matrix) -> str:
    total = 0
    for row in elements:
        for element in row:
            total = (total * 31 + element) % 2**32
    return f"// CHECK: {{{{^}}}}{total}{{{{$}}}}\n  call @check({name}) : (!rows) -> ()"


x, tied, packed, narrow = matrix(ROWS), matrix(SIDE), matrix(SIDE), matrix(SIDE)
as_resource = sys.argv[1] == "resource"
tied_text = "dense_resource<tied>" if as_resource else f'dense<"0x{digits(tied, "i")}">'
print(f"""!rows = tensor<{ROWS}x{SIDE}xi32>
!square = tensor<{SIDE}x{SIDE}xi32>
!narrow_rows = tensor<{ROWS}x{SIDE}xi8>
!narrow_square = tensor<{SIDE}x{SIDE}xi8>
func.func private @check(%t: !rows) attributes {{no_inline}} {{
  %base = arith.constant 31 : i32
  %zero = arith.constant dense<0> : tensor<i32>
  %all = linalg.reduce ins(%t : !rows) outs(%zero : tensor<i32>) dimensions = [0, 1] (%element: i32, %sum: i32) {{
    %scaled = arith.muli %sum, %base : i32
    %next = arith.addi %scaled, %element : i32
    linalg.yield %next : i32
  }}
  %total = tensor.extract %all[] : tensor<i32>
  %unsigned = arith.extui %total : i32 to i64
  vector.print %unsigned : i64
  return
}}
func.func private @layers(%bytes: !narrow_rows, %x: !rows) attributes {{no_inline}} {{
  %tied = arith.constant {tied_text} : !square
  %packed = arith.constant dense<"0x{digits(packed, "i")}"> : !square
  %narrow = arith.constant dense<"0x{digits(narrow, "b")}"> : !narrow_square
  %zeros = arith.constant dense<0> : !rows
  %blank = tensor.empty() : !square
  %turned = linalg.transpose ins(%tied : !square) outs(%blank : !square) permutation = [1, 0]
  %a = linalg.matmul ins(%x, %tied : !rows, !square) outs(%zeros : !rows) -> !rows
  %b = linalg.matmul ins(%x, %turned : !rows, !square) outs(%zeros : !rows) -> !rows
  %c = linalg.matmul ins(%x, %packed : !rows, !square) outs(%zeros : !rows) -> !rows
  %d = linalg.matmul ins(%bytes, %narrow : !narrow_rows, !narrow_square) outs(%zeros : !rows) -> !rows
  %e = tensor.extract_slice %tied[{SIDE // 2}, 0] [{ROWS}, {SIDE}] [1, 1] : !square to !rows
  {check("%a", product(x, turned(tied)))}
  {check("%b", product(x, tied))}
  {check("%c", product(x, turned(packed)))}
  {check("%d", product(x, turned(narrow)))}
  {check("%e", tied[SIDE // 2 :][:ROWS])}
  return
}}
func.func @main() {{
  %bytes = arith.constant dense<"0x{digits(x, "b")}"> : !narrow_rows
  %x = arith.constant dense<"0x{digits(x, "i")}"> : !rows
  call @layers(%bytes, %x) : (!narrow_rows, !rows) -> ()
  return
}}""")
if as_resource:
    # It asks for more alignment than a file's contents have in memory.
    print(f'{{-#\n dialect_resources: {{\n  builtin: {{\n   tied: "0x00010000{digits(tied, "i")}"\n  }}\n }}\n#-}}')
