"""Steps that take a tensor through a memref, a function of the host, or an unranked, quantised or sparse type."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from .arithmetic import binary_ops
from .builder import Builder, Step
from .elements import F32, F64, I8, I16, I32, I64, INDEX, Array, Element, Tolerance
from .program import Type, names, scalar, types
from .structured import Nest, plain
from .values import updated


def memref(type: Type, layout: str = "") -> str:
    return f"memref<{str(type).removeprefix('tensor<')[:-1]}{layout}>"


def through_memref(b: Builder) -> None:
    """Copies into a buffer that the program allocates, changes and frees itself, and out again."""
    source = b.any_tensor(least=1)
    type, buffer, view = source.type, b.fresh("%buffer"), b.fresh("%view")
    item, at = b.exactly(scalar(source.element)), [b.position(size) for size in source.shape]
    text = f"""{buffer} = memref.alloc({b.extents(type)}) : {memref(type)}
bufferization.materialize_in_destination {source} in writable {buffer} : ({type}, {memref(type)}) -> ()
memref.store {item}, {buffer}[{names(at)}] : {memref(type)}
{view} = bufferization.to_tensor {buffer} restrict{" writable" * b.chance(0.5)} : {memref(type)} to {type}
$R = bufferization.alloc_tensor() copy({view}) : {type}
memref.dealloc {buffer} : {memref(type)}"""
    b.op(text, type, lambda array, item, *at: updated(array, at, item), source, item, *at)


def read_as_memref(b: Builder) -> None:
    source = b.any_tensor(least=1)
    layout = f", strided<[{names('?' * source.rank)}], offset: ?>" * b.chance(0.5)
    buffer, type, at = b.fresh("%buffer"), memref(source.type, layout), [b.position(size) for size in source.shape]
    text = f"{buffer} = bufferization.to_buffer {source} read_only : {source.type} to {type}\n"
    text += f"$R = memref.load {buffer}[{names(at)}] : {type}"
    b.op(text, scalar(source.element), lambda array, *at: array[at], source, *at)


def declared_call(b: Builder) -> None:
    """The host defines it. One kind ruins its argument, and says so."""
    source, kind = b.any_tensor([I32], (1,)), b.random.choice(["reverse", "reverse_and_ruin"])
    source, name = b.cast(source, Type(I32, source.shape, frozenset([0]))), b.symbol(f"host_{kind}")
    access = ' {bufferization.access = "read-write"}' * (kind == "reverse_and_ruin")
    declaration = f"func.func private @{name}({source.type}{access}) -> {source.type}"
    declaration += " attributes {llvm.emit_c_interface}"
    text = f"func.call @{name}({source}) : ({source.type}) -> {source.type}"
    b.op(text, source.type, np.flip, source, declarations=declaration)


def unranked(b: Builder) -> None:
    source = b.any_tensor()
    type, hidden = f"tensor<*x{source.element}>", b.fresh("%unranked")
    text = f"{hidden} = tensor.cast {source} : {source.type} to {type}\n"
    if b.chance(0.3):
        b.op(f"{text}$R = tensor.rank {hidden} : {type}", scalar(INDEX), lambda: source.rank)
    else:
        result = b.type(source.element, source.shape)
        b.op(f"{text}$R = tensor.cast {hidden} : {type} to {result}", result, lambda array: array, source)


class Quantisation:
    """Its scales are powers of two, so that no rounding is left open."""

    def __init__(self, b: Builder, stored: Type, expressed: Element) -> None:
        element, rank = stored.element, len(stored.shape)
        self.is_signed = b.chance(0.7)
        self.lowest: int = element.lowest if self.is_signed else 0
        self.highest: int = self.lowest + (1 << element.bits) - 1
        storage = f"{'i' if self.is_signed else 'u'}{element.bits}"
        if b.chance(0.3):
            self.lowest, self.highest = self.lowest + 3, self.highest - 20
            storage += f"<{self.lowest}:{self.highest}>"
        axis = b.random.randrange(rank) if rank and b.chance(0.4) else None
        shape = [size if at == axis else 1 for at, size in enumerate(stored.shape)]
        count = int(np.prod(shape))
        scales = b.random.choices([0.125, 0.5, 1.0, 4.0], k=count)
        zeros = [b.random.choice([0, b.random.randint(max(self.lowest, -100), 100)]) for _ in range(count)]
        self.scales, self.zeros = np.reshape(scales, shape), np.reshape(zeros, shape)
        pairs = names([f"{scale}:{zero}" for scale, zero in zip(scales, zeros, strict=True)])
        rest = f", {pairs}" if axis is None else f":{axis}, {{{pairs}}}"
        self.type = f"{str(stored).removesuffix(f'{element}>')}!quant.uniform<{storage}:{expressed}{rest}>>"


def quantise(b: Builder) -> None:
    stored, expressed = b.type(b.element((I8, I16)), b.shape(least=1)), b.element((F32, F64))
    how, middle = Quantisation(b, stored, expressed), b.fresh("%quantised")
    steps = [b.random.randint(-300, 300) for _ in range(int(np.prod(stored.shape)))]
    source = b.given(stored.of(expressed), np.reshape(steps, stored.shape) * how.scales)
    text = f"{middle} = quant.qcast {source} : {source.type} to {how.type}\n"
    text += f"$R = quant.scast {middle} : {how.type} to {stored}"
    b.op(text, stored, lambda x: np.clip(x / how.scales + how.zeros, how.lowest, how.highest), source)


def dequantise(b: Builder) -> None:
    stored, expressed = b.type(b.element((I8, I16)), b.shape(least=1)), b.element((F32, F64))
    how, middle = Quantisation(b, stored, expressed), b.fresh("%quantised")
    source, result = b.between(stored, how.lowest, how.highest), stored.of(expressed)
    text = f"{middle} = quant.scast {source} : {stored} to {how.type}\n"
    text += f"$R = quant.dcast {middle} : {how.type} to {result}"
    modulus = 2**stored.element.bits
    b.op(text, result, lambda x: ((x if how.is_signed else x % modulus) - how.zeros) * how.scales, source)


ENCODINGS = {
    1: ["(i) -> (i : compressed)"],
    2: [
        "(i, j) -> (i : dense, j : compressed)",
        "(i, j) -> (i : compressed, j : compressed)",
        "(i, j) -> (i : compressed(nonunique), j : singleton)",
    ],
}
SPARSE_OPS = ("addi", "subi", "muli", "maxsi", "minsi", "addf", "subf", "mulf", "maximumf", "minimumf")


def sparse_kernel(b: Builder) -> None:
    """A function that combines a sparse tensor with a dense one or with an accumulator. The zeros count too."""
    type = Type(b.element((I32, I64, F32, F64)), tuple(min(size, 7) for size in b.shape((1, 2), least=1)))
    element, counters, is_reduction = type.element, "ij"[: len(type.shape)], b.chance(0.5)
    numbers = [b.random.randint(-3, 3) * b.chance(0.5) for _ in range(int(np.prod(type.shape)))]
    source = b.given(type, np.reshape(numbers, type.shape))
    result = replace(type, shape=type.shape[:-1]) if is_reduction else type
    other = b.between(result, -3, 3)
    name, combine = b.random.choice([it for it in binary_ops(element).items() if it[0].endswith(SPARSE_OPS)])
    order = b.permutation(2)

    loops, kept = dict(zip(counters, type.shape, strict=True)), plain(counters[: len(result.shape)])
    nest = Nest(loops, [plain(counters)] * (1 if is_reduction else 2), [kept])
    sparse = f"{str(type)[:-1]}, #sparse_tensor.encoding<{{map = {b.random.choice(ENCODINGS[len(counters)])}}}>>"
    operands = f"ins(%s : {sparse}) outs(%other : {result})"
    if not is_reduction:
        operands = f"ins(%s, %other : {sparse}, {result}) outs(%zeros : {result})"
    function = b.symbol("sparse")
    declaration = f"""func.func private @{function}(%dense: {type}, %other: {result}) -> {result} {{
  %zeros = arith.constant {element.dense(element.fit([0]))} : {result}
  %s = sparse_tensor.convert %dense : {type} to {sparse}
  %r = linalg.generic {nest.attributes()} {operands} {{
  ^bb0({names([f"%x{at}: {element}" for at in range(len(nest.inputs) + 1)])}):
    %y = {name} %x{order[0]}, %x{order[1]} : {element}
    linalg.yield %y : {element}
  }} -> {result}
  bufferization.dealloc_tensor %s : {sparse}
  return %r : {result}
}}"""

    def meaning(x: Array, y: Array) -> Array:
        arrays: Sequence[Array] = [x, y] if is_reduction else [x, y, y]
        return nest.run(lambda held, _: [element.fit(combine(held[order[0]], held[order[1]]))], arrays)[0]

    # A zero that is not stored has no sign.
    allowed = Tolerance(0, 0) if element.kind == "float" else None
    text = f"func.call @{function}({source}, {other}) : ({types([source, other])}) -> {result}"
    b.op(text, result, meaning, source, other, tolerance=allowed, declarations=declaration)


STEPS: list[Step] = [through_memref, read_as_memref, declared_call, unranked, quantise, dequantise]
