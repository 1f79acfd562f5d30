"""A loop program, in no particular language.

Every tree of these nodes is a valid program: arrays are sized and shifted to fit their subscripts, and a name that is
not in scope stands for 1. So the shrinker may cut anywhere.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

BYTES = {"f64": 8, "f32": 4, "i64": 8, "i32": 4, "i16": 2, "i8": 1}


@dataclass(frozen=True)
class Expr:
    """`op` is `const`, `name`, `load`, `cast`, `call`, `select`, a predicate, or the name of an `arith` or `math` op.

    Arithmetic of type `index` never overflows. That of other integer types wraps around.
    """

    op: str
    type: str
    args: tuple[Expr, ...] = ()
    name: str = ""
    number: int = 0


@dataclass(frozen=True)
class Assign:
    """Declares a variable, or changes one that is in scope."""

    name: str
    value: Expr


@dataclass(frozen=True)
class Store:
    element: Expr
    value: Expr


@dataclass(frozen=True)
class Record:
    """Calls a function that mixes the value into a global."""

    value: Expr


@dataclass(frozen=True)
class If:
    condition: Expr
    then: Block
    otherwise: Block = ()
    affine: bool = False


LoopStyle = Literal["scf", "affine", "while", "parallel", "omp", "simd"]


@dataclass(frozen=True)
class Loop:
    """Counts from `lower` up to just below `upper`, or if `reverse` from just below `upper` down to `lower`."""

    counter: str
    lower: Expr
    upper: Expr
    body: Block
    step: int = 1
    reverse: bool = False
    # A style that the bounds or the body rule out falls back to "scf".
    style: LoopStyle = "scf"
    counter_type: str = "index"
    # The loop runs over a range this far away, and subtracts the distance again.
    distance: int = 0


Statement = Assign | Store | Record | If | Loop
Block = tuple[Statement, ...]
Storage = Literal["static", "dynamic", "local", "padded", "transposed", "spread", "backwards", "folded"]


@dataclass(frozen=True)
class Array:
    name: str
    type: str
    rank: int
    storage: Storage = "static"
    # An earlier array whose memory this one shares, starting `offset` elements in.
    overlaps: str = ""
    offset: int = 0


@dataclass(frozen=True)
class Parameter:
    name: str
    value: int
    known: bool = False


@dataclass(frozen=True)
class Kernel:
    seed: int
    family: str
    parameters: tuple[Parameter, ...]
    arrays: tuple[Array, ...]
    body: Block
    affine_accesses: bool = False
    # The type of the parameters, and of the arithmetic on bounds and subscripts.
    index_type: str = "index"
    # Whether the kernel makes its own views, rather than being given them.
    makes_views: bool = False


def const(number: int, type: str = "index") -> Expr:
    """An integer, or for a float type that many sixteenths."""
    return Expr("const", type, number=number)


def named(name: str, type: str = "index") -> Expr:
    return Expr("name", type, name=name)


def binary(op: str, left: Expr, right: Expr | int) -> Expr:
    return Expr(op, left.type, (left, const(right, left.type) if isinstance(right, int) else right))


def plus(index: Expr, number: int) -> Expr:
    if index.op == "const":
        return const(index.number + number)
    return binary("addi", index, number) if number else index


def cast(value: Expr, type: str) -> Expr:
    return value if value.type == type else Expr("cast", type, (value,))


def is_float(type: str) -> bool:
    return type.startswith("f")


def blocks(statement: Statement) -> tuple[Block, ...]:
    if isinstance(statement, If):
        return statement.then, statement.otherwise
    return (statement.body,) if isinstance(statement, Loop) else ()


def operands(statement: Statement) -> tuple[Expr, ...]:
    match statement:
        case Store(element, value):
            return element, value
        case If(condition):
            return (condition,)
        case Loop(_, lower, upper):
            return lower, upper
        case _:
            return (statement.value,)


def statements(block: Block) -> Iterator[Statement]:
    """Every statement of `block`, however deep."""
    for statement in block:
        yield statement
        for inner in blocks(statement):
            yield from statements(inner)


def parts(expr: Expr) -> Iterator[Expr]:
    yield expr
    for arg in expr.args:
        yield from parts(arg)


def accesses(block: Block) -> Iterator[Expr]:
    """Every element that `block` reads or writes."""
    exprs = (operand for statement in statements(block) for operand in operands(statement))
    return (part for expr in exprs for part in parts(expr) if part.op == "load")


def is_independent(loop: Loop, kernel: Kernel, variables: set[str]) -> bool:
    """Whether iterations plainly share nothing that they write, given the `variables` around the loop."""
    inner = list(statements(loop.body))
    if any(isinstance(each, Record) or (isinstance(each, Assign) and each.name in variables) for each in inner):
        return False
    written = {each.element.name for each in inner if isinstance(each, Store)}
    return not any(array.overlaps or array.storage == "folded" for array in kernel.arrays) and all(
        element.args[:1] == (named(loop.counter),) for element in accesses(loop.body) if element.name in written
    )
