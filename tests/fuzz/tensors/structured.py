"""The meaning of a structured op: a body that runs once at each point of a box, in row-major order."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from .elements import Array, Shape
from .program import names

Point = Mapping[str, Array]
# From the elements of the inputs and then of the outputs, and the counters, to the outputs' new elements.
Body = Callable[[Sequence[Array], Point], Sequence[Array]]


@dataclass(frozen=True)
class Subscript:
    # The factor of each counter.
    terms: Mapping[str, int]
    offset: int = 0

    def __str__(self) -> str:
        terms = [name if factor == 1 else f"{name} * {factor}" for name, factor in self.terms.items()]
        return " + ".join(terms + [str(self.offset)] * (self.offset != 0 or not terms))

    def at(self, point: Point) -> Array:
        return np.asarray(self.offset + sum(factor * point[name] for name, factor in self.terms.items()))


Access = Sequence[Subscript]


def plain(counters: Sequence[str]) -> Access:
    return [Subscript({name: 1}) for name in counters]


@dataclass(frozen=True)
class Nest:
    # The size of each loop, from the outermost.
    loops: Mapping[str, int]
    inputs: Sequence[Access]
    # Each has the same counters, which are those of the parallel loops.
    outputs: Sequence[Access]

    def parallel(self) -> list[str]:
        return [name for subscript in self.outputs[0] for name in subscript.terms]

    def shape(self, access: Access) -> Shape:
        """The least that holds all that is accessed."""
        return tuple(
            it.offset + 1 + sum(max(factor, 0) * (self.loops[name] - 1) for name, factor in it.terms.items())
            for it in access
        )

    def maps(self) -> str:
        loops = names(list(self.loops))
        return f"[{names([f'affine_map<({loops}) -> ({names(it)})>' for it in (*self.inputs, *self.outputs)])}]"

    def attributes(self) -> str:
        kinds = ['"parallel"' if name in self.parallel() else '"reduction"' for name in self.loops]
        return f"{{indexing_maps = {self.maps()}, iterator_types = [{names(kinds)}]}}"

    def run(self, body: Body, operands: Sequence[Array]) -> list[Array]:
        """All points of the parallel loops are done at once."""
        parallel = self.parallel()
        reduced = [name for name in self.loops if name not in parallel]
        point = dict(zip(parallel, np.indices([self.loops[name] for name in parallel]), strict=True))
        results = [array.copy() for array in operands[len(self.inputs) :]]
        if 0 in self.loops.values():
            return results
        places = [tuple(it.at(point) for it in access) for access in self.outputs]
        held: Sequence[Array] = [array[place] for array, place in zip(results, places, strict=True)]
        for counts in np.ndindex(*(self.loops[name] for name in reduced)):
            point.update(zip(reduced, np.array(counts), strict=True))
            read = [operands[at][tuple(it.at(point) for it in access)] for at, access in enumerate(self.inputs)]
            held = body([*read, *held], point)
        for array, place, elements in zip(results, places, held, strict=True):
            array[place] = elements
        return results
