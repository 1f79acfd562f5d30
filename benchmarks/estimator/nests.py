"""Seeded loop nests: contractions, elementwise maps, recurrences and time steps, at awkward sizes."""

import math
import random
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count

EXTENTS = (1, 3, 7, 12, 16, 28, 64, 100, 250, 1000, 1024, 4000, 100_000)
MOST_ELEMENTS = 1 << 22
C_TYPES = {"f32": "float", "f64": "double", "i32": "unsigned"}


@dataclass(frozen=True)
class Access:
    array: str
    # Each subscript is the sum of some counters and a constant.
    subscripts: tuple[tuple[str, int], ...]


@dataclass(frozen=True)
class Assignment:
    """`target = terms[0] + terms[1] + ...`, where each term is the product of its accesses."""

    loops: str
    target: Access
    terms: tuple[tuple[Access, ...], ...]
    # The sum is divided by the number of terms, so that it can be repeated for ever.
    is_mean: bool = False


@dataclass(frozen=True)
class Nest:
    name: str
    element: str
    extents: dict[str, int]
    # Each has loops of its own, inside those of `outer`.
    assignments: tuple[Assignment, ...]
    outer: str = ""
    # A counter that runs only up to another.
    triangle: dict[str, str] = field(default_factory=dict)

    def accesses(self) -> Iterator[Access]:
        for assignment in self.assignments:
            yield assignment.target
            for term in assignment.terms:
                yield from term

    def layouts(self) -> dict[str, list[tuple[str, int]]]:
        """For each array and dimension, the counters and the largest constant in its subscripts."""
        layouts: dict[str, list[tuple[str, int]]] = {}
        for access in self.accesses():
            known = layouts.get(access.array, access.subscripts)
            layouts[access.array] = [max(pair) for pair in zip(known, access.subscripts, strict=True)]
        return layouts

    def shapes(self) -> dict[str, list[int]]:
        return {
            array: [sum(self.extents[counter] - 1 for counter in counters) + most + 1 for counters, most in layout]
            for array, layout in self.layouts().items()
        }

    def describe(self) -> str:
        def spell(access: Access) -> str:
            return access.array + "[" + ",".join("+".join(counters) for counters, _ in access.subscripts) + "]"

        first = self.assignments[0]
        terms = " + ".join("*".join(map(spell, term)) for term in first.terms)
        sizes = " ".join(f"{name}={self.triangle.get(name, extent)}" for name, extent in self.extents.items())
        return f"{self.element} {spell(first.target)} = {terms}, {sizes}"


def plain(array: str, counters: str | list[str]) -> Access:
    return Access(array, tuple((counter, 0) for counter in counters))


def shifted(access: Access, dimension: int, constant: int) -> Access:
    subscripts = list(access.subscripts)
    subscripts[dimension] = (subscripts[dimension][0], subscripts[dimension][1] + constant)
    return Access(access.array, tuple(subscripts))


def layout(chance: random.Random, counters: list[str]) -> list[str]:
    """Mostly in the order of the loops, as programs have it."""
    return sorted(counters) if chance.random() < 0.7 else chance.sample(counters, len(counters))


def contraction(chance: random.Random, name: str, extents: dict[str, int]) -> Nest:
    loops = list(extents)
    kept = chance.sample(loops, chance.randint(1, len(loops) - 1))
    summed = [counter for counter in loops if counter not in kept]
    sides = [[counter for counter in kept if chance.random() < 0.5]]
    sides.append([counter for counter in kept if counter not in sides[0] or chance.random() < 0.2])
    left, right = (layout(chance, side + summed) for side in sides)
    window = min(summed, key=lambda counter: extents[counter])
    if extents[window] <= 7 and sides[0]:
        left = [counter + window if counter == sides[0][-1] else counter for counter in left if counter != window]
    target = plain("a", layout(chance, kept))
    assignment = Assignment("".join(loops), target, ((target,), (plain("b", left), plain("c", right))))
    is_triangle = extents["i"] == extents["j"] >= 64
    element = chance.choice(["f32", "f32", "f64", "i32"])
    return Nest(name, element, extents, (assignment,), triangle={"j": "i"} if is_triangle else {})


def elementwise(chance: random.Random, name: str, extents: dict[str, int]) -> Nest:
    loops = list(extents)
    factor = plain("c", sorted(chance.sample(loops, chance.randint(1, len(loops)))))
    assignment = Assignment("".join(loops), plain("a", loops), ((plain("b", layout(chance, loops)), factor),))
    return Nest(name, chance.choice(["f32", "f64", "i32"]), extents, (assignment,))


def recurrence(chance: random.Random, name: str, extents: dict[str, int]) -> Nest:
    loops = list(extents)
    earlier = plain("a", loops)
    target = shifted(earlier, chance.randrange(len(loops)), 1)
    assignment = Assignment("".join(loops), target, ((earlier,), (plain("b", loops),)), is_mean=True)
    return Nest(name, chance.choice(["f32", "f64"]), extents, (assignment,))


