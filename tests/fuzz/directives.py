"""Puts random `skewer.schedule` directives on a kernel's loops.

Many are illegal. Skewer may refuse any of them, but those that it accepts must not change the results.
"""

from dataclasses import replace

from .pieces import Pieces
from .program import Block, Loop, statements, with_loops


def perfect_depth(loop: Loop) -> int:
    match loop.body:
        case [Loop() as inner]:
            return 1 + perfect_depth(inner)
    return 1


def directive(p: Pieces, depth: int) -> str:
    order = p.shuffled(range(1, depth + 1))
    forms: list[tuple[str, list[int]]] = [
        ("tile", [p.pick([1, 2, 3, 4, 8, 32]) for _ in range(order[0])]),
        ("tile", [p.pick([2, 5, 16])] * depth),
        ("unroll", [order[0], p.pick([1, 2, 3, 4])]),
        ("vectorize", [p.pick([depth, depth, order[0]]), p.pick([2, 4, 8, 16])]),
        ("parallel", [p.pick([1, order[0]])]),
        ("reverse", order[:1]),
        p.pick([("distribute", []), ("fuse", []), ("unroll", [depth])]),
    ]
    if depth > 1:
        forms += [("interchange", order), ("skew", [*order[:2], p.pick([1, 1, 2, -1])])] * 2
    name, numbers = p.pick(forms)
    return f"{name}({','.join(map(str, numbers))})" if numbers else name


def steered(p: Pieces, block: Block) -> Block:
    loops = [each for each in statements(block) if isinstance(each, Loop)]
    weights = [perfect_depth(loop) ** 2 for loop in loops]
    chosen = {loop.counter for loop in p.random.choices(loops, weights)} if loops else set()

    def steer(loop: Loop) -> Loop:
        if loop.counter not in chosen:
            return loop
        return replace(
            loop, directives=" ".join(directive(p, perfect_depth(loop)) for _ in range(p.pick([1, 2, 2, 3])))
        )

    return with_loops(block, steer)


def has_directives(block: Block) -> bool:
    return any(isinstance(each, Loop) and each.directives for each in statements(block))


def without_directives(block: Block) -> Block:
    return with_loops(block, lambda loop: replace(loop, directives=""))
