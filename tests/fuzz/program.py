"""A loop program, in no particular language.

Every tree of these nodes is a valid program: arrays are sized and shifted to fit their subscripts, and a name that is
not in scope stands for 1. So the shrinker may cut anywhere.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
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
    # In MLIR, the statement works on vectors of this many neighbouring elements.
    lanes: int = 1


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


LoopStyle = Literal["scf", "affine", "while", "parallel", "omp", "simd", "tasks", "taskloop"]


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
    # Chooses among the clauses of a parallel loop.
    variant: int = 0
    # The text of its `skewer.schedule` attribute.
    directives: str = ""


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
    # Floats hold small whole numbers, so that no order of operations rounds, and a zero's sign is ignored.
    is_exact: bool = False
    # The flags on the float arithmetic of an exact kernel.
    fastmath: str = ""
    # Whether it has enough work to pass the optimiser's real thresholds.
    is_large: bool = False
    # Whether its body is one parallel region, whose team shares out the statements.
    has_team: bool = False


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


def integer_spread(type: str) -> int:
    """Data is below this in magnitude, before it wraps. Narrow types take every value; wide ones often repeat."""
    return 1 << 8 * BYTES[type] if BYTES[type] <= 2 else 12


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


def expressions(block: Block) -> Iterator[Expr]:
    """Every expression of `block`, however deep."""
    return (part for statement in statements(block) for operand in operands(statement) for part in parts(operand))


def accesses(block: Block) -> Iterator[Expr]:
    """Every element that `block` reads or writes."""
    return (part for part in expressions(block) if part.op == "load")


def with_loops(block: Block, change: Callable[[Loop], Loop]) -> Block:
    def changed(statement: Statement) -> Statement:
        if isinstance(statement, If):
            then, otherwise = (with_loops(inner, change) for inner in blocks(statement))
            return replace(statement, then=then, otherwise=otherwise)
        if isinstance(statement, Loop):
            return change(replace(statement, body=with_loops(statement.body, change)))
        return statement

    return tuple(map(changed, block))
