"""Steps for TOSA's reductions, products, windows and transforms.

The order of a sum is left open, so floats that are summed are small whole numbers, or infinities.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from .arithmetic import sum_tolerance
from .builder import Builder, Step, Unfit
from .elements import (
    BF16,
    E4M3,
    E5M2,
    F16,
    F32,
    I1,
    I8,
    I16,
    I32,
    I48,
    INDEX,
    Array,
    Element,
    Shape,
    Tolerance,
    require,
)
from .program import Type, Value, names, types
from .tosa import FLOATS, RANKED, add_op, has_one_zero, nan_mode, operand, saturated, scaled, within, zero_point
from .values import padded

# For each type of input: that of the weights, of the sum and of the result.
PRODUCTS = {
    I8: (I8, I32, I32),
    I16: (I8, I48, I48),
    F16: (F16, F32, F16),
    BF16: (BF16, F32, BF16),
    F32: (F32, F32, F32),
    E4M3: (E4M3, F16, F16),
    E5M2: (E5M2, F16, F16),
}


def integers(name: str, values: Sequence[int]) -> str:
    return f"{name} = array<i64: {names(values)}>"


def shape_constant(b: Builder, sizes: Sequence[int]) -> Value:
    type, array = Type(INDEX, (len(sizes),), kind="shape"), np.array(sizes, np.int64)
    text = f"tosa.const_shape {{values = {INDEX.dense(array)} : tensor<{len(sizes)}xindex>}} : () -> {type}"
    return b.op(text, type, lambda: array, is_pinned=True)


def require_exact_sum(element: Element, terms: Array, magnitudes: Array) -> None:
    """`magnitudes` holds the sums of the finite terms without their signs."""
    if element.kind == "float":
        require(np.isnan(terms) | (terms == np.floor(terms)))
        require(magnitudes <= 2**element.precision)
    else:
        within(element, magnitudes)


def finite(values: Array) -> Array:
    return np.where(np.isfinite(values), np.abs(values), 0)


def tosa_reduce(b: Builder) -> None:
    source = operand(b, ranks=RANKED)
    element, axis = source.element, b.random.randrange(source.rank)
    mode, greater, lesser = nan_mode(b, element)
    ops: dict[str, np.ufunc] = (
        {"all": np.minimum, "any": np.maximum} if element == I1 else {"max": greater, "min": lesser}
    )
    if element in (I32, *FLOATS):
        ops["sum"] = np.add
    if element in FLOATS:
        ops["product"] = np.multiply
    name = b.random.choice(list(ops))

    def meaning(x: Array) -> Array:
        if name == "sum":
            require_exact_sum(element, x, finite(x).sum(axis))
        if name == "product":
            require_exact_sum(element, x, np.maximum(finite(x), 1).prod(axis))
        require(name == "product" or has_one_zero(np.append(x, 0) if name == "sum" else x))
        return np.asarray(ops[name].reduce(x, axis, keepdims=True))

    attributes = f"axis = {axis} : i32" + f", {mode}" * (name in ("max", "min"))
    add_op(b, f"reduce_{name}", element, meaning, [source], attributes)


def tosa_argmax(b: Builder) -> None:
    source = operand(b, (I8, I16, *FLOATS), RANKED)
    axis, (mode, greater, _) = b.random.randrange(source.rank), nan_mode(b, source.element)

    def meaning(x: Array) -> Array:
        best = greater.reduce(x, axis, keepdims=True)
        return np.asarray(np.argmax((x == best) | np.isnan(x) & np.isnan(best), axis))

    add_op(b, "argmax", I32, meaning, [source], f"axis = {axis} : i32, {mode}")


def factor(b: Builder, element: Element, shape: Sequence[int]) -> Value:
    return b.between(b.type(element, shape), -3, 3) if element.kind == "float" else b.tensor(element, shape)


def tosa_matmul(b: Builder) -> None:
    element = b.element(list(PRODUCTS))
    batch, rows, depth, columns = min(b.size(1), 3), *(min(b.size(1), b.longest) for _ in range(3))
    operands = [factor(b, element, (batch, rows, depth)), factor(b, element, (batch, depth, columns))]
    operands += [zero_point(b, element), zero_point(b, element)]
    result = F16 if element == F16 and b.chance(0.5) else PRODUCTS[element][1]
    add_op(b, "matmul", result, lambda x, y, x_zero, y_zero: (x - x_zero) @ (y - y_zero) + 0, operands)


@dataclass(frozen=True)
class Slide:
    """How a window moves along one axis."""

    size: int
    window: int
    stride: int
    dilation: int
    pads: tuple[int, int]
    count: int


def slide(b: Builder, may_dilate: bool, most: int) -> Slide:
    window, stride, count = b.random.choice([1, 1, 2, 3]), b.random.choice([1, 1, 2, 3]), b.random.randint(1, most)
    dilation = b.random.choice([1, 1, 2]) if may_dilate else 1
    before, after = (b.random.randint(0, 2 if may_dilate else window - 1) * b.chance(0.5) for _ in range(2))
    size = (count - 1) * stride + (window - 1) * dilation + 1 - before - after
    return Slide(size, window, stride, dilation, (before, after), count) if size > 0 else slide(b, may_dilate, most)


def windows(x: Array, slides: Sequence[Slide], fill: object) -> Iterator[tuple[Shape, Array]]:
    """For each place in the window, the elements that come under it. The axes are batch, space and channel."""
    x = padded(x, [(0, 0), *(it.pads for it in slides), (0, 0)], fill)
    for place in np.ndindex(*(it.window for it in slides)):
        cuts = [slice(at * it.dilation, None, it.stride) for at, it in zip(place, slides, strict=True)]
        yield place, x[:, *cuts][:, *(slice(it.count) for it in slides)]


def geometry(slides: Sequence[Slide]) -> str:
    pads = [pad for it in slides for pad in it.pads]
    return f"{integers('pad', pads)}, {integers('stride', [it.stride for it in slides])}"


def image_shape(b: Builder, sizes: Sequence[int]) -> Shape:
    return (b.random.choice([1, 1, 2]), *sizes, min(b.size(1), 5))


def layer_operands(b: Builder, shape: Shape, weights: Shape, channels: int) -> tuple[list[Value], Element, str]:
    """The operands of a convolution, its result's element type, and the attribute that names that of its sum."""
    element = b.element(list(PRODUCTS))
    weight, accumulator, result = PRODUCTS[element]
    bias = b.between(Type(result, (b.random.choice([channels, channels, 1]),)), -20, 20)
    zero_points = [zero_point(b, element), zero_point(b, weight)]
    return (
        [factor(b, element, shape), factor(b, weight, weights), bias, *zero_points],
        result,
        f"acc_type = {accumulator}",
    )


