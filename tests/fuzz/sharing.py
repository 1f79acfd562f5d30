"""Decides which statements a program may itself give to several threads, and still have one right answer."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from .layout import Layout
from .program import Assign, Block, Kernel, Loop, Record, Store, accesses, expressions, named, parts, statements

IDENTITIES = {"addi": 0, "addf": 0, "muli": 1, "xori": 0, "ori": 0, "andi": -1}
# More regions or barriers than this take long where threads outnumber processors, and show nothing new.
MOST_REGIONS = 60

Role = Literal["shared", "repeated", "sections", "single"]


def written(block: Block) -> set[str]:
    return {each.element.name for each in statements(block) if isinstance(each, Store)}


@dataclass(frozen=True)
class Sharing:
    kernel: Kernel
    layout: Layout

    def is_plain(self, block: Block) -> bool:
        """Whether subscripts tell all that `block` touches."""
        has_aliases = any(array.overlaps or array.storage == "folded" for array in self.kernel.arrays)
        return not has_aliases and not any(
            isinstance(each, Record) or (isinstance(each, Store) and each.lanes > 1) for each in statements(block)
        )

    def is_independent(self, loop: Loop) -> bool:
        """Whether iterations plainly share no element that they write."""
        if self.layout.runs(loop) > MOST_REGIONS or not self.is_plain(loop.body):
            return False
        own = {name: set(range(self.layout.places[name].array.rank)) for name in written(loop.body)}
        for element in accesses(loop.body):
            if element.name in own:
                own[element.name] &= {dim for dim, at in enumerate(element.args) if at == named(loop.counter)}
        return all(own.values())

    def folds(self, loop: Loop, variables: set[str]) -> dict[str, str] | None:
        """For a parallel loop, the op that folds values into each of the `variables` that it changes. Else `None`."""
        if loop.style in ("scf", "affine", "while") or not self.is_independent(loop):
            return None
        changes = [each for each in statements(loop.body) if isinstance(each, Assign) and each.name in variables]
        ops = {change.name: change.value.op for change in changes}
        uses = [part for part in expressions(loop.body) if part.op == "name" and part.name in ops]
        return (
            ops if len(uses) == len(changes) and all(self.is_fold(each, ops[each.name]) for each in changes) else None
        )

    def is_fold(self, change: Assign, op: str) -> bool:
        may_regroup = op in IDENTITIES and (op != "addf" or self.kernel.is_exact)
        return may_regroup and change.value.op == op and named(change.name, change.value.type) in change.value.args

    def collapsed(self, loop: Loop) -> list[Loop]:
        """`loop`, and the one in it if the two may share out their iterations together."""
        match loop.body:
            case [Loop() as inner] if loop.variant % 3 and self.is_independent(inner):
                bounds = [*parts(inner.lower), *parts(inner.upper)]
                if named(loop.counter) not in bounds:
                    return [loop, inner]
        return [loop]

    def has_team(self) -> bool:
        return self.kernel.has_team and not declares(self.kernel.body)

    def roles(self, block: Block) -> Iterator[tuple[Role, Block]]:
        """How a team runs `block`, which has no variables. Every thread runs a "repeated" loop."""
        while block:
            first, group = block[0], block[:1]
            role: Role = "single"
            if self.kernel.seed % 3 and len(block) > 1 and self.are_apart(block[:1], block[1:2]):
                role, group = "sections", block[:2]
            elif isinstance(first, Loop) and self.is_independent(first):
                role = "shared"
            elif isinstance(first, Loop) and not declares(first.body):
                role = "repeated" if sum(map(self.layout.runs, first.body)) <= MOST_REGIONS else role
            yield role, group
            block = block[len(group) :]

    def are_apart(self, one: Block, other: Block) -> bool:
        shared = {each.name for each in accesses(one)} & {each.name for each in accesses(other)}
        return self.is_plain(one + other) and not shared & written(one + other)


def declares(block: Block) -> bool:
    return any(isinstance(statement, Assign) for statement in block)
