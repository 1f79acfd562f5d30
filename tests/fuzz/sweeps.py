"""The kinds of kernel that sweep over whole grids: stencils, recurrences, conditional stores and reductions."""

from dataclasses import replace
from itertools import product

from .families import extras, simple_statement
from .pieces import Pieces, Scope
from .program import Assign, Block, Expr, If, Statement, Store, binary, cast, const, is_float, plus


def neighbours(p: Pieces, rank: int) -> list[tuple[int, ...]]:
    box = list(product([-1, 0, 1], repeat=rank))
    star = [offset for offset in box if sum(map(abs, offset)) <= 1]
    scattered = [tuple(p.pick([0, 0, 0, 1, -1, 1, -1, 2, -2]) for _ in range(rank)) for _ in range(p.pick([2, 3, 4]))]
    return p.pick([scattered, scattered, star, star, box if rank < 3 else star])


def stencil(p: Pieces) -> Block:
    rank = p.pick([1, 1, 2, 2, 2, 3])
    sizes = [p.size([0, p.pick([60, 3000]), p.pick([30, 150]), 20][rank]) for _ in range(rank)]
    sizes = [sizes[0]] * rank if p.chance(0.3) else sizes
    grids = [p.array(rank) for _ in range(p.pick([1, 2, 2, 3]))]
    pattern, copies_back, border = neighbours(p, rank), len(grids) > 1 and p.chance(0.2), p.pick([0, 1])

    def sweep(scope: Scope, step: int) -> Block:
        def point(inner: Scope) -> Block:
            here, target = [plus(counter, border) for counter in inner.counters[-rank:]], grids[step]
            if copies_back and step == len(grids) - 1:
                return (
                    Store(p.element(target, inner, here), cast(p.element(grids[step - 1], inner, here), target.type)),
                )
            total, offsets = p.constant(target.type), pattern if p.chance(0.7) else neighbours(p, rank)
            for offset in offsets:
                source = p.pick(grids) if p.chance(0.05) else grids[step - 1]
                near = [plus(counter, border + by) for counter, by in zip(inner.counters[-rank:], offset, strict=True)]
                total = p.arithmetic("add", total, p.element(source, inner, near))
            # Near the mean, values keep drifting; once they settled, a step out of order would not show.
            weight = round(16 / len(offsets)) if is_float(total.type) else 5
            mean = total if p.traits.is_exact else p.arithmetic("mul", total, const(weight, total.type))
            return Store(p.element(target, inner, here), mean), *extras(p, inner)

        edge = p.nest(sizes[1:], scope, lambda inner: simple_statement(p, inner)) if p.oddly(0.15) else ()
        return edge + p.nest(sizes, scope, point, 0)

    steps = [p.size(p.pick([5, 40]))] if p.chance(0.85) else []
    return p.nest(steps, Scope(), lambda scope: sum((sweep(scope, step) for step in range(len(grids))), ()))


def recurrence(p: Pieces) -> Block:
    """Rows in which each element follows from its neighbour, as in recursive filters and tridiagonal solvers."""
    height, width, data = p.size(30), p.size(60), p.array(2)
    arrays, flip = [p.array(2) for _ in range(p.pick([1, 2, 2]))], p.pick([1, 1, 1, -1])

    def sweep(scope: Scope) -> Statement:
        back = p.pick([-1, -1, 1])

        def step(inner: Scope) -> Block:
            row, column = inner.counters
            block: Block = ()
            for target in p.shuffled(arrays):
                total = cast(p.element(p.pick([data, data, *arrays]), inner, [row, column][::flip]), target.type)
                for source in [target, *p.shuffled(arrays)[: p.pick([0, 1])]]:
                    near = p.element(source, inner, [row, plus(column, back * p.pick([1] * 7 + [2]))][::flip])
                    term = p.arithmetic("mul", near, p.constant(near.type))
                    total = p.arithmetic(p.pick(["add", "sub"]), total, term)
                block += (Store(p.element(target, inner, [row, column][::flip]), total),)
            return block + extras(p, inner)

        return replace(p.loop(width, scope, step), reverse=(back > 0) != p.oddly(0.1))

    def line(scope: Scope) -> Block:
        first = p.element(arrays[0], scope, [scope.counters[0], const(-1)][::flip])
        start = (Store(first, p.constant(first.type)),) * p.chance(0.3)
        return *start, *(sweep(scope) for _ in range(p.pick([1, 1, 2])))

    return p.nest([height], Scope(), line)


