"""Prints a program whose loop is long in the way that the argument names."""

import sys

ARRAY = "memref<1024xindex>"


def modulos(count):
    """Each link doubles the written-out subscript."""
    links = [f"%x{k + 1} = affine.apply affine_map<(x) -> ((x + {k}) mod {1000 - k})>(%x{k})" for k in range(count)]
    return [], [*links, f"memref.store %x0, %a[%x{count}] : {ARRAY}"]


def parameters(count):
    outside = [f"%p{k} = affine.load %a[{k}] : {ARRAY}" for k in range(count)]
    sums = [f"%x{k + 1} = arith.addi %x{k}, %p{k} : index" for k in range(count)]
    return outside, [*sums, f"memref.store %x0, %a[%x{count}] : {ARRAY}"]


def stores(count):
    """Each statement would compute the whole chain before it."""
    body = []
    for k in range(count):
        body += [f"%y{k} = arith.muli %x{k}, %n : index", f"%x{k + 1} = arith.addi %y{k}, %x0 : index"]
        body += [f"affine.store %x{k + 1}, %a[%x0] : {ARRAY}"]
    return [], body


shape, count = sys.argv[1], int(sys.argv[2])
outside, body = {"modulos": modulos, "parameters": parameters, "stores": stores}[shape](count)
lines = [f"func.func @kernel(%a: {ARRAY}, %n: index) attributes {{no_inline}} {{", *outside]
lines += ["affine.for %x0 = 0 to %n {", *body, "}", "return", "}"]
print("\n".join(lines))
print(f"""
memref.global @a : {ARRAY} = dense<0>
func.func @main() {{
  %a = memref.get_global @a : {ARRAY}
  %n = arith.constant 1000 : index
  func.call @kernel(%a, %n) : ({ARRAY}, index) -> ()
  affine.for %i = 0 to 1024 {{
    %x = affine.load %a[%i] : {ARRAY}
    vector.print %x : index
  }}
  return
}}""")
