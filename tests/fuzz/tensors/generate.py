"""Makes a program from a seed."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from random import Random

from . import (
    control,
    functions,
    interop,
    linalg,
    networks,
    relaxed,
    stored,
    tosa,
    tosa_layers,
    tosa_layout,
    values,
    vectors,
)
from .builder import Builder, Step
from .bystanders import bystander
from .case import Case
from .elements import BF16, E4M3, EVERY, F16, F32, I1, I8, I16, I32, NUMBERS, Element, Undefined
from .mlir import to_case
from .program import Program, Value

ATTEMPTS = 100


@dataclass(frozen=True)
class Family:
    steps: Sequence[Step]
    elements: Sequence[Element]
    most_steps: int = 5
    # In place of the usual ones, with room for larger tensors.
    sizes: Sequence[int] = ()
    calls: int = 1


TOSA = [*tosa.STEPS, *tosa_layers.STEPS, *tosa_layout.STEPS]
VALUES = [*values.STEPS, *stored.STEPS, *control.STEPS, *interop.STEPS]
DENSE = [*VALUES, *control.STEPS, *functions.STEPS, *linalg.STEPS, *TOSA, *vectors.STEPS]
COMMON = (F32, F32, F32, I32, I32)
FAMILIES = {
    "values": Family(VALUES, (*EVERY, *COMMON)),
    "linalg": Family(
        [*linalg.STEPS * 2, *functions.STEPS, *values.UPDATES, *control.SIMPLE], (*EVERY, *NUMBERS, *COMMON)
    ),
    "tosa": Family(TOSA, (I1, I8, I8, I16, F16, BF16, E4M3, *COMMON)),
    "vectors": Family([*vectors.STEPS * 2, *control.SIMPLE], (I1, *NUMBERS, *COMMON)),
    "networks": Family(networks.STEPS, (*NUMBERS, *COMMON), most_steps=12, sizes=networks.SIZES, calls=2),
    "mixed": Family([*DENSE, interop.sparse_kernel, interop.sparse_kernel], (*NUMBERS, *COMMON)),
    "relaxed": Family(networks.RELAXED_STEPS, relaxed.ELEMENTS, most_steps=12, sizes=networks.SIZES, calls=2),
}
# The last one runs alone, since only its programs may be compiled with relaxed math.
USUAL_FAMILIES = tuple(name for name in FAMILIES if name != "relaxed")


class GeneratorError(Exception):
    """The options leave nothing to generate."""


@dataclass(frozen=True)
class Generator:
    # Seeds take turns with these.
    families: Sequence[str] = USUAL_FAMILIES
    # Patterns for the names of steps.
    only: str = ""
    without: str = "$^"

    def allows(self, step: Step) -> bool:
        return bool(re.search(self.only, step.__name__)) and not re.search(self.without, step.__name__)

    def generate(self, seed: int) -> tuple[Program, Case]:
        families = [name for name in self.families if any(map(self.allows, FAMILIES[name].steps))]
        random = Random(seed)
        for _ in range(ATTEMPTS if families else 0):
            with suppress(Undefined):
                program = self.attempt(random, seed, families[seed % len(families)])
                if program.body.results:
                    return program, to_case(program)
        raise GeneratorError(f"the chosen steps make no program for seed {seed}")

    def attempt(self, random: Random, seed: int, name: str) -> Program:
        family = FAMILIES[name]
        b = Builder(random, f"p{seed}", list(filter(self.allows, family.steps)), family.elements)
        if family.sizes:
            b.sizes, b.most_elements = random.choices(family.sizes, k=4) + [0] * b.chance(0.04), 2000
            b.constant_share = min(b.constant_share, 0.3)
        for _ in range(random.randint(2, 12 if b.chance(0.15) else family.most_steps)):
            if b.chance(0.05) and self.allows(bystander):
                bystander(b)
            b.grow(1)
        body = b.scopes[0].block
        body.results = choose_results(b)
        writable = frozenset(value for value in b.inputs if value.type.kind == "tensor" and b.chance(0.1))
        return Program(seed, name, body, b.values, writable, calls=2 if b.globals else family.calls)


def choose_results(b: Builder) -> list[Value]:
    """Most of what no later op reads, and a few other values, which may be arguments, constants or repeats."""
    ops, results = b.scopes[0].block.ops, []
    for at, op in enumerate(ops):
        later = " ".join(f"{it.text} {' '.join(map(str, it.call_arguments))} " for it in ops[at + 1 :])
        for value in () if op.is_pinned else op.results:
            if not re.search(rf"{value}\b", later) and b.chance(0.95):
                results.append(value)
    shared = b.scopes[0].values
    if shared:
        results += b.random.choices(shared, k=b.random.choice([0, 0, 1, 1, 2]))
    return b.random.sample(results, len(results))
