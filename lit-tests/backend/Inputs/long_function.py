"""Writes a function of many loops, in a row and then in a loop, each with constants and offsets of its own."""

LOOPS = 150
ARRAY = f"memref<{LOOPS + 4}xf64>"


def row():
    for number in range(LOOPS):
        print(f"affine.for %i = 0 to affine_map<()[n] -> (n + {number % 3})>()[%n] {{")
        print(f"  %step = arith.constant {number % 100}.5 : f64")
        print(f"  %old = affine.load %cells[%i + {number}] : {ARRAY}")
        print("  %new = arith.addf %old, %step : f64")
        print(f"  affine.store %new, %cells[%i + {number}] : {ARRAY}")
        print("}")


print(f'memref.global "private" @cells : {ARRAY} = dense<0.0>')
print("func.func @rows(%n: index) attributes {no_inline} {")
print(f"%cells = memref.get_global @cells : {ARRAY}")
row()
print("affine.for %round = 0 to %n {")
row()
print("}")
print(f"affine.for %i = 0 to {LOOPS + 4} {{")
print(f"  %cell = affine.load %cells[%i] : {ARRAY}")
print("  vector.print %cell : f64")
print("}\nreturn\n}")
print("func.func @main() {\n%n = arith.constant 2 : index\nfunc.call @rows(%n) : (index) -> ()\nreturn\n}")

cells = [0.0] * (LOOPS + 4)
for number in range(LOOPS):
    for index in range(2 + number % 3):
        cells[number + index] += 3 * (number % 100 + 0.5)
for cell in cells:
    print(f"// CHECK: {{{{^}}}}{cell:g}{{{{$}}}}")
