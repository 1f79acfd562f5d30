"""Steps that shuffle vectors, and move them to and from tensors."""

import math
from collections.abc import Sequence

import numpy as np

from .arithmetic import binary_op, conversions
from .builder import Builder, Step, Unfit
from .elements import I1, I32, INTEGERS, NUMBERS, Array, Element, Shape
from .program import Value, names, scalar, vector
from .values import factors, updated

ELEMENTS = (I1, *NUMBERS)
MOST_LANES = 64


def any_vector(b: Builder, allowed: Sequence[Element] = ELEMENTS, ranks: Sequence[int] = (1, 1, 2, 2, 3)) -> Value:
    found = b.known(lambda it: it.type.kind == "vector" and it.element in allowed and it.rank in ranks)
    if found:
        return found
    rank = b.random.choice(ranks)
    sizes = [*(b.random.randint(1, 3) for _ in range(rank - 1)), min(b.size(1), 17 if rank == 1 else 5)]
    return b.new(vector(b.element(allowed), sizes))


def small(shape: Sequence[int]) -> Shape:
    if math.prod(shape) > MOST_LANES:
        raise Unfit
    return tuple(shape)


def vector_arithmetic(b: Builder) -> None:
    left = any_vector(b)
    right = b.exactly(left.type)
    name, meaning = binary_op(b.random, left.element)
    b.op(f"{name} {left}, {right} : {left.type}", left.type, meaning, left, right)


def vector_convert(b: Builder) -> None:
    source = any_vector(b)
    conversion = b.random.choice([it for it in conversions(source.element) if it.target in ELEMENTS])
    b.op(conversion.text(source, source.type), source.type.of(conversion.target), conversion.meaning, source)


def vector_shuffle(b: Builder) -> None:
    left = any_vector(b)
    rows, *rest = left.shape
    right = b.exactly(vector(left.element, [b.random.choice([rows, b.random.randint(1, 4)]), *rest]))
    picks = b.random.choices(range(rows + right.shape[0]), k=b.random.choice([rows, b.random.randint(1, 6)]))
    if b.chance(0.3):
        picks = sorted(set(picks))
    result = vector(left.element, small([len(picks), *rest]))
    text = f"vector.shuffle {left}, {right} {picks} : {left.type}, {right.type}"
    b.op(text, result, lambda x, y: np.concatenate([x, y])[picks], left, right)


def place(b: Builder, whole: Value) -> tuple[str, list[Value]]:
    """Subscripts for some leading axes. Most are written as numbers, and the last may be an operand."""
    at = [b.value(scalar(I32), np.array(b.random.randrange(size))) for size in whole.shape]
    at = at[: b.random.randint(1, whole.rank)]
    words: list[object] = [int(value.sample) for value in at]
    if b.chance(0.3):
        words[-1] = at[-1] = b.position(whole.shape[len(at) - 1])
    return f"[{names(words)}]", at


def vector_extract(b: Builder) -> None:
    source = any_vector(b)
    text, at = place(b, source)
    result = vector(source.element, source.shape[len(at) :]) if len(at) < source.rank else scalar(source.element)
    b.op(f"vector.extract {source}{text} : {result} from {source.type}", result, lambda x, *at: x[at], source, *at)


def vector_insert(b: Builder) -> None:
    whole = any_vector(b)
    text, at = place(b, whole)
    part = b.exactly(vector(whole.element, whole.shape[len(at) :]) if len(at) < whole.rank else scalar(whole.element))
    text = f"vector.insert {part}, {whole}{text} : {part.type} into {whole.type}"
    b.op(text, whole.type, lambda part, x, *at: updated(x, at, part), part, whole, *at)


def cut(b: Builder, shape: Shape) -> tuple[list[int], list[int]]:
    """The offsets and sizes of a box."""
    sizes = [b.random.choice([size, b.random.randint(1, size)]) for size in shape]
    return [b.random.randint(0, whole - size) for whole, size in zip(shape, sizes, strict=True)], sizes


def box(offsets: Sequence[int], sizes: Sequence[int]) -> tuple[slice, ...]:
    return tuple(slice(start, start + size) for start, size in zip(offsets, sizes, strict=True))


def vector_extract_slice(b: Builder) -> None:
    source = any_vector(b)
    offsets, sizes = cut(b, source.shape[: b.random.randint(1, source.rank)])
    result = vector(source.element, [*sizes, *source.shape[len(sizes) :]])
    attributes = f"{{offsets = {offsets}, sizes = {sizes}, strides = {[1] * len(sizes)}}}"
    text = f"vector.extract_strided_slice {source} {attributes} : {source.type} to {result}"
    b.op(text, result, lambda x: x[box(offsets, sizes)], source)