def tosa_convolution(b: Builder) -> None:
    name = b.random.choice(["conv2d", "conv2d", "conv3d", "depthwise_conv2d", "depthwise_conv2d"])
    slides = [slide(b, True, 2) for _ in range(3)] if name == "conv3d" else [slide(b, True, 4) for _ in range(2)]
    shape, filters = image_shape(b, [it.size for it in slides]), b.random.choice([1, 2, 3])
    window, is_depthwise = [it.window for it in slides], name == "depthwise_conv2d"
    weights = (*window, shape[-1], filters) if is_depthwise else (filters, *window, shape[-1])
    operands, result, accumulator = layer_operands(b, shape, weights, filters * (shape[-1] if is_depthwise else 1))

    def meaning(x: Array, weights: Array, bias: Array, x_zero: Array, weight_zero: Array) -> Array:
        total, weights = np.array(0), weights - weight_zero
        for place, seen in windows(x - x_zero, slides, 0):
            if is_depthwise:
                total = total + (seen[..., None] * weights[place]).reshape(*seen.shape[:-1], -1)
            else:
                total = total + seen @ np.moveaxis(weights, 0, -1)[place]
        require(result.fit(total) == total)
        return np.asarray(total + bias)

    attributes = f"{geometry(slides)}, {integers('dilation', [it.dilation for it in slides])}, {accumulator}"
    add_op(b, name, result, meaning, operands, attributes)


