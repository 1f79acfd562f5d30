"""Sizes each array to fit its subscripts, by interval arithmetic, and places it in memory."""

from collections import Counter
from dataclasses import dataclass, field
from itertools import product
from math import prod

from .program import BYTES, Array, Assign, Block, Expr, If, Kernel, Loop, Statement, Store, operands, parts

Interval = tuple[int, int]

# Unused elements on both sides of an array, where a stray write shows in the checksum.
MARGIN = 8
MOST_ELEMENTS = 300_000
MOST_INSTANCES = 1_500_000
# How much more of both a large kernel may have.
LARGE = 6


class TooLargeError(Exception):
    pass


def interval(index: Expr, known: dict[str, Interval]) -> Interval:
    if index.op == "const":
        return index.number, index.number
    if index.op == "name":
        return known.get(index.name, (1, 1))
    if index.op == "cast":
        raise TooLargeError
    divisor = index.args[1].number
    if index.op in ("mod", "remui"):
        return 0, divisor - 1
    if index.op == "remsi":
        return 1 - divisor, divisor - 1
    corners = [evaluate(index.op, *pair) for pair in product(*(interval(arg, known) for arg in index.args))]
    return min(corners), max(corners)


def evaluate(op: str, left: int, right: int) -> int:
    match op:
        case "addi":
            return left + right
        case "subi":
            return left - right
        case "muli":
            return left * right
        case "minsi" | "maxsi":
            return min(left, right) if op == "minsi" else max(left, right)
        case "floordivsi" | "divsi" if op == "floordivsi" or left >= 0:
            return left // right
        case _:
            return -(-left // right)


def where(condition: Expr, known: dict[str, Interval]) -> dict[str, Interval] | None:
    """What is known where `condition` holds, or `None` if it plainly never does.

    An array is no larger than its guarded subscripts need, so that an access which escapes its guard is out of range.
    """
    if condition.op != "lt":
        return known
    left, right = condition.args
    if left == right:
        return None
    if left.op != "name" or right.op != "name" or left.name not in known or right.name not in known:
        return known
    low, high = known[left.name][0], min(known[left.name][1], known[right.name][1] - 1)
    return {**known, left.name: (low, high)} if low <= high else None


@dataclass
class Placement:
    """All in elements. Subscript `s` of dimension `d` is written as `s + shifts[d]`."""

    array: Array
    shifts: list[int]
    sizes: list[int]
    strides: list[int] = field(default_factory=list)
    # From the start of the pool to the lowest element, and from there to the one at all zeros.
    start: int = MARGIN
    offset: int = 0
    span: int = 0
    pool: str = ""


class Layout:
    """Raises `TooLargeError` for a kernel that would take too much time or memory."""

    def __init__(self, kernel: Kernel) -> None:
        self.reach: dict[str, list[Interval]] = {}
        self.counters: dict[str, Interval] = {}
        known = {parameter.name: (parameter.value, parameter.value) for parameter in kernel.parameters}
        self.runs_by_identity: Counter[int] = Counter()
        self.visit(kernel.body, known, 1)
        self.instances = self.runs_by_identity.total()
        allowance = LARGE if kernel.is_large else 1
        if self.instances > MOST_INSTANCES * allowance:
            raise TooLargeError
        self.places: dict[str, Placement] = {}
        # The length of each pool. It has the name and the type of its first array.
        self.pools: dict[str, int] = {}
        for array in kernel.arrays:
            self.place(array)
        if sum(self.pools.values()) > MOST_ELEMENTS * allowance:
            raise TooLargeError

    def visit(self, block: Block, known: dict[str, Interval], runs: int) -> None:
        for statement in block:
            self.runs_by_identity[id(statement)] += runs
            for element in (part for expr in operands(statement) for part in parts(expr) if part.op == "load"):
                new = [interval(subscript, known) for subscript in element.args]
                if new and isinstance(statement, Store):
                    new[-1] = new[-1][0], new[-1][1] + statement.lanes - 1
                old = self.reach.get(element.name, new)
                self.reach[element.name] = [(min(a[0], b[0]), max(a[1], b[1])) for a, b in zip(old, new, strict=True)]
            if isinstance(statement, Assign) and statement.value.type == "index":
                known = {**known, statement.name: (0, MOST_INSTANCES)}
            elif isinstance(statement, Loop):
                lower, upper = interval(statement.lower, known), interval(statement.upper, known)
                self.counters[statement.counter] = min(*lower, *upper), max(*lower, *upper)
                if lower[0] < upper[1]:
                    inner = {**known, statement.counter: (lower[0], upper[1] - 1)}
                    self.visit(statement.body, inner, runs * (upper[1] - lower[0]))
            elif isinstance(statement, If):
                if (guarded := where(statement.condition, known)) is not None:
                    self.visit(statement.then, guarded, runs)
                self.visit(statement.otherwise, known, runs)

    def runs(self, statement: Statement) -> int:
        """A bound on how often `statement` runs."""
        return self.runs_by_identity[id(statement)]

    def fits(self, loop: Loop, type: str) -> bool:
        """Whether the loop can count in `type` without overflow."""
        low, high = self.counters.get(loop.counter, (0, 1 << 40))
        return max(-low, high) + abs(loop.distance) + loop.step < 1 << 8 * BYTES.get(type, 8) - 1

    def place(self, array: Array) -> None:
        reach = self.reach.get(array.name, [(0, 0)] * array.rank)
        sizes = [high - min(low, 0) + 1 for low, high in reach]
        place = Placement(array, [-min(low, 0) for low, _ in reach], sizes, pool=array.name)
        place.strides = strides(array, sizes)
        reaches = [(size - 1) * stride for size, stride in zip(sizes, place.strides, strict=True)]
        place.offset = -sum(reach for reach in reaches if reach < 0)
        place.span = sum(map(abs, reaches)) + 1
        other = self.places.get(array.overlaps)
        if other and other.array.type == array.type:
            place.pool, place.start = other.pool, other.start + array.offset
        self.pools[place.pool] = max(self.pools.get(place.pool, 0), place.start + place.span + MARGIN)
        self.places[array.name] = place


def strides(array: Array, sizes: list[int]) -> list[int]:
    if array.storage == "transposed":
        return [prod(sizes[:dim]) for dim in range(array.rank)]
    padding = {"padded": 3, "folded": -1}.get(array.storage, 0)
    factor = {"spread": 2, "backwards": -1}.get(array.storage, 1)
    return [factor * prod(size + padding for size in sizes[dim + 1 :]) for dim in range(array.rank)]
