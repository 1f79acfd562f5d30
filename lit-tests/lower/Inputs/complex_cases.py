"""Writes a program that applies complex ops to hard operands, with a check of each part to six digits."""

import cmath
import math
from fractions import Fraction

INF = math.inf


def quotient(x: complex, y: complex) -> complex:
    a, b, c, d = map(Fraction, (x.real, x.imag, y.real, y.imag))
    return complex((a * c + b * d) / (c * c + d * d), (b * c - a * d) / (c * c + d * d))


HARD_QUOTIENTS = [
    (1 + 2j, 3 - 4j),
    (1e308 + 1e308j, 1e308 - 1e307j),
    (1e307 + 1e-307j, 1e204 + 1e-204j),
    (2.0**1023 + 2.0**-1023 * 1j, 2.0**677 + 2.0**-677 * 1j),
    (5e-324 + 5e-324j, 1e-323 + 5e-324j),
    (2.0**-347 + 2.0**-54 * 1j, 2.0**-1037 + 2.0**-1058 * 1j),
]
CASES: list[tuple[str, str, tuple[complex, ...], complex]] = [
    *[("div", "f64", pair, quotient(*pair)) for pair in HARD_QUOTIENTS],
    ("div", "f32", (3e38 + 3e38j, 3e38 - 1e38j), quotient(3 + 3j, 3 - 1j)),
    ("div", "f64", (1 - 1j, 0j), complex(INF, -INF)),
    ("div", "f32", (complex(INF, INF), 2 + 1j), complex(INF, INF)),
    ("div", "f64", (2 + 1j, complex(INF, INF)), complex(0, -0.0)),
    *[
        (name, ty, (z,), getattr(cmath, name)(z))
        for name in ["exp", "log", "sqrt", "sin", "cos", "tan", "tanh"]
        for ty, z in [("f64", 1e-20 + 2e-20j), ("f32", -0.75 + 2.5j), ("f128", 0.5 - 1.5j)]
    ],
    ("tan", "f64", (1 + 1000j,), 1j),
    ("sqrt", "f64", (1e308 + 1.5e308j,), cmath.sqrt(1e308 + 1.5e308j)),
    ("exp", "f64", (1000 + 0j,), complex(INF, 0)),
    ("expm1", "f64", (1e-20 + 1e-9j,), 1e-20 - 0.5e-18 + 1e-9j),
    ("expm1", "f32", (2 + 1j,), cmath.exp(2 + 1j) - 1),
    ("log1p", "f64", (1e-20 + 1e-9j,), 1e-20 + 0.5e-18 + 1e-9j),
    ("log1p", "f64", (-3 + 1e300j,), cmath.log(-2 + 1e300j)),
    ("rsqrt", "f64", (3 + 4j,), 1 / (2 + 1j)),
    ("sign", "f64", (1.5e308 - 1.5e308j,), (1 - 1j) / math.sqrt(2)),
    ("sign", "f32", (complex(-INF, 5),), -1 + 0j),
    ("sign", "f32", (0j,), 0j),
    ("pow", "f64", (0j, 0j), 1 + 0j),
    ("pow", "f32", (0j, 1 - 1j), 0j),
    ("pow", "f32", (0j, -1 + 0j), complex(math.nan, math.nan)),
    ("pow", "f64", (2 + 0j, 10 + 0j), 1024 + 0j),
    ("pow", "f32", (1 + 2j, 0.5 - 1j), (1 + 2j) ** (0.5 - 1j)),
    ("atan2", "f64", (1e-20 + 2e-20j, 1 + 0j), 1e-20 + 2e-20j),
    ("atan2", "f64", (1e200 + 1e180j, -1e200 + 0j), 0.75 * math.pi - 0.5e-20j),
    ("mul", "f16", (1 + 2j, 3 + 4j), -5 + 10j),
]


def constant(name: str, number: complex, ty: str) -> str:
    def part(value: float) -> str:
        infinity = {"f32": ["0x7F800000", "0xFF800000"], "f64": ["0x7FF0000000000000", "0xFFF0000000000000"]}
        return f"{infinity[ty][value < 0] if math.isinf(value) else f'{value:.17e}'} : {ty}"

    return f"  {name} = complex.constant [{part(number.real)}, {part(number.imag)}] : complex<{ty}>"


def show(case: int, ty: str, wanted: complex) -> None:
    for part, value in [("re", wanted.real), ("im", wanted.imag)]:
        name = f"%{part}{case}"
        print(f"  {name} = complex.{part} %z{case} : complex<{ty}>")
        if ty == "f128":
            print(f"  {name}_short = arith.truncf {name} : f128 to f64")
        print(f"  vector.print {name}_short : f64" if ty == "f128" else f"  vector.print {name} : {ty}")
        print(f"  // CHECK-NEXT: {{{{^}}}}{value:g}{{{{$}}}}")


def main() -> None:
    print('func.func @main() {\n  vector.print str "start\\n"\n  // CHECK: start')
    for case, (name, ty, operands, wanted) in enumerate(CASES):
        names = [f"%x{case}_{place}" for place in range(len(operands))]
        print(*(constant(it, number, ty) for it, number in zip(names, operands, strict=True)), sep="\n")
        print(f"  %z{case} = complex.{name} {', '.join(names)} : complex<{ty}>")
        show(case, ty, wanted)
    for case, power in enumerate([0, 5, -3], len(CASES)):
        print(constant(f"%x{case}", 1 + 2j, "f64"), f"  %n{case} = arith.constant {power} : i32", sep="\n")
        print(f"  %z{case} = complex.powi %x{case}, %n{case} : complex<f64>, i32")
        show(case, "f64", (1 + 2j) ** power)
    print("  return\n}")


main()
