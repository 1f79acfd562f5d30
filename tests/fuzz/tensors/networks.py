"""Steps that chain as the layers of a network do, each into a fresh tensor, so that they are fused into kernels."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from . import linalg, values
from .arithmetic import binary_ops
from .builder import Builder, Step, Unfit
from .elements import I1, INDEX, INTEGERS, NUMBERS, Array, Element
from .linalg import add_nest, random_access, random_body
from .linalg_named import operands_text
from .program import Type, Value, names, scalar, types
from .relaxed import Exact
from .structured import Access, Body, Nest, Point, Subscript, plain

# Whole vectors and tiles, and sizes just beside them.
SIZES = (1, 2, 3, 4, 5, 6, 8, 8, 9, 12, 14, 16, 16, 17, 24, 31, 32, 40, 50)
MOST_ITERATIONS = 60_000
COUNTERS = "ijkl"


def latest(b: Builder, ranks: Sequence[int] = (1, 2, 2, 3, 3, 4)) -> Value:
    return b.any_tensor(NUMBERS, ranks)


def weights(b: Builder, element: Element, shape: Sequence[int]) -> Value:
    """Often a constant, which is packed while compiling."""
    if b.chance(0.5) or math.prod(shape) > b.most_elements:
        return b.tensor(element, shape)
    return b.constant(Type(element, tuple(shape)), element.sample(b.random, tuple(shape)))


def start(b: Builder, element: Element, shape: Sequence[int]) -> Value:
    """What a sum starts from: one number, or a tensor that is at hand."""
    found = b.known(lambda it: (it.type.kind, it.element, it.shape) == ("tensor", element, tuple(shape)), 0.3)
    if found:
        return found
    item, target = b.exactly(scalar(element)), b.empty(b.type(element, shape))
    text = f"linalg.fill {operands_text([item], [target])} -> {target.type}"
    return b.op(text, target.type, lambda item: np.full(target.shape, item), item, is_shared=False)


def add_generic(b: Builder, nest: Nest, region: str, body: Body, operands: Sequence[Value]) -> Value:
    region = "^bb0" + region.replace(")\n", "):\n", 1)
    heading = f"linalg.generic {nest.attributes()} {operands_text(operands[:-1], operands[-1:])}"
    add_nest(b, f"{heading} {{\n{region}\n}} -> ({types(operands[-1:])})", nest, body, operands)
    return b.scopes[-1].values[-1]


def accumulate(b: Builder, nest: Nest, inputs: Sequence[Value]) -> Value:
    """Folds the elements of one input, or the products of two."""
    if math.prod(nest.loops.values()) > MOST_ITERATIONS or math.prod(nest.shape(nest.outputs[0])) > b.most_elements:
        raise Unfit
    element, ops = inputs[0].element, binary_ops(inputs[0].element)
    kind = "i" if element in INTEGERS else "f"
    # In another order, a product may overflow before it meets a zero.
    unfit = ("div", "rem", "mul") if isinstance(element, Exact) else ("div", "rem")
    folds = [it for it in ops if not any(word in it for word in unfit)]
    fold = f"arith.add{kind}" if b.chance(0.6) else b.random.choice(folds)
    arguments, term, total = [b.fresh("%x") for _ in range(len(inputs) + 1)], b.fresh("%x"), b.fresh("%x")
    lines = [f"({names([f'{it}: {element}' for it in arguments])})"]
    if len(inputs) == 2:
        lines.append(f"{term} = arith.mul{kind} {names(arguments[:2])} : {element}")
    lines.append(f"{total} = {fold} {arguments[-1]}, {term if len(inputs) == 2 else arguments[0]} : {element}")
    lines.append(f"linalg.yield {total} : {element}")

    def body(held: Sequence[Array], _: Point) -> list[Array]:
        return [element.fit(ops[fold](held[-1], element.fit(held[0] * held[1]) if len(inputs) == 2 else held[0]))]

    return add_generic(b, nest, "\n  ".join(lines), body, [*inputs, start(b, element, nest.shape(nest.outputs[0]))])


def combine(b: Builder, loops: dict[str, int], accesses: Sequence[Access], inputs: Sequence[Value]) -> Value:
    order = b.random.sample(list(loops), len(loops)) if b.chance(0.2) else list(loops)
    nest = Nest(loops, accesses, [plain(order)])
    operands = [*inputs, b.empty(b.type(inputs[0].element, nest.shape(nest.outputs[0])))]
    return add_generic(b, nest, *random_body(b, operands, len(inputs), 1, "".join(loops)), operands)


def loops_of(source: Value) -> dict[str, int]:
    return dict(zip(COUNTERS, source.shape, strict=False))


def pointwise(b: Builder) -> None:
    source = latest(b)
    loops = loops_of(source)
    others = [random_access(b, loops) for _ in range(b.random.randint(0, 2))]
    inputs = [weights(b, source.element, Nest(loops, [], []).shape(access)) for access in others]
    combine(b, loops, [plain(list(loops)), *others], [source, *inputs])


def normalize(b: Builder) -> None:
    """Combines each element with a fold of its row, as softmax and layer norm do."""
    source = latest(b, (2, 2, 3, 4))
    loops = loops_of(source)
    whole, kept = plain(list(loops)), plain(list(loops)[: b.random.randrange(source.rank)])
    folded = accumulate(b, Nest(loops, [whole], [kept]), [source])
    combine(b, loops, [whole, kept], [source, folded])


def dense(b: Builder) -> None:
    """A product over one dimension, with weights that may be transposed, or differ from batch to batch."""
    source = latest(b, (1, 2, 2, 3, 3))
    loops = loops_of(source)
    own = list(loops)
    summed = own[-1] if b.chance(0.7) else b.random.choice(own)
    kept = [name for name in own if name != summed]
    right = [*kept[: b.chance(0.3)], *b.random.sample([summed, "n"], 2)]
    result = b.random.sample([*kept, "n"], len(own)) if b.chance(0.2) else [*kept, "n"]
    nest = Nest(loops | {"n": b.size()}, [plain(own), plain(right)], [plain(result)])
    accumulate(b, nest, [source, weights(b, source.element, nest.shape(nest.inputs[1]))])


def slide(b: Builder) -> None:
    """A convolution, a depthwise one or a pool, over channels and one or two more dimensions, often after a pad."""
    source = latest(b, (2, 3, 3))
    if b.chance(0.6):
        values.pad(b, source)
        source = b.scopes[-1].values[-1]
    channel, kind = b.random.choice([0, source.rank - 1]), b.random.choice(["full", "full", "depthwise", "pool"])
    loops, window, access, result = {"c": source.shape[channel]}, ["c"], [], []
    for axis, size in enumerate(source.shape):
        name, step, width = COUNTERS[axis], b.random.choice([1, 1, 2]), b.random.randint(1, 3)
        if axis == channel:
            access.append(Subscript({"c": 1}))
            result.append("f" if kind == "full" else "c")
        elif size >= width:
            loops |= {name: (size - width) // step + 1, name.upper(): width}
            access.append(Subscript({name: step, name.upper(): 1}))
            result.append(name)
            window.append(name.upper())
        else:
            raise Unfit
    if kind == "full":
        loops["f"] = b.size()
        window.insert(b.random.choice([0, len(window)]), "f")
    nest = Nest(loops, [access, plain(window[kind == "pool" :])], [plain(result)])
    accumulate(b, nest, [source, weights(b, source.element, nest.shape(nest.inputs[1]))])


def regroup(b: Builder) -> None:
    """A reshape whose extents are worked out from the source's, and checked, as front ends do for dynamic shapes."""
    source = latest(b, (2, 3, 4))
    if 0 in source.shape:
        raise Unfit
    index = scalar(INDEX)

    def compute(name: str, left: Value, right: Value) -> Value:
        meaning = np.multiply if name == "muli" else np.floor_divide
        return b.op(f"arith.{name} {left}, {right} : index", index, meaning, left, right, is_shared=False)

    def measure(axis: int) -> Value:
        text = f"tensor.dim {source}, {b.constant(index, axis)} : {source.type}"
        return b.op(text, index, lambda: source.shape[axis], is_shared=False)

    cut = b.random.randrange(source.rank)
    rest = measure(0)
    for axis in range(1, source.rank):
        rest = compute("muli", rest, measure(axis))
    parts = values.factors(b, math.prod(source.shape[cut:]), b.random.randint(1, 2))
    extents = [*map(measure, range(cut)), *(b.constant(index, part) for part in parts[:-1])]
    for extent in extents:
        rest = compute("divsi", rest, extent)
    other = b.extent(parts[-1])
    check = b.fresh("%x")
    text = f'{check} = arith.cmpi eq, {rest}, {other} : index\ncf.assert {check}, "differ"\n$R = arith.constant true'
    b.op(text, scalar(I1), lambda: True, is_pinned=True)
    result = b.type(source.element, (*source.shape[:cut], *parts))
    result = replace(result, dynamic=result.dynamic | {len(extents)})
    listed, sizes = Type(INDEX, (len(extents) + 1,)), b.fresh("%x")
    text = (
        f"{sizes} = tensor.from_elements {names([*extents, b.random.choice([rest, other])])} : {listed}\n"
        f"$R = tensor.reshape {source}({sizes}) : ({source.type}, {listed}) -> {result}"
    )
    b.op(text, result, lambda array: array.reshape(result.shape), source)


LAYERS: list[Step] = [
    *[pointwise, dense, slide, normalize] * 3,
    *[regroup, values.expand_shape, values.collapse_shape, values.extract_slice, values.concat, values.pad],
]
# These keep to their operands' element type, and call no function that may be approximated.
RELAXED_STEPS: list[Step] = [*LAYERS, values.cast, linalg.transpose, linalg.transpose, linalg.broadcast]
STEPS: list[Step] = [
    *LAYERS,
    *[values.elementwise, values.convert, values.cast, values.extract, values.insert_slice, values.generate],
    *[linalg.transpose, linalg.transpose, linalg.broadcast, linalg.generic_lookup, linalg.generic],
]
