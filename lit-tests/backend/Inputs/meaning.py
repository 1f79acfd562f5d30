"""What the ssa dialect's operations mean, in Python's exact integers and fractions. Values are bit patterns."""

import math
import operator
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

Real = Fraction | float  # A float only for infinities and NaN.


def signed(bits: int, width: int) -> int:
    return bits - (bits >> (width - 1) << width)


def toward_zero(lhs: int, rhs: int) -> int:
    return math.trunc(Fraction(lhs, rhs))


def as_signed(apply: Callable[[int, int], int]) -> Callable[[int, int, int], int]:
    return lambda a, b, w: apply(signed(a, w), signed(b, w))


def as_unsigned(apply: Callable[[int, int], int]) -> Callable[[int, int, int], int]:
    return lambda a, b, _: apply(a, b)


INT_BINARY: dict[str, Callable[[int, int, int], int]] = {
    **{name: as_unsigned(getattr(operator, f"__{name}__")) for name in ["add", "sub", "mul", "and", "or", "xor"]},
    "smulhi": lambda a, b, w: signed(a, w) * signed(b, w) >> w,
    "umulhi": lambda a, b, w: a * b >> w,
    "sdiv": as_signed(toward_zero),
    "udiv": as_unsigned(operator.floordiv),
    "srem": as_signed(lambda a, b: a - b * toward_zero(a, b)),
    "urem": as_unsigned(operator.mod),
    "shl": as_unsigned(operator.lshift),
    "lshr": as_unsigned(operator.rshift),
    "ashr": lambda a, b, w: signed(a, w) >> b,
    "smin": as_signed(min),
    "smax": as_signed(max),
    "umin": as_unsigned(min),
    "umax": as_unsigned(max),
}
INT_UNARY: dict[str, Callable[[int, int], int]] = {
    "abs": lambda a, w: abs(signed(a, w)),
    "clz": lambda a, w: w - a.bit_length(),
    "ctz": lambda a, w: (a & -a).bit_length() - 1 if a else w,
    "popcount": lambda a, _: a.bit_count(),
    "byteswap": lambda a, w: int.from_bytes(a.to_bytes(w // 8, "big"), "little"),
    "bitreverse": lambda a, w: int(f"{a:0{w}b}"[::-1], 2),
}
ORDERS = {name: getattr(operator, name) for name in ["lt", "le", "gt", "ge"]}
INT_COMPARE: dict[str, Callable[[int, int, int], int]] = {
    "eq": as_unsigned(operator.eq),
    "ne": as_unsigned(operator.ne),
    **{f"s{name}": as_signed(order) for name, order in ORDERS.items()},
    **{f"u{name}": as_unsigned(order) for name, order in ORDERS.items()},
}


@dataclass(frozen=True)
class Format:
    name: str
    width: int
    fraction: int

    @property
    def sign(self) -> int:
        return 1 << (self.width - 1)

    @property
    def infinity(self) -> int:
        return self.sign - (1 << self.fraction)

    @property
    def nan(self) -> int:
        return self.infinity | 1 << (self.fraction - 1)

    @property
    def bias(self) -> int:
        return self.infinity >> (self.fraction + 1)

    def value(self, bits: int) -> Real:
        sign, magnitude = (-1 if bits & self.sign else 1), bits & (self.sign - 1)
        if magnitude >= self.infinity:
            return sign * math.inf if magnitude == self.infinity else math.nan
        exponent = max(magnitude >> self.fraction, 1)
        significand = magnitude - ((exponent - 1) << self.fraction)
        return sign * significand * Fraction(2) ** (exponent - self.bias - self.fraction)

    def bits(self, value: Real, negative_zero: bool = False) -> int:
        """Rounds to nearest, with ties to even."""
        if is_nan(value):
            return self.nan
        sign = self.sign if value < 0 or (value == 0 and negative_zero) else 0
        if isinstance(value, float) or value == 0:
            return sign | (self.infinity if value else 0)
        size = abs(value)
        log = size.numerator.bit_length() - size.denominator.bit_length()
        exponent = max(log - (size < Fraction(2) ** log) + self.bias, 1)
        significand = round(size / Fraction(2) ** (exponent - self.bias - self.fraction))
        return sign | min(((exponent - 1) << self.fraction) + significand, self.infinity)

    def is_negative(self, bits: int) -> bool:
        return bits >= self.sign

    def exact(self, apply: Callable[..., Real], *operands: int) -> Real:
        """Beside an infinity or a NaN, only the sign of a finite value matters, and whether it is zero."""
        values = [self.value(operand) for operand in operands]
        if any(isinstance(value, float) for value in values):
            values = [v if isinstance(v, float) else float((v > 0) - (v < 0)) for v in values]
        return apply(*values)

    def add(self, a: int, b: int) -> int:
        return self.bits(self.exact(operator.add, a, b), self.is_negative(a & b))

    def divide(self, a: int, b: int) -> int:
        if self.value(b) == 0:
            return self.bits(self.exact(operator.mul, a, self.infinity | b))
        return self.bits(self.exact(operator.truediv, a, b), self.is_negative(a ^ b))

    def fma(self, a: int, b: int, c: int) -> int:
        return self.bits(self.exact(lambda x, y, z: x * y + z, a, b, c), self.is_negative((a ^ b) & c))

    def extreme(self, pick: Callable[..., int], ignores_nan: bool, a: int, b: int) -> int:
        numbers = [bits for bits in (a, b) if not is_nan(self.value(bits))]
        if len(numbers) < (1 if ignores_nan else 2):
            return self.nan
        return pick(numbers, key=lambda bits: (self.value(bits), not self.is_negative(bits)))

    def whole(self, rounding: Callable[[Fraction], int], a: int) -> int:
        value = self.value(a)
        return self.bits(value if isinstance(value, float) else Fraction(rounding(value)), self.is_negative(a))

    def sqrt(self, a: int) -> int:
        value = self.value(a)
        if isinstance(value, float) or value <= 0:
            return self.nan if value < 0 else a
        scale = 1 << (self.bias + 2 * self.fraction + 8)
        return self.bits(Fraction(math.isqrt(int(value * scale * scale)), scale))


def is_nan(value: Real) -> bool:
    return isinstance(value, float) and math.isnan(value)


FORMATS = [Format("f16", 16, 10), Format("bf16", 16, 7), Format("f32", 32, 23), Format("f64", 64, 52)]
QUAD = Format("f128", 128, 112)
FLOAT_BINARY: dict[str, Callable[[Format, int, int], int]] = {
    "fadd": Format.add,
    "fsub": lambda f, a, b: f.add(a, b ^ f.sign),
    "fmul": lambda f, a, b: f.bits(f.exact(operator.mul, a, b), f.is_negative(a ^ b)),
    "fdiv": Format.divide,
    "minimum": lambda f, a, b: f.extreme(min, False, a, b),
    "maximum": lambda f, a, b: f.extreme(max, False, a, b),
    "minnum": lambda f, a, b: f.extreme(min, True, a, b),
    "maxnum": lambda f, a, b: f.extreme(max, True, a, b),
    "copysign": lambda f, a, b: a & ~f.sign | b & f.sign,
}
FLOAT_UNARY: dict[str, Callable[[Format, int], int]] = {
    "fneg": lambda f, a: a ^ f.sign,
    "fabs": lambda f, a: a & ~f.sign,
    "sqrt": Format.sqrt,
    "floor": lambda f, a: f.whole(math.floor, a),
    "ceil": lambda f, a: f.whole(math.ceil, a),
    "ftrunc": lambda f, a: f.whole(math.trunc, a),
    "roundeven": lambda f, a: f.whole(round, a),
}
FLOAT_PREDICATES = ["ord", "uno", *(kind + order for kind in "ou" for order in ["eq", "ne", *ORDERS])]


def float_compare(predicate: str, lhs: Real, rhs: Real) -> bool:
    if is_nan(lhs) or is_nan(rhs):
        return predicate.startswith("u")
    return predicate == "ord" or (predicate != "uno" and getattr(operator, predicate[1:])(lhs, rhs))