def masked(p: Pieces) -> Block:
    """Independent points whose stores are conditional."""
    rank = p.pick([1, 2, 2])
    sizes = [p.size(300 if rank == 1 else 50) for _ in range(rank)]
    sources, targets = ([p.array(rank) for _ in range(p.pick([1, 2]))] for _ in range(2))

    def read(scope: Scope) -> Expr:
        return cast(p.element(p.pick(sources * 2 + targets), scope, scope.counters), p.type)

    def store(scope: Scope) -> Statement:
        element = p.element(p.pick(targets), scope, scope.counters)
        value = p.arithmetic(p.pick(["add", "mul"]), read(scope), p.pick([read(scope), *scope.variables]))
        return Store(element, cast(value, element.type))

    def trapping(scope: Scope) -> Statement:
        """A statement that faults if it runs where its guard is false."""
        element, datum = p.element(p.pick(targets), scope, scope.counters), read(scope)
        if not is_float(p.type) and p.chance(0.5):
            quotient = cast(binary(p.pick(["divui", "remui"]), read(scope), datum), element.type)
            return If(Expr("ne", "i1", (datum, const(0, p.type))), (Store(element, quotient),))
        far = binary("addi", scope.counters[-1], p.parameter(1 << 30))
        wild = replace(element, args=(*element.args[:-1], far))
        never = p.pick([(datum, datum), (scope.counters[-1], p.parameter(-1000))])
        copy = p.pick([Store(wild, element), Store(element, wild)])
        return If(Expr("lt", "i1", never), (copy,), affine=p.style == "affine")

    def choice(scope: Scope, element: Expr, depth: int) -> Statement:
        """Stores to `element` on every path, from values that are already loaded."""
        left, right = p.pick(scope.variables), p.pick([*scope.variables, p.constant(p.type)])
        if depth == 0:
            return Store(element, cast(p.arithmetic(p.pick(["add", "sub", "mul"]), left, right), element.type))
        then, otherwise = (choice(scope, element, p.random.randrange(depth)) for _ in range(2))
        also = (store(scope),) * p.oddly(0.3)
        return If(Expr(p.pick(["lt", "ge", "gt", "ne"]), "i1", (left, right)), (then, *also), (otherwise,))

    def branch(scope: Scope, depth: int) -> Statement:
        if depth == 0:
            return store(scope)
        on_data = Expr(p.pick(["lt", "ge", "ne", "eq"]), "i1", (read(scope), p.pick([read(scope), const(0, p.type)])))
        in_range = Expr("lt", "i1", (scope.counters[-1], p.size(40)))
        condition = p.pick([on_data, on_data, on_data, in_range, p.condition(scope)])
        then, otherwise = ([branch(scope, p.random.randrange(depth)) for _ in range(count)] for count in p.pick(SIDES))
        if scope.variables and p.chance(0.7):
            p.pick([then, otherwise]).append(Assign(scope.variables[0].name, read(scope)))
        return If(condition, tuple(then), tuple(otherwise), p.style == "affine")

    def point(scope: Scope) -> Block:
        block: Block = (trapping(scope),) if p.chance(0.15) else ()
        if p.chance(0.4):
            inner = replace(scope, variables=(p.fresh("v", p.type), p.fresh("v", p.type)))
            loads = (Assign(variable.name, read(scope)) for variable in inner.variables)
            element = p.element(p.pick(targets), scope, scope.counters)
            return *block, *loads, choice(inner, element, p.pick([1, 2, 3]))
        if p.chance(0.6):
            return *block, branch(scope, p.pick([1, 1, 2])), *extras(p, scope)
        chosen = p.fresh("v", p.type)
        inner = scope.declare(chosen)
        return *block, Assign(chosen.name, read(scope)), branch(inner, p.pick([1, 2])), store(inner)

    return p.nest(sizes, Scope(), point)


# How many statements the two sides of a branch have.
SIDES = [(1, 0), (1, 0), (2, 0), (1, 1), (1, 2)]


def reduction(p: Pieces) -> Block:
    """A whole nest that folds values into variables, or into arrays that some of its counters index."""
    depth = p.pick([1, 1, 2, 2, 3])
    sizes = [p.size(most) for most in p.shuffled(p.pick(RANGES[depth]))]
    sources = [p.array(p.pick([depth, depth, 1])) for _ in range(p.pick([1, 2]))]
    totals = [p.fresh("v", p.some_type()) for _ in range(p.pick([0, 0, 1, 1, 2]))]
    targets = [
        p.array(p.random.randrange(depth + p.chance(0.1)))
        for _ in range(p.chance(0.2) if totals else p.pick([1, 1, 2]))
    ]

    def folded(total: Expr, scope: Scope) -> Expr:
        term = cast(p.element(p.pick(sources), scope), total.type)
        if p.chance(0.5):
            term = p.arithmetic(p.pick(["mul", "mul", "sub"]), term, p.element(p.pick(sources), scope))
        others = (
            ["subf", "maximumf", "minimumf"] if is_float(total.type) else ["subi", "muli", "xori", "minsi", "maxui"]
        )
        op = p.pick(others) if p.chance(0.3) else "add" + total.type[0]
        # A product of odd numbers never becomes zero.
        term = binary("ori", term, 1) if op == "muli" else term
        return Expr(op, total.type, (total, term) if p.chance(0.8) else (term, total))

    def point(scope: Scope) -> Block:
        block: Block = tuple(Assign(total.name, folded(total, scope)) for total in totals)
        for target in targets:
            element = p.element(target, scope, p.shuffled(scope.counters)[: target.rank])
            block += (Store(element, folded(element, scope)),)
        return ((If(p.condition(scope), block),) if p.chance(0.1) else block) + extras(p, scope)

    return *(Assign(total.name, p.constant(total.type)) for total in totals), *p.nest(sizes, Scope(), point)


# By depth, the largest sizes of the loops.
RANGES = {1: [[20], [400], [60_000]], 2: [[12, 12], [4, 8000], [200, 200]], 3: [[8, 8, 8], [3, 30, 400]]}
