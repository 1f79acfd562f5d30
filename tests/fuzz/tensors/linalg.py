"""Steps for `linalg.generic` and the ops with a body, and for those that only move elements."""

from collections.abc import Sequence

import numpy as np

from . import linalg_named
from .arithmetic import binary_op, sum_tolerance
from .builder import Builder, Step
from .elements import BYTE_FLOATS, EVERY, FLOATS, INTEGERS, Array, require
from .linalg_named import operands_text
from .program import Type, Value, names, scalar, typed, types
from .structured import Access, Body, Nest, Point, Subscript, plain
from .values import RANKED

ARITHMETIC = [element for element in EVERY if element not in BYTE_FLOATS]


def random_body(b: Builder, operands: Sequence[Value], readable: int, results: int, loops: str) -> tuple[str, Body]:
    """The arguments and ops of a body that combines its first `readable` arguments, and perhaps a counter."""
    element, arguments = operands[0].element, [b.fresh("%x") for _ in operands]
    known, lines = arguments[:readable], []
    counter = b.random.choice(loops) if loops and element in INTEGERS and b.chance(0.4) else None
    if counter:
        index = b.fresh("%i")
        known.append(b.fresh("%x"))
        lines.append(f"{index} = linalg.index {loops.index(counter)} : index")
        lines.append(f"{known[-1]} = arith.index_cast {index} : index to {element}")
    program = []
    # Each op takes the last result and the next argument, so that none goes unused.
    for right in [*range(len(known) - 1), b.random.randrange(len(known))][: b.random.randint(len(known) - 1, 9)]:
        name, meaning = binary_op(b.random, element)
        pair = b.random.sample([len(known) - 1, right], 2)
        program.append((meaning, pair))
        known.append(b.fresh("%x"))
        lines.append(f"{known[-1]} = {name} {known[pair[0]]}, {known[pair[1]]} : {element}")
    yielded = [len(known) - 1, *(b.random.randrange(len(known)) for _ in range(results - 1))]
    lines.append(f"linalg.yield {names([known[at] for at in yielded])} : {names([element] * results)}")

    def body(elements: Sequence[Array], point: Point) -> list[Array]:
        held = [*elements[:readable], *([element.fit(point[counter])] if counter else [])]
        for meaning, (left, right) in program:
            held.append(meaning(held[left], held[right]))
        return [held[at] for at in yielded]

    return f"({names([f'{it}: {element}' for it in arguments])})" + "".join(f"\n  {line}" for line in lines), body


def add_nest(b: Builder, text: str, nest: Nest, body: Body, operands: Sequence[Value]) -> None:
    outputs = [value.type for value in operands[len(nest.inputs) :]]
    b.compound(f"$R = {text}", outputs, lambda machine: nest.run(body, machine.read(operands)))


def random_access(b: Builder, loops: dict[str, int]) -> Access:
    """It may broadcast, transpose, reverse, slide a window or read a diagonal."""
    counters = b.random.sample(list(loops), b.random.randint(max(len(loops) - 1, 0), len(loops)))
    access = list(plain(counters))
    if access and 0 not in loops.values() and b.chance(0.35):
        name, other = counters[0], b.random.choice(list(loops))
        choices = [Subscript({name: -1}, loops[name] - 1), Subscript({name: 2}, 1), Subscript({})]
        access[0] = b.random.choice([*choices, Subscript({name: 1, other: 1}), Subscript({other: 1})])
    return access


def generic(b: Builder) -> None:
    first = b.any_tensor(ARITHMETIC, ranks=(0, 1, 1, 2, 2, 2, 3))
    counters = "ijk"[: first.rank]
    order = b.random.sample(counters, first.rank) if b.chance(0.3) else counters
    loops = {name: first.shape[list(order).index(name)] for name in counters}
    kept = [name for name in counters if b.chance(0.75)]
    outputs = [plain(b.random.sample(kept, len(kept)) if b.chance(0.3) else kept) for _ in range(1 + b.chance(0.2))]
    nest = Nest(loops, [plain(order), *(random_access(b, loops) for _ in range(b.random.randint(0, 2)))], outputs)
    inputs = [first, *(b.tensor(first.element, nest.shape(access)) for access in nest.inputs[1:])]
    reads_outputs = len(kept) < len(loops) or b.chance(0.3)
    choose = b.tensor if reads_outputs else b.destination
    targets = [choose(first.element, nest.shape(access)) for access in outputs]
    operands = [*inputs, *targets]
    region, body = random_body(b, operands, len(operands if reads_outputs else inputs), len(targets), counters)
    region = "^bb0" + region.replace(")\n", "):\n", 1)
    text = f"linalg.generic {nest.attributes()} {operands_text(inputs, targets)} {{\n{region}\n}} -> ({types(targets)})"
    add_nest(b, text, nest, body, operands)


