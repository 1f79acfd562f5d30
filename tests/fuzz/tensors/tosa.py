"""Steps for TOSA's elementwise ops and conversions. Where it requires a range, so does the oracle."""

from collections.abc import Sequence

import numpy as np

from .arithmetic import erf, quotient, tolerance
from .builder import Builder, Meaning, Step
from .elements import BF16, BYTE_FLOATS, F16, F32, I1, I8, I16, I32, I48, Array, Element, Tolerance, require
from .program import Machine, Type, Value, names, types

INTEGERS = (I8, I16, I32)
FLOATS = (F16, BF16, F32)
NUMBERS = (*INTEGERS, *FLOATS)
ELEMENTS = (I1, *NUMBERS)
RANKED = (1, 1, 2, 2, 3, 4)
INEXACT: dict[str, Meaning] = {
    "cos": np.cos,
    "erf": erf,
    "exp": np.exp,
    "log": np.log,
    "reciprocal": lambda x: 1 / x,
    "rsqrt": lambda x: 1 / np.sqrt(x),
    "sigmoid": lambda x: 1 / (1 + np.exp(-x)),
    "sin": np.sin,
    "tanh": np.tanh,
}


def add_op(
    b: Builder,
    name: str,
    element: Element,
    meaning: Meaning,
    operands: Sequence[Value],
    attributes: str = "",
    allowed: Tolerance | None = None,
    keeps_shape: bool = False,
) -> Value:
    """The result has dynamic sizes only if an operand has."""
    shape = np.shape(meaning(*Machine().read(operands)))
    result = b.type(element, shape) if any(it.type.dynamic for it in operands) else Type(element, shape)
    if keeps_shape:
        result = operands[0].type.of(element)
    text = f"tosa.{name} {names(operands)}{f' {{{attributes}}}' * bool(attributes)} : ({types(operands)}) -> {result}"
    return b.op(text, result, meaning, *operands, tolerance=allowed)


def operand(b: Builder, elements: Sequence[Element] = ELEMENTS, ranks: Sequence[int] = (0, *RANKED)) -> Value:
    return b.any_tensor(elements, ranks, least=1)


def partner(b: Builder, first: Value, element: Element | None = None) -> Value:
    """An operand that broadcasts with `first`."""
    return b.tensor(element or first.element, partner_shape(b, first))


def partner_shape(b: Builder, first: Value) -> list[int]:
    if b.chance(0.6):
        return list(first.shape)
    return [b.random.choice([size, 1]) if size > 1 else min(b.size(1), 3) for size in first.shape]


def constant(b: Builder, element: Element, values: Sequence[float]) -> Value:
    array, type = element.fit(values), Type(element, (len(values),))
    return b.op(
        f'"tosa.const"() <{{values = {element.dense(array)} : {type}}}> : () -> {type}',
        type,
        lambda: array,
        is_pinned=True,
    )


def parameter(b: Builder, element: Element, values: Sequence[float]) -> Value:
    """A zero point, shift or multiplier. It is mostly constant, but need not be."""
    return constant(b, element, values) if b.chance(0.85) else b.given(Type(element, (len(values),)), values)


def zero_point(b: Builder, element: Element) -> Value:
    if element != I8:
        return constant(b, element, [0])
    return parameter(b, element, [b.random.choice([0, -128, 127, b.random.randint(-128, 127)])])


def within(element: Element, values: Array) -> Array:
    if element.kind == "integer":
        require((element.lowest <= values) & (values <= element.highest))
    return values


def saturated(element: Element, values: Array) -> Array:
    return np.asarray(np.clip(values, element.lowest, element.highest))


def has_one_zero(values: Array) -> bool:
    """Which of +0 and -0 is the greater is left open."""
    return len(np.unique(np.signbit(values[values == 0]))) < 2


def nan_mode(b: Builder, element: Element) -> tuple[str, np.ufunc, np.ufunc]:
    """The attribute, and the maximum and minimum that go with it."""
    if element.kind == "float" and b.chance(0.4):
        return "nan_mode = IGNORE", np.fmax, np.fmin
    return "nan_mode = PROPAGATE", np.maximum, np.minimum


def tosa_const(b: Builder) -> None:
    like = operand(b)
    type, array = Type(like.element, like.shape), like.element.sample(b.random, like.shape)
    b.op(f'"tosa.const"() <{{values = {type.element.dense(array)} : {type}}}> : () -> {type}', type, lambda: array)


def tosa_unary(b: Builder) -> None:
    source = operand(b)
    element = source.element
    ops: dict[str, Meaning] = {"identity": lambda x: x}
    if element == I1:
        ops["logical_not"] = lambda x: 1 - x
    if element in INTEGERS:
        ops["bitwise_not"] = np.invert
    if element == I32:
        ops["abs"] = lambda x: within(I32, np.abs(x))
        ops["clz"] = lambda x: 32 - np.frexp(I32.unsigned(x).astype(np.float64))[1]
    if element in FLOATS:
        ops |= {"abs": np.abs, "ceil": np.ceil, "floor": np.floor} | INEXACT
    name = b.random.choice(list(ops))
    allowed = tolerance(element) if name in INEXACT else None
    add_op(b, name, element, ops[name], [source], allowed=allowed, keeps_shape=True)