def time_steps(chance: random.Random, name: str, extents: dict[str, int]) -> Nest:
    time, *space = extents

    def sweep(target: str, source: str) -> Assignment:
        centre = {array: Access(array, tuple((counter, 1) for counter in space)) for array in (target, source)}
        around = [shifted(centre[source], dimension, step) for dimension in range(len(space)) for step in (-1, 1)]
        return Assignment("".join(space), centre[target], tuple((access,) for access in around), is_mean=True)

    return Nest(name, chance.choice(["f32", "f64"]), extents, (sweep("a", "b"), sweep("b", "a")), outer=time)


def generate(seed: int, fewest: float, most: float) -> Iterator[Nest]:
    """Nests with between `fewest` and `most` iterations."""
    chance, numbers = random.Random(seed), count()
    while True:
        family, depths = chance.choice(
            [(contraction, (2, 3, 3, 4))] * 5 + [(elementwise, (2, 3)), (recurrence, (2,)), (time_steps, (2, 3))]
        )
        loops, iterations = "ijkl"[: chance.choice(depths)], 0
        for _ in range(100):
            extents = {counter: chance.choice(EXTENTS) for counter in loops}
            if fewest <= (iterations := math.prod(extents.values())) <= most:
                break
        nest = family(chance, f"nest{next(numbers)}", extents)
        if fewest <= iterations <= most and max(map(math.prod, nest.shapes().values())) <= MOST_ELEMENTS:
            yield nest


def as_mlir(nest: Nest) -> str:
    """A function of the arrays, whose sizes are constants."""
    types = {array: f"memref<{'x'.join(map(str, shape))}x{nest.element}>" for array, shape in nest.shapes().items()}
    kind = "i" if nest.element == "i32" else "f"
    lines, names = [], (f"%v{number}" for number in count())

    def place(access: Access) -> str:
        sums = (" + ".join([*(f"%{counter}" for counter in counters), str(by)]) for counters, by in access.subscripts)
        return f"%{access.array}[{', '.join(sums)}] : {types[access.array]}"

    def define(text: str) -> str:
        lines.append(f"{(name := next(names))} = {text}")
        return name

    def combine(op: str, values: list[str]) -> str:
        flags = " fastmath<contract>" * (kind == "f")
        while len(values) > 1:
            values[:2] = [define(f"arith.{op}{kind} {values[0]}, {values[1]}{flags} : {nest.element}")]
        return values[0]

    def open_loops(loops: str) -> None:
        for counter in loops:
            end = f"affine_map<(d) -> (d)>(%{nest.triangle[counter]})" if counter in nest.triangle else None
            lines.append(f"affine.for %{counter} = 0 to {end or nest.extents[counter]} {{")

    open_loops(nest.outer)
    for each in nest.assignments:
        open_loops(each.loops)
        terms = [combine("mul", [define(f"affine.load {place(it)}") for it in term]) for term in each.terms]
        total = combine("add", terms)
        if each.is_mean:
            total = combine("mul", [total, define(f"arith.constant {1 / len(each.terms):.6f} : {nest.element}")])
        lines += [f"affine.store {total}, {place(each.target)}", "}" * len(each.loops)]
    arguments = ", ".join(f"%{array}: {types[array]}" for array in sorted(types))
    return "\n".join([f"func.func @{nest.name}({arguments}) {{", *lines, "}" * len(nest.outer), "return }\n"])


def as_c(nest: Nest) -> str:
    """A function of three arrays and of the extents."""
    layouts, element = nest.layouts(), C_TYPES[nest.element]

    def place(access: Access) -> str:
        index = ""
        for (counters, by), (whole, most) in zip(access.subscripts, layouts[access.array], strict=True):
            size = " + ".join([*(f"n{counter}" for counter in whole), str(most + 1 - len(whole))])
            index = (f"({index}) * ({size}) + " if index else "") + " + ".join([*counters, str(by)])
        return f"{access.array}[{index}]"

    def loops(counters: str) -> str:
        return "".join(f"for (long {it} = 0; {it} < {nest.triangle.get(it, 'n' + it)}; {it}++) " for it in counters)

    body = ""
    for each in nest.assignments:
        total = " + ".join(" * ".join(map(place, term)) for term in each.terms)
        total = f"({total}) * ({element}){1 / len(each.terms):.6f}" if each.is_mean else total
        body += f"{loops(each.loops)}{place(each.target)} = {total}; "
    arguments = [f"{element} *restrict {array}" for array in "abc"] + [f"long n{it}" for it in nest.extents]
    return f"void {nest.name}({', '.join(arguments)}) {{ {loops(nest.outer)}{{ {body}}} }}\n"