def tosa_transpose_convolution(b: Builder) -> None:
    sizes, window, strides = ([b.random.randint(1, 3) for _ in range(2)] for _ in range(3))
    pads = [[b.random.randint(1 - size, 2) * b.chance(0.5) for _ in range(2)] for size in window]
    full = [(size - 1) * stride + extent for size, stride, extent in zip(sizes, strides, window, strict=True)]
    if any(size + sum(pair) < 1 for size, pair in zip(full, pads, strict=True)):
        raise Unfit
    shape, filters = image_shape(b, sizes), b.random.randint(1, 3)
    operands, result, accumulator = layer_operands(b, shape, (filters, *window, shape[-1]), filters)
    # The verifier takes the window's size to be known.
    operands[1] = b.cast(operands[1], Type(operands[1].element, operands[1].shape))

    def meaning(x: Array, weights: Array, bias: Array, x_zero: Array, weight_zero: Array) -> Array:
        total = np.zeros((shape[0], full[0] + sum(pads[0]), full[1] + sum(pads[1]), filters), x.dtype)
        for row, column, down, across in np.ndindex(*sizes, *window):
            y_at, x_at = row * strides[0] + pads[0][0] + down, column * strides[1] + pads[1][0] + across
            if 0 <= y_at < total.shape[1] and 0 <= x_at < total.shape[2]:
                total[:, y_at, x_at] += (x[:, row, column] - x_zero) @ (weights[:, down, across] - weight_zero).T
        require(result.fit(total) == total)
        return np.asarray(total + bias)

    attributes = f"{integers('out_pad', [*pads[0], *pads[1]])}, {integers('stride', strides)}, {accumulator}"
    add_op(b, "transpose_conv2d", result, meaning, operands, attributes)


def tosa_max_pool(b: Builder) -> None:
    element, slides = b.element((I8, I16, *FLOATS)), [slide(b, False, 4) for _ in range(2)]
    source = b.tensor(element, image_shape(b, [it.size for it in slides]))
    mode, greater, _ = nan_mode(b, element)

    def meaning(x: Array) -> Array:
        require(has_one_zero(x))
        never_chosen = np.nan if greater is np.fmax else -np.inf
        return np.asarray(greater.reduce([seen for _, seen in windows(x.astype(np.float64), slides, never_chosen)]))

    attributes = f"{integers('kernel', [it.window for it in slides])}, {geometry(slides)}, {mode}"
    add_op(b, "max_pool2d", element, meaning, [source], attributes)


