"""approximations.py COUNT: writes a program that compares each approximate function with the library's.

For each function and type it prints the worst distance in ulp over the edge cases and COUNT seeded inputs of each
kind, the number of faults, and a hash of all results. A fault is a lane that differs from the scalar op, or a NaN, an
infinity, a zero or a sign that is not the library's.
"""

import math
import random
import struct
import sys

FUNCTIONS = ["exp", "exp2", "expm1", "tanh", "log", "log2", "log10", "log1p", "sin", "cos", "erf"]
LANES = 8
MOST_ULP = 4


def inputs(width, count):
    """Bit patterns, in a seeded order, so that ordinary and special lanes share vectors."""
    draw = random.Random(width)
    real, word, fraction, bias = ("f", "I", 23, 127) if width == 32 else ("d", "Q", 52, 1023)

    def bits(value):
        return struct.unpack(word, struct.pack(real, value))[0]

    exponents = [fraction + 1, fraction + 5, bias - 1, bias, bias + 1, bias + fraction - 1, bias + fraction + 2]
    edges = [0.0, math.inf, 1.0, 2.0, 4.0, 6.0, 10.0, 1000.0, 2.0**13, 2.0**20, 2.0 ** (1 - bias), 2.0**-fraction]
    edges += [math.sqrt(2), math.sqrt(0.5), math.log(2) / 2, *exponents, *(n * math.log(2) for n in exponents)]
    # The arguments that lose the most digits in the reduction.
    multiples = [n * math.pi / 2 for n in range(1, 5300 if width == 32 else 670_000)]
    if width == 32:
        multiples = [struct.unpack("f", struct.pack("f", x))[0] for x in multiples]
    edges += sorted(multiples, key=lambda x: abs(math.sin(2 * x)) / x)[:100]
    near = [max(bits(edge) + step, 0) for edge in edges for step in range(-2, 3)]
    words = [pattern | sign << (width - 1) for pattern in near for sign in (0, 1)]
    for _ in range(count):
        words += [draw.getrandbits(width), draw.getrandbits(draw.randint(1, fraction))]
        words += [bits(draw.uniform(-span, span)) for span in (1, 2, 7, 50, bias + fraction)]
        words += [bits(start + draw.uniform(-1, 1) * 2.0 ** draw.randint(-fraction, 22)) for start in (0, 1)]
    words += [0] * (-len(words) % LANES)
    draw.shuffle(words)
    return struct.pack(f"<{len(words)}{word}", *words)


def comparison(function, width, size):
    real, vector = f"f{width}", f"vector<{LANES}xf{width}>"
    return f"""
func.func @{function}_{real}() attributes {{no_inline}} {{
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %lanes = arith.constant {LANES} : index
  %size = arith.constant {size} : index
  %none = arith.constant 0 : i64
  %inputs = memref.get_global @inputs_{real} : memref<{size}x{real}>
  %results = memref.alloc() : memref<{size}x{real}>
  scf.for %i = %c0 to %size step %lanes {{
    %x = vector.load %inputs[%i] : memref<{size}x{real}>, {vector}
    %y = math.{function} %x fastmath<afn> : {vector}
    vector.store %y, %results[%i] : memref<{size}x{real}>, {vector}
  }}
  %totals:3 = scf.for %i = %c0 to %size step %c1 iter_args(%worst = %none, %faults = %none, %hash = %none)
      -> (i64, i64, i64) {{
    %x = memref.load %inputs[%i] : memref<{size}x{real}>
    %lane = memref.load %results[%i] : memref<{size}x{real}>
    %scalar = math.{function} %x fastmath<afn> : {real}
    %library = math.{function} %x : {real}
    %next:3 = func.call @tally_{real}(%lane, %scalar, %library, %worst, %faults, %hash)
        : ({real}, {real}, {real}, i64, i64, i64) -> (i64, i64, i64)
    scf.yield %next#0, %next#1, %next#2 : i64, i64, i64
  }}
  memref.dealloc %results : memref<{size}x{real}>
  // CHECK: {function} {real}
  // CHECK-SAME: ( {{{{[0-{MOST_ULP}]}}}}, 0,
  vector.print str "{function} {real} "
  %report = vector.from_elements %totals#0, %totals#1, %totals#2 : vector<3xi64>
  vector.print %report : vector<3xi64>
  return
}}"""


def tally(width):
    real, word = f"f{width}", f"i{width}"
    widen = "arith.extsi %bits : i32 to i64" if width == 32 else "arith.bitcast %bits : i64 to i64"
    return f"""
// All NaNs are alike.
func.func private @bits_{real}(%x: {real}) -> i64 {{
  %bits = arith.bitcast %x : {real} to {word}
  %wide = {widen}
  %is_nan = math.isnan %x : {real}
  %nan = arith.constant 0x7fffffffffffffff : i64
  %result = arith.select %is_nan, %nan, %wide : i64
  return %result : i64
}}

func.func private @tally_{real}(%lane: {real}, %scalar: {real}, %library: {real}, %worst: i64, %faults: i64, %hash: i64)
    -> (i64, i64, i64) attributes {{no_inline}} {{
  %ours = func.call @bits_{real}(%lane) : ({real}) -> i64
  %alone = func.call @bits_{real}(%scalar) : ({real}) -> i64
  %theirs = func.call @bits_{real}(%library) : ({real}) -> i64
  %difference = arith.subi %ours, %theirs : i64
  %distance = math.absi %difference : i64
  %next_worst = arith.maxui %worst, %distance : i64

  %zero = arith.constant 0.0 : {real}
  %is_zero = arith.cmpf ueq, %library, %zero : {real}
  %is_infinite = math.isinf %library : {real}
  %is_special = arith.ori %is_zero, %is_infinite : i1
  %is_off = arith.cmpi ne, %ours, %theirs : i64
  %is_wrong = arith.andi %is_special, %is_off : i1
  %is_uneven = arith.cmpi ne, %ours, %alone : i64
  %is_fault = arith.ori %is_wrong, %is_uneven : i1
  %fault = arith.extui %is_fault : i1 to i64
  %next_faults = arith.addi %faults, %fault : i64

  %prime = arith.constant 1000003 : i64
  %stirred = arith.muli %hash, %prime : i64
  %next_hash = arith.addi %stirred, %ours : i64
  return %next_worst, %next_faults, %next_hash : i64, i64, i64
}}"""


calls = []
for width in (32, 64):
    data = inputs(width, int(sys.argv[1]))
    size = len(data) * 8 // width
    print(f'memref.global "private" constant @inputs_f{width} : memref<{size}xf{width}> = dense<"0x{data.hex()}">')
    print(tally(width))
    for function in FUNCTIONS:
        print(comparison(function, width, size))
        calls.append(f"  func.call @{function}_f{width}() : () -> ()")
print("func.func @main() {", *calls, "  return", "}", sep="\n")
