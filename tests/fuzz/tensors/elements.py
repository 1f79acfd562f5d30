"""Element types. The oracle holds every integer in an int64 and every float in a float64, and rounds after each op."""

from dataclasses import dataclass
from functools import cache
from random import Random
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]
Shape = tuple[int, ...]


class Tolerance(NamedTuple):
    """A result may be off by `absolute + relative * |x|`, and a zero may have either sign."""

    relative: float
    absolute: float


class Undefined(Exception):
    """The specification does not fix one result for these operands, so the program is of no use."""


def require(condition: ArrayLike) -> None:
    if not np.all(condition):
        raise Undefined


@dataclass(frozen=True)
class Element:
    name: str
    kind: Literal["bool", "integer", "float", "complex"]
    bits: int
    # Of a float, or of each part of a complex number: the bits of its significand, with the hidden one.
    precision: int = 0
    has_infinity: bool = True

    def __str__(self) -> str:
        return self.name

    @property
    def width(self) -> int:
        """In bytes."""
        return 1 << ((self.bits - 1) // 8).bit_length()

    @property
    def lowest(self) -> int:
        return -(1 << (self.bits - 1))

    @property
    def highest(self) -> int:
        return (1 << (self.bits - 1)) - 1

    @property
    def bias(self) -> int:
        return (1 << (self.bits - self.precision - 1)) - 1

    @property
    def largest(self) -> float:
        # Without infinities, the top exponent holds numbers too, all but the last of them.
        if not self.has_infinity:
            return (2 - 2.0 ** (2 - self.precision)) * 2.0 ** (self.bias + 1)
        return (2 - 2.0 ** (1 - self.precision)) * 2.0**self.bias

    @property
    def part(self) -> "Element":
        return F32 if self.bits == 64 else F64

    def fit(self, values: ArrayLike) -> Array:
        """Wraps integers around, and rounds floats to the nearest, with ties to even."""
        array = np.asarray(values)
        if self.kind == "bool":
            return np.asarray(array.astype(np.int64) & 1)
        if self.kind == "integer":
            return np.asarray(array.astype(np.int64) << (64 - self.bits) >> (64 - self.bits))
        if self.kind == "complex":
            return array.astype(f"c{self.width}").astype(np.complex128)
        if self in (F16, F32, F64):
            return array.astype(f"f{self.width}").astype(np.float64)
        array = array.astype(np.float64)
        unit = np.ldexp(1.0, np.maximum(np.frexp(array)[1], 2 - self.bias) - self.precision)
        rounded: Array = np.rint(array / unit) * unit
        overflowed: Array = rounded * (np.inf if self.has_infinity else np.nan)
        return np.where(np.abs(rounded) > self.largest, overflowed, rounded)

    def unsigned(self, values: Array) -> Array:
        return np.asarray(np.asarray(values).astype(np.uint64) & np.uint64((1 << self.bits) - 1))

    def encode(self, values: Array) -> Array:
        """The elements as they lie in memory."""
        if self.kind != "float":
            return values.astype(f"{'c' if self.kind == 'complex' else 'i'}{self.width}")
        if self == BF16:
            return np.asarray(values.astype(np.float32).view(np.uint32) >> 16).astype(np.uint16)
        if self.bits > 8:
            return values.astype(f"f{self.width}")
        # The positive half of the table is sorted, with its NaNs last.
        codes = np.where(np.isnan(values), 127, np.searchsorted(byte_values(self)[:128], np.abs(values)))
        return np.asarray(codes + 128 * np.signbit(values)).astype(np.uint8)

    def decode(self, memory: bytes) -> Array:
        if self == BF16:
            return self.fit((np.frombuffer(memory, np.uint16).astype(np.uint32) << 16).view(np.float32))
        if self.kind == "float" and self.bits == 8:
            return np.asarray(byte_values(self)[np.frombuffer(memory, np.uint8)])
        letter = {"float": "f", "complex": "c"}.get(self.kind, "i")
        return self.fit(np.frombuffer(memory, f"{letter}{self.width}"))

    def literal(self, value: Any) -> str:
        if self.kind == "bool":
            return "true" if value else "false"
        if self.kind == "integer":
            return str(int(value))
        if self.kind == "complex":
            return f"({self.part.literal(value.real)}, {self.part.literal(value.imag)})"
        if not np.isfinite(value):
            return f"0x{int.from_bytes(self.encode(np.array([value])).tobytes(), 'little'):X}"
        text = repr(float(value))
        return text if "." in text else text.replace("e", ".0e")

    def dense(self, values: Array) -> str:
        def nested(item: Any) -> str:
            return f"[{', '.join(map(nested, item))}]" if isinstance(item, list) else self.literal(item)

        if values.size == 0:
            return "dense<>"
        is_splat = values.tobytes() == values.flat[0].tobytes() * values.size
        return f"dense<{nested(values.flat[0] if is_splat else values.tolist())}>"

    def edges(self) -> list[float]:
        """The values at which folders and lowerings go wrong."""
        if self.kind == "integer":
            return [0, 1, -1, self.lowest, self.highest, self.lowest + 1, 100, -100]
        tiniest = 2.0 ** (2 - self.bias - self.precision)
        return [0.0, -0.0, 1.0, -1.0, 0.25, 2.5, np.inf, -np.inf, np.inf, -np.inf, np.nan, self.largest, tiniest]

    def sample(self, random: Random, shape: Shape) -> Array:
        count = int(np.prod(shape))
        if self.kind == "complex":
            parts = self.part.sample(random, (count, 2))
            return np.ascontiguousarray(parts).view(np.complex128).reshape(shape)
        style = random.random()
        values: list[float]
        if self.kind == "bool":
            values = [random.getrandbits(1) for _ in range(count)] if style < 0.8 else [random.getrandbits(1)] * count
        elif style < 0.15:
            values = [random.choice([0, 1, random.choice(self.edges())])] * count
        elif style < 0.3:
            values = random.choices(random.sample(self.edges(), random.choice([2, 4, 8])), k=count)
        elif style < 0.5 and self.kind == "integer":
            values = [random.randint(self.lowest, self.highest) for _ in range(count)]
        elif style < 0.5:
            values = [random.uniform(-8, 8) for _ in range(count)]
        else:
            values = random.choices(range(-20, 21), k=count)
        return self.fit(values).reshape(shape)


@cache
def byte_values(element: Element) -> Array:
    """What each of the 256 codes of an 8-bit float stands for."""
    exponent, fraction = np.divmod(np.arange(128), 1 << (element.precision - 1))
    significand = fraction / (1 << (element.precision - 1)) + (exponent > 0)
    values = np.ldexp(significand, np.maximum(exponent, 1) - element.bias)
    beyond = np.where((fraction == 0) & element.has_infinity, np.inf, np.nan)
    values = np.where(values > element.largest, beyond, values)
    return np.concatenate([values, -values])


I1 = Element("i1", "bool", 1)
I8, I16, I32, I48, I64 = (Element(f"i{bits}", "integer", bits) for bits in (8, 16, 32, 48, 64))
INDEX = Element("index", "integer", 64)
F16, BF16 = Element("f16", "float", 16, 11), Element("bf16", "float", 16, 8)
F32, F64 = Element("f32", "float", 32, 24), Element("f64", "float", 64, 53)
E4M3, E5M2 = Element("f8E4M3FN", "float", 8, 4, has_infinity=False), Element("f8E5M2", "float", 8, 3)
C32, C64 = Element("complex<f32>", "complex", 64, 24), Element("complex<f64>", "complex", 128, 53)

INTEGERS = (I8, I16, I32, I64)
FLOATS = (F16, BF16, F32, F64)
NUMBERS = (*INTEGERS, *FLOATS)
BYTE_FLOATS = (E4M3, E5M2)
EVERY = (I1, *NUMBERS, INDEX, *BYTE_FLOATS, C32, C64)
BY_NAME = {element.name: element for element in (*EVERY, I48)}
