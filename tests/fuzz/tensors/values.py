"""Steps for the `tensor` dialect, and for `arith` on tensors."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from .arithmetic import binary_op, comparison, conversions
from .builder import Builder, Step, Unfit
from .elements import I1, I32, I64, INDEX, NUMBERS, Array, Shape
from .program import Type, Value, names, scalar

REAL = (I1, *NUMBERS, INDEX)
RANKED = (1, 1, 2, 2, 3, 4)


def updated(array: Array, where: tuple[object, ...], part: Array) -> Array:
    result: Array = array.copy()
    result[where] = part  # type: ignore[index]
    return result


def elementwise(b: Builder) -> None:
    left = b.any_tensor(REAL)
    right = b.exactly(left.type)
    name, meaning = binary_op(b.random, left.element)
    b.op(f"{name} {left}, {right} : {left.type}", left.type, meaning, left, right)


def compare(b: Builder) -> None:
    left = b.any_tensor(NUMBERS)
    right = b.exactly(left.type)
    name, meaning = comparison(b.random, left.element)
    b.op(f"{name} {left}, {right} : {left.type}", left.type.of(I1), meaning, left, right)


def convert(b: Builder) -> None:
    source = b.any_tensor()
    conversion = b.random.choice(conversions(source.element))
    b.op(conversion.text(source, source.type), source.type.of(conversion.target), conversion.meaning, source)


def select(b: Builder) -> None:
    left = b.any_tensor()
    right = b.exactly(left.type)
    condition = b.condition() if b.chance(0.7) else b.exactly(left.type.of(I1))
    text = f"arith.select {condition}, {left}, {right} : {condition.type}, {left.type}"
    b.op(text, left.type, np.where, condition, left, right)


def extract(b: Builder) -> None:
    source = b.any_tensor(least=1)
    at = [b.position(size) for size in source.shape]
    text = f"tensor.extract {source}[{names(at)}] : {source.type}"
    b.op(text, scalar(source.element), lambda array, *at: array[at], source, *at)


def insert(b: Builder) -> None:
    target = b.any_tensor(least=1)
    item, at = b.exactly(scalar(target.element)), [b.position(size) for size in target.shape]
    text = f"tensor.insert {item} into {target}[{names(at)}] : {target.type}"
    b.op(text, target.type, lambda array, item, *at: updated(array, at, item), target, item, *at)


@dataclass(frozen=True)
class Window:
    """The offsets, sizes and strides of a slice."""

    text: str
    # Those offsets that are operands.
    offsets: Sequence[Value]
    axes: Sequence[tuple[int | None, int, int]]
    part: Type

    def slices(self, offsets: Sequence[Array]) -> tuple[slice, ...]:
        given = iter(offsets)
        starts = [int(next(given)) if start is None else start for start, _, _ in self.axes]
        return tuple(slice(at, at + size * step, step) for at, (_, size, step) in zip(starts, self.axes, strict=True))

    @property
    def shape(self) -> Shape:
        return tuple(size for _, size, _ in self.axes)


def window(b: Builder, whole: Value, shape: Shape | None = None) -> Window:
    axes: list[tuple[int | None, int, int]] = []
    operands, offsets, sizes, strides, dynamic = [], [], [], [], []
    for axis, extent in enumerate(whole.shape):
        size = shape[axis] if shape else min(extent, b.random.choice([extent, 1, b.size(), b.random.randint(1, 4)]))
        stride = b.random.choice([step for step in (1, 1, 1, 2, 3) if (size - 1) * step < extent])
        room = extent - (size - 1) * stride if size else max(extent, 1)
        if extent == 0 or b.chance(0.4):
            operands.append(b.position(room))
            offsets.append(str(operands[-1]))
            axes.append((None, size, stride))
        else:
            start = b.random.randrange(room)
            offsets.append(str(start))
            axes.append((start, size, stride))
        dynamic.append(b.chance(b.dynamic_share))
        sizes.append(str(b.extent(size) if dynamic[-1] else size))
        strides.append(str(b.index(stride) if b.chance(b.dynamic_share / 3) else stride))
    kept = [axis for axis, (_, size, _) in enumerate(axes) if size != 1 or dynamic[axis] or b.chance(0.6)]
    open_axes = frozenset(at for at, axis in enumerate(kept) if dynamic[axis])
    part = Type(whole.element, tuple(axes[axis][1] for axis in kept), open_axes)
    return Window(f"[{names(offsets)}] [{names(sizes)}] [{names(strides)}]", operands, axes, part)


def read_window(b: Builder, source: Value, at: Window) -> Value:
    def meaning(array: Array, *offsets: Array) -> Array:
        return array[at.slices(offsets)].reshape(at.part.shape)

    text = f"tensor.extract_slice {source}{at.text} : {source.type} to {at.part}"
    return b.op(text, at.part, meaning, source, *at.offsets)


def write_window(b: Builder, part: Value, target: Value, at: Window) -> None:
    def meaning(part: Array, array: Array, *offsets: Array) -> Array:
        return updated(array, at.slices(offsets), part.reshape(at.shape))

    text = f"tensor.insert_slice {part} into {target}{at.text} : {part.type} into {target.type}"
    b.op(text, target.type, meaning, part, target, *at.offsets)


def extract_slice(b: Builder) -> None:
    source = b.any_tensor(ranks=RANKED)
    read_window(b, source, window(b, source))


def insert_slice(b: Builder) -> None:
    target = b.any_tensor(ranks=RANKED)
    at = window(b, target)
    write_window(b, b.exactly(at.part), target, at)


def update_slice(b: Builder) -> None:
    """Takes a slice, works on it and puts it back, as tiling does; or puts it where it may overlap itself."""
    whole = b.any_tensor(ranks=RANKED)
    at = window(b, whole)
    part = read_window(b, whole, at)
    b.grow(b.random.randint(0, 2))
    if b.chance(0.4):
        at = window(b, whole, at.shape)
    write_window(b, b.exactly(at.part, 1), whole if b.chance(0.8) else b.tensor(part.element, whole.shape), at)


def factors(b: Builder, size: int, count: int) -> list[int]:
    if count == 1:
        return [size]
    first = b.random.choice([it for it in range(1, size + 1) if size % it == 0] or [2])
    return [first, *factors(b, size // first, count - 1)]


def expand_shape(b: Builder) -> None:
    source = b.any_tensor(ranks=(0, 1, 1, 2, 2, 3))
    shape: list[int] = [] if source.rank else [1] * b.random.randint(1, 2)
    groups, dynamic = [], set()
    for axis, size in enumerate(source.shape):
        parts = factors(b, size, 2 if axis == 0 or b.chance(0.3) else 1)
        groups.append(list(range(len(shape), len(shape) + len(parts))))
        shape += parts
        if axis in source.type.dynamic:
            dynamic.add(b.random.choice(groups[-1]))
    result = Type(source.element, tuple(shape), frozenset(dynamic))
    sizes = names([b.extent(size) if axis in dynamic else size for axis, size in enumerate(shape)])
    text = f"tensor.expand_shape {source} {groups} output_shape [{sizes}] : {source.type} into {result}"
    b.op(text, result, lambda array: array.reshape(shape), source)


def collapse_shape(b: Builder) -> None:
    source = b.any_tensor(ranks=(2, 2, 3, 4))
    cuts = sorted(b.random.sample(range(1, source.rank), b.random.randrange(source.rank - 1)))
    groups = [list(range(start, end)) for start, end in zip([0, *cuts], [*cuts, source.rank], strict=True)]
    shape = tuple(math.prod(source.shape[axis] for axis in group) for group in groups)
    dynamic = frozenset(at for at, group in enumerate(groups) if source.type.dynamic.intersection(group))
    result = Type(source.element, shape, dynamic)
    text = f"tensor.collapse_shape {source} {groups} : {source.type} into {result}"
    b.op(text, result, lambda array: array.reshape(shape), source)


def reshape(b: Builder) -> None:
    source = b.any_tensor(ranks=RANKED)
    result = b.type(source.element, factors(b, source.sample.size, b.random.randint(1, 3)))
    sizes = b.given(Type(b.random.choice([INDEX, I32, I64]), (len(result.shape),)), result.shape)
    text = f"tensor.reshape {source}({sizes}) : ({source.type}, {sizes.type}) -> {result}"
    b.op(text, result, lambda array: array.reshape(result.shape), source)


def cast(b: Builder) -> None:
    source = b.any_tensor(ranks=RANKED)
    b.cast(source, replace(source.type, dynamic=frozenset(axis for axis in range(source.rank) if b.chance(0.5))))


def concat(b: Builder) -> None:
    first = b.any_tensor(ranks=RANKED)
    axis, parts = b.random.randrange(first.rank), [first]
    for _ in range(b.random.randint(0, 2)):
        size = b.random.choice([first.shape[axis], b.size()])
        parts.append(b.tensor(first.element, (*first.shape[:axis], size, *first.shape[axis + 1 :])))
    result = b.type(first.element, np.concatenate([part.sample for part in parts], axis).shape)
    text = f"tensor.concat dim({axis}) {names(parts)} : ({names([part.type for part in parts])}) -> {result}"
    b.op(text, result, lambda *arrays: np.concatenate(arrays, axis), *parts)


def padded(array: Array, widths: Sequence[Sequence[int]], fill: object) -> Array:
    shape = [low + size + high for size, (low, high) in zip(array.shape, widths, strict=True)]
    inside = tuple(slice(low, low + size) for size, (low, _) in zip(array.shape, widths, strict=True))
    return updated(np.full(shape, fill, array.dtype), inside, array)


def pad(b: Builder, source: Value | None = None) -> None:
    source = source or b.any_tensor(ranks=(1, 1, 2, 2, 3))
    widths = [b.random.choices([0, 0, 1, 2], k=2) for _ in source.shape]
    late = {axis for axis in range(source.rank) if b.chance(b.dynamic_share)}
    low, high = (names([b.index(it[end]) if at in late else it[end] for at, it in enumerate(widths)]) for end in (0, 1))
    result = Type(source.element, padded(source.sample, widths, 0).shape, source.type.dynamic | late)
    fill, counters = b.exactly(scalar(source.element)), names([f"{b.fresh('%i')}: index" for _ in source.shape])
    text = (
        f"tensor.pad {source}{' nofold' * b.chance(0.2)} low[{low}] high[{high}] {{\n^bb0({counters}):\n"
        f"  tensor.yield {fill} : {fill.type}\n}} : {source.type} to {result}"
    )
    b.op(text, result, lambda array, fill: padded(array, widths, fill), source, fill)


def splat(b: Builder) -> None:
    result = b.type(b.element(), b.shape())
    if result.element.kind == "complex":
        raise Unfit
    item, sizes = b.exactly(scalar(result.element)), b.extents(result)
    text = f"tensor.splat {item}{f'[{sizes}]' * bool(sizes)} : {result}"
    b.op(text, result, lambda item: np.full(result.shape, item), item)


def from_elements(b: Builder) -> None:
    result = Type(b.element(), b.random.choice([(), (1,), (2,), (3,), (2, 2), (min(b.size(1), 5),)]))
    items = [b.exactly(scalar(result.element), 0.6) for _ in range(math.prod(result.shape))]
    b.op(f"tensor.from_elements {names(items)} : {result}", result, lambda *it: np.reshape(it, result.shape), *items)


def generate(b: Builder) -> None:
    """The body reads another tensor backward."""
    source = b.any_tensor(ranks=RANKED)
    result, axis = b.type(source.element, source.shape), b.random.randrange(source.rank)
    counters, mirrored, item = [b.fresh("%i") for _ in source.shape], b.fresh("%i"), b.fresh("%x")
    at = [*counters[:axis], mirrored, *counters[axis + 1 :]]
    text = (
        f"tensor.generate {b.extents(result)} {{\n^bb0({names([f'{it}: index' for it in counters])}):\n"
        f"  {mirrored} = arith.subi {b.index(source.shape[axis] - 1)}, {counters[axis]} : index\n"
        f"  {item} = tensor.extract {source}[{names(at)}] : {source.type}\n"
        f"  tensor.yield {item} : {source.element}\n}} : {result}"
    )
    b.op(text, result, lambda array: np.flip(array, axis), source)


def dim(b: Builder) -> None:
    source = b.any_tensor(ranks=RANKED)
    axis = b.position(source.rank)
    b.op(f"tensor.dim {source}, {axis} : {source.type}", scalar(INDEX), lambda at: source.shape[int(at)], axis)


def materialize(b: Builder) -> None:
    source = b.any_tensor()
    b.op(f"bufferization.alloc_tensor() copy({source}) : {source.type}", source.type, lambda array: array, source)


# The ops whose buffers alias or are updated in place come more often.
UPDATES: list[Step] = [elementwise, insert, insert, extract, select, extract_slice, insert_slice, update_slice]
STEPS: list[Step] = [
    *UPDATES * 3,
    *[compare, convert, expand_shape, collapse_shape, reshape, cast, concat, pad, splat, from_elements, generate, dim],
    *[expand_shape, collapse_shape, materialize],
]
