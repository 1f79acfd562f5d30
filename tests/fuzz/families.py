"""The kinds of kernel. Each aims at transformations that wholly random nests seldom reach."""

from dataclasses import replace
from functools import partial

from .pieces import PARALLEL, Pieces, Scope
from .program import (
    Array,
    Assign,
    Block,
    Expr,
    If,
    Record,
    Statement,
    Store,
    binary,
    cast,
    const,
    is_float,
)


def update(p: Pieces, element: Expr, value: Expr) -> Store:
    return Store(element, p.arithmetic("add", element, value))


def simple_statement(p: Pieces, scope: Scope) -> Block:
    if scope.variables and p.chance(0.45):
        variable, other = p.pick(scope.variables), p.pick(scope.variables)
        if variable != other and p.chance(0.3):
            held = p.fresh("v", variable.type)
            new = p.pick([other, p.arithmetic("add", other, p.leaf(other.type, scope))])
            swap = [(held, variable), (variable, new), (other, held)]
            return tuple(Assign(target.name, cast(value, target.type)) for target, value in swap)
        value = p.value(variable.type, scope, 1)
        return (Assign(variable.name, p.arithmetic("add", variable, value) if p.chance(0.75) else value),)
    if p.oddly(0.02):
        return (Record(p.leaf("i64", scope)),)
    element = p.element(p.pick(p.arrays), scope)
    if not is_float(element.type) and p.oddly(0.1):
        # Traps if the division is moved out of the test.
        divisor = p.fresh("v", element.type)
        divide = Store(element, binary("divui", p.leaf(element.type, scope), divisor))
        is_not_zero = Expr("ne", "i1", (divisor, const(0, divisor.type)))
        return Assign(divisor.name, p.leaf(divisor.type, scope)), If(is_not_zero, (divide,))
    value = p.value(element.type, scope)
    return (update(p, element, value) if p.chance(0.5) else Store(element, value),)


def random_block(p: Pieces, scope: Scope, sizes: list[Expr], depth: int, variables: float) -> Block:
    block: list[Statement] = []
    while p.chance(variables) and len(block) < 3:
        variable = p.fresh("v", p.some_type())
        block.append(Assign(variable.name, p.value(variable.type, scope, 1)))
        scope = scope.declare(variable)
    declared = len(block)
    count = p.pick([1, 1, 1, 2, 2, 3])
    deepest = p.random.randrange(count)
    for place in range(count):
        if depth > 0 and (place == deepest or p.chance(0.3)):
            below = depth - 1 if place == deepest else p.random.randrange(depth)
            body = partial(random_block, p, sizes=sizes, depth=below, variables=variables)
            block.append(p.loop(p.pick(sizes), scope, body, 0.2))
        elif p.oddly(0.15):
            then = random_block(p, scope, sizes, min(depth, p.pick([0, 0, 1])), 0.1)
            otherwise = simple_statement(p, scope) if p.chance(0.4) else ()
            block.append(If(p.condition(scope), then, otherwise, p.style == "affine"))
        else:
            block += simple_statement(p, scope)
    if declared and p.chance(0.8):
        element = p.element(p.pick(p.arrays), scope)
        value = cast(p.pick(scope.variables[-declared:]), element.type)
        block.append(update(p, element, value) if p.chance(0.3) else Store(element, value))
    return tuple(block)


def imperfect(p: Pieces, variables: float = 0.1) -> Block:
    depth = p.pick([1, 2, 2, 2, 3, 3, 4])
    sizes = [p.size([0, 300, 70, 24, 9][depth]) for _ in range(p.pick([1, 2, 3]))]
    for _ in range(p.pick([1, 2, 3, 4])):
        p.array(min(depth, p.pick([0, 1, 1, 2, 2, 2, 3])))
    return random_block(p, Scope(), sizes, depth, variables)


def scalars(p: Pieces) -> Block:
    """Reductions, scans and other values that loops carry."""
    return imperfect(p, 0.5)