def tosa_avg_pool(b: Builder) -> None:
    element, slides = b.element((I8, I16, *FLOATS)), [slide(b, False, 4) for _ in range(2)]
    source = b.tensor(element, image_shape(b, [it.size for it in slides]))

    def meaning(x: Array, zero_in: Array, zero_out: Array) -> Array:
        require(element not in FLOATS or finite(x) < 64)
        total = np.sum([seen for _, seen in windows(x - zero_in, slides, 0)], 0)
        count = np.sum([seen for _, seen in windows(np.ones(x.shape, np.int64), slides, 0)], 0)
        if element in FLOATS:
            return np.asarray(total / count)
        # An integer is divided by a product with a reciprocal of 31 bits, which is a little too large.
        bits = np.frexp(count - 1)[1].astype(np.int64)
        return saturated(element, scaled(total, ((2**30 + 1) << bits) // count, 30 + bits) + zero_out)

    attributes = f"{integers('kernel', [it.window for it in slides])}, {geometry(slides)}"
    attributes += f", acc_type = {F32 if element in FLOATS else I32}"
    operands = [source, zero_point(b, element), zero_point(b, element)]
    allowed = sum_tolerance(element) if element in FLOATS else None
    add_op(b, "avg_pool2d", element, meaning, operands, attributes, allowed)


@dataclass(frozen=True)
class Stretch:
    """How `tosa.resize` samples one axis: at `offset`, and then every `step`, in units of 1 / `unit` pixels."""

    unit: int
    step: int
    offset: int
    border: int

    def apply(self, x: Array, axis: int, is_bilinear: bool) -> Array:
        """A bilinear result is `unit` times too large."""
        last = x.shape[axis] - 1
        pixel, past = np.divmod(np.arange(self.offset, last * self.unit + self.border + 1, self.step), self.unit)
        before, after = x.take(np.maximum(pixel, 0), axis), x.take(np.minimum(pixel + 1, last), axis)
        past = past.reshape([-1] + [1] * (x.ndim - 1 - axis))
        if is_bilinear:
            return np.asarray(before * (self.unit - past) + after * past)
        return np.where(2 * past >= self.unit, after, before)


def stretch(b: Builder, size: int) -> Stretch:
    unit, step = b.random.choice([1, 2, 2, 3, 4, 4, 6]), b.random.choice([1, 2, 2, 3])
    offset = b.random.choice([0, -1, b.random.randint(-unit, unit - 1)])
    most = ((size - 1) * unit + unit - 1 - offset) // step
    steps = max(most - b.random.choice([0, 0, 1, 2]), 0)
    return Stretch(unit, step, offset, offset + steps * step - (size - 1) * unit)


def tosa_resize(b: Builder) -> None:
    element, is_bilinear = b.element((I8, I16, *FLOATS)), b.chance(0.5)
    shape = image_shape(b, [b.random.randint(1, 4) for _ in range(2)])
    source = factor(b, element, shape) if is_bilinear else b.tensor(element, shape)
    down, across = stretch(b, shape[1]), stretch(b, shape[2])
    is_rounded = is_bilinear and element in FLOATS

    def meaning(x: Array, *_: Array) -> Array:
        x = across.apply(down.apply(x, 1, is_bilinear), 2, is_bilinear)
        return x / (down.unit * across.unit) if is_rounded else x

    numbers = [
        [down.unit, down.step, across.unit, across.step],
        [down.offset, across.offset],
        [down.border, across.border],
    ]
    result = PRODUCTS[element][2] if is_bilinear else element
    mode = f"mode = {'BILINEAR' if is_bilinear else 'NEAREST_NEIGHBOR'}"
    operands = [source, *(shape_constant(b, sizes) for sizes in numbers)]
    add_op(b, "resize", result, meaning, operands, mode, sum_tolerance(element) if is_rounded else None)


def tosa_fft(b: Builder) -> None:
    shape = (b.random.randint(1, 2), *b.random.choices([1, 2, 4, 8], k=2))
    is_real, is_inverse = b.chance(0.4), b.chance(0.5)
    parts = [b.between(Type(F32, shape), -3, 3) for _ in range(1 if is_real else 2)]

    def transform(real: Array, imaginary: Array | None = None) -> list[Array]:
        spectrum: Array
        if imaginary is None:
            spectrum = np.fft.rfft2(real)
        elif is_inverse:
            spectrum = np.fft.ifft2(real + 1j * imaginary) * math.prod(shape[1:])
        else:
            spectrum = np.fft.fft2(real + 1j * imaginary)
        return [F32.fit(spectrum.real), F32.fit(spectrum.imag)]

    result = Type(F32, (*shape[:2], shape[2] // 2 + 1) if is_real else shape)
    name = f"rfft2d {parts[0]}" if is_real else f"fft2d {names(parts)} {{inverse = {str(is_inverse).lower()}}}"
    text = f"$R = tosa.{name} : ({types(parts)}) -> ({result}, {result})"
    for value in b.compound(text, [result, result], lambda machine: transform(*machine.read(parts))).results:
        value.tolerance = Tolerance(1e-3, 1e-3)
        b.scopes[-1].values.remove(value)


STEPS: list[Step] = [
    *[tosa_reduce, tosa_reduce, tosa_reduce, tosa_argmax, tosa_matmul, tosa_convolution, tosa_convolution],
    *[tosa_transpose_convolution, tosa_max_pool, tosa_avg_pool, tosa_resize, tosa_fft],
]
