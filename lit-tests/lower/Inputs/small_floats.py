"""Writes a program that converts to and from each small float, and prints how many results differ from a table's."""

import math
import struct
from bisect import bisect_left
from typing import NamedTuple


class Format(NamedTuple):
    name: str
    exponent_bits: int
    mantissa_bits: int
    bias: int
    kind: str

    @property
    def top(self) -> int:
        """The number of magnitudes, which is also the sign bit."""
        return 1 << (self.exponent_bits + self.mantissa_bits)

    @property
    def bits(self) -> int:
        return self.exponent_bits + self.mantissa_bits + (self.kind != "unsigned")

    @property
    def finite_count(self) -> int:
        return self.top - {"ieee": 1 << self.mantissa_bits, "nan": 1, "unsigned": 1}.get(self.kind, 0)

    def magnitude(self, code: int) -> float:
        """What `code` would be worth if no pattern were special."""
        exponent, mantissa = divmod(code, 1 << self.mantissa_bits)
        if exponent == 0 and self.kind != "unsigned":
            return math.ldexp(mantissa, 1 - self.bias - self.mantissa_bits)
        return math.ldexp(mantissa + (1 << self.mantissa_bits), exponent - self.bias - self.mantissa_bits)

    def value(self, pattern: int) -> float:
        negative, code = divmod(pattern, self.top)
        if code >= self.finite_count:
            size = math.inf if self.kind == "ieee" and code == self.finite_count else math.nan
        else:
            size = math.nan if self.kind == "fnuz" and pattern == self.top else self.magnitude(code)
        return -size if negative else size

    def rounded(self, x: float) -> float:
        if math.isnan(x):
            return x
        code = bisect_left(range(self.finite_count), abs(x), key=self.magnitude)
        if code > 0:
            middle = (self.magnitude(code - 1) + self.magnitude(code)) / 2
            code -= abs(x) < middle or (abs(x) == middle and code % 2 == 1 and self.mantissa_bits > 0)
        if code == self.finite_count:
            return math.copysign({"ieee": math.inf, "finite": self.magnitude(code - 1)}.get(self.kind, math.nan), x)
        is_unsigned = self.kind == "unsigned" or (self.kind == "fnuz" and code == 0)
        return self.magnitude(code) if is_unsigned else math.copysign(self.magnitude(code), x)


FORMATS = [
    Format("f4E2M1FN", 2, 1, 1, "finite"),
    Format("f6E2M3FN", 2, 3, 1, "finite"),
    Format("f6E3M2FN", 3, 2, 3, "finite"),
    Format("f8E3M4", 3, 4, 3, "ieee"),
    Format("f8E4M3", 4, 3, 7, "ieee"),
    Format("f8E4M3FN", 4, 3, 7, "nan"),
    Format("f8E4M3FNUZ", 4, 3, 8, "fnuz"),
    Format("f8E4M3B11FNUZ", 4, 3, 11, "fnuz"),
    Format("f8E5M2", 5, 2, 15, "ieee"),
    Format("f8E5M2FNUZ", 5, 2, 16, "fnuz"),
    Format("f8E8M0FNU", 8, 0, 127, "unsigned"),
    Format("tf32", 8, 10, 127, "ieee"),
]


def check(name: str, source: str, inputs: bytes, steps: str, wanted: list[float]) -> str:
    """A function that takes each input `%x` through `steps` to the f64 `%y`, and counts the mistakes."""
    ins, outs = f"memref<{len(wanted)}x{source}>", f"memref<{len(wanted)}xf64>"
    return f"""
memref.global "private" @{name}_in : {ins} = dense<"0x{inputs.hex()}">
memref.global "private" @{name}_out : {outs} = dense<"0x{struct.pack(f"<{len(wanted)}d", *wanted).hex()}">
func.func @{name}(%before: i32) -> i32 {{
  %ins = memref.get_global @{name}_in : {ins}
  %outs = memref.get_global @{name}_out : {outs}
  %count = affine.for %i = 0 to {len(wanted)} iter_args(%sum = %before) -> i32 {{
    %x = affine.load %ins[%i] : {ins}
    %wanted = affine.load %outs[%i] : {outs}
    {steps}
    %got_bits = arith.bitcast %y : f64 to i64
    %wanted_bits = arith.bitcast %wanted : f64 to i64
    %differs = arith.cmpi ne, %got_bits, %wanted_bits : i64
    %got_number = arith.cmpf ord, %y, %y : f64
    %wanted_number = arith.cmpf ord, %wanted, %wanted : f64
    %matters = arith.ori %got_number, %wanted_number : i1
    %wrong = arith.andi %differs, %matters : i1
    %one = arith.extui %wrong : i1 to i32
    %next = arith.addi %sum, %one : i32
    affine.yield %next : i32
  }}
  return %count : i32
}}"""


def checks(small: Format) -> dict[str, str]:
    name, found = small.name, {}
    codes = sorted({*range(min(256, small.top)), *range(0, small.top, 997), *range(small.top)[-1030:]})
    patterns = codes + [code + small.top for code in codes if small.kind != "unsigned"]
    widen = f"\n    %y = arith.extf %small : {name} to f64"
    steps = (
        f"%bits = arith.trunci %x : i32 to i{small.bits}\n    %small = arith.bitcast %bits : i{small.bits} to {name}"
    )
    packed = struct.pack(f"<{len(patterns)}i", *patterns)
    found["widen"] = check(f"widen_{name}", "i32", packed, steps + widen, [small.value(it) for it in patterns])
    middles = [(small.magnitude(code) + small.magnitude(code + 1)) / 2 for code in codes if code < small.finite_count]
    for source, letter, nudge in [("f32", "f", 2**-23), ("f64", "d", 2**-52)]:
        sizes = [0.0, 1e-44, 3e38, math.inf] + [it * factor for it in middles for factor in (1 - nudge, 1, 1 + nudge)]
        numbers = sizes + [-size for size in sizes] + ([] if small.kind == "finite" else [math.nan])
        packed = struct.pack(f"<{len(numbers)}{letter}", *numbers)
        wanted = [small.rounded(x) for (x,) in struct.iter_unpack(f"<{letter}", packed)]
        steps = f"%small = arith.truncf %x : {source} to {name}"
        found[source] = check(f"{source}_{name}", source, packed, steps + widen, wanted)
    return found


def main() -> None:
    calls = []
    for small in FORMATS:
        last = "%zero"
        for kind, text in checks(small).items():
            print(text)
            calls.append(f"  %{kind}_{small.name} = call @{kind}_{small.name}({last}) : (i32) -> i32")
            last = f"%{kind}_{small.name}"
        calls.append(f"  vector.print {last} : i32")
    print("func.func @main() {\n  %zero = arith.constant 0 : i32", *calls, "  return\n}", sep="\n")
    print(f"// CHECK-COUNT-{len(FORMATS)}: {{{{^0$}}}}")


main()
