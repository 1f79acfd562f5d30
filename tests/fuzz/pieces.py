"""Random loops, subscripts, values and conditions, from which the families of kernels are put together."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from random import Random
from typing import TypeVar

from .program import (
    BYTES,
    Array,
    Block,
    Expr,
    If,
    Loop,
    LoopStyle,
    Parameter,
    Storage,
    binary,
    cast,
    const,
    is_float,
    named,
    plus,
)

T = TypeVar("T")

STRIDED: list[Storage] = ["padded", "transposed", "spread", "backwards", "folded", "local"]
PARALLEL: list[LoopStyle] = ["parallel", "parallel", "omp", "omp", "omp", "simd", "tasks", "taskloop"]


@dataclass(frozen=True)
class Traits:
    """What a kernel has besides its family."""

    is_exact: bool = False
    is_large: bool = False
    is_threaded: bool = False
    is_steered: bool = False
    has_vectors: bool = False


@dataclass(frozen=True)
class Scope:
    counters: tuple[Expr, ...] = ()
    variables: tuple[Expr, ...] = ()

    def declare(self, variable: Expr) -> "Scope":
        return replace(self, variables=(*self.variables, variable))


class Pieces:
    """Each kernel has its own `noise`, so that some are nearly textbook ones and others are nothing but oddities."""

    def __init__(self, random: Random, traits: Traits) -> None:
        self.random, self.traits = random, traits
        is_plain = traits.is_large or traits.is_steered
        self.noise = self.pick([0, 0, 0.15, 0.3] if is_plain else [0.05, 0.15, 0.3, 0.6, 1, 2])
        self.scale = self.pick([2, 3, 5, 10, 30, 1000]) if traits.is_large else 1
        self.type = self.pick(["f64", "f64", "f64", "f32", "f32", "i32", "i32", "i64", "i16", "i8"])
        if traits.is_exact:
            self.type = self.pick(["f64", "f32"])
        self.style: LoopStyle = self.pick(["scf", "affine"])
        self.storage: Storage = self.pick(["static", "dynamic"])
        self.known_sizes = self.pick([0, 0.5, 1])
        self.parameters: list[Parameter] = []
        self.arrays: list[Array] = []
        self.names = 0

    def pick(self, choices: Sequence[T]) -> T:
        return self.random.choice(choices)

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def oddly(self, probability: float) -> bool:
        return self.chance(probability * self.noise)

    def shuffled(self, items: Sequence[T]) -> list[T]:
        return self.random.sample(items, len(items))

    def fresh(self, prefix: str, type: str = "index") -> Expr:
        self.names += 1
        return named(f"{prefix}{self.names}", type)

    def parameter(self, value: int) -> Expr:
        name = self.fresh("n")
        self.parameters.append(Parameter(name.name, value, self.chance(self.known_sizes)))
        return name

    def size(self, most: int) -> Expr:
        if self.oddly(0.06):
            return self.parameter(self.pick([0, 0, 1, 1, 2, -3]))
        value = self.random.randint(2, most := most * self.pick([1, self.scale, self.scale]))
        return self.parameter(self.pick([value, value, max(value, most - value), max(value // 8 * 8, 4)]))

    def some_type(self) -> str:
        return self.pick(list(BYTES)) if self.oddly(0.15) else self.type

    def array(self, rank: int) -> Array:
        array = Array(self.fresh("A").name, self.some_type(), rank, self.storage)
        if self.oddly(0.2):
            array = replace(array, storage=self.pick(STRIDED))
        if self.arrays and self.oddly(0.1):
            array = replace(array, overlaps=self.pick(self.arrays).name, offset=self.pick([0, 0, 1, 2, 7, 40]))
        self.arrays.append(array)
        return array

    def index(self, scope: Scope, near: Expr | None = None) -> Expr:
        """A quasi-affine function of the counters, or once in a while one that is not."""
        base = near or self.pick(scope.counters or (const(0),))
        other = self.pick([*scope.counters, *scope.counters, *(named(each.name) for each in self.parameters), const(2)])
        small = self.pick([2, 2, 3, 4, 5])
        forms = [
            (8, plus(base, self.pick([-3, -2, -1, -1, 1, 1, 2, 4]))),
            (3, other),
            (3, binary("addi", base, other)),
            (2, binary("subi", base, other)),
            (2, binary("subi", other, base)),
            (2, plus(binary("muli", base, self.pick([2, 2, 3, -1, -2])), self.pick([0, 1]))),
            (1, binary("addi", binary("muli", other, self.pick([2, 4, 16])), base)),
            (3, binary(self.pick(["floordivsi", "ceildivsi", "mod"]), plus(base, self.pick([0, 0, 1, -3])), small)),
            (0.5, binary(self.pick(["divsi", "remsi"]), plus(base, -2), small)),
            (0.5, binary(self.pick(["minsi", "maxsi"]), base, other)),
            (0.2, binary("muli", base, other)),
        ]
        form = self.random.choices([form for _, form in forms], [weight for weight, _ in forms])[0]
        return self.index(scope, form) if self.oddly(0.1) else form

    def element(self, array: Array, scope: Scope, subscripts: Sequence[Expr] | None = None) -> Expr:
        """An element at about `subscripts`, or by default at some of the counters."""
        if subscripts is None:
            counters = [const(0)] * array.rank + list(scope.counters)
            subscripts = counters[len(counters) - array.rank :]
            if self.chance(0.45) and scope.counters:
                subscripts = (self.shuffled(scope.counters) * array.rank)[: array.rank]
        return Expr("load", array.type, tuple(self.disturb(each, scope) for each in subscripts), array.name)

    def disturb(self, subscript: Expr, scope: Scope) -> Expr:
        if self.oddly(0.01):
            table = Array(self.fresh("A").name, "i32", 1)
            self.arrays.append(table)
            return binary("remui", cast(self.element(table, scope), "index"), self.pick([3, 8, 13]))
        return self.index(scope, subscript) if self.oddly(0.15) else subscript

    def constant(self, type: str) -> Expr:
        if self.traits.is_exact and is_float(type):
            return const(16 * self.pick([1, 2, 3, -1, -2]), type)
        return const(self.pick([1, 3, 5, -7, 8, 11, 16, -2]), type)

    def leaf(self, type: str, scope: Scope) -> Expr:
        if scope.variables and self.chance(0.35):
            return cast(self.pick(scope.variables), type)
        if self.chance(0.08):
            return cast(self.index(scope), type)
        if self.chance(0.1) or not self.arrays:
            return self.constant(type)
        return cast(self.element(self.pick(self.arrays), scope), type)

    def arithmetic(self, op: str, left: Expr, right: Expr) -> Expr:
        """`op` is add, sub or mul, which now and then becomes another operation."""
        right = cast(right, left.type)
        if not self.oddly(0.15):
            return binary(op + left.type[0], left, right)
        if is_float(left.type):
            if self.chance(0.4):
                return binary("divf", left, binary("addf", Expr("absf", left.type, (right,)), 16))
            return binary(self.pick(["subf", "maximumf", "minimumf"]), left, right)
        if self.chance(0.2):
            return binary(self.pick(["shli", "shrsi", "shrui", "divsi", "remsi", "divui"]), left, self.pick([2, 3, 7]))
        return binary(self.pick(["subi", "xori", "andi", "ori", "minsi", "maxsi", "maxui"]), left, right)

    def value(self, type: str, scope: Scope, depth: int = 2) -> Expr:
        if depth == 0 or self.chance(0.25):
            return self.leaf(type, scope)
        left, right = self.value(type, scope, depth - 1), self.value(type, scope, depth - 1)
        if self.oddly(0.08):
            return Expr("select", type, (self.condition(scope), left, right))
        if self.oddly(0.02):
            return Expr("call", type, (left,))
        if is_float(type) and self.oddly(0.1):
            return Expr(self.pick(["sqrt", "negf", "floor"]), type, (Expr("absf", type, (left,)),))
        return self.arithmetic(self.pick(["add", "add", "sub", "mul"]), left, right)

    def condition(self, scope: Scope) -> Expr:
        if self.chance(0.2):
            return binary(self.pick(["andi", "andi", "ori"]), self.condition(scope), self.condition(scope))
        if self.chance(0.3):
            sides = self.leaf(self.type, scope), self.leaf(self.type, scope)
        else:
            counter = self.pick(scope.counters or (const(1),))
            sides = self.index(scope, counter) if self.chance(0.4) else counter, self.index(scope)
            if self.chance(0.3):
                sides = sides[0], const(self.pick([0, 0, 1, 3, 9]))
        return Expr(self.pick(["lt", "le", "gt", "ge", "eq", "ne"]), "i1", sides)

    def guarded(self, block: Block, scope: Scope) -> Block:
        return (If(self.condition(scope), block, affine=self.style == "affine"),) if self.oddly(0.1) else block

    def bounds(self, size: Expr, scope: Scope, triangular: float) -> tuple[Expr, Expr]:
        lower, upper = const(0), size
        if scope.counters and self.chance(triangular):
            edge = plus(self.pick(scope.counters), self.pick([0, 1]))
            lower, upper = self.pick([(edge, upper), (lower, edge)])
        if self.oddly(0.15):
            lower = self.pick([const(1), const(-2), self.index(scope), binary("maxsi", lower, self.index(scope))])
        if self.oddly(0.15):
            limit = plus(self.index(scope), self.pick([1, 4, 9]))
            upper = self.pick([plus(upper, -1), limit, binary("minsi", upper, limit)])
        if self.oddly(0.01):
            far = self.parameter(self.pick([(1 << 31) - 1, 1 << 40, 1 << 61]))
            lower, upper = self.pick([(far, upper), (lower, binary("minsi", upper, far))])
        return lower, upper

    def loop(self, size: Expr, scope: Scope, body: Callable[[Scope], Block], triangular: float = 0.05) -> Loop:
        counter = self.fresh("i")
        lower, upper = self.bounds(size, scope, triangular)
        far = [100, -100, 32000, (1 << 31) - 300, 1 << 33, -(1 << 62), (1 << 63) - 100_000]
        styles: list[LoopStyle] = ["scf", "scf", "affine", "affine", "while", self.pick(PARALLEL)]
        style = self.pick(PARALLEL) if self.traits.is_threaded and self.chance(0.7) else self.style
        return Loop(
            counter.name,
            lower,
            upper,
            body(replace(scope, counters=(*scope.counters, counter))),
            step=self.pick([2, 2, 3, 4, 7, 5000]) if self.oddly(0.12) else 1,
            reverse=self.oddly(0.12),
            style=self.pick(styles) if self.oddly(0.1) else style,
            counter_type=self.pick(["i32", "i32", "i64", "i16", "i8"]) if self.oddly(0.1) else "index",
            distance=self.pick(far) if self.oddly(0.03) else 0,
            variant=self.random.randrange(1000),
        )

    def nest(
        self, sizes: Sequence[Expr], scope: Scope, body: Callable[[Scope], Block], triangular: float = 0.05
    ) -> Block:
        if not sizes:
            return self.guarded(body(scope), scope)
        return (self.loop(sizes[0], scope, lambda inner: self.nest(sizes[1:], inner, body, triangular), triangular),)