def generic_lookup(b: Builder) -> None:
    """The body reads a tensor that is no operand, and that may be the destination."""
    table = b.any_tensor(ranks=(1,), least=1)
    target, (size,) = b.destination(table.element, table.shape), table.shape
    indices = b.between(b.type(INTEGERS[2], table.shape), 0, size - 1)
    wide, old, index, item = (b.fresh("%x") for _ in range(4))
    text = (
        f"linalg.generic {Nest({'i': size}, [plain('i')], [plain('i')]).attributes()}"
        f" {operands_text([indices], [target])} {{\n^bb0({wide}: i32, {old}: {table.element}):\n"
        f"  {index} = arith.index_cast {wide} : i32 to index\n"
        f"  {item} = tensor.extract {table}[{index}] : {table.type}\n"
        f"  linalg.yield {item} : {table.element}\n}} -> {target.type}"
    )
    b.op(text, target.type, lambda table, indices: table[indices], table, indices)


def map_elements(b: Builder) -> None:
    first = b.any_tensor(ARITHMETIC)
    inputs = [first, *(b.exactly(first.type) for _ in range(b.random.randint(0, 1)))]
    target = b.empty(first.type) if b.chance(0.6) else b.exactly(first.type)
    counters = "ijkl"[: first.rank]
    nest = Nest(dict(zip(counters, first.shape, strict=True)), [plain(counters)] * len(inputs), [plain(counters)])
    region, body = random_body(b, [*inputs, target], len(inputs), 1, "")
    region = region.replace(")\n", ") {\n", 1)
    add_nest(b, f"linalg.map {operands_text(inputs, [target])} {region}\n}}", nest, body, [*inputs, target])


def with_axes(source: Value, axes: Sequence[int]) -> Type:
    """The type with these axes of `source`."""
    dynamic = frozenset(at for at, axis in enumerate(axes) if axis in source.type.dynamic)
    return Type(source.element, tuple(source.shape[axis] for axis in axes), dynamic)


def overwritten(b: Builder, type: Type) -> Value:
    return b.empty(type) if b.chance(0.6) else b.exactly(type)


def reduce(b: Builder) -> None:
    source = b.any_tensor(ARITHMETIC, RANKED)
    axes = sorted(b.random.sample(range(source.rank), b.random.randint(0, source.rank)))
    kept, counters = [axis for axis in range(source.rank) if axis not in axes], "ijkl"[: source.rank]
    target = b.exactly(with_axes(source, kept))
    loops = dict(zip(counters, source.shape, strict=True))
    nest = Nest(loops, [plain(counters)], [plain([counters[axis] for axis in kept])])
    region, body = random_body(b, [source, target], 2, 1, "")
    region = region.replace(")\n", ") {\n", 1)
    text = f"linalg.reduce {operands_text([source], [target])} dimensions = {axes} {region}\n}}"
    add_nest(b, text, nest, body, [source, target])


def fill(b: Builder) -> None:
    model = b.any_tensor()
    item, target = b.exactly(scalar(model.element)), b.destination(model.element, model.shape)
    text = f"linalg.fill {operands_text([item], [target])} -> {target.type}"
    b.op(text, target.type, lambda item: np.full(target.shape, item), item)


def copy(b: Builder) -> None:
    source = b.any_tensor()
    target = b.destination(source.element, source.shape)
    b.op(f"linalg.copy {operands_text([source], [target])} -> {target.type}", target.type, lambda it: it, source)


def transpose(b: Builder) -> None:
    source = b.any_tensor(ranks=RANKED)
    order = b.permutation(source.rank)
    target = overwritten(b, with_axes(source, order))
    text = f"linalg.transpose {operands_text([source], [target])} permutation = {order}"
    b.op(text, target.type, lambda array: array.transpose(order), source)


