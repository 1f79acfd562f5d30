"""Kernels that widen small integers, compute on them and narrow them again, so that fewer bits may nearly do."""

from .pieces import Pieces, Scope
from .program import BYTES, Block, Expr, Store, binary, cast, const, plus

OPS = ["addi", "addi", "addi", "subi", "subi", "muli", "andi", "ori", "xori", "minsi", "maxsi", "minui", "maxui"]
EDGES = [0, 1, 2, 3, 4, 9, 16, 127, 128, 129, 255, 256, 257, 32767, 32768, 65535, -1, -2, -128, -129, -256, -32768]


def pixels(p: Pieces) -> Block:
    p.type = p.pick(["i8", "i8", "i16"])
    wide = p.pick(["i32", "i32", "i32", "i64", "i16" if p.type == "i8" else "i32"])
    rank, unsigned = p.pick([1, 2]), p.pick([0, 0.5, 1, 1])
    sizes = [p.size(600 if rank == 1 else 70) for _ in range(rank)]
    images = [image for image in (p.array(rank) for _ in range(p.pick([1, 2]))) if image.type in ("i8", "i16")]
    target = p.array(rank)

    def pixel(scope: Scope) -> Expr:
        if not images:
            return p.leaf(wide, scope)
        element = p.element(p.pick(images), scope, [plus(counter, p.pick([0, 0, 1, 2])) for counter in scope.counters])
        is_narrower = BYTES[element.type] < BYTES[wide]
        return Expr("extui", wide, (element,)) if is_narrower and p.chance(unsigned) else cast(element, wide)

    def value(scope: Scope, depth: int) -> Expr:
        if depth == 0:
            return pixel(scope)
        left = value(scope, depth - 1)
        right = const(p.pick(EDGES), wide) if p.chance(0.45) else value(scope, p.random.randrange(depth))
        match p.random.randrange(10):
            case 0 | 1:
                fixed = const(p.pick([1, 2, 4, 7, 8, 9, 15, 8 * BYTES[wide] - 1]), wide)
                by = binary("andi", pixel(scope), p.pick([3, 15])) if p.chance(0.15) else fixed
                return binary(p.pick(["shli", "shrsi", "shrsi", "shrui"]), left, by)
            case 2:
                test = Expr(p.pick(["lt", "ge", "eq", "ult", "ugt"]), "i1", (left, right))
                return Expr("select", wide, (test, p.pick([left, pixel(scope)]), right))
            case 3:
                low, high = p.pick([(0, 255), (-128, 127), (0, 256), (-32768, 32767)])
                return binary("minsi", binary("maxsi", left, low), high)
            case 4 if p.chance(0.5):
                return binary(p.pick(["divsi", "divui", "remsi", "remui"]), left, p.pick([2, 3, 9, 256]))
        return binary(p.pick(OPS), *p.shuffled([left, right]))

    def point(scope: Scope) -> Block:
        return (Store(p.element(target, scope, scope.counters), cast(value(scope, p.pick([1, 2, 3, 4])), target.type)),)

    return p.nest(sizes, Scope(), point)