def tosa_negate(b: Builder) -> None:
    source = operand(b, NUMBERS)
    element = source.element

    def meaning(x: Array, before: Array, after: Array) -> Array:
        return -x if element in FLOATS else saturated(element, within(I32, before[0] - x) + after[0])

    add_op(b, "negate", element, meaning, [source, zero_point(b, element), zero_point(b, element)], keeps_shape=True)


def tosa_binary(b: Builder) -> None:
    first = operand(b)
    element = first.element
    ops: dict[str, Meaning] = {}
    if element == I1:
        ops = {"logical_and": np.bitwise_and, "logical_or": np.bitwise_or, "logical_xor": np.bitwise_xor}
    if element in INTEGERS:
        ops = {"bitwise_and": np.bitwise_and, "bitwise_or": np.bitwise_or, "bitwise_xor": np.bitwise_xor}
    if element == I32:
        ops["intdiv"] = lambda x, y: quotient(I32, x, y)
    if element in (I32, *FLOATS):
        ops |= {"add": lambda x, y: within(element, x + y), "sub": lambda x, y: within(element, x - y)}
    name = b.random.choice(list(ops))
    add_op(b, name, element, ops[name], b.random.sample([first, partner(b, first)], 2))


def tosa_pow(b: Builder) -> None:
    def meaning(x: Array, y: Array) -> Array:
        require((x >= 0) & ~np.signbit(x) & ((x > 0) | (y > 0)) & np.isfinite(x))
        return np.asarray(x**y)

    base = operand(b, FLOATS)
    base = add_op(b, "abs", base.element, np.abs, [base], keeps_shape=True)
    power = b.between(b.type(base.element, partner_shape(b, base)), b.random.choice([-2, 1]), 3)
    add_op(b, "pow", base.element, meaning, [base, power], allowed=tolerance(base.element))


def tosa_extremum(b: Builder) -> None:
    first = operand(b, (I32, *FLOATS))
    attribute, greater, lesser = nan_mode(b, first.element)
    name, choose = b.random.choice([("maximum", greater), ("minimum", lesser)])

    def meaning(x: Array, y: Array) -> Array:
        require((x != y) | (np.signbit(x) == np.signbit(y)))
        return np.asarray(choose(x, y))

    add_op(b, name, first.element, meaning, b.random.sample([first, partner(b, first)], 2), attribute)


def tosa_mul(b: Builder) -> None:
    first = operand(b, NUMBERS)
    shift = b.random.choice([0, 0, 1, 7, 31, 32, 63]) if first.element == I32 else 0

    def meaning(x: Array, y: Array, _: Array) -> Array:
        return within(I32, np.asarray((((x * y) >> (shift - 1)) + 1) >> 1)) if shift else x * y

    amount = (parameter if first.element == I32 else constant)(b, I8, [shift])
    operands = [*b.random.sample([first, partner(b, first)], 2), amount]
    add_op(b, "mul", I32 if first.element in INTEGERS else first.element, meaning, operands)


def tosa_shift(b: Builder) -> None:
    first = operand(b, INTEGERS)
    element = first.element
    ops: list[tuple[str, str, Meaning]] = [
        ("logical_left_shift", "", np.left_shift),
        ("logical_right_shift", "", lambda x, by: element.unsigned(x).astype(np.int64) >> by),
        ("arithmetic_right_shift", "round = false", np.right_shift),
        ("arithmetic_right_shift", "round = true", lambda x, by: (x + (1 << by >> 1)) >> by),
    ]
    name, attribute, meaning = b.random.choice(ops)
    amounts = b.between(b.type(element, partner_shape(b, first)), 0, element.bits - 1)
    add_op(b, name, element, meaning, [first, amounts], attribute)


def tosa_compare(b: Builder) -> None:
    first = operand(b, (I32, *FLOATS))
    name = b.random.choice(["equal", "greater", "greater_equal"])
    add_op(b, name, I1, getattr(np, name), [first, partner(b, first)])


def tosa_select(b: Builder) -> None:
    first = operand(b)
    choices = b.random.sample([first, b.tensor(first.element, [b.random.choice([it, it, 1]) for it in first.shape])], 2)
    add_op(b, "select", first.element, np.where, [partner(b, first, I1), *choices])


