"""Writes loops of seeded random integer arithmetic on small elements, with the answers that Python's integers give."""

import functools
import random

LENGTH = 67
INPUTS = [8, 8, 16]
DIGEST = f"""func.func @digestBITS(%all: memref<?xiBITS>) attributes {{no_inline}} {{
  %factor = arith.constant 1000003 : i64
  %digest = affine.for %i = 0 to {LENGTH} iter_args(%known = %factor) -> i64 {{
    %item = affine.load %all[%i] : memref<?xiBITS>
    %wide = arith.extsi %item : iBITS to i64
    %moved = arith.muli %known, %factor : i64
    %next = arith.addi %moved, %wide : i64
    affine.yield %next : i64
  }}
  vector.print %digest : i64
  return
}}"""


def signed(value, bits):
    return (value + (1 << bits - 1)) % (1 << bits) - (1 << bits - 1)


def digest(values):
    return signed(functools.reduce(lambda known, item: known * 1000003 + item, values, 1000003), 64)


def element(array, index):
    """The first ones are the extremes."""
    value = [0, -1, 0x7F7F, 0x8080][(index >> 2 * array) % 4] if index < 32 else index * (40503 + 7919 * array) >> 2
    return signed(value, INPUTS[array])


class Body:
    def __init__(self, rng):
        self.rng, self.bits, self.lines = rng, rng.choice([16, 32, 32, 32, 64]), []

    def op(self, text, values, bits=None):
        self.lines.append(f"%v{len(self.lines)} = {text}")
        return f"%v{len(self.lines) - 1}", [signed(value, bits or self.bits) for value in values]

    def constant(self, value):
        return self.op(f"arith.constant {signed(value, self.bits)} : i{self.bits}", [value] * LENGTH)

    def leaf(self):
        if self.rng.random() < 0.3:
            return self.constant(self.rng.choice([0, 1, 3, -2, 127, 128, 255, 256, -129, 32767, 32768, 70000]))
        array = self.rng.choice([array for array, bits in enumerate(INPUTS) if bits < self.bits])
        bits, kind = INPUTS[array], self.rng.choice(["extsi", "extui"])
        load = f"affine.load %in{array}[%i] : memref<{LENGTH}xi{bits}>"
        name, values = self.op(load, [element(array, index) for index in range(LENGTH)], bits)
        values = [value % (1 << bits) if kind == "extui" else value for value in values]
        return self.op(f"arith.{kind} {name} : i{bits} to i{self.bits}", values)

    def tree(self, depth):
        if depth == 0:
            return self.leaf()
        size = 1 << self.bits
        meanings = {
            "addi": lambda a, b: a + b,
            "subi": lambda a, b: a - b,
            "muli": lambda a, b: a * b,
            "andi": lambda a, b: a & b,
            "xori": lambda a, b: a ^ b,
            "minsi": min,
            "maxsi": max,
            "minui": lambda a, b: min(a % size, b % size),
            "maxui": lambda a, b: max(a % size, b % size),
            "shli": lambda a, b: a << b,
            "shrsi": lambda a, b: a >> b,
            "shrui": lambda a, b: a % size >> b,
            "slt": lambda a, b: a < b,
            "ugt": lambda a, b: a % size > b % size,
            "eq": lambda a, b: a == b,
        }
        kind = self.rng.choice(list(meanings))
        left, lefts = self.tree(depth - 1)
        is_shift = kind.startswith("sh")
        right, rights = self.constant(self.rng.randrange(12)) if is_shift else self.tree(self.rng.randrange(depth))
        values = list(map(meanings[kind], lefts, rights))
        if len(kind) > 3:
            return self.op(f"arith.{kind} {left}, {right} : i{self.bits}", values)
        test, _ = self.op(f"arith.cmpi {kind}, {left}, {right} : i{self.bits}", values)
        other, others = self.leaf()
        picked = [one if holds else two for holds, one, two in zip(values, lefts, others, strict=True)]
        return self.op(f"arith.select {test}, {left}, {other} : i{self.bits}", picked)


def main():
    rng, count = random.Random(1), 150
    inputs = ", ".join(f"%in{array}: memref<{LENGTH}xi{bits}>" for array, bits in enumerate(INPUTS))
    types = ", ".join(f"memref<{LENGTH}xi{bits}>" for bits in INPUTS)
    for number in range(count):
        body = Body(rng)
        (name, values), bits = body.tree(rng.randrange(1, 4)), rng.choice([8, 8, body.bits // 2])
        name, values = body.op(f"arith.trunci {name} : i{body.bits} to i{bits}", values, bits)
        print(f"func.func @case{number}({inputs}) attributes {{no_inline}} {{")
        print(f"%out = memref.alloca() : memref<{LENGTH}xi{bits}>\naffine.for %i = 0 to {LENGTH} {{")
        print("\n".join(body.lines), f"\naffine.store {name}, %out[%i] : memref<{LENGTH}xi{bits}>\n}}")
        print(f"%all = memref.cast %out : memref<{LENGTH}xi{bits}> to memref<?xi{bits}>")
        print(f"// CHECK{'-NEXT' * (number > 0)}: {{{{^}}}}{digest(values)}{{{{$}}}}")
        print(f"func.call @digest{bits}(%all) : (memref<?xi{bits}>) -> ()\nreturn\n}}")
    for bits in [8, 16, 32]:
        print(DIGEST.replace("BITS", str(bits)))
    for array, bits in enumerate(INPUTS):
        values = [element(array, index) for index in range(LENGTH)]
        print(f"memref.global constant @in{array} : memref<{LENGTH}xi{bits}> = dense<{values}>")
    print("func.func @main() {")
    for array, bits in enumerate(INPUTS):
        print(f"%in{array} = memref.get_global @in{array} : memref<{LENGTH}xi{bits}>")
    for number in range(count):
        print(f"func.call @case{number}(%in0, %in1, %in2) : ({types}) -> ()")
    print("return\n}")


main()
