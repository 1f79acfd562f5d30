"""A kernel, in a form that prints as C or as Fortran.

Expressions are text in C's syntax, with `pick(condition, a, b)`, `mod(a, b)` and `real(a)`. Every array starts at 0,
and is long enough for any subscript that is generated.
"""

from dataclasses import dataclass
from enum import Enum


@dataclass(frozen=True)
class Assign:
    target: str
    value: str


@dataclass(frozen=True)
class For:
    counter: str
    start: str
    end: str
    body: "Block"
    step: int = 1


@dataclass(frozen=True)
class While:
    condition: str
    body: "Block"


@dataclass(frozen=True)
class If:
    condition: str
    then: "Block"
    otherwise: "Block" = ()


@dataclass(frozen=True)
class Call:
    """A helper of the prelude, on `length` elements of two arrays. Each is named with its first subscript."""

    helper: str
    length: str
    arrays: tuple[tuple[str, str], tuple[str, str]]


@dataclass(frozen=True)
class WithLocal:
    """`body`, with an array `local` of its own."""

    length: str
    body: "Block"


class Jump(Enum):
    BREAK = "break"
    CONTINUE = "continue"
    # Prints the outer counter, and returns.
    FAIL = "fail"


Statement = Assign | For | While | If | Call | WithLocal | Jump
Block = tuple[Statement, ...]


class Holding(Enum):
    """How a kernel reaches its arrays. They may overlap only where they are pointers."""

    POINTERS = "pointers"
    RESTRICTED = "restricted"
    # Members of a struct in C, assumed shapes in Fortran.
    DESCRIBED = "described"
    # Global pointers in C, a module's allocatables in Fortran.
    GLOBAL = "global"


@dataclass(frozen=True)
class Kernel:
    seed: int
    holding: Holding
    body: Block
    # The names of its pieces.
    traits: frozenset[str]