def vector_insert_slice(b: Builder) -> None:
    whole = any_vector(b)
    leading = [b.random.randrange(size) for size in whole.shape[: b.random.choice([0, b.random.randrange(whole.rank)])]]
    offsets, sizes = cut(b, whole.shape[len(leading) :])
    part = b.exactly(vector(whole.element, sizes))
    attributes = f"{{offsets = {leading + offsets}, strides = {[1] * len(sizes)}}}"
    text = f"vector.insert_strided_slice {part}, {whole} {attributes} : {part.type} into {whole.type}"
    b.op(text, whole.type, lambda part, x: updated(x, (*leading, *box(offsets, sizes)), part), part, whole)


def vector_transpose(b: Builder) -> None:
    source = any_vector(b, ranks=(2, 3))
    order = b.permutation(source.rank)
    result = vector(source.element, [source.shape[axis] for axis in order])
    b.op(
        f"vector.transpose {source}, {order} : {source.type} to {result}", result, lambda x: x.transpose(order), source
    )


def vector_shape_cast(b: Builder) -> None:
    source = any_vector(b)
    result = vector(source.element, factors(b, source.sample.size, b.random.randint(1, 3)))
    b.op(f"vector.shape_cast {source} : {source.type} to {result}", result, lambda x: x.reshape(result.shape), source)


def vector_broadcast(b: Builder) -> None:
    source = any_vector(b, ranks=(1, 2)) if b.chance(0.7) else b.exactly(scalar(b.element(ELEMENTS)))
    stretched = [b.random.randint(1, 3) if size == 1 else size for size in source.shape]
    result = vector(source.element, small([b.random.randint(1, 4)] * (not stretched or b.chance(0.7)) + stretched))
    text = f"vector.broadcast {source} : {source.type} to {result}"
    b.op(text, result, lambda x: np.broadcast_to(x, result.shape), source)


def vector_interleave(b: Builder) -> None:
    left = any_vector(b)
    right, result = b.exactly(left.type), vector(left.element, small([*left.shape[:-1], 2 * left.shape[-1]]))
    text = f"vector.interleave {left}, {right} : {left.type} -> {result}"
    b.op(text, result, lambda x, y: np.stack([x, y], -1).reshape(result.shape), left, right)