def fold(p: Pieces) -> Block:
    """An inner loop that folds values into one place, with an operation that may be reordered."""
    outer = [p.size(12) for _ in range(p.pick([0, 1, 1]))]
    source, first, second = p.array(len(outer) + 1), p.array(len(outer)), p.array(len(outer))
    ops = ["addi", "addi", "muli", "xori", "andi", "ori", "minsi", "maxsi", "maxui", "subi"]
    op = p.pick(["maximumf", "minimumf", "addf"] if is_float(first.type) else ops)

    def row(scope: Scope) -> Block:
        total, element = p.fresh("v", first.type), p.element(first, scope, scope.counters)
        copy, in_place = p.element(second, scope, scope.counters), p.chance(0.5)

        def step(inner: Scope) -> Block:
            term = cast(p.element(source, inner, inner.counters), total.type)
            if p.chance(0.5):
                term = p.arithmetic("add", term, p.pick([copy, element, p.leaf(total.type, inner)]))
            operands = p.shuffled([element if in_place else total, term])
            block: Block = (Assign(total.name, Expr(op, total.type, tuple(operands))),)
            block += (Store(element, total),) * in_place + (Store(copy, cast(total, copy.type)),) * p.chance(0.3)
            return block + extras(p, inner)

        loop = p.nest([p.size(300)], scope, step, 0.2)
        return loop if in_place else (Assign(total.name, p.leaf(total.type, scope)), *loop, Store(element, total))

    return p.nest(outer, Scope(), row)


def extras(p: Pieces, scope: Scope) -> Block:
    return simple_statement(p, scope) if p.oddly(0.12) else ()


def product(p: Pieces, sizes: list[Expr], arrays: list[Array], outer: Scope) -> Block:
    """`arrays[0] += arrays[1] * arrays[2]`, where the sizes are those of the rows, the columns and the sum."""
    flips = [p.chance(0.15), p.chance(0.3), p.chance(0.3)]
    triangular = p.pick([0, 0, 0, 0.5])

    def at(which: int, scope: Scope, *subscripts: Expr) -> Expr:
        ordered = [*outer.counters, *(subscripts[::-1] if flips[which] else subscripts)]
        return p.element(arrays[which], scope, [const(0), *ordered][-arrays[which].rank :])

    def term(scope: Scope, i: Expr, j: Expr, k: Expr) -> Expr:
        left = at(1, scope, i, k)
        if p.chance(0.3):
            left = p.arithmetic("mul", left, p.leaf(left.type, scope) if p.oddly(0.5) else p.constant(left.type))
        return p.arithmetic("mul", cast(left, arrays[0].type), at(2, scope, k, j))

    def in_variable(scope: Scope) -> Block:
        (i, j), total = scope.counters[-2:], p.fresh("v", arrays[0].type)
        element = at(0, scope, i, j)

        def add(inner: Scope) -> Block:
            new = p.arithmetic("add", total, term(inner, i, j, inner.counters[-1]))
            return Assign(total.name, new), *extras(p, inner)

        start = Assign(total.name, p.pick([element, const(0, total.type)]))
        end = p.pick([Store(element, total), update(p, element, total)])
        return start, *p.nest(sizes[2:], scope.declare(total), add, triangular), end, *extras(p, scope.declare(total))

    order = p.shuffled(range(3))

    def in_place(scope: Scope) -> Block:
        i, j, k = (scope.counters[order.index(role) - 3] for role in range(3))
        return update(p, at(0, scope, i, j), term(scope, i, j, k)), *extras(p, scope)

    def scale(scope: Scope) -> Block:
        element = at(0, scope, *scope.counters[-2:])
        return (Store(element, p.arithmetic("mul", p.constant(element.type), element)),)

    if p.chance(0.4):
        return p.nest(sizes[:2], outer, in_variable, triangular)
    before = p.nest(sizes[:2], outer, scale) if p.chance(0.3) else ()
    return before + p.nest([sizes[role] for role in order], outer, in_place, triangular)


def contraction(p: Pieces) -> Block:
    batches = [p.size(3)] if p.chance(0.15) else []
    limits = p.pick(
        [[40, 40, 40], [20, 20, 20], [110, 110, 70], [300, 20, 30], [14, 600, 14], [14, 40, 600], [9, 9, 9], [30] * 3]
    )
    sizes = [p.size(most) for most in p.shuffled(limits)]
    arrays = [p.array(p.pick([2] * 7 + [1, 2 + len(batches), 2 + len(batches)])) for _ in range(3)]
    if p.chance(0.15):
        arrays[p.pick([1, 2])] = p.pick(arrays)
    block = p.nest(batches, Scope(), lambda scope: product(p, sizes, arrays, scope))
    if p.chance(0.2):
        block += product(p, p.shuffled(sizes), [p.array(2), arrays[0], p.pick(arrays)], Scope())
    return block


