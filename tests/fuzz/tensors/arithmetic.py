"""The meaning of `arith` and its kin, which is the same on scalars, vectors and tensors."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from random import Random

import numpy as np

from .builder import Meaning, Unfit
from .elements import BYTE_FLOATS, F16, F32, F64, FLOATS, I1, INDEX, INTEGERS, Array, Element, Tolerance, require
from .program import Type
from .relaxed import Exact, divide_exactly

erf = np.vectorize(math.erf, otypes=[np.float64])


def maximum(a: Array, b: Array) -> Array:
    """A NaN wins, and +0 is above -0."""
    return np.where(a == b, np.where(np.signbit(a), b, a), np.maximum(a, b))


def minimum(a: Array, b: Array) -> Array:
    return np.where(a == b, np.where(np.signbit(a), a, b), np.minimum(a, b))


def quotient(element: Element, a: Array, b: Array) -> Array:
    """Rounded toward zero."""
    require((b != 0) & ((a != element.lowest) | (b != -1)))
    return np.asarray((a - np.fmod(a, b)) // b)


def tolerance(element: Element) -> Tolerance:
    """For a function that is not correctly rounded. It may lose subnormals."""
    return Tolerance(2.0 ** (4 - element.precision), 2.0 ** (1 - element.bias))


def sum_tolerance(element: Element) -> Tolerance:
    """For a short sum of rounded terms near 1, which may cancel."""
    return Tolerance(2.0 ** (5 - element.precision), 2.0 ** (5 - element.precision))


def binary_ops(element: Element) -> dict[str, Meaning]:
    def unsigned(function: Callable[[Array, Array], Array]) -> Meaning:
        return lambda a, b: function(element.unsigned(a), element.unsigned(b))

    logic: dict[str, Meaning] = {"arith.andi": np.bitwise_and, "arith.ori": np.bitwise_or, "arith.xori": np.bitwise_xor}
    if element.kind == "bool":
        return logic
    if element.kind == "integer":
        return logic | {
            "arith.addi": np.add,
            "arith.subi": np.subtract,
            "arith.muli": np.multiply,
            "arith.maxsi": np.maximum,
            "arith.minsi": np.minimum,
            "arith.maxui": unsigned(np.maximum),
            "arith.minui": unsigned(np.minimum),
        }
    if element.kind == "complex":
        return {"complex.add": np.add, "complex.sub": np.subtract}
    if element in BYTE_FLOATS:
        raise Unfit
    return {
        "arith.addf": np.add,
        "arith.subf": np.subtract,
        "arith.mulf": np.multiply,
        "arith.divf": divide_exactly if isinstance(element, Exact) else np.divide,
        "arith.maximumf": maximum,
        "arith.minimumf": minimum,
    }


def binary_op(random: Random, element: Element) -> tuple[str, Callable[[Array, Array], Array]]:
    """Sums and differences are chosen more often, since they lose nothing of their operands."""
    ops = binary_ops(element)
    name = random.choices(list(ops), [4 if "add" in name or "sub" in name else 1 for name in ops])[0]
    return name, lambda a, b: element.fit(ops[name](a, b))


def comparison(random: Random, element: Element) -> tuple[str, Meaning]:
    if element.kind == "float":
        floats: dict[str, Meaning] = {"oeq": np.equal, "olt": np.less, "oge": np.greater_equal, "une": np.not_equal}
        name = random.choice(list(floats))
        return f"arith.cmpf {name},", floats[name]
    integers: dict[str, Meaning] = {"eq": np.equal, "ne": np.not_equal, "slt": np.less, "sge": np.greater_equal}
    name = random.choice(list(integers))
    return f"arith.cmpi {name},", integers[name]


def to_float(values: Array) -> Array:
    """Integers beyond a float64 would be rounded twice."""
    require(np.abs(values.astype(np.float64)) < 2.0**53)
    return values.astype(np.float64)


def to_integer(element: Element, values: Array) -> Array:
    require(np.abs(values) < element.highest)
    return np.asarray(np.trunc(values))


@dataclass(frozen=True)
class Conversion:
    name: str
    target: Element
    meaning: Meaning

    def text(self, operand: object, source: Type) -> str:
        return f"{self.name} {operand} : {source} to {source.of(self.target)}"


def conversions(source: Element) -> list[Conversion]:
    def same(values: Array) -> Array:
        return values

    def truncating(target: Element) -> Conversion:
        return Conversion("arith.fptosi", target, lambda values: to_integer(target, values))

    if source == I1:
        widened = [Conversion("arith.extui", target, same) for target in INTEGERS]
        return [*widened, Conversion("arith.extsi", INTEGERS[2], np.negative), Conversion("arith.uitofp", F32, same)]
    if source == INDEX:
        return [Conversion("arith.index_cast", target, same) for target in INTEGERS]
    if source in BYTE_FLOATS:
        return [Conversion("arith.extf", target, same) for target in (F16, F32, F64)]
    if source.kind == "integer":
        return [
            *(Conversion("arith.extsi", target, same) for target in INTEGERS if target.bits > source.bits),
            *(Conversion("arith.extui", target, source.unsigned) for target in INTEGERS if target.bits > source.bits),
            *(Conversion("arith.trunci", target, same) for target in (I1, *INTEGERS) if target.bits < source.bits),
            *(Conversion("arith.sitofp", target, to_float) for target in FLOATS),
            Conversion("arith.index_cast", INDEX, same),
        ]
    if source.kind == "float":
        narrower = [target for target in (*FLOATS, *BYTE_FLOATS) if target.bits < source.bits]
        return [
            *(Conversion("arith.extf", target, same) for target in FLOATS if target.bits > source.bits),
            *(Conversion("arith.truncf", target, same) for target in narrower),
            *map(truncating, INTEGERS),
        ]
    raise Unfit
