"""Makes a failing program smaller, one step at a time, for as long as it still fails."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from time import monotonic

from .elements import Undefined
from .mlir import VALUE_NAME, to_case
from .program import Block, Op, Program


def unused_ops(program: Program) -> set[Op]:
    mentions = VALUE_NAME.findall(to_case(program).source)
    unused = set()
    for op in program.walk(program.body):
        is_read = any(mentions.count(value.name) > 1 or value in program.body.results for value in op.results)
        if op.results and not is_read:
            unused.add(op)
    return unused


def without_unused(program: Program) -> Program:
    while unused := unused_ops(program):
        program = replace(program, removed=program.removed | unused)
    return program


def smaller_programs(program: Program) -> Iterator[Program]:
    """Each has fewer ops, or else fewer results, writable arguments or calls."""
    ops, results = program.ops(program.body), program.body.results
    everywhere = list(dict.fromkeys(program.walk(program.body)))
    for end, op in enumerate(ops[:-1], 1):
        if op.results and not op.is_pinned:
            yield replace(program, body=Block(ops=ops[:end], results=op.results))
    for op in everywhere:
        for inner in [op.callee.body] if op.callee else op.blocks:
            yield replace(program, body=Block(ops=inner.ops, results=inner.results))
    for at in range(len(results) if len(results) > 1 else 0):
        yield replace(program, body=Block(ops=ops, results=[*results[:at], *results[at + 1 :]]))
    unused = unused_ops(program)
    for op in reversed(everywhere):
        if op in unused or not op.is_pinned:
            yield replace(program, removed=program.removed | {op})
    if program.writable:
        yield replace(program, writable=frozenset())
    if program.calls > 1:
        yield replace(program, calls=1)


def shrink(program: Program, fails: Callable[[Program], bool], seconds: float) -> Program:
    deadline, passing = monotonic() + seconds, set[str]()

    def first_failing(program: Program) -> Program | None:
        # An unused op may be the cause, and then it has to stay.
        needs_unused = bool(unused_ops(program))
        if needs_unused and fails(without_unused(program)):
            return without_unused(program)
        for smaller in smaller_programs(program):
            if monotonic() >= deadline:
                break
            with suppress(Undefined):
                candidate = smaller if needs_unused else without_unused(smaller)
                text = to_case(candidate).to_text()
                if text not in passing and fails(candidate):
                    return candidate
                passing.add(text)
        return None

    with suppress(Undefined):
        while smaller := first_failing(program):
            program = smaller
    return program
