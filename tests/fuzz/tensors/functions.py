"""Steps for the ops that upstream's folders get wrong: `math`, `complex` and `affine.apply`."""

from collections.abc import Callable

import numpy as np

from .arithmetic import tolerance
from .builder import Builder, Meaning, Step
from .elements import C32, C64, F32, F64, FLOATS, INDEX, Array, require
from .linalg_named import EXACT, INEXACT, operands_text
from .program import scalar

REAL: dict[str, Meaning] = {"absf": np.abs, "roundeven": np.rint, "trunc": np.trunc}
REAL |= {name: EXACT[name] for name in ("ceil", "floor", "round", "sqrt")}
# Each part of these is a product, so it is right to a few units in its own last place, however small.
COMPLEX: dict[str, Meaning] = {"sin": np.sin, "cos": np.cos, "exp": np.exp, "neg": np.negative, "conj": np.conj}


def math_function(b: Builder) -> None:
    source = b.any_tensor(FLOATS)
    name, meaning = b.random.choice(list((REAL | INEXACT).items()))
    allowed = tolerance(source.element) if name in INEXACT else None
    b.op(f"math.{name} {source} : {source.type}", source.type, meaning, source, tolerance=allowed)


def math_atan2(b: Builder) -> None:
    y = b.any_tensor((F32, F64)) if b.chance(0.5) else b.exactly(scalar(b.element((F32, F64))))
    x = b.exactly(y.type)
    b.op(f"math.atan2 {y}, {x} : {y.type}", y.type, np.arctan2, y, x, tolerance=tolerance(y.element))


def complex_function(b: Builder) -> None:
    type = b.type(b.element((C32, C64)), b.shape((0, 1, 1)))
    parts = [
        b.random.uniform(-4, 4) * b.random.choice([1, 1, 1e-4, 1e-20, 0]) for _ in range(2 * sum(type.shape or [1]))
    ]
    source, target = b.given(type, np.array(parts).view(np.complex128).reshape(type.shape)), b.empty(type)
    (name, meaning), element = b.random.choice(list(COMPLEX.items())), type.element
    argument, old, result = (b.fresh("%z") for _ in range(3))
    text = (
        f"linalg.map {operands_text([source], [target])} ({argument}: {element}, {old}: {element}) {{\n"
        f"  {result} = complex.{name} {argument} : {element}\n  linalg.yield {result} : {element}\n}}"
    )
    b.op(text, type, meaning, source, tolerance=tolerance(element.part))


def affine_expression(b: Builder, depth: int, divisor: int) -> tuple[str, Callable[[int], int]]:
    """One number is used throughout, which makes sums that look like remainders."""
    if depth == 0:
        return "d0", lambda x: x
    text, left = affine_expression(b, depth - 1, divisor)
    other, right = affine_expression(b, b.random.randrange(depth), divisor)
    factor, offset = b.random.choice([divisor, -divisor]), b.random.choice([-1, 1])
    forms: dict[str, Callable[[int], int]] = {
        f"({other} + {text})": lambda x: right(x) + left(x),
        f"({other} - {text})": lambda x: right(x) - left(x),
        f"({text} + {offset})": lambda x: left(x) + offset,
        f"(({text} floordiv {divisor}) * {factor})": lambda x: left(x) // divisor * factor,
        f"(({text} floordiv {divisor}) * {factor} + {offset})": lambda x: left(x) // divisor * factor + offset,
        f"({text} ceildiv {divisor})": lambda x: -(-left(x) // divisor),
        f"({text} mod {divisor})": lambda x: left(x) % divisor,
    }
    return b.random.choice(list(forms.items()))


def affine_apply(b: Builder) -> None:
    source = b.exactly(scalar(INDEX))
    text, function = affine_expression(b, b.random.randint(1, 3), b.random.choice([2, 3, 4]))

    def meaning(x: Array) -> int:
        require(abs(int(x)) < 2**40)
        return function(int(x))

    b.op(f"affine.apply affine_map<(d0) -> ({text})>({source})", source.type, meaning, source)


STEPS: list[Step] = [math_function, math_atan2, complex_function, affine_apply]
