"""Makes a failing kernel smaller, one step at a time, for as long as it still fails."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice
from time import monotonic

from .generate import is_runnable
from .program import Block, Expr, If, Kernel, Loop, Statement, Store, blocks, const, expressions

DIVISIONS = ("floordivsi", "ceildivsi", "mod", "divsi", "remsi", "divui", "remui", "shli", "shrsi", "shrui")


def simpler_args(expr: Expr) -> Iterator[Expr]:
    # A divisor stays, since another might be zero.
    for at, arg in enumerate(expr.args[:1] if expr.op in DIVISIONS else expr.args):
        for simpler in simpler_exprs(arg):
            yield replace(expr, args=(*expr.args[:at], simpler, *expr.args[at + 1 :]))


def simpler_exprs(expr: Expr) -> Iterator[Expr]:
    if expr.op != "const" and expr.type != "i1":
        yield const(0 if expr.type == "index" else 3, expr.type)
    yield from (arg for arg in expr.args if arg.type == expr.type)
    yield from simpler_args(expr)


def simpler_structures(block: Block) -> Iterator[Block]:
    for at, statement in enumerate(block):
        before, after = block[:at], block[at + 1 :]
        yield before + after
        yield from (before + inner + after for inner in blocks(statement) if inner)
        yield from ((*before, new, *after) for new in with_blocks(statement, simpler_structures))


def with_blocks(statement: Statement, change: Callable[[Block], Iterator[Block]]) -> Iterator[Statement]:
    if isinstance(statement, Loop):
        yield from (replace(statement, body=body) for body in change(statement.body))
    elif isinstance(statement, If):
        yield from (replace(statement, then=then) for then in change(statement.then))
        yield from (replace(statement, otherwise=otherwise) for otherwise in change(statement.otherwise))


def simpler_statements(statement: Statement) -> Iterator[Statement]:
    if isinstance(statement, Loop):
        yield replace(statement, step=1, reverse=False, counter_type="index", distance=0)
        yield replace(statement, style="scf")
        steps = statement.directives.split(" ")
        yield from (replace(statement, directives=" ".join(steps[:at] + steps[at + 1 :])) for at in range(len(steps)))
        yield from (replace(statement, lower=lower) for lower in simpler_exprs(statement.lower))
        yield from (replace(statement, upper=upper) for upper in simpler_exprs(statement.upper))
    elif isinstance(statement, If):
        yield from (replace(statement, condition=condition) for condition in simpler_exprs(statement.condition))
    else:
        yield from (replace(statement, value=value) for value in simpler_exprs(statement.value))
        if isinstance(statement, Store):
            yield replace(statement, lanes=1)
            yield from (replace(statement, element=element) for element in simpler_args(statement.element))
    yield from with_blocks(statement, simpler_details)


def simpler_details(block: Block) -> Iterator[Block]:
    for at, statement in enumerate(block):
        yield from ((*block[:at], simpler, *block[at + 1 :]) for simpler in simpler_statements(statement))


def simpler_kernels(kernel: Kernel) -> Iterator[Kernel]:
    yield from (replace(kernel, body=body) for body in simpler_structures(kernel.body))
    yield replace(kernel, makes_views=False)
    yield replace(kernel, has_team=False)
    yield replace(kernel, fastmath="")
    yield replace(kernel, arrays=tuple(replace(array, overlaps="", offset=0) for array in kernel.arrays))
    yield replace(kernel, arrays=tuple(replace(array, storage="static") for array in kernel.arrays))
    yield replace(kernel, parameters=tuple(replace(parameter, known=True) for parameter in kernel.parameters))
    yield from (replace(kernel, body=body) for body in simpler_details(kernel.body))
    for at, parameter in enumerate(kernel.parameters):
        smaller = replace(parameter, value=parameter.value // 2)
        yield replace(kernel, parameters=(*kernel.parameters[:at], smaller, *kernel.parameters[at + 1 :]))


def without_unused(kernel: Kernel) -> Kernel:
    used = {part.name for part in expressions(kernel.body)}
    return replace(
        kernel,
        arrays=tuple(array for array in kernel.arrays if array.name in used),
        parameters=tuple(parameter for parameter in kernel.parameters if parameter.name in used),
    )


def shrink(kernel: Kernel, fails: Callable[[Kernel], bool], seconds: float) -> Kernel:
    deadline, skipped, progressed = monotonic() + seconds, 0, False
    while monotonic() < deadline:
        # After a success, the steps that failed before it would most likely fail again, so they wait for the next lap.
        candidate = next(islice(simpler_kernels(kernel), skipped, None), None)
        if candidate is None:
            if not progressed:
                break
            skipped, progressed = 0, False
        elif candidate != kernel and is_runnable(candidate) and fails(without_unused(candidate)):
            kernel, progressed = without_unused(candidate), True
        else:
            skipped += 1
    return kernel