def vector_deinterleave(b: Builder) -> None:
    source = any_vector(b)
    if source.shape[-1] % 2:
        raise Unfit
    half = vector(source.element, [*source.shape[:-1], source.shape[-1] // 2])
    text = f"$R = vector.deinterleave {source} : {source.type} -> {half}"
    b.compound(text, [half, half], lambda machine: [machine[source][..., 0::2], machine[source][..., 1::2]])


def vector_from_elements(b: Builder) -> None:
    result = vector(b.element(ELEMENTS), b.random.choice([(1,), (2,), (3,), (2, 2)]))
    items = [b.exactly(scalar(result.element), 0.6) for _ in range(math.prod(result.shape))]
    b.op(f"vector.from_elements {names(items)} : {result}", result, lambda *it: np.reshape(it, result.shape), *items)


def vector_bitcast(b: Builder) -> None:
    source, element = any_vector(b, INTEGERS), b.random.choice(INTEGERS)
    lanes, rest = divmod(source.shape[-1] * source.element.bits, element.bits)
    if rest:
        raise Unfit
    result = vector(element, small([*source.shape[:-1], lanes]))
    text = f"vector.bitcast {source} : {source.type} to {result}"
    b.op(text, result, lambda x: element.decode(source.element.encode(x).tobytes()).reshape(result.shape), source)


def vector_reduce(b: Builder) -> None:
    source = any_vector(b, INTEGERS)
    ufuncs: dict[str, np.ufunc] = {"add": np.add, "mul": np.multiply, "maxsi": np.maximum, "xor": np.bitwise_xor}
    kind, combine = b.random.choice(list(ufuncs.items()))
    axes = sorted(b.random.sample(range(source.rank), b.random.randint(1, source.rank)))
    kept = [size for axis, size in enumerate(source.shape) if axis not in axes]
    start = b.exactly(vector(source.element, kept) if kept else scalar(source.element))
    text = f"vector.multi_reduction <{kind}>, {source}, {start} {axes} : {source.type} to {start.type}"
    b.op(text, start.type, lambda x, start: combine(start, combine.reduce(x, tuple(axes))), source, start)


def mask(b: Builder, shape: Shape) -> Value:
    type = vector(I1, shape)
    if b.chance(0.4):
        return b.exactly(type)

    def meaning(*ends: Array) -> Array:
        return np.asarray(np.all([at < end for at, end in zip(np.indices(shape), ends, strict=True)], 0))

    if b.chance(0.3):
        sizes = [b.random.randint(1, size) for size in shape]
        return b.op(f"vector.constant_mask {sizes} : {type}", type, lambda: meaning(*np.array(sizes)))
    ends = [b.position(size + 2) for size in shape]
    return b.op(f"vector.create_mask {names(ends)} : {type}", type, meaning, *ends)


def vector_select(b: Builder) -> None:
    left = any_vector(b)
    right, chosen = b.exactly(left.type), mask(b, left.shape)
    b.op(
        f"arith.select {chosen}, {left}, {right} : {chosen.type}, {left.type}", left.type, np.where, chosen, left, right
    )


class Transfer:
    """Where a vector lies in a tensor: perhaps transposed, past its end, or under a mask."""

    def __init__(self, b: Builder, tensor: Value) -> None:
        rank = b.random.randint(1, min(tensor.rank, 2))
        self.axes = b.random.sample(range(tensor.rank), rank) if b.chance(0.3) else list(range(tensor.rank))[-rank:]
        self.type = vector(tensor.element, [min(b.random.choice([tensor.shape[it], b.size(1)]), 8) for it in self.axes])
        lanes = dict(zip(self.axes, self.type.shape, strict=True))
        inside = {axis: lanes[axis] <= tensor.shape[axis] and b.chance(0.6) for axis in self.axes}
        rooms = [size - lanes[axis] + 1 if inside.get(axis) else size for axis, size in enumerate(tensor.shape)]
        self.origin = [b.position(room) for room in rooms]
        # A mask's axes are in the tensor's order.
        self.is_masked, mask_shape = b.chance(0.5), tuple(lanes[axis] for axis in sorted(lanes))
        self.mask = mask(b, mask_shape) if self.is_masked else b.value(vector(I1, mask_shape), np.ones(mask_shape))
        counters = names([f"d{axis}" for axis in range(tensor.rank)])
        self.attributes = (
            f"{{in_bounds = [{names([str(flag).lower() for flag in inside.values()])}],"
            f" permutation_map = affine_map<({counters}) -> ({names([f'd{axis}' for axis in self.axes])})>}}"
        )

    def text(self, b: Builder, operands: str, types: str, result: object) -> str:
        if self.is_masked and b.chance(0.3):
            return (
                f"vector.mask {self.mask} {{ {operands} {self.attributes} : {types} }} : {self.mask.type} -> {result}"
            )
        return f"{operands}{f', {self.mask}' * self.is_masked} {self.attributes} : {types}"

    def lanes(self, shape: Shape, mask: Array, origin: Sequence[Array]) -> tuple[Array, tuple[Array, ...]]:
        """Which lanes are moved, and their places in the tensor."""
        steps = dict(zip(self.axes, np.indices(self.type.shape), strict=True))
        moved = mask[tuple(steps[axis] for axis in sorted(steps))] != 0
        places = [np.broadcast_to(start + steps.get(axis, 0), moved.shape) for axis, start in enumerate(origin)]
        for at, size in zip(places, shape, strict=True):
            moved &= at < size
        return moved, tuple(at[moved] for at in places)


def vector_read(b: Builder) -> None:
    source = b.any_tensor(ELEMENTS, (1, 1, 2, 2, 3), least=1)
    at, padding = Transfer(b, source), b.exactly(scalar(source.element))

    def meaning(array: Array, padding: Array, mask: Array, *origin: Array) -> Array:
        moved, places = at.lanes(array.shape, mask, origin)
        return updated(np.full(at.type.shape, padding), (moved,), array[places])

    operands = f"vector.transfer_read {source}[{names(at.origin)}], {padding}"
    b.op(
        at.text(b, operands, f"{source.type}, {at.type}", at.type),
        at.type,
        meaning,
        source,
        padding,
        at.mask,
        *at.origin,
    )


def vector_write(b: Builder) -> None:
    target = b.any_tensor(ELEMENTS, (1, 1, 2, 2, 3), least=1)
    at = Transfer(b, target)
    source = b.exactly(at.type)

    def meaning(lanes: Array, array: Array, mask: Array, *origin: Array) -> Array:
        moved, places = at.lanes(array.shape, mask, origin)
        return updated(array, places, lanes[moved])

    operands = f"vector.transfer_write {source}, {target}[{names(at.origin)}]"
    text = at.text(b, operands, f"{at.type}, {target.type}", target.type)
    b.op(text, target.type, meaning, source, target, at.mask, *at.origin)


def vector_gather(b: Builder) -> None:
    table = b.any_tensor(NUMBERS, (1,), least=1)
    others = any_vector(b, [table.element], (1,))
    indices, chosen = b.between(others.type.of(I32), 0, table.shape[0] - 1), mask(b, others.shape)
    types = f"{table.type}, {indices.type}, {chosen.type}, {others.type} into {others.type}"
    text = f"vector.gather {table}[{b.index(0)}] [{indices}], {chosen}, {others} : {types}"
    b.op(text, others.type, lambda x, at, on, rest: np.where(on, x[at], rest), table, indices, chosen, others)


STEPS: list[Step] = [
    *[vector_read, vector_write, vector_extract_slice, vector_insert_slice, vector_shuffle, vector_extract] * 2,
    *[vector_insert, vector_transpose, vector_shape_cast, vector_broadcast, vector_interleave, vector_deinterleave],
    *[vector_from_elements, vector_bitcast, vector_reduce, vector_select, vector_gather],
    *[vector_arithmetic, vector_convert, vector_write],
]
