"""Steps for the ops of TOSA that move elements, for its control flow and for its variables."""

from collections.abc import Sequence

import numpy as np

from .builder import Builder, Step
from .control import body, types_of
from .elements import BYTE_FLOATS, I1, I32, Array
from .program import Block, Machine, Type, Value, names, parameters, typed, types
from .stored import state, use_state
from .tosa import ELEMENTS, NUMBERS, RANKED, add_op, operand, parameter
from .tosa_layers import shape_constant
from .values import factors, padded, updated

MOVABLE = (*ELEMENTS, *BYTE_FLOATS)


def tosa_concat(b: Builder) -> None:
    first = operand(b, MOVABLE, ranks=RANKED)
    axis, parts = b.random.randrange(first.rank), [first]
    for _ in range(b.random.randint(0, 2)):
        size = b.random.choice([first.shape[axis], b.size(1)])
        parts.append(b.tensor(first.element, (*first.shape[:axis], size, *first.shape[axis + 1 :])))
    add_op(b, "concat", first.element, lambda *arrays: np.concatenate(arrays, axis), parts, f"axis = {axis} : i32")


def tosa_pad(b: Builder) -> None:
    source = operand(b, MOVABLE, ranks=(1, 2, 2, 3))
    widths = [b.random.choices([0, 0, 1, 2], k=2) for _ in source.shape]
    fill = parameter(b, source.element, source.element.sample(b.random, (1,)).tolist())
    operands = [source, shape_constant(b, [width for pair in widths for width in pair]), fill]
    add_op(b, "pad", source.element, lambda x, _, fill: padded(x, widths, fill[0]), operands)


def tosa_reshape(b: Builder) -> None:
    source = operand(b, MOVABLE)
    shape = factors(b, source.sample.size, b.random.randint(1, 4))
    if source.sample.size == 1 and b.chance(0.3):
        shape = []
    if shape and b.chance(0.3):
        shape[b.random.randrange(len(shape))] = -1
    add_op(b, "reshape", source.element, lambda x, _: x.reshape(shape), [source, shape_constant(b, shape)])


def tosa_reverse(b: Builder) -> None:
    source = operand(b, MOVABLE, ranks=RANKED)
    axis = b.random.randrange(source.rank)
    add_op(b, "reverse", source.element, lambda x: np.flip(x, axis), [source], f"axis = {axis} : i32", keeps_shape=True)


def tosa_slice(b: Builder) -> None:
    source = operand(b, MOVABLE, ranks=RANKED)
    sizes = [b.random.choice([size, b.random.randint(1, size)]) for size in source.shape]
    starts = [b.random.randint(0, whole - size) for whole, size in zip(source.shape, sizes, strict=True)]
    cuts = tuple(slice(start, start + size) for start, size in zip(starts, sizes, strict=True))
    operands = [source, shape_constant(b, starts), shape_constant(b, sizes)]
    add_op(b, "slice", source.element, lambda x, *_: x[cuts], operands)


def tosa_tile(b: Builder) -> None:
    source = operand(b, MOVABLE, ranks=RANKED)
    add_op(
        b, "tile", source.element, np.tile, [source, shape_constant(b, b.random.choices([1, 1, 2, 3], k=source.rank))]
    )


def tosa_transpose(b: Builder) -> None:
    source = operand(b, MOVABLE, ranks=RANKED)
    order = b.permutation(source.rank)
    add_op(
        b, "transpose", source.element, lambda x: x.transpose(order), [source], f"perms = array<i32: {names(order)}>"
    )


def tosa_gather(b: Builder) -> None:
    table = operand(b, NUMBERS, ranks=(3,))
    batches, rows, _ = table.shape
    indices = b.between(b.type(I32, (batches, min(b.size(1), 7))), 0, rows - 1)
    add_op(b, "gather", table.element, lambda x, at: x[np.arange(batches)[:, None], at], [table, indices])


