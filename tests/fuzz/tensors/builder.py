"""What the steps of every family build with: operands to choose from, and a block to add ops to."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from random import Random

import numpy as np
from numpy.typing import ArrayLike

from .elements import EVERY, I1, INDEX, Array, Element, Shape, Tolerance, Undefined
from .program import Block, Function, Machine, Op, Type, Value, names, scalar

SIZES = (1, 1, 2, 2, 2, 3, 3, 3, 4, 4, 5, 6, 7, 8, 9, 16, 17, 33)
# These reach the thresholds of tiles and vector loops.
LARGE_SIZES = (3, 48, 64, 65, 100)
DEEPEST = 3

Step = Callable[["Builder"], object]
Meaning = Callable[..., ArrayLike]


class Unfit(Exception):
    """The step does not apply here. The ops that it has already added stay."""


@dataclass
class Scope:
    block: Block
    # Whether the block may be split by branches.
    may_branch: bool
    # What later steps may use.
    values: list[Value] = field(default_factory=list)
    empties: list[Value] = field(default_factory=list)
    functions: list[Function] = field(default_factory=list)


class Builder:
    """A program keeps to a few element types and shapes, so that its ops often share operands."""

    def __init__(self, random: Random, prefix: str, steps: Sequence[Step], elements: Sequence[Element]) -> None:
        self.random, self.prefix, self.steps = random, prefix, steps
        self.elements = random.choices(elements, k=random.choice([1, 1, 2]))
        is_large = self.chance(0.02)
        self.sizes = random.choices(LARGE_SIZES if is_large else SIZES, k=3) + [0] * self.chance(0.12)
        # The second is for each loop of a product.
        self.most_elements, self.longest = (5000, 100) if is_large else (300, 17)
        self.dynamic_share = random.choice([0, 0, 0.3, 0.8])
        self.constant_share = 0 if is_large else random.choice([0, 0.3, 0.3, 1])
        self.scopes = [Scope(Block(), may_branch=True)]
        self.values: dict[str, Value] = {}
        self.inputs: list[Value] = []
        self.globals: dict[str, Value] = {}
        self.step = ""
        self.names_made = 0

    def chance(self, share: float) -> bool:
        return self.random.random() < share

    def fresh(self, stem: str) -> str:
        """A name for a label, or for a value that only one op's text knows."""
        self.names_made += 1
        return f"{stem}{self.names_made}"

    def symbol(self, stem: str) -> str:
        return self.fresh(f"{self.prefix}_{stem}")

    def grow(self, count: int) -> None:
        """Takes up to `count` random steps."""
        outer = self.step
        for step in self.random.choices(self.steps, k=4 * count):
            self.step = step.__name__
            with suppress(Unfit, Undefined):
                step(self)
                count -= 1
            if count == 0:
                break
        self.step = outer

    @contextmanager
    def block(self, like: Sequence[Value] = (), may_branch: bool = False) -> Iterator[Block]:
        """Opens a block with arguments like these values."""
        if len(self.scopes) > DEEPEST:
            raise Unfit
        block = Block([self.value(value.type, value.sample) for value in like])
        self.scopes.append(Scope(block, may_branch, list(block.arguments)))
        try:
            yield block
        finally:
            self.scopes.pop()

    # Adding ops

    def value(self, type: Type, sample: Array) -> Value:
        if sample.shape != type.shape:
            raise AssertionError(f"{self.step} gives the shape {sample.shape} to a {type} of {type.shape}")
        name = f"%v{len(self.values)}"
        self.values[name] = Value(name, type, sample)
        return self.values[name]

    def add(self, op: Op, is_shared: bool = True) -> None:
        self.scopes[-1].block.ops.append(op)
        if is_shared:
            self.scopes[-1].values += op.results

    def op(
        self,
        text: str,
        result: Type,
        meaning: Meaning,
        *operands: Value,
        tolerance: Tolerance | None = None,
        is_shared: bool = True,
        is_pinned: bool = False,
        declarations: str = "",
    ) -> Value:
        """Adds an op with one result. That is named where `text` has `$R`, or else in front."""
        if math.prod(result.shape) > 8 * self.most_elements:
            raise Unfit

        def run(machine: Machine) -> list[Array]:
            return [result.element.fit(meaning(*machine.read(operands)))]

        value = self.value(result, run(Machine())[0])
        value.tolerance = tolerance
        text = text.replace("$R", value.name) if "$R" in text else f"{value} = {text}"
        op = Op(text, [value], run, self.step, declarations=declarations, is_pinned=is_pinned)
        self.add(op, is_shared and not is_pinned and not tolerance)
        return value

    def compound(
        self, text: str, like: Sequence[Type], run: Callable[[Machine], Sequence[Array]], *blocks: Block
    ) -> Op:
        """Adds an op with any results and blocks. `$R` stands for the results' names, and `$P` for them with types."""
        results = [self.value(type, sample) for type, sample in zip(like, run(Machine()), strict=True)]
        text = text.replace("$R", names(results)).replace("$P", names([f"{it}: {it.type}" for it in results]))
        op = Op(text, results, run, self.step, blocks)
        self.add(op)
        return op

    def constant(self, type: Type, values: ArrayLike) -> Value:
        array = type.element.fit(np.broadcast_to(values, type.shape))
        if type.dynamic:
            return self.cast(self.constant(replace(type, dynamic=frozenset()), array), type)
        if type.kind != "scalar":
            text = f"arith.constant {type.element.dense(array)} : {type}"
        elif type.element.kind == "complex":
            parts = [f"{type.element.part.literal(part)} : {type.element.part}" for part in (array.real, array.imag)]
            text = f"complex.constant [{names(parts)}] : {type}"
        else:
            text = f"arith.constant {type.element.literal(array)}{f' : {type}' * (type.element != I1)}"
        return self.op(text, type, lambda: array, is_pinned=True)

    def given(self, type: Type, values: ArrayLike) -> Value:
        """These values, as a constant or as an argument of the program."""
        if self.chance(self.constant_share):
            return self.constant(type, values)
        self.inputs.append(self.value(type, type.element.fit(np.broadcast_to(values, type.shape))))
        return self.inputs[-1]

    def cast(self, value: Value, type: Type) -> Value:
        if value.type == type:
            return value
        return self.op(f"tensor.cast {value} : {value.type} to {type}", type, lambda x: x, value)

    # Choosing types

    def element(self, allowed: Sequence[Element] = EVERY) -> Element:
        return self.random.choice([element for element in self.elements if element in allowed] or allowed)

    def size(self, least: int = 0) -> int:
        return max(self.random.choice(self.sizes), least)

    def shape(self, ranks: Sequence[int] = (0, 1, 1, 1, 2, 2, 2, 3, 4), least: int = 0) -> Shape:
        sizes = [self.size(least) for _ in range(self.random.choice(ranks))]
        while math.prod(max(size, 1) for size in sizes) > self.most_elements:
            sizes[sizes.index(max(sizes))] = self.random.randint(1, 3)
        return tuple(sizes)

    def type(self, element: Element, shape: Sequence[int]) -> Type:
        dynamic = frozenset(axis for axis in range(len(shape)) if self.chance(self.dynamic_share))
        return Type(element, tuple(shape), dynamic)

    def permutation(self, rank: int) -> list[int]:
        return self.random.sample(range(rank), rank)

    # Choosing operands

    def known(self, suits: Callable[[Value], bool], share: float = 0.85) -> Value | None:
        """Mostly a value in scope that suits, and then more often a recent one."""
        found = [value for scope in self.scopes for value in scope.values if suits(value)]
        if not found or not self.chance(share):
            return None
        return found[-1] if self.chance(0.4) else self.random.choice(found)

    def new(self, type: Type) -> Value:
        if math.prod(type.shape) > 8 * self.most_elements:
            raise Unfit
        value = self.given(type, type.element.sample(self.random, type.shape))
        self.scopes[-1].values.append(value)
        return value

    def any_tensor(
        self, allowed: Sequence[Element] = EVERY, ranks: Sequence[int] = (0, 1, 1, 2, 2, 3, 4), least: int = 0
    ) -> Value:
        def suits(it: Value) -> bool:
            is_large_enough = all(size >= least for size in it.shape)
            return it.type.kind == "tensor" and it.element in allowed and it.rank in ranks and is_large_enough

        return self.known(suits) or self.new(self.type(self.element(allowed), self.shape(ranks, least)))

    def tensor(self, element: Element, shape: Sequence[int]) -> Value:
        found = self.known(lambda it: (it.type.kind, it.element, it.shape) == ("tensor", element, tuple(shape)))
        return found or self.new(self.type(element, shape))

    def exactly(self, type: Type, share: float = 0.85) -> Value:
        found = self.known(lambda it: replace(it.type, dynamic=type.dynamic) == type, share)
        return self.cast(found, type) if found else self.new(type)

    def between(self, type: Type, low: int, high: int) -> Value:
        """A new operand of whole numbers in this range, which includes its ends."""
        numbers = [self.random.randint(low, high) for _ in range(math.prod(type.shape))]
        return self.given(type, np.reshape(numbers, type.shape))

    def index(self, number: int) -> Value:
        return self.given(scalar(INDEX), number)

    def position(self, limit: int) -> Value:
        """An index below `limit`, which may follow a loop's counter."""
        if limit < 1:
            raise Unfit
        source = self.known(lambda it: it.type == scalar(INDEX), 0.6)
        if source is None:
            return self.index(self.random.randrange(limit))
        text = f"arith.remui {source}, {self.constant(scalar(INDEX), limit)} : index"
        return self.op(text, source.type, lambda x: int(INDEX.unsigned(x)) % limit, source, is_shared=False)

    def condition(self) -> Value:
        if self.chance(0.5):
            return self.exactly(scalar(I1), 0.5)
        left = self.position(2)
        text = f"arith.cmpi eq, {left}, {self.constant(scalar(INDEX), 0)} : index"
        return self.op(text, scalar(I1), lambda x: x == 0, left, is_shared=False)

    def extent(self, size: int) -> Value:
        """An index that holds `size`, and may be read from a tensor."""
        source = self.known(lambda it: it.type.kind == "tensor" and size in it.shape, 0.6)
        if source is None:
            return self.index(size)
        text = f"tensor.dim {source}, {self.constant(scalar(INDEX), source.shape.index(size))} : {source.type}"
        return self.op(text, scalar(INDEX), lambda: size, is_shared=False)

    def extents(self, type: Type) -> str:
        return names([self.extent(type.shape[axis]) for axis in sorted(type.dynamic)])

    def empty(self, type: Type) -> Value:
        """Only for ops that write all of it. They may share one, as they do after CSE."""
        found = [value for scope in self.scopes for value in scope.empties if value.type == type]
        if found and self.chance(0.6):
            return self.random.choice(found)
        text = f"tensor.empty({self.extents(type)}) : {type}"
        if self.chance(0.1):
            text = text.replace("tensor.empty", "bufferization.alloc_tensor")
        self.scopes[-1].empties.append(self.op(text, type, lambda: np.zeros(type.shape), is_pinned=True))
        return self.scopes[-1].empties[-1]

    def destination(self, element: Element, shape: Sequence[int]) -> Value:
        """For an op that writes all of it, and reads none."""
        return self.tensor(element, shape) if self.chance(0.4) else self.empty(self.type(element, shape))
