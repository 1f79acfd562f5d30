"""Makes the kernel that a seed stands for."""

from collections.abc import Callable
from dataclasses import replace
from itertools import count
from random import Random

from .directives import steered
from .exactness import is_exact
from .families import contraction, convolution, elimination, fold, imperfect, regions, rows, scalars, scratch
from .layout import Layout, TooLargeError
from .pieces import Pieces, Scope, Traits
from .pixels import pixels
from .program import Assign, Block, Expr, Kernel, Loop, Store, accesses, binary, const, with_loops
from .sweeps import masked, recurrence, reduction, stencil

Family = Callable[[Pieces], Block]

FAMILIES: list[Family] = [
    *[imperfect, scalars, contraction, stencil, reduction] * 3,
    *[elimination, masked, pixels, recurrence] * 2,
    *[convolution, fold, scratch, rows, regions],
]
LARGE_FAMILIES: list[Family] = [*[contraction, stencil, reduction] * 3, elimination, masked, convolution, recurrence]
EXACT_FAMILIES: list[Family] = [reduction, reduction, contraction, convolution, fold, masked]
FASTMATH = ["", "", "fast", "reassoc", "reassoc", "contract", "reassoc,nsz,contract", "nnan,ninf"]
# A large kernel runs at least this many statements.
LARGE_INSTANCES = 400_000
# Traits that have given no kernel after this many tries are dropped.
TRIES = 30


def is_runnable(kernel: Kernel, least_instances: int = 0) -> bool:
    try:
        layout = Layout(kernel)
    except TooLargeError:
        return False
    return layout.instances >= least_instances and (not kernel.is_exact or is_exact(kernel, layout))


def with_vectors(p: Pieces, block: Block) -> Block:
    def widen(loop: Loop) -> Loop:
        lanes = p.pick([1, 2, 3, 4, 4, 8])
        body = tuple(replace(each, lanes=lanes) if isinstance(each, Store) else each for each in loop.body)
        return replace(loop, body=body, step=p.pick([loop.step, lanes]) if body != loop.body else loop.step)

    return with_loops(block, widen)


def with_counted_bound(p: Pieces, block: Block) -> Block:
    """Has an earlier loop count how far the outermost ones may go."""
    total = p.fresh("v")

    def count_one(scope: Scope) -> Block:
        step = Expr("select", "index", (p.condition(scope), const(2), const(1)))
        return (Assign(total.name, binary("addi", total, step)),)

    counting = Assign(total.name, const(0)), replace(p.loop(p.size(300), Scope(), count_one), style=p.style)
    bounded = (replace(it, upper=binary("minsi", it.upper, total)) if isinstance(it, Loop) else it for it in block)
    return (*counting, *bounded)


def attempt(seed: int, family: Family, p: Pieces) -> Kernel:
    body = family(p)
    body = with_counted_bound(p, body) if p.oddly(0.05) else body
    body = with_vectors(p, body) if p.traits.has_vectors else body
    body = steered(p, body) if p.traits.is_steered else body
    used = {element.name for element in accesses(body)}
    is_small = all(abs(parameter.value) < 1 << 16 for parameter in p.parameters)
    return Kernel(
        seed,
        family.__name__,
        tuple(p.parameters),
        tuple(array for array in p.arrays if array.name in used),
        body,
        affine_accesses=p.style == "affine" and p.chance(0.9),
        index_type=p.pick(["index", "index", "i32", "i64"]) if p.style == "scf" and is_small else "index",
        makes_views=p.chance(0.25),
        is_exact=p.traits.is_exact,
        fastmath=p.pick(FASTMATH) if p.traits.is_exact else "",
        is_large=p.traits.is_large,
        has_team=(p.traits.is_threaded or family is regions) and p.chance(0.4),
    )


def generate(seed: int) -> Kernel:
    random = Random(seed)
    is_large, special = random.random() < 0.04, random.random()
    family = random.choice(LARGE_FAMILIES if is_large else FAMILIES)
    traits = Traits(
        is_exact=random.random() < (0.4 if family in EXACT_FAMILIES else 0.05),
        is_large=is_large,
        is_threaded=special < 0.12 or (family is reduction and special > 0.7),
        is_steered=0.12 <= special < 0.2 and family not in (rows, regions),
        has_vectors=0.2 <= special < 0.24,
    )
    for tries in count():
        wanted = traits if tries < TRIES else Traits()
        kernel = attempt(seed, family, Pieces(random, wanted))
        if is_runnable(kernel, LARGE_INSTANCES * wanted.is_large):
            break
    return kernel
