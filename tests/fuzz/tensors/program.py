"""A generated program. Each op carries its text and, beside it, its meaning in NumPy."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from .elements import Array, Element, Shape, Tolerance


@dataclass(frozen=True)
class Type:
    element: Element
    # The sizes at run time, also of the dimensions that the type leaves open.
    shape: Shape = ()
    dynamic: frozenset[int] = frozenset()
    kind: Literal["tensor", "vector", "scalar", "shape"] = "tensor"

    def __str__(self) -> str:
        if self.kind == "scalar":
            return self.element.name
        if self.kind == "shape":
            return f"!tosa.shape<{self.shape[0]}>"
        sizes = "".join("?x" if axis in self.dynamic else f"{size}x" for axis, size in enumerate(self.shape))
        return f"{self.kind}<{sizes}{self.element}>"

    def of(self, element: Element) -> "Type":
        return replace(self, element=element)


def scalar(element: Element) -> Type:
    return Type(element, kind="scalar")


def vector(element: Element, shape: Sequence[int]) -> Type:
    return Type(element, tuple(shape), kind="vector")


@dataclass(eq=False)
class Value:
    """One that no op defines is an argument of the program, which is given its sample."""

    name: str
    type: Type
    # What it held when it was generated.
    sample: Array
    # No op reads a value that is not exact.
    tolerance: Tolerance | None = None

    def __str__(self) -> str:
        return self.name

    @property
    def element(self) -> Element:
        return self.type.element

    @property
    def shape(self) -> Shape:
        return self.type.shape

    @property
    def rank(self) -> int:
        return len(self.type.shape)


@dataclass(eq=False)
class Block:
    arguments: Sequence[Value] = ()
    ops: list["Op"] = field(default_factory=list)
    results: Sequence[Value] = ()


@dataclass(eq=False)
class Function:
    """The outer values that its body uses are passed as further arguments."""

    name: str
    body: Block
    visibility: str
    attributes: str


@dataclass(eq=False)
class Op:
    # With `$0`, `$1` and so on where the ops of its blocks go. A call has none.
    text: str
    results: Sequence[Value]
    run: Callable[["Machine"], Sequence[Array]]
    # The function that generated it.
    step: str
    blocks: Sequence[Block] = ()
    callee: Function | None = None
    call_arguments: Sequence[Value] = ()
    # What it needs at the top of the module.
    declarations: str = ""
    # Its results cannot become arguments or results of the program: they must be constant, or have no fixed content.
    is_pinned: bool = False


@dataclass(frozen=True, eq=False)
class Program:
    seed: int
    family: str
    body: Block
    values: dict[str, Value]
    # The arguments that it may overwrite.
    writable: frozenset[Value]
    # More than one, if it keeps state.
    calls: int
    # The ops that shrinking took out, whose results are now arguments.
    removed: frozenset[Op] = frozenset()

    def ops(self, block: Block) -> list[Op]:
        return [op for op in block.ops if op not in self.removed]

    def walk(self, block: Block) -> Iterator[Op]:
        """Each op in `block`, in its regions and in the functions that it calls."""
        for op in self.ops(block):
            yield op
            for inner in [op.callee.body] if op.callee else op.blocks:
                yield from self.walk(inner)


@dataclass
class Machine:
    """The oracle. No array is changed once a value holds it."""

    removed: frozenset[Op] = frozenset()
    held: dict[Value, Array] = field(default_factory=dict)
    globals: dict[str, Array] = field(default_factory=dict)
    # How many stores to globals it has run.
    stores: int = 0

    def __getitem__(self, value: Value) -> Array:
        return self.held.get(value, value.sample)

    def read(self, values: Sequence[Value]) -> list[Array]:
        return [self[value] for value in values]

    def run(self, block: Block, arguments: Sequence[Array] = ()) -> list[Array]:
        self.held.update(zip(block.arguments, arguments, strict=True))
        for op in block.ops:
            if op not in self.removed:
                self.held.update(zip(op.results, op.run(self), strict=True))
        return self.read(block.results)


def names(items: Sequence[object]) -> str:
    return ", ".join(map(str, items))


def types(values: Sequence[Value]) -> str:
    return names([value.type for value in values])


def typed(values: Sequence[Value]) -> str:
    """As the operands of a terminator are written."""
    return f"{names(values)} : {types(values)}" if values else ""


def parameters(values: Sequence[Value]) -> str:
    return names([f"{value}: {value.type}" for value in values])