def tosa_clamp(b: Builder) -> None:
    source = operand(b, (I8, I16, *FLOATS))
    element = source.element
    bounds = element.fit([it for it in [*element.edges(), 6, -3] if not np.isnan(it)])
    low, high = sorted(b.random.choices(bounds.tolist(), k=2))
    attribute, greater, lesser = nan_mode(b, element)

    def meaning(x: Array) -> Array:
        require(0 not in (low, high) or has_one_zero(np.append(x, [low, high])))
        return np.asarray(lesser(greater(x, low), high))

    limits = f"min_val = {element.literal(low)} : {element}, max_val = {element.literal(high)} : {element}"
    add_op(b, "clamp", element, meaning, [source], f"{limits}, {attribute}", keeps_shape=True)


def tosa_table(b: Builder) -> None:
    def interpolated(x: Array, table: Array) -> Array:
        index, fraction = np.divmod(x + 32768, 128)
        return np.asarray(table[index] * 128 + (table[index + 1] - table[index]) * fraction)

    source = operand(b, (I8, I16))
    if source.element == I8:
        table = b.between(Type(I8, (256,)), -128, 127)
        add_op(b, "table", I8, lambda x, table: table[x + 128], [source, table], keeps_shape=True)
    else:
        add_op(b, "table", I32, interpolated, [source, b.between(Type(I16, (513,)), -16000, 16000)], keeps_shape=True)


def tosa_cast(b: Builder) -> None:
    source = operand(b, (*ELEMENTS, *BYTE_FLOATS))
    targets: Sequence[Element] = FLOATS if source.element in BYTE_FLOATS else ELEMENTS
    if source.element in FLOATS and b.chance(0.15):
        targets = BYTE_FLOATS
    target = b.random.choice([element for element in targets if element != source.element])

    def meaning(x: Array) -> Array:
        if target == I1:
            return np.asarray(x != 0)
        if target in BYTE_FLOATS:
            require(~(np.abs(x) > target.largest))
        if source.element in FLOATS and target in INTEGERS:
            require(~np.isnan(x))
            return saturated(target, np.rint(x))
        return x

    add_op(b, "cast", target, meaning, [source], keeps_shape=True)


def scaled(values: Array, multiplier: Array, shift: Array, rounds_twice: bool = False) -> Array:
    """A product in fixed point, with halves rounded up."""
    half = 1 << (shift - 1)
    if rounds_twice:
        half = half + np.where(shift > 31, np.where(values < 0, -1, 1) << 30, 0)
    return within(I32, np.asarray((values * multiplier + half) >> shift))


def tosa_rescale(b: Builder) -> None:
    source = operand(b, (*INTEGERS, I48), RANKED)
    before, after = source.element, b.random.choice(INTEGERS)
    is_wide = before != I48 and b.chance(0.7)
    unsigned = b.random.choice(["", "", "input", "output"]) if max(before.bits, after.bits) <= 16 else ""
    rounds_twice = is_wide and b.chance(0.5)
    per_channel = source.rank - 1 not in source.type.dynamic and b.chance(0.4)
    channels, bits = source.shape[-1] if per_channel else 1, 31 if is_wide else 15
    multipliers = [b.random.choice([1 << (bits - 1), b.random.getrandbits(bits)]) for _ in range(channels)]
    shifts = [bits + b.random.choice([-3, -1, 0, 1, 1, 2, 5, 9, 24]) for _ in range(channels)]

    def offset(element: Element, side: str) -> Value:
        if element == I16 and unsigned == side:
            return constant(b, I16, [b.random.choice([0, 32768])])
        return zero_point(b, element)

    def meaning(x: Array, multiplier: Array, shift: Array, zero_in: Array, zero_out: Array) -> Array:
        if unsigned == "input":
            x, zero_in = x % (1 << before.bits), zero_in % (1 << before.bits)
        x = x - zero_in
        require(not is_wide or (-(1 << (shift - 1)) <= x) & (x < 1 << (shift - 1)))
        x = scaled(x, multiplier, shift, rounds_twice)
        if unsigned == "output":
            return np.asarray(np.clip(within(I32, x + zero_out % (1 << after.bits)), 0, (1 << after.bits) - 1))
        return saturated(after, within(I32, x + zero_out))

    flags = {"scale32": is_wide, "per_channel": per_channel}
    flags |= {f"{side}_unsigned": unsigned == side for side in ("input", "output")}
    attributes = [f"{name} = {str(flag).lower()}" for name, flag in flags.items()]
    attributes.append(f"rounding_mode = {'DOUBLE' if rounds_twice else 'SINGLE'}_ROUND")
    operands = [source, parameter(b, I32 if is_wide else I16, multipliers), parameter(b, I8, shifts)]
    operands += [offset(before, "input"), offset(after, "output")]
    add_op(b, "rescale", after, meaning, operands, names(attributes), keeps_shape=True)


STEPS: list[Step] = [
    *[tosa_binary, tosa_binary, tosa_binary, tosa_mul, tosa_mul, tosa_unary, tosa_unary, tosa_cast, tosa_cast],
    *[tosa_const, tosa_negate, tosa_pow, tosa_extremum, tosa_shift, tosa_compare, tosa_select, tosa_clamp, tosa_table],
    *[tosa_rescale, tosa_rescale],
]