def broadcast(b: Builder) -> None:
    source = b.any_tensor(ranks=(0, 1, 1, 2, 3))
    axis = b.random.randint(0, source.rank)
    shape = (*source.shape[:axis], b.size(), *source.shape[axis:])
    target = overwritten(b, Type(source.element, shape, frozenset(it + (it >= axis) for it in source.type.dynamic)))
    text = f"linalg.broadcast {operands_text([source], [target])} dimensions = [{axis}]"
    b.op(text, target.type, lambda array: np.broadcast_to(np.expand_dims(array, axis), shape), source)


def softmax(b: Builder) -> None:
    source = b.any_tensor(FLOATS, RANKED, least=1)
    axis, target = b.random.randrange(source.rank), overwritten(b, source.type)

    def meaning(array: Array) -> Array:
        # A mask of -inf is common. Large numbers only lose bits in the difference.
        require((np.abs(array) < 64) | (array == -np.inf))
        powers = np.exp(array - array.max(axis, keepdims=True))
        return np.asarray(powers / powers.sum(axis, keepdims=True))

    text = f"linalg.softmax dimension({axis}) {operands_text([source], [target])} -> {target.type}"
    b.op(text, target.type, meaning, source, tolerance=sum_tolerance(source.element))


class Packing:
    """A random way to cut a tensor into tiles."""

    def __init__(self, b: Builder, whole: Type) -> None:
        rank = len(whole.shape)
        self.shape = whole.shape
        self.tiles = {axis: b.random.randint(1, 4) for axis in b.random.sample(range(rank), b.random.randint(1, rank))}
        self.order = b.permutation(rank) if b.chance(0.5) else list(range(rank))
        late = [axis for axis in self.tiles if b.chance(b.dynamic_share / 2)]
        self.counts = [-(-size // self.tiles.get(axis, 1)) for axis, size in enumerate(whole.shape)]
        self.pads = any(whole.shape[axis] % tile for axis, tile in self.tiles.items())
        dynamic = {at for at, axis in enumerate(self.order) if axis in whole.dynamic or axis in late}
        dynamic |= {at for at, axis in enumerate(self.tiles, rank) if axis in late}
        shape = (*(self.counts[axis] for axis in self.order), *self.tiles.values())
        self.type = Type(whole.element, shape, frozenset(dynamic))
        sizes = names([b.index(tile) if axis in late else tile for axis, tile in self.tiles.items()])
        self.text = f"inner_dims_pos = {list(self.tiles)} inner_tiles = [{sizes}]"
        if self.order != sorted(self.order):
            self.text = f"outer_dims_perm = {self.order} {self.text}"

    def places(self) -> tuple[Array, ...]:
        """Where each element of the whole lies in the tiles."""
        at = np.indices(self.shape)
        outer = [at[axis] // self.tiles.get(axis, 1) for axis in self.order]
        return (*outer, *(at[axis] % tile for axis, tile in self.tiles.items()))


def pack(b: Builder) -> None:
    source = b.any_tensor(ranks=(1, 2, 2, 3), least=1)
    packing = Packing(b, source.type)
    target, item = overwritten(b, packing.type), b.exactly(scalar(source.element))
    padding = f" padding_value({typed([item])})" * (packing.pads or b.chance(0.3))

    def meaning(array: Array, item: Array) -> Array:
        result = np.full(target.shape, item)
        result[packing.places()] = array
        return result

    text = f"linalg.pack {source}{padding} {packing.text} into {target} : {source.type} -> {target.type}"
    b.op(text, target.type, meaning, source, item)


def unpack(b: Builder) -> None:
    target = overwritten(b, b.any_tensor(ranks=(1, 2, 2, 3), least=1).type)
    packing = Packing(b, target.type)
    source = b.exactly(packing.type)
    text = f"linalg.unpack {source} {packing.text} into {target} : {source.type} -> {target.type}"
    b.op(text, target.type, lambda array: array[packing.places()], source)


STEPS: list[Step] = [
    *[generic] * 6,
    *[generic_lookup, map_elements, reduce, fill, fill, copy, transpose, broadcast, softmax, pack, unpack],
    *linalg_named.STEPS,
]
