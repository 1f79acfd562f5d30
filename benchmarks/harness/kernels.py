"""The catalogue: each kernel's signature from its C source, the rest from kernels.toml."""

import math
import re
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .errors import HarnessError
from .placeholders import evaluate

FOLDER = Path(__file__).resolve().parent.parent / "kernels"
MANIFEST = FOLDER / "kernels.toml"
POLYBENCH = "polybench"
FURTHER = "further"

MLIR_TYPES = {
    "double": "f64",
    "float": "f32",
    "int": "i32",
    "int16_t": "i16",
    "int8_t": "i8",
    "uint8_t": "i8",
}


@dataclass(frozen=True)
class Scalar:
    name: str
    c_type: str
    value: float


@dataclass(frozen=True)
class Array:
    """Starts uniform in [low, high), with `diagonal` added along the diagonal."""

    name: str
    c_type: str
    shape: tuple[int, ...]
    seed: int
    low: float = 0
    high: float = 1
    diagonal: float = 0
    depends_on_rounding: bool = False

    @property
    def count(self) -> int:
        return math.prod(self.shape)


@dataclass(frozen=True)
class Kernel:
    """One computation at one set of sizes."""

    name: str
    suite: str
    sizes: Mapping[str, int]
    arguments: Sequence[Scalar | Array]
    runtime_sizes: bool
    calls: int

    @property
    def arrays(self) -> list[Array]:
        return [argument for argument in self.arguments if isinstance(argument, Array)]

    def source(self, extension: str) -> Path:
        return FOLDER / self.suite / f"{self.name}.{extension}"


def load(names: Sequence[str], *, small: bool) -> list[Kernel]:
    """The kernels that `names` picks by name or by suite; all of them if it is empty."""
    try:
        manifest = tomllib.loads(MANIFEST.read_text())
    except tomllib.TOMLDecodeError as error:
        raise HarnessError(f"{MANIFEST}: {error}") from error
    known = [*manifest, *(name for suite in manifest.values() for name in suite)]
    for name in names:
        if name not in known:
            raise HarnessError(f"no kernel or suite `{name}`; there are: {', '.join(known)}")
    return [
        _kernel(suite, name, entry, small)
        for suite, entries in manifest.items()
        for name, entry in entries.items()
        if not names or name in names or suite in names
    ]


def _kernel(suite: str, name: str, entry: Mapping[str, Any], small: bool) -> Kernel:
    source = FOLDER / suite / f"{name}.c"
    signature = re.search(r"void kernel\(SIZES\(([^)]*)\)([^)]*)\)", source.read_text())
    if signature is None:
        raise HarnessError(f"{source}: found no `void kernel(SIZES(...) ...)`")
    try:
        given = entry["small" if small else "large"]
        sizes = {size: given[size] for size in re.findall(r"int (\w+)", signature[1])}
        arguments = [
            _argument(parameter.strip(), position, sizes, entry, source)
            for position, parameter in enumerate(signature[2].split(","))
        ]
    except KeyError as error:
        raise HarnessError(f"{MANIFEST}: {suite}.{name} lacks {error}") from error
    except TypeError as error:
        raise HarnessError(f"{MANIFEST}: {suite}.{name}: {error}") from error
    calls = 1 if small else entry.get("calls", 1)
    return Kernel(name, suite, sizes, arguments, entry.get("runtime_sizes", False), calls)


def _argument(
    parameter: str, position: int, sizes: Mapping[str, int], entry: Mapping[str, Any], source: Path
) -> Scalar | Array:
    match = re.fullmatch(r"(\w+) (\w+)((?:\[[^]]+\])*)", parameter)
    if match is None or match[1] not in MLIR_TYPES:
        raise HarnessError(f"{source}: cannot pass `{parameter}`")
    c_type, name, extents = match.groups()
    if not extents:
        return Scalar(name, c_type, entry["scalars"][name])
    shape = tuple(evaluate(extent, sizes, str(source)) for extent in re.findall(r"\[(?:RESTRICT )?([^]]+)\]", extents))
    array = Array(name, c_type, shape, position + 1, **entry.get("data", {}).get(name, {}))
    if array.diagonal and (c_type != "double" or len(shape) != 2):
        raise HarnessError(f"{MANIFEST}: `{name}` has a diagonal, but is no matrix of doubles")
    return array
