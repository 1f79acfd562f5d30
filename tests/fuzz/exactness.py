"""Proves that a kernel's float arithmetic never rounds, however it is fused and regrouped.

All of its floats are whole numbers, so it is enough that no sum of magnitudes outgrows the significand. Places that
feed each other share one bound. If no statement gives one of them more than another's value plus some amount, that
bound is the first data plus all of those amounts.
"""

from .layout import Layout
from .program import Assign, Expr, Kernel, Store, expressions, is_float, parts, statements

LARGEST_DATUM = 3
# Half of what the significand holds, for partial sums that start elsewhere.
LIMITS = {"f32": 1 << 23, "f64": 1 << 52}


class MayRoundError(Exception):
    pass


class Magnitudes:
    def __init__(self, kernel: Kernel, layout: Layout) -> None:
        self.layout = layout
        # For each variable or pool, the values that it is given, and how often.
        self.given: dict[str, list[tuple[Expr, int]]] = {}
        self.bounds: dict[str, int] = {}
        for statement in statements(kernel.body):
            if isinstance(statement, Store | Assign) and is_float(statement.value.type):
                place = self.place(statement.element) if isinstance(statement, Store) else statement.name
                lanes = statement.lanes if isinstance(statement, Store) else 1
                self.given.setdefault(place, []).append((statement.value, layout.runs(statement) * lanes))

    def place(self, expr: Expr) -> str:
        return self.layout.places[expr.name].pool if expr.op == "load" else expr.name

    def sources(self, place: str) -> set[str]:
        found, waiting = {place}, [place]
        while waiting:
            read = (part for value, _ in self.given.get(waiting.pop(), []) for part in parts(value))
            new = {self.place(part) for part in read if part.op in ("load", "name")} - found
            found |= new
            waiting += new
        return found

    def bound(self, place: str) -> int:
        if place not in self.bounds:
            cycle = {source for source in self.sources(place) if place in self.sources(source)}
            total = LARGEST_DATUM
            for value, runs in (each for member in cycle for each in self.given.get(member, [])):
                factor, amount = self.linear(value, cycle)
                if factor > 1:
                    raise MayRoundError
                total += amount * (runs if factor else 1)
            self.bounds |= dict.fromkeys(cycle, total)
        return self.bounds[place]

    def linear(self, expr: Expr, cycle: set[str]) -> tuple[int, int]:
        """Bounds `expr` by a factor times the bound of `cycle`, plus an amount."""
        args = [self.linear(arg, cycle) for arg in expr.args if is_float(arg.type)]
        match expr.op, args:
            case "const", _ if expr.number % 16 == 0:
                return 0, abs(expr.number) // 16
            case "load" | "name", _:
                return (1, 0) if self.place(expr) in cycle else (0, self.bound(self.place(expr)))
            case "addf" | "subf", [left, right]:
                return left[0] + right[0], left[1] + right[1]
            case "mulf", [left, right] if not (left[0] and right[0]):
                return left[0] * right[1] + right[0] * left[1], left[1] * right[1]
            case "maximumf" | "minimumf" | "select", [left, right]:
                return max(left[0], right[0]), max(left[1], right[1])
            case "cast" | "absf" | "negf" | "floor", [only]:
                return only
            case "call", [only]:
                return 2 * only[0], 2 * only[1]
        raise MayRoundError


def is_exact(kernel: Kernel, layout: Layout) -> bool:
    magnitudes = Magnitudes(kernel, layout)
    floats = (expr for expr in expressions(kernel.body) if is_float(expr.type))
    try:
        return all(magnitudes.linear(expr, set())[1] < LIMITS[expr.type] for expr in floats)
    except MayRoundError:
        return False