def convolution(p: Pieces) -> Block:
    rank, stride = p.pick([1, 2, 2]), p.pick([1, 1, 1, 2])
    channels = [p.size(12)] if p.chance(0.4) else []
    sizes = [p.size(200 if rank == 1 else 30) for _ in range(rank)]
    window = [p.pick([const(3), const(2), p.size(9)]) for _ in range(rank)]
    image, weights, out = p.array(rank), p.array(rank + len(channels)), p.array(rank + len(channels))

    def point(scope: Scope) -> Block:
        total, element = p.fresh("v", out.type), p.element(out, scope, scope.counters)
        in_place = p.chance(0.4)

        def add(inner: Scope) -> Block:
            pairs = zip(scope.counters[-rank:], inner.counters[-rank:], strict=True)
            pixel = p.element(image, inner, [binary("addi", binary("muli", at, stride), by) for at, by in pairs])
            weight = p.element(weights, inner, inner.counters[: len(channels)] + inner.counters[-rank:])
            term = p.arithmetic("mul", pixel, weight)
            return (update(p, element, term) if in_place else Assign(total.name, p.arithmetic("add", total, term)),)

        sums = p.nest(window, scope, add)
        return sums if in_place else (Assign(total.name, p.constant(out.type)), *sums, Store(element, total))

    return p.nest(channels + sizes, Scope(), point)


def scratch(p: Pieces) -> Block:
    """An array that each iteration fills and then reads."""
    p.known_sizes, p.storage = p.pick([0.7, 1, 1]), "static"
    outer, width = [p.size(12) for _ in range(p.pick([1, 2]))], p.size(30)
    data, table, buffer = p.array(len(outer) + 1), p.array(2), p.array(p.pick([0, 1, 1, 1]))

    def fill(scope: Scope) -> Block:
        element = p.element(buffer, scope, scope.counters[-1:][: buffer.rank])

        def add(inner: Scope) -> Block:
            row = p.element(data, inner, (*scope.counters[:-1], inner.counters[-1]))
            return (update(p, element, p.arithmetic("mul", row, p.element(table, inner))),)

        start = Store(element, p.value(buffer.type, scope, 1) if p.oddly(1) else p.constant(buffer.type))
        return *p.guarded((start,), scope), *(p.nest([width], scope, add) if p.chance(0.6) else ())

    def drain(scope: Scope) -> Block:
        value = p.element(buffer, scope, scope.counters[-1:][: buffer.rank])
        return update(p, p.element(data, scope, scope.counters), value), *extras(p, scope)

    return p.nest(outer, Scope(), lambda scope: p.nest([width], scope, fill) + p.nest([width], scope, drain), 0.2)


def elimination(p: Pieces) -> Block:
    """Triangular loops over one matrix, as in factorisations and shortest paths."""
    size = p.size(p.pick([20, 50, 100]))
    arrays = [p.array(2), p.array(p.pick([1, 2]))]
    triangular = p.pick([0, 0.6, 1])

    def step(scope: Scope) -> Block:
        def some() -> Expr:
            array = arrays[p.chance(0.25)]
            return p.element(array, scope, (p.shuffled(scope.counters) * 2)[: array.rank])

        target = some()
        term = p.arithmetic("mul", p.arithmetic("mul", some(), p.constant(target.type)), some())
        return (Store(target, p.arithmetic("sub", target, term)),)

    def level(scope: Scope) -> Block:
        if len(scope.counters) == 3:
            return step(scope)
        inner = p.nest([size], scope, level, triangular)
        if not scope.counters or p.chance(0.5):
            return inner
        return p.pick([step(scope) + inner, inner + step(scope), inner + p.nest([size], scope, step, triangular)])

    return level(Scope())


def rows(p: Pieces) -> Block:
    """A loop that the program itself declares parallel, around serial ones."""
    width, count = p.size(60), p.size(30)
    source, target = p.array(2), Array(p.fresh("A").name, p.type, 2, p.storage)

    def point(scope: Scope) -> Block:
        row, column = scope.counters
        here, before = (Expr("load", target.type, (row, at), target.name) for at in (column, p.index(scope, column)))
        total = p.arithmetic("add", p.pick([here, before]), p.element(source, scope))
        return (Store(here, p.arithmetic("sub", total, p.value(target.type, scope))),)

    loop = p.loop(count, Scope(), lambda scope: p.nest([width], scope, point, 0.2))
    p.arrays.append(target)
    return (replace(loop, style=p.pick(PARALLEL)),)


def regions(p: Pieces) -> Block:
    """Parallel loops in a row, whose regions may be merged and whose barriers dropped."""
    count = p.pick([2, 3])
    steps = [p.size(4)] if p.chance(0.4) else []
    return p.nest(steps, Scope(), lambda _: sum((rows(p) for _ in range(count)), ()))
