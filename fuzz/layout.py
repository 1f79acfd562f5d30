"""Sizes each array to fit its subscripts, by interval arithmetic, and places it in memory."""

from dataclasses import dataclass, field
from itertools import product
from math import prod

from .program import BYTES, Array, Block, Expr, Kernel, Loop, blocks, operands, parts

Interval = tuple[int, int]

# Unused elements on both sides of an array, where a stray write shows in the checksum.
MARGIN = 8
MOST_ELEMENTS = 400_000
MOST_INSTANCES = 3_000_000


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
        if self.visit(kernel.body, known) > MOST_INSTANCES:
            raise TooLargeError
        self.places: dict[str, Placement] = {}
        # The length of each pool. It has the name and the type of its first array.
        self.pools: dict[str, int] = {}
        for array in kernel.arrays:
            self.place(array)
        if sum(self.pools.values()) > MOST_ELEMENTS:
            raise TooLargeError

    def visit(self, block: Block, known: dict[str, Interval]) -> int:
        """Notes the subscripts of `block`, and returns a bound on how many statements it runs."""
        instances = len(block)
        for statement in block:
            for element in (part for expr in operands(statement) for part in parts(expr) if part.op == "load"):
                new = [interval(subscript, known) for subscript in element.args]
                old = self.reach.get(element.name, new)
                self.reach[element.name] = [(min(a[0], b[0]), max(a[1], b[1])) for a, b in zip(old, new, strict=True)]
            if isinstance(statement, Loop):
                lower, upper = interval(statement.lower, known), interval(statement.upper, known)
                self.counters[statement.counter] = min(*lower, *upper), max(*lower, *upper)
                if lower[0] < upper[1]:
                    inner = self.visit(statement.body, {**known, statement.counter: (lower[0], upper[1] - 1)})
                    instances += (upper[1] - lower[0]) * (inner + 1)
            else:
                instances += sum(self.visit(inner, known) for inner in blocks(statement))
        return instances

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