def tosa_scatter(b: Builder) -> None:
    table = operand(b, NUMBERS, ranks=(3,))
    batches, rows, channels = table.shape
    count = b.random.choice([1, rows, b.random.randint(1, rows)])
    # No row may be written twice.
    indices = b.given(b.type(I32, (batches, count)), [b.random.sample(range(rows), count) for _ in range(batches)])
    operands = [table, indices, b.tensor(table.element, (batches, count, channels))]
    add_op(b, "scatter", table.element, lambda x, at, new: updated(x, (np.arange(batches)[:, None], at), new), operands)


def some_operands(b: Builder) -> list[Value]:
    first = operand(b)
    return [first, *(b.exactly(first.type) if b.chance(0.6) else operand(b) for _ in range(b.random.randint(0, 2)))]


def region(block: Block, number: int, results: Sequence[Value]) -> str:
    return f"{{\n^bb0({parameters(block.arguments)}):\n${number}\n  tosa.yield {typed(results)}\n}}"


def tosa_cond_if(b: Builder) -> None:
    inputs = some_operands(b)
    like = inputs if b.chance(0.5) else some_operands(b)
    condition = b.exactly(Type(I1, b.random.choice([(), (), (1,)])), 0.5)
    then, otherwise = body(b, inputs, like), body(b, inputs, like)
    regions = f"{region(then, 0, then.results)}, {region(otherwise, 1, otherwise.results)}"
    operands = [condition, *inputs]
    text = f'$R = "tosa.cond_if"({names(operands)}) ({regions}) : ({types(operands)}) -> ({types(like)})'

    def run(machine: Machine) -> Sequence[Array]:
        return machine.run(then if machine[condition].all() else otherwise, machine.read(inputs))

    b.compound(text, types_of(like), run, then, otherwise)


def tosa_while_loop(b: Builder) -> None:
    """Counts down. Only the op's own text knows the counter."""
    start, count = some_operands(b), b.between(Type(I32, ()), 0, 4)
    block = body(b, start, start)
    left, zero, more, now, one, fewer = (b.fresh("%n") for _ in range(6))
    unread = names([f"{b.fresh('%t')}: {value.type}" for value in start])
    all_types = types([count, *start])
    text = f"""{b.fresh("%n")}, $R = "tosa.while_loop"({count}, {names(start)}) ({{
^bb0({left}: tensor<i32>, {unread}):
  {zero} = "tosa.const"() <{{values = dense<0> : tensor<i32>}}> : () -> tensor<i32>
  {more} = tosa.greater {left}, {zero} : (tensor<i32>, tensor<i32>) -> tensor<i1>
  tosa.yield {more} : tensor<i1>
}}, {{
^bb0({now}: tensor<i32>, {parameters(block.arguments)}):
$0
  {one} = "tosa.const"() <{{values = dense<1> : tensor<i32>}}> : () -> tensor<i32>
  {fewer} = tosa.sub {now}, {one} : (tensor<i32>, tensor<i32>) -> tensor<i32>
  tosa.yield {fewer}, {names(block.results)} : {all_types}
}}) : ({all_types}) -> ({all_types})"""

    def run(machine: Machine) -> Sequence[Array]:
        carried = machine.read(start)
        for _ in range(int(machine[count])):
            carried = machine.run(block, carried)
        return carried

    b.compound(text, types_of(start), run, block)


def tosa_variable(b: Builder) -> None:
    name, first = state(b, "variable", ELEMENTS)
    declaration = f"tosa.variable @{name} = {first.element.dense(first.sample)} : {first.type}"
    load, store = f"tosa.variable_read @{name} : {first.type}", f"tosa.variable_write @{name}, $V : {first.type}"
    use_state(b, name, first, declaration, load, store)


STEPS: list[Step] = [
    *[tosa_concat, tosa_pad, tosa_reshape, tosa_reshape, tosa_reverse, tosa_slice, tosa_tile, tosa_transpose],
    *[tosa_gather, tosa_scatter, tosa_cond_if, tosa_while_loop, tosa_variable],
]
