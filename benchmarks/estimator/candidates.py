"""Builds several candidates of each nest, and times them beside their estimates."""

import ctypes
import math
import re
from dataclasses import dataclass
from pathlib import Path

from ..harness.command import Command
from .nests import Nest, as_mlir
from .timing import Arrays, best_seconds, bound

# The places of the candidates that are tried, in the estimator's own order.
RANKS = (1, 2, 3, 4, 5, 6, 8, 11, 15, 20, 28, 40)


@dataclass
class Candidate:
    rank: int
    plan: str
    cycles: float
    terms: dict[str, float]
    seconds: float = math.nan


def build(nests: list[Nest], programs: Path, backend: str, folder: Path) -> list[list[Candidate]]:
    """Leaves a library for each rank in `folder`."""
    opt, source = programs / "skewer-opt", folder / "nests.mlir"
    source.write_text("".join(map(as_mlir, nests)))
    pipeline = Command(["sh", "-c", '"$0" "$1" --dump-pass-pipeline 2>&1', opt, f"--skewer-optimize=backend={backend}"])
    (options,) = re.findall(r"poly-schedule\{(.*)\}", pipeline.run())
    for rank in RANKS:
        own = options.replace("rank=0", f"rank={rank}").replace("estimates=false", "estimates=true")
        scheduled = folder / f"{rank}.mlir"
        Command([opt, source, "--poly-extract", f"--poly-schedule={own}", "-o", scheduled]).run()
        library = scheduled.with_suffix(".so")
        Command([programs / "skewer", "build", scheduled, f"--backend={backend}", "--emit=shared", "-o", library]).run()
    return [listed(function) for function in (folder / "1.mlir").read_text().split("func.func @")[1:]]


def listed(function: str) -> list[Candidate]:
    """None where the nest has several bands, since each of those has ranks of its own."""
    found = re.findall(r"(\d+) cycles for (\w+): (.*?) \[(.*?)\]", function)
    if len({statement for _, statement, _, _ in found}) != 1:
        return []
    return [
        Candidate(rank, plan, float(cycles), {name: float(value) for name, value in re.findall(r"(\w+)=(\d+)", terms)})
        for rank, (cycles, _, plan, terms) in enumerate(found, 1)
        if rank in RANKS
    ]


def measure(nests: list[Nest], candidates: list[list[Candidate]], folder: Path) -> None:
    arrays, libraries = Arrays(), {rank: ctypes.CDLL(str(folder / f"{rank}.so")) for rank in RANKS}
    for nest, own in zip(nests, candidates, strict=True):
        words: list[int] = []
        for address, (_, shape) in zip(arrays.addresses, sorted(nest.shapes().items()), strict=False):
            words += [address, address, 0, *shape, *(math.prod(shape[at + 1 :]) for at in range(len(shape)))]
        arrays.fill(nest.element, max(map(math.prod, nest.shapes().values())))
        times = best_seconds([bound(libraries[candidate.rank], nest.name, words) for candidate in own])
        for candidate, seconds in zip(own, times, strict=True):
            candidate.seconds = seconds
