"""Programs of many loop nests. The kinds take turns, and each nest draws its own bounds, arrays and constant."""

import random
from collections.abc import Callable
from dataclasses import dataclass

SIDE = 512
MATRIX = f"memref<{SIDE}x{SIDE}xf64>"
MATRICES = [f"%m{index}" for index in range(8)]


@dataclass(frozen=True)
class Nest:
    depth: int
    # Reads the matrices `%A` and `%B` and the scalar `%c`, and writes `%C`.
    body: list[str]


def load(name: str, matrix: str, subscripts: str) -> str:
    return f"%{name} = affine.load %{matrix}[{subscripts}] : {MATRIX}"


def store(name: str, subscripts: str) -> str:
    return f"affine.store %{name}, %C[{subscripts}] : {MATRIX}"


def compute(name: str, op: str, left: str, right: str) -> str:
    return f"%{name} = arith.{op} %{left}, %{right} fastmath<contract> : f64"


def contraction(draw: random.Random) -> Nest:
    factors = [load("a", "A", draw.choice(["%i, %k", "%k, %i"])), load("b", "B", draw.choice(["%k, %j", "%j, %k"]))]
    update = [
        load("old", "C", "%i, %j"),
        compute("product", "mulf", "a", "b"),
        compute("sum", "addf", "old", "product"),
    ]
    return Nest(3, [*factors, *update, store("sum", "%i, %j")])


def stencil(draw: random.Random) -> Nest:
    neighbours = [(row, column) for row in (-1, 0, 1) for column in (-1, 0, 1) if row or column]
    points = draw.sample(neighbours, draw.randint(2, 8))
    body = [load("sum0", "A", "%i, %j")]
    for index, (row, column) in enumerate(points):
        body.append(load(f"point{index}", "A", f"%i + {row}, %j + {column}"))
        body.append(compute(f"sum{index + 1}", "addf", f"sum{index}", f"point{index}"))
    return Nest(2, [*body, compute("scaled", "mulf", f"sum{len(points)}", "c"), store("scaled", "%i, %j")])


def elementwise(draw: random.Random) -> Nest:
    inputs = [load("a", "A", "%i, %j"), load("b", "B", "%i, %j"), compute("scaled", "mulf", "a", "c")]
    combined = compute("result", draw.choice(["addf", "subf", "mulf", "divf"]), "scaled", "b")
    return Nest(2, [*inputs, combined, store("result", "%i, %j")])


def reduction(draw: random.Random) -> Nest:
    """Sums rows or columns into the first row of `%C`."""
    term = [load("a", "A", draw.choice(["%i, %j", "%j, %i"])), compute("square", "mulf", "a", "a")]
    return Nest(2, [*term, load("old", "C", "0, %i"), compute("sum", "addf", "old", "square"), store("sum", "0, %i")])


KINDS: list[Callable[[random.Random], Nest]] = [contraction, stencil, elementwise, reduction]


def nest_lines(number: int) -> list[str]:
    draw = random.Random(number)
    nest = KINDS[number % len(KINDS)](draw)
    body = "\n".join(nest.body)
    for name, value in zip(["%A", "%B", "%C", "%c"], [*draw.sample(MATRICES, 3), f"%c{number}"], strict=True):
        body = body.replace(name, value)
    loops = [f"affine.for %{counter} = 1 to {draw.randint(SIDE // 2, SIDE - 1)} {{" for counter in "ijk"[: nest.depth]]
    return [f"%c{number} = arith.constant {draw.uniform(0.1, 2):.6f} : f64", *loops, body, "}" * nest.depth]


def function(name: str, nests: range, is_repeated: bool = False) -> str:
    arguments = ", ".join(f"{matrix}: {MATRIX}" for matrix in MATRICES)
    lines = [line for number in nests for line in nest_lines(number)]
    if is_repeated:
        lines = ["affine.for %step = 0 to 10 {", *lines, "}"]
    return "\n".join([f"func.func @{name}({arguments}) {{", *lines, "return", "}", ""])


def many_functions(nests: int) -> str:
    return "".join(function(f"nest{number}", range(number, number + 1)) for number in range(nests))


def one_function(nests: int) -> str:
    """The nests share eight matrices, so each depends on many before it."""
    return function("nests", range(nests))


def one_loop(nests: int) -> str:
    return function("nests", range(nests), is_repeated=True)
